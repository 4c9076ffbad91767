"""A drafter that follows long instructions and writes JSON."""

from collections.abc import Callable, Sequence

from pydantic import BaseModel

from rubricsmith.domain.conversations import ChatMessage
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.instances import Content, Draft, Mode, Scoring
from rubricsmith.domain.originals import Original
from rubricsmith.domain.records import Text
from rubricsmith.prompts.library import request_values
from rubricsmith.scoring.asking import as_json, as_text
from rubricsmith.scoring.portable.sandbox import SANDBOX_LIMITS
from rubricsmith_agents.drafting.drafter import Drafter, T
from rubricsmith_agents.drafting.localizing import Earlier, Localized, parts_to_write, read_localized, reply_schema
from rubricsmith_agents.drafting.replies import Fields, fields_in, schema_of

_GRADING = ("score_rubric", "checklist", "verifiers")
_SHOWN_TO_A_MODEL = ("system_prompt", "input", "tools", "history")


class Scenarios(BaseModel):
    scenarios: list[Text]


class CapableDrafter(Drafter):
    async def scenarios(self, count: int) -> list[str]:
        values = {"count": count}
        planned = await self._ask(
            "plan/scenarios", as_json(Scenarios), values, "plan", schema=Scenarios, max_tokens=1024, temperature=1.0
        )
        # The brief alone is enough to draft from.
        return planned.scenarios[:count] or [""]

    async def opening(self, scenario: str, sample: int) -> Draft:
        parts = [part for part in ("tools", "history", "follow_ups") if part in self.task.shape]
        schema = schema_of("Opening", "opening", *parts)

        def read(reply: str) -> Draft:
            draft = Draft(**fields_in(as_json(schema)(reply)) | self._fixed, scoring=self.task.scoring)
            # A task with tools may also start before the first call.
            if lacking := [p for p in parts if not getattr(draft, p) and not (p == "history" and "tools" in parts)]:
                raise ValueError(f"it has no {lacking[0]}")
            return draft

        values = {"scenario": scenario, "parts": parts}
        return await self._ask(
            "draft/input", read, values, schema=schema, max_tokens=4096, temperature=1.0, sample=sample
        )

    async def localized(self, original: Original, mode: Mode, earlier: Earlier | None) -> Localized:
        source, parts = original.content, parts_to_write(original.content)
        values = {"original": source, "terms": original.terms, "mode": mode, "earlier": earlier, "parts": parts}
        # Some scripts take several times the tokens of English.
        room = min(max(8192, len(source.model_dump_json())), 16384)
        content, remark = await self._ask(
            "draft/localize",
            lambda reply: read_localized(reply, source, mode, earlier),
            values | {"sandbox": SANDBOX_LIMITS},
            schema=reply_schema(*parts),
            max_tokens=room,
            temperature=0.3 if mode == "translate" else 0.7,
        )
        fixed = {"system_prompt": source.system_prompt} if self._fixed else {}
        return Localized(content and content.model_copy(update=fixed), remark)

    @property
    def _fixed(self) -> Fields:
        return {} if self.task.system_prompt is None else {"system_prompt": self.task.system_prompt}

    async def harder(self, read: Callable[[str], T], values: Fields, schema: type[BaseModel]) -> T:
        return await self._ask("harden/instance", read, values, schema=schema, max_tokens=8192, temperature=1.0)

    async def complete(self, draft: Draft, *, mistake: str = "", solution: str = "") -> Content:
        """`solution` is what a program worked out, or what the input was built from. The references follow it."""
        if solution:
            draft = await self._answered(draft, solution)
        if draft.scoring == "verifiers":
            # With tools, the expected calls are the whole of a right answer.
            draft = await self._graded(draft if draft.tools else await self._answered(draft), "verifiers", mistake)
            if draft.verifiers:
                return Content(**dict(draft))
        # Where code can check nothing, a judge has to.
        scoring: Scoring = "checklist" if draft.scoring == "checklist" else "rubric"
        graded = await self._graded(await self._answered(draft), scoring, mistake)
        return Content(**dict(graded) | {"scoring": scoring})

    async def _answered(self, draft: Draft, solution: str = "") -> Draft:
        """With a reference for each turn. A later one continues from the references before it."""
        history, references = draft.history, []
        inputs = [draft.input, *(turn.input for turn in draft.follow_ups)]
        for asked, reference in zip(inputs, draft.references, strict=True):
            if not reference.strip():
                turn = draft.model_copy(update={"history": history, "input": asked, "follow_ups": ()})
                # Plain text, so that no JSON escaping comes between the model and its formulas or code.
                values = request_values(turn) | {"solution": solution}
                reference = await self._ask("draft/reference", as_text, values, max_tokens=4096, temperature=0.3)
            references.append(reference)
            history += (ChatMessage(role="user", content=asked), ChatMessage(role="assistant", content=reference))
        follow_ups = tuple(
            turn.model_copy(update={"reference_answer": reference})
            for turn, reference in zip(draft.follow_ups, references[1:], strict=True)
        )
        return draft.model_copy(update={"reference_answer": references[0], "follow_ups": follow_ups})

    async def _graded(self, draft: Draft, scoring: Scoring, mistake: str) -> Draft:
        """With what this scoring needs. The same call writes a checklist and verifiers, if the draft has none."""
        if getattr(draft, "score_rubric" if scoring == "rubric" else scoring):
            return draft
        parts = {"rubric": ["rubric", *([] if draft.checklist else ["questions"])], "checklist": ["items"]}.get(
            scoring, []
        )
        parts += [] if draft.verifiers else ["verifiers"]
        schema = schema_of("Grading", *parts)

        def read(reply: str) -> Draft:
            fields = dict(draft) | fields_in(as_json(schema)(reply)) | {"scoring": scoring}
            return Content(**fields) if scoring != "verifiers" or fields["verifiers"] else draft

        values = {"content": draft.model_copy(update={"scoring": "rubric"}), "parts": parts, "sandbox": SANDBOX_LIMITS}
        values["mistake"] = mistake
        return await self._ask("draft/rubric", read, values, schema=schema, max_tokens=4096, temperature=0.3)

    async def _rewritten(self, content: Content, errors: Sequence[Finding], note: str) -> Content:
        # The panel's answers are worth keeping, so a fault in the grading does not open the input to change.
        grading_only = not note and all(error.field.startswith(_GRADING) for error in errors)
        wanted = {
            "tools": content.tools and not grading_only,
            "history": content.history and not grading_only,
            "answered_follow_ups": content.follow_ups,
            "rubric": content.score_rubric,
            "questions": content.scoring == "rubric",
            "items": content.scoring == "checklist",
            "new_verifiers": True,
        }
        parts = [part for part, is_wanted in wanted.items() if is_wanted]
        schema = schema_of("Rewrite", "plan", "texts", *parts)

        def read(reply: str) -> Content:
            changes = {
                name: value
                for name, value in fields_in(as_json(schema)(reply)).items()
                if not (grading_only and name in _SHOWN_TO_A_MODEL)
                and not (isinstance(value, str) and value.strip() == getattr(content, name).strip())
            }
            if content.score_rubric:
                changes["score_rubric"] = dict(content.score_rubric) | changes.get("score_rubric", {})
            if "follow_ups" in changes:
                changes["follow_ups"] = _follow_ups(content, changes["follow_ups"], inputs_stay=grading_only)
            return Content(**dict(content) | changes)

        values = {"content": content, "errors": errors, "note": note, "grading_only": grading_only}
        values |= {"parts": parts, "sandbox": SANDBOX_LIMITS}
        if content.localization and (original := self.context.assessor.original_of(self.candidate, content)):
            values |= {"original": original.content, "terms": original.terms, "mode": content.localization}
        return await self._ask("revise/instance", read, values, schema=schema, max_tokens=8192, temperature=0.5)


def _follow_ups(content: Content, written: list[Fields], *, inputs_stay: bool) -> list[Fields]:
    """Where the turns are as many as before, an empty text stays as it was."""
    if len(written) != len(content.follow_ups):
        if inputs_stay:
            raise ValueError("it adds or drops a follow-up, and those must stay as they are")
        return written
    return [
        dict(old) | {name: text for name, text in new.items() if text.strip() and not (inputs_stay and name == "input")}
        for old, new in zip(content.follow_ups, written, strict=True)
    ]
