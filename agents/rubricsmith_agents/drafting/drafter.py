"""What the workflow asks of a drafter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, TypeVar

from rubricsmith.domain.authorship import parts_of
from rubricsmith.domain.candidates import Candidate
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.instances import ChecklistItem, Content, Draft, Mode
from rubricsmith.domain.languages import language_name
from rubricsmith.domain.messages import Request
from rubricsmith.domain.originals import Original
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.scoring.asking import ask
from rubricsmith_agents.drafting.localizing import Earlier, Localized
from rubricsmith_agents.orders import Background
from rubricsmith_agents.state import Context

T = TypeVar("T")

_SAME_QUESTION = 0.75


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
        return self.context.instruments.gateway.models[self.model].label

    @property
    def task(self) -> TaskSpec:
        return self.background.spec

    @property
    def remark(self) -> str:
        """What the history of a first draft should say about how it was written."""
        return ""

    @abstractmethod
    async def scenarios(self, count: int) -> list[str]: ...

    @abstractmethod
    async def opening(self, scenario: str, sample: int) -> Draft:
        """All that a model under test is sent."""

    @abstractmethod
    async def localized(self, original: Original, mode: Mode, earlier: Earlier | None) -> Localized:
        """The whole instance in the candidate's language."""

    @abstractmethod
    async def complete(self, draft: Draft, *, mistake: str = "") -> Content:
        """Writes the references that are missing, and what `draft.scoring` needs. What the draft has stays as it is.

        `mistake` is the one that the input was built to draw out.
        """

    @abstractmethod
    async def _rewritten(self, content: Content, errors: Sequence[Finding], note: str) -> Content: ...

    async def revised(self, content: Content, errors: Sequence[Finding], note: str) -> Content:
        """Whatever the model writes, a task's fixed system prompt and the checklist's weights stay as they are."""
        new = await self._rewritten(content, errors, note)
        fixed = {} if self.task.system_prompt is None else {"system_prompt": content.system_prompt}
        # Where the checklist does the scoring, a reviewer's note may be about the points themselves.
        reweighed = note and new.scoring == "checklist"
        checklist = new.checklist if reweighed else _reworded(content.checklist, new.checklist)
        return Content(**dict(new) | {"checklist": checklist, **fixed})

    async def _ask(
        self, prompt: str, read: Callable[[str], T], values: dict[str, Any], purpose: str = "draft", **settings: Any
    ) -> T:
        candidate, rubric_language = self.candidate, self.context.drafting.rubric_language
        messages = self.context.setup(candidate).prompts.render(
            prompt,
            task=self.task,
            background=self.background,
            guidelines=self.context.setup(candidate).rules_in(candidate.language),
            examples=self.examples,
            brief=candidate.origin.brief,
            passage=candidate.origin.passage,
            like=candidate.origin.like,
            aim=candidate.origin.aim,
            notes=candidate.origin.notes,
            given=list(parts_of(candidate.origin.given)) if candidate.origin.given else [],
            language=language_name(candidate.language),
            rubric_language=language_name(candidate.language if rubric_language == "same" else rubric_language),
            **values,
        )
        request = Request(
            messages,
            purpose="revise" if candidate.revision else purpose,
            scope=f"{self.context.run}/{candidate.id}/{candidate.revision}",
            candidate=candidate.id,
            **settings,
        )
        return await ask(self.context.instruments.gateway, self.model, request, read)


def _reworded(old: Sequence[ChecklistItem], new: Sequence[ChecklistItem]) -> tuple[ChecklistItem, ...]:
    """The new questions. One that stands for an old item takes all else from it, and only others keep their weight."""
    likeness = {
        (after, before): SequenceMatcher(None, item.question.casefold(), was.question.casefold()).ratio()
        for after, item in enumerate(new)
        for before, was in enumerate(old)
    }
    origins: dict[int, int] = {}
    for after, before in sorted(likeness, key=lambda pair: -likeness[pair]):
        if likeness[after, before] >= _SAME_QUESTION and after not in origins and before not in origins.values():
            origins[after] = before
    if len(new) == len(old):
        # Nothing was added or dropped, so what is left was rewritten in place.
        left = [before for before in range(len(old)) if before not in origins.values()]
        origins |= zip([after for after in range(len(new)) if after not in origins], left, strict=True)
    # A merit that was rewritten as a fault, or the reverse, is another item.
    origins = {after: before for after, before in origins.items() if new[after].weight * old[before].weight > 0}
    return tuple(
        old[origins[after]].model_copy(update={"question": item.question}) if after in origins else item
        for after, item in enumerate(new)
    )
