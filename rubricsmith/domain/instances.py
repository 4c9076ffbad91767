"""An instance in the style of the BiGGen Bench. Text is kept exactly as given."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Field

from rubricsmith.domain.hashing import digest
from rubricsmith.domain.records import Record, Versioned


def _require_text(value: str) -> str:
    if not value.strip():
        raise ValueError("must not be empty")
    return value


Text = Annotated[str, AfterValidator(_require_text)]

NOT_PROSE = "not prose"
"""Marks a field that `texts` leaves out, since nobody reads it as language."""
NOT_GRADED = "not graded"
"""Marks a field that neither a model under test nor a scorer is shown."""


class Rubric(Versioned):
    """What is judged, and what each score from 1 to 5 looks like."""

    criteria: Text
    score1_description: Text
    score2_description: Text
    score3_description: Text
    score4_description: Text
    score5_description: Text

    @property
    def levels(self) -> tuple[str, ...]:
        """The five descriptions, from score 1 to score 5."""
        return tuple(getattr(self, f"score{score}_description") for score in range(1, 6))


class ChecklistItem(Versioned):
    """A question about an answer, to which a good answer gets a yes."""

    always_written = frozenset({"weight"})
    main_text: ClassVar[str] = "question"

    question: Text
    weight: float = Field(default=1.0, gt=0, allow_inf_nan=False)


class Draft(Versioned):
    """An instance's content, with parts that may still be missing."""

    always_written = frozenset({"system_prompt", "checklist"})

    system_prompt: str = ""
    input: Text
    reference_answer: str = ""
    score_rubric: Rubric | None = None
    checklist: tuple[ChecklistItem, ...] = ()

    def texts(self) -> dict[str, str]:
        """Every piece of prose, by the dotted name of its field."""
        return {name: text for field in self._fields() for name, text in _texts(self, field, field)}

    def graded_fields(self) -> dict[str, Any]:
        """All that an answer or its score can depend on, as JSON."""
        graded = {name for name in self._fields() if NOT_GRADED not in type(self).model_fields[name].metadata}
        return self.model_dump(mode="json", include=graded)

    @property
    def content_hash(self) -> str:
        """What stored scores are filed under. Without the fields that came after format 1, it is that format's hash."""
        later = self.graded_fields()
        items, rubric = later.pop("checklist"), later.pop("score_rubric", {})
        texts = {name: later.pop(name, "") for name in ("system_prompt", "input", "reference_answer")}
        texts |= {f"score_rubric.{name}": text for name, text in rubric.items()}
        texts |= {f"checklist.{index}": item.pop("question") for index, item in enumerate(items)}
        weights = [item.pop("weight") for item in items]
        return digest(texts, weights, *([later, items] if later or any(items) else []))

    def _fields(self) -> list[str]:
        return [name for name in type(self).model_fields if name not in Place.model_fields]


class Content(Draft):
    """The part of an instance that is written, tested and edited."""

    reference_answer: Text
    score_rubric: Rubric


class Place(Versioned):
    """Where an instance stands in a benchmark."""

    id: Text
    capability: Text
    task: Text
    instance_idx: int = Field(ge=0, lt=2**31)
    language: str = "en"


class Instance(Place, Content):
    """Content that has a place in a benchmark."""

    always_written = Content.always_written | {"language"}

    @property
    def content(self) -> Content:
        return Content.model_construct(**{name: getattr(self, name) for name in Content.model_fields})


def _texts(record: Record, field: str, name: str) -> Iterator[tuple[str, str]]:
    if NOT_PROSE in type(record).model_fields[field].metadata:
        return
    value = getattr(record, field)
    parts = [(f"{name}.{n}", part) for n, part in enumerate(value)] if isinstance(value, tuple) else [(name, value)]
    for place, part in parts:
        if isinstance(part, str):
            yield place, part
        elif isinstance(part, Record):
            for inner in type(part).model_fields:
                yield from _texts(part, inner, place if inner == getattr(part, "main_text", "") else f"{place}.{inner}")
