"""Candidate pools: structures within a mass window, the choice of that window, and one-step analogues."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
