"""The workflow that drafts and tests candidates. Its functions are coroutines, except `estimate`."""

import importlib
from typing import TYPE_CHECKING, Any

from rubricsmith_agents.runs.results import Progress, RunResult

if TYPE_CHECKING:
    from rubricsmith_agents.api import audit, estimate, generate, localize, recheck, resume, revise
    from rubricsmith_agents.drafting.proposals import propose_tasks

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


def __getattr__(name: str) -> Any:
    # `rubricsmith --help` imports this package, and should not wait for the library.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "drafting.proposals" if name == "propose_tasks" else "api"
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)
