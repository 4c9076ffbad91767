"""Which parts of an instance a person wrote, and how they are kept from being rewritten."""

from collections.abc import Iterable
from typing import Any, Literal

from rubricsmith.domain.instances import Content, Draft

Writer = Literal["person", "model", "both", "imported"]
"""`both` is one's text that the other has changed. Who wrote an `imported` part is for its source to say."""

# What a model under test is sent. Leaving one of these empty is the person's choice too.
_PROMPT = ("system_prompt", "history", "input", "tools")
_GRADING = ("reference_answer", "score_rubric", "checklist", "verifiers")


def parts_of(draft: Draft) -> dict[str, Any]:
    """The parts that it has, by their dotted names. Each has one writer."""
    parts = {name: getattr(draft, name) for name in (*_PROMPT, *_GRADING)}
    for number, turn in enumerate(draft.follow_ups):
        parts |= {f"follow_ups.{number}.{name}": value for name, value in turn}
    return {name: value for name, value in parts.items() if (value.strip() if isinstance(value, str) else value)}


def is_given(field: str, given: Draft) -> bool:
    """Whether a person wrote this field, or any part of it."""
    return any(
        f"{field}.".startswith(f"{part}.") or part.startswith(f"{field}.") for part in (*_PROMPT, *parts_of(given))
    )


def with_given_parts(new: Content, old: Draft, given: Draft) -> Content:
    """`new`, with each part that a person gave as it stands in `old`, where a reviewer may have edited it."""
    kept = {name: getattr(old, name) for name in (*_PROMPT, *_GRADING) if is_given(name, given)}
    answers = dict(enumerate(new.references[1:]))
    follow_ups = tuple(
        turn
        if is_given(f"follow_ups.{number}.reference_answer", given)
        else turn.model_copy(update={"reference_answer": answers.get(number, turn.reference_answer)})
        for number, turn in enumerate(old.follow_ups)
    )
    return new.model_copy(update={**kept, "follow_ups": follow_ups})


def writers(versions: Iterable[tuple[Draft, Writer]]) -> dict[str, Writer]:
    """Who wrote each part of the last version, given every version in order and who made it."""
    held: dict[str, tuple[Any, Writer]] = {}
    for version, writer in versions:
        before, held = held, {}
        for name, value in parts_of(version).items():
            was, earlier = before.get(name, (None, writer))
            stays = value == was or earlier == writer or (earlier, writer) == ("imported", "person")
            held[name] = value, earlier if stays else "both"
    return {name: writer for name, (_, writer) in held.items()}
