"""The test oracle for other projects: assertions here, and Hypothesis strategies in `strategies`.

pytest imports this package at every start, for the plugin, so the names of `__init__.pyi` load on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
