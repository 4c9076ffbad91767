"""Asks a model under test, and turns its answer into a score or an abstention."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
