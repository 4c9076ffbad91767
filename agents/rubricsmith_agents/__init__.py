"""The workflow that drafts and tests candidates. Its functions are coroutines, except `estimate`."""

import importlib
from typing import TYPE_CHECKING, Any

from rubricsmith_agents.events import Progress, RunResult

if TYPE_CHECKING:
    from rubricsmith_agents.generation import estimate, generate, localize
    from rubricsmith_agents.proposals import propose_tasks
    from rubricsmith_agents.rechecking import audit, recheck, revise
    from rubricsmith_agents.resuming import resume

__all__ = [
    "Progress",
    "RunResult",
    "audit",
    "estimate",
    "generate",
    "localize",
    "propose_tasks",
    "recheck",
    "resume",
    "revise",
]

_MODULES = {
    **dict.fromkeys(("estimate", "generate", "localize"), "generation"),
    **dict.fromkeys(("audit", "recheck", "revise"), "rechecking"),
    "resume": "resuming",
    "propose_tasks": "proposals",
}


def __getattr__(name: str) -> Any:
    # LangGraph takes a second to import, which a command that only reads should not pay.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
