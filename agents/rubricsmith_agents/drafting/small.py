"""A drafter that can only continue a pattern: one field a call, with examples as earlier turns."""

import re
from collections.abc import Sequence
from itertools import takewhile

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.instances import ChecklistItem, Content, Rubric
from rubricsmith.scoring.asking import as_text
from rubricsmith_agents.drafting.drafter import Drafter, Opening

_LINE = r"[^\n]{8,160}"
_QUESTIONS = r"Does the response [^\n?]{4,100}\?(\nDoes the response [^\n?]{4,100}\?){2}"
_RUBRIC = "Criteria: " + _LINE + "".join(rf"\n{score}: {_LINE}" for score in range(1, 6))


class SmallDrafter(Drafter):
    async def scenarios(self, count: int) -> list[str]:
        return [""] * count

    async def opening(self, scenario: str, sample: int, note: str = "") -> Opening:
        text = await self._ask(
            "draft/small_input",
            as_text,
            {"note": note},
            max_tokens=200,
            temperature=0.7,
            sample=sample,
            pattern=self._input_pattern,
        )
        return Opening(system_prompt=self.task.system_prompt or "", input=text)

    @property
    def _input_pattern(self) -> str | None:
        """The words with which all its examples open. Left free, it may answer a request instead of writing one."""
        inputs = [example.input for example in self.examples]
        columns = zip(*(text.split(" ") for text in inputs), strict=False)
        shared = [words[0] for words in takewhile(lambda words: len(set(words)) == 1 and words[0].isalpha(), columns)]
        if len(inputs) < 2 or not shared or any("\n" in text for text in inputs) or self.candidate.language != "en":
            return None
        return " ".join(shared) + r" [^\n]{20,600}"

    async def localized(self, original: Content) -> Opening:
        text = await self._ask("draft/small_localize", as_text, {"content": original}, max_tokens=512, temperature=0.3)
        return Opening(system_prompt=original.system_prompt, input=text)

    async def complete(self, opening: Opening) -> Content:
        return await self._graded(opening, await self._reference(opening))

    async def _rewritten(self, content: Content, errors: Sequence[Finding], note: str) -> Content:
        """It cannot act on a critique, so it writes the field at fault again, and those that depend on it."""
        opening = Opening(system_prompt=content.system_prompt, input=content.input)
        at_fault = " ".join(error.field or "input" for error in errors) or note.casefold()
        if "input" in at_fault or not re.search("reference|answer|rubric|checklist", at_fault):
            opening.input = (await self.opening("", 0, note)).input
            written = await self.complete(opening)
        elif re.search("reference|answer", at_fault):
            return content.model_copy(update={"reference_answer": await self._reference(opening, note)})
        else:
            written = await self._graded(opening, content.reference_answer, note)
        return content.model_copy(update={name: getattr(written, name) for name in written.model_fields_set})

    @property
    def _temperature(self) -> float:
        # A second try at the same field has to come out differently.
        return 0.7 if self.candidate.revision else 0.2

    async def _reference(self, opening: Opening, note: str = "") -> str:
        values = dict(opening, note=note)
        return await self._ask("draft/small_reference", as_text, values, max_tokens=256, temperature=self._temperature)

    async def _graded(self, opening: Opening, reference: str, note: str = "") -> Content:
        values, heat = dict(opening, note=note), self._temperature
        checklist = await self._ask(
            "draft/small_checklist", _read_checklist, values, max_tokens=120, temperature=heat, pattern=_QUESTIONS
        )
        rubric = await self._ask(
            "draft/small_rubric", _read_rubric, values, max_tokens=300, temperature=heat, pattern=_RUBRIC
        )
        return Content(**dict(opening), reference_answer=reference, score_rubric=rubric, checklist=checklist)


def _read_checklist(reply: str) -> tuple[ChecklistItem, ...]:
    questions = dict.fromkeys(re.findall(r"Does [^\n?]+\?", as_text(reply)))
    if len(questions) < 2:
        raise ValueError("it has fewer than two different questions")
    return tuple(ChecklistItem(question=question) for question in questions)


def _read_rubric(reply: str) -> Rubric:
    lines = dict(re.findall(r"^(Criteria|[1-5]): *(.+)$", as_text(reply), re.MULTILINE))
    if len(lines) < 6:
        raise ValueError("it lacks the criteria or a level")
    return Rubric(
        criteria=lines["Criteria"], **{f"score{score}_description": lines[str(score)] for score in range(1, 6)}
    )
