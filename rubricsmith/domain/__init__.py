"""The values that every other package shares. Nothing here touches a file, the database or a model."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
