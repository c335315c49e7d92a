"""Scenarios: the schema, and loading from YAML. Nothing here imports numba, Mesa or pandas."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
