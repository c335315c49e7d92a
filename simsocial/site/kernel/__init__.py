"""The site's rules, compiled. `crowd.py` is the way in, and `state.py` lists what they act on."""
