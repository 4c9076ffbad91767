"""Statistics on score matrices. A matrix is models × items, on any one scale, with NaN for a missing score."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
