"""From the rate equation to the site, a step at a time. `study.explain_gap` is the way in."""
