"""Score, audit and fuse ranked structure guesses for MS/MS spectra.

The public names are those of `__init__.pyi`. Each is imported on first use, so that this import costs nothing.
"""

import lazy_loader

from casmi_spec.core.version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
