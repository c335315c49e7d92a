"""An agent-based, discrete-event simulator of a social news site."""

import time

import lazy_loader

__version__ = "0.2.0"
_imported_at = time.time()  # a source edited after this may not be the one that is running

# Names load on first use, from __init__.pyi, so that `--help` and `check` import no numba or Mesa.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
