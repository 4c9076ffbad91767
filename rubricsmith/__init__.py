"""Draft, test, review and release rubric-graded benchmark instances.

The names in `__all__`, used as docs/python-api.md describes, are the public API. Every other module is private.
"""

import importlib
from typing import TYPE_CHECKING, Any

from rubricsmith.errors import ConflictError, OverrideNeeded, UserError

if TYPE_CHECKING:
    from rubricsmith.checks import Subject
    from rubricsmith.domain.candidates import Candidate
    from rubricsmith.domain.conversations import ChatMessage, FollowUp
    from rubricsmith.domain.findings import Finding
    from rubricsmith.domain.instances import ChecklistItem, Content, Instance, Rubric
    from rubricsmith.domain.messages import Tool, ToolCall
    from rubricsmith.domain.verifiers import (
        ChoiceVerifier,
        ExactVerifier,
        ExpectedCall,
        JsonSchemaVerifier,
        MathVerifier,
        PythonVerifier,
        RegexVerifier,
        ToolCallsVerifier,
    )
    from rubricsmith.review.dossier import Dossier
    from rubricsmith.workspace import Workspace

__all__ = [
    "Candidate",
    "ChatMessage",
    "ChecklistItem",
    "ChoiceVerifier",
    "ConflictError",
    "Content",
    "Dossier",
    "ExactVerifier",
    "ExpectedCall",
    "Finding",
    "FollowUp",
    "Instance",
    "JsonSchemaVerifier",
    "MathVerifier",
    "OverrideNeeded",
    "PythonVerifier",
    "RegexVerifier",
    "Rubric",
    "Subject",
    "Tool",
    "ToolCall",
    "ToolCallsVerifier",
    "UserError",
    "Workspace",
]

_MODULES = {
    **dict.fromkeys(("ChecklistItem", "Content", "Instance", "Rubric"), "domain.instances"),
    **dict.fromkeys(("ChatMessage", "FollowUp"), "domain.conversations"),
    **dict.fromkeys(("Tool", "ToolCall"), "domain.messages"),
    **{name: "domain.verifiers" for name in __all__ if name.endswith("Verifier")},
    "ExpectedCall": "domain.verifiers",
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
