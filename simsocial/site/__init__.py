"""The site. `model.py` and `agents.py` are the way in; `kernel/` holds the compiled rules."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
