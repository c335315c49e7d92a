"""Votes: the vote paper's equations, one story's random process, and fits to real votes."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
