"""Draft, test, review and release rubric-graded benchmark instances.

The names in `__all__`, used as docs/python-api.md describes, are the public API. Every other module is private.
"""

import importlib
from typing import TYPE_CHECKING, Any

from rubricsmith.errors import ConflictError, OverrideNeeded, UserError

if TYPE_CHECKING:
    from rubricsmith.checks import Subject
    from rubricsmith.domain.candidates import Candidate
    from rubricsmith.domain.findings import Finding
    from rubricsmith.domain.instances import ChecklistItem, Content, Instance, Rubric
    from rubricsmith.review.dossier import Dossier
    from rubricsmith.workspace import Workspace

__all__ = [
    "Candidate",
    "ChecklistItem",
    "ConflictError",
    "Content",
    "Dossier",
    "Finding",
    "Instance",
    "OverrideNeeded",
    "Rubric",
    "Subject",
    "UserError",
    "Workspace",
]

_MODULES = {
    **dict.fromkeys(("ChecklistItem", "Content", "Instance", "Rubric"), "domain.instances"),
    "Candidate": "domain.candidates",
    "Dossier": "review.dossier",
    "Finding": "domain.findings",
    "Subject": "checks",
    "Workspace": "workspace",
}


def __getattr__(name: str) -> Any:
    # `rubricsmith --help` imports this package, and should not wait for the database layer.
    if name == "stats":
        return importlib.import_module(f"{__name__}.stats")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
