"""The report on a release: what it can tell apart, how far its judges can be trusted, and what it cost."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
