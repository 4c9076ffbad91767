"""A drafter that can only continue a pattern: one field a call, with examples as earlier turns."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, TypeVar

from rubricsmith.domain.findings import Finding, Replacement, fixed
from rubricsmith.domain.instances import ChecklistItem, Content, Draft, Mode, Rubric
from rubricsmith.domain.originals import Original, spoken, uses
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.scoring.asking import UnusableReply, as_text
from rubricsmith_agents.drafting.drafter import Drafter
from rubricsmith_agents.drafting.localizing import Earlier, Localized

T = TypeVar("T")

_WRITTEN = ("input", "reference_answer", "score_rubric", "checklist", "scoring")
_LINE = r"[^\n]{8,240}"
_QUESTIONS = r"Does the response [^\n?]{4,100}\?(\nDoes the response [^\n?]{4,100}\?){2}"
_RUBRIC = "Criteria: " + _LINE + "".join(rf"\n{score}: {_LINE}" for score in range(1, 6))


class SmallDrafter(Drafter):
    @property
    def remark(self) -> str:
        return plain_instead(self.task) if self.candidate.origin.kind == "drafted" else ""

    async def scenarios(self, count: int) -> list[str]:
        return [""] * count

    async def opening(self, scenario: str, sample: int, note: str = "") -> Draft:
        text = await self._ask(
            "draft/small_input",
            as_text,
            {"note": note},
            max_tokens=200,
            temperature=0.7,
            sample=sample,
            pattern=self._input_pattern,
        )
        return Draft(system_prompt=self.task.system_prompt or "", input=text)

    @property
    def _input_pattern(self) -> str | None:
        """The words with which all its examples open. Left free, it may answer a request instead of writing one."""
        inputs = [example.input for example in self.examples]
        columns = zip(*(text.split(" ") for text in inputs), strict=False)
        shared = [words[0] for words in takewhile(lambda words: len(set(words)) == 1 and words[0].isalpha(), columns)]
        if len(inputs) < 2 or not shared or any("\n" in text for text in inputs) or self.candidate.language != "en":
            return None
        return " ".join(shared) + r" [^\n]{20,600}"

    async def localized(self, original: Original, mode: Mode, earlier: Earlier | None) -> Localized:
        """It can only translate, one text a call. The grading stays as it is."""
        before = spoken(earlier.original) if earlier and earlier.original else {}
        content = original.content
        for field, text in spoken(content).items():
            if not text.strip() or (field == "system_prompt" and self.task.system_prompt is not None):
                continue
            if earlier and before.get(field) == text and field in spoken(earlier.version):
                new = spoken(earlier.version)[field]
            else:
                values = {
                    "text": text,
                    "terms": {term: forms for term, forms in original.terms.items() if uses(text, term)},
                }
                new = await self._ask("draft/small_localize", as_text, values, max_tokens=1024, temperature=0.3)
            content = fixed(content, [Replacement(field=field, old=text, new=new)])
        remark = "A small drafter cannot adapt, so it was translated." if mode == "adapt" else ""
        return Localized(content.model_copy(update={"localization": "translate"}), remark)

    async def complete(self, draft: Draft, *, mistake: str = "") -> Content:
        """It cannot write verifiers or weigh items, so a rubric scores what lacks them."""
        fields = dict(draft)
        if not draft.reference_answer.strip():
            fields["reference_answer"] = await self._reference(draft)
        if draft.scoring == "rubric" or not getattr(draft, draft.scoring):
            fields["scoring"] = "rubric"
            if not draft.score_rubric:
                fields["checklist"] = draft.checklist or await self._checklist(draft)
                fields["score_rubric"] = await self._rubric(draft)
        return Content(**fields)

    async def _rewritten(self, content: Content, errors: Sequence[Finding], note: str) -> Content:
        """It cannot act on a critique, so it writes the field at fault again, and those that depend on it."""
        if content.localization:
            raise UnusableReply("a small drafter cannot rewrite a translation and keep it faithful")
        at_fault = " ".join(error.field or "input" for error in errors) or note.casefold()
        if "input" in at_fault or not re.search("reference|answer|rubric|checklist", at_fault):
            if content.history or content.follow_ups or content.tools or content.verifiers:
                raise UnusableReply("a small drafter cannot rewrite a conversation, tools or verifiers")
            opening = (await self.opening("", 0, note)).model_copy(update={"system_prompt": content.system_prompt})
            written = await self.complete(opening)
            changes = {name: getattr(written, name) for name in _WRITTEN}
        elif re.search("reference|answer", at_fault):
            changes = {"reference_answer": await self._reference(content, note)}
        elif content.scoring == "rubric":
            changes = {"checklist": await self._checklist(content, note)}
            changes["score_rubric"] = await self._rubric(content, note)
        else:
            raise UnusableReply("a small drafter cannot rewrite a weighted checklist or verifiers")
        return content.model_copy(update=changes)

    @property
    def _temperature(self) -> float:
        # A second try at the same field has to come out differently.
        return 0.7 if self.candidate.revision else 0.2

    async def _field(self, name: str, read: Callable[[str], T], draft: Draft, note: str, **settings: Any) -> T:
        values = {"system_prompt": draft.system_prompt, "input": draft.input, "history": draft.history, "note": note}
        return await self._ask(f"draft/small_{name}", read, values, temperature=self._temperature, **settings)

    async def _reference(self, draft: Draft, note: str = "") -> str:
        return await self._field("reference", as_text, draft, note, max_tokens=256)

    async def _checklist(self, draft: Draft, note: str = "") -> tuple[ChecklistItem, ...]:
        return await self._field("checklist", _read_checklist, draft, note, max_tokens=120, pattern=_QUESTIONS)

    async def _rubric(self, draft: Draft, note: str = "") -> Rubric:
        return await self._field("rubric", _read_rubric, draft, note, max_tokens=300, pattern=_RUBRIC)


def plain_instead(task: TaskSpec) -> str:
    """What a small drafter's instances of this task will lack, as a sentence; empty if nothing."""
    lacking = dict.fromkeys([*task.shape, *([] if task.scoring == "rubric" else [task.scoring])])
    if not lacking:
        return ""
    names = ", ".join(lacking).replace("_", "-").replace("checklist", "a weighted checklist")
    return f"{task.name} asks for {names}, which a small drafter cannot write. It writes one turn and a rubric."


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
