"""What the workflow asks of a drafter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel

from rubricsmith.candidates import Candidate
from rubricsmith.findings import Finding
from rubricsmith.instances import Content, Text
from rubricsmith.languages import language_name
from rubricsmith.models.messages import Request
from rubricsmith.tasks import TaskSpec
from rubricsmith_agents.asking import ask
from rubricsmith_agents.orders import Background
from rubricsmith_agents.state import Context

T = TypeVar("T")


class Opening(BaseModel):
    """What a model under test is shown."""

    system_prompt: str
    input: Text


@dataclass
class Drafter(ABC):
    """One model, at work on one candidate."""

    context: Context
    candidate: Candidate
    model: str
    background: Background
    examples: Sequence[Content]

    @property
    def identity(self) -> str:
        return self.context.gateway.models[self.model].label

    @property
    def task(self) -> TaskSpec:
        return self.background.spec

    @abstractmethod
    async def scenarios(self, count: int) -> list[str]: ...

    @abstractmethod
    async def opening(self, scenario: str, sample: int) -> Opening: ...

    @abstractmethod
    async def localized(self, original: Content) -> Opening: ...

    @abstractmethod
    async def complete(self, opening: Opening) -> Content:
        """Adds the reference, the rubric and the checklist."""

    @abstractmethod
    async def revised(self, content: Content, errors: Sequence[Finding], note: str) -> Content: ...

    async def _ask(self, prompt: str, read: Callable[[str], T], values: dict[str, Any], **settings: Any) -> T:
        candidate, rubric_language = self.candidate, self.context.order.drafting.rubric_language
        messages = self.context.workspace.prompts.render(
            prompt,
            task=self.task,
            background=self.background,
            examples=self.examples,
            brief=candidate.origin.brief,
            passage=candidate.origin.passage,
            language=language_name(candidate.language),
            rubric_language=language_name(candidate.language if rubric_language == "same" else rubric_language),
            **values,
        )
        request = Request(
            messages,
            purpose="revise" if candidate.revision else "plan" if prompt.startswith("plan/") else "draft",
            scope=f"{self.context.run}/{candidate.id}/{candidate.revision}",
            candidate=candidate.id,
            **settings,
        )
        return await ask(self.context.gateway, self.model, request, read)
