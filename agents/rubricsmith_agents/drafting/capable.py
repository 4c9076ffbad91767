"""A drafter that follows long instructions and writes JSON."""

from collections.abc import Sequence

from pydantic import BaseModel

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.instances import ChecklistItem, Content, Rubric
from rubricsmith.domain.records import Text
from rubricsmith.scoring.asking import as_json, as_text
from rubricsmith_agents.drafting.drafter import Drafter, Opening


class Scenarios(BaseModel):
    scenarios: list[Text]


class Question(BaseModel):
    question: str
    essential: bool


class Grading(BaseModel):
    criteria: str
    score1_description: str
    score2_description: str
    score3_description: str
    score4_description: str
    score5_description: str
    checklist: list[Question]

    def rubric(self) -> dict[str, str]:
        return {name: text for name in Rubric.model_fields if (text := getattr(self, name).strip())}

    def items(self) -> tuple[ChecklistItem, ...]:
        return tuple(
            ChecklistItem(question=item.question, weight=2 if item.essential else 1) for item in self.checklist
        )


class _Changes(BaseModel):
    plan: str
    system_prompt: str
    input: str
    reference_answer: str


class Rewrite(Grading, _Changes):
    """An empty field stays as it was."""


class CapableDrafter(Drafter):
    async def scenarios(self, count: int) -> list[str]:
        values = {"count": count}
        planned = await self._ask(
            "plan/scenarios", as_json(Scenarios), values, "plan", schema=Scenarios, max_tokens=1024, temperature=1.0
        )
        # The brief alone is enough to draft from.
        return planned.scenarios[:count] or [""]

    async def opening(self, scenario: str, sample: int) -> Opening:
        values = {"scenario": scenario}
        opening = await self._ask(
            "draft/input", as_json(Opening), values, schema=Opening, max_tokens=4096, temperature=1.0, sample=sample
        )
        return self._under_the_task(opening)

    async def localized(self, original: Content) -> Opening:
        values = {"content": original}
        opening = await self._ask(
            "draft/localize", as_json(Opening), values, schema=Opening, max_tokens=8192, temperature=0.7
        )
        return self._under_the_task(opening)

    def _under_the_task(self, opening: Opening) -> Opening:
        fixed = self.task.system_prompt
        return opening if fixed is None else Opening(system_prompt=fixed, input=opening.input)

    async def complete(self, opening: Opening) -> Content:
        # Plain text, so that no JSON escaping comes between the model and its formulas or code.
        reference = await self._ask("draft/reference", as_text, dict(opening), max_tokens=4096, temperature=0.3)

        def read(reply: str) -> Content:
            grading = as_json(Grading)(reply)
            rubric = Rubric(**grading.rubric())
            return Content(**dict(opening), reference_answer=reference, score_rubric=rubric, checklist=grading.items())

        values = dict(opening, reference=reference)
        return await self._ask("draft/rubric", read, values, schema=Grading, max_tokens=2048, temperature=0.3)

    async def _rewritten(self, content: Content, errors: Sequence[Finding], note: str) -> Content:
        # The panel's answers are worth keeping, so a fault in the rubric does not open the input to change.
        grading_only = not note and all(error.field.startswith(("score_rubric", "checklist")) for error in errors)

        def read(reply: str) -> Content:
            rewrite = as_json(Rewrite)(reply)
            open_fields = ("reference_answer",) if grading_only else ("system_prompt", "input", "reference_answer")
            changes = {
                name: text
                for name in open_fields
                if (text := getattr(rewrite, name).strip()) and text != getattr(content, name).strip()
            }
            rubric = Rubric(**dict(content.score_rubric or ()) | rewrite.rubric())
            return Content(
                **dict(content) | changes | {"score_rubric": rubric, "checklist": rewrite.items() or content.checklist}
            )

        values = {"content": content, "errors": errors, "note": note, "grading_only": grading_only}
        return await self._ask("revise/instance", read, values, schema=Rewrite, max_tokens=8192, temperature=0.5)
