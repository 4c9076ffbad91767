"""The workflow that drafts and tests candidates. docs/python-api.md says which of these names are public."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
