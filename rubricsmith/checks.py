"""What a check is made of: it takes a `Subject` and gives `Finding`s. A check of your own imports them from here."""

from dataclasses import dataclass

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.instances import Content
from rubricsmith.domain.tasks import TaskSpec

__all__ = ["Finding", "Subject"]


@dataclass(frozen=True)
class Subject:
    """One candidate, as a check sees it."""

    id: str
    task: TaskSpec
    language: str
    content: Content
