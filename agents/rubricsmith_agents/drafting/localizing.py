"""What a drafter gives for an instance in a new language, and how it is laid over the original."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from rubricsmith.domain.instances import Content, Mode
from rubricsmith.scoring.asking import as_json
from rubricsmith_agents.drafting.replies import fields_in, schema_of

NOT_TRANSLATED = "Adapted, and not translated: "


class Earlier(NamedTuple):
    """A version that is out of date, and the text that it was made from."""

    version: Content
    original: Content | None


class Localized(NamedTuple):
    content: Content | None
    """None if it is left out."""
    remark: str = ""
    """Why it was not localized in the way that was asked."""


def parts_to_write(original: Content) -> list[str]:
    """Besides the system prompt, the input and the reference. Tools are an interface, and stay as they are."""
    held = {
        "history": original.history,
        "answered_follow_ups": original.follow_ups,
        "rubric": original.score_rubric,
        "reworded_items": original.checklist,
        "new_verifiers": original.verifiers,
    }
    return [part for part, value in held.items() if value]


def reply_schema(*parts: str) -> type[BaseModel]:
    return schema_of("Localized", "outcome", "texts", *parts)


def read_localized(reply: str, original: Content, mode: Mode, earlier: Earlier | None) -> Localized:
    """Raises `ValueError` for a reply that will not do."""
    written: Any = as_json(reply_schema(*parts_to_write(original)))(reply)
    reason, made = (
        written.reason.strip(),
        "translate" if (mode, written.outcome) == ("translate", "translated") else "adapt",
    )
    if (written.outcome == "left_out" or made != mode) and not reason:
        raise ValueError("it gives no reason for not localizing it as asked")
    if written.outcome == "left_out":
        if earlier:
            raise ValueError(f"it would leave out an instance that has a version already: {reason}")
        return Localized(None, reason)
    changes = fields_in(written.model_copy(update={"checklist": []}))
    if "input" not in changes:
        raise ValueError("it has no input")
    questions = getattr(written, "checklist", [])
    for part, given in (*((part, changes.get(part)) for part in ("history", "follow_ups")), ("checklist", questions)):
        if given and len(given) != len(getattr(original, part)):
            raise ValueError(f"its {part} has {len(given)} entries, and the original's {len(getattr(original, part))}")
    for turn, was in zip(changes.get("history", ()), original.history, strict=False):
        # The drafter is told to leave a list empty where it stays the same.
        turn["tool_calls"] = turn["tool_calls"] or (was.tool_calls if turn["role"] == was.role else ())
    if not original.system_prompt:
        changes.pop("system_prompt", None)
    if original.score_rubric:
        changes["score_rubric"] = dict(original.score_rubric) | changes.get("score_rubric", {})
    if questions:
        pairs = zip(original.checklist, questions, strict=True)
        changes["checklist"] = [dict(item) | {"question": text.strip() or item.question} for item, text in pairs]
    content = Content(**dict(original) | changes | {"localization": made})
    return Localized(content, "" if made == mode else NOT_TRANSLATED + reason)
