"""Honest holdouts: `split` makes one, `masks` hides it in three ways, and `leaks` checks it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
