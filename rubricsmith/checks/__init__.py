"""The free checks, which make no chat call. A check of one's own takes a `Subject` and gives `Finding`s."""

from typing import TYPE_CHECKING

from rubricsmith.findings import Finding

if TYPE_CHECKING:
    from rubricsmith.checks.report import Subject

__all__ = ["Finding", "Subject"]


def __getattr__(name: str) -> object:
    # A subject holds a task, whose gate settings come from this package, so importing it above would be circular.
    if name == "Subject":
        from rubricsmith.checks.report import Subject

        return Subject
    raise AttributeError(name)
