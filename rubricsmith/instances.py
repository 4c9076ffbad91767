"""An instance in the style of the BiGGen Bench. Text is kept exactly as given."""

from typing import Annotated

from pydantic import AfterValidator, Field

from rubricsmith.records import Record


def _require_text(value: str) -> str:
    if not value.strip():
        raise ValueError("must not be empty")
    return value


Text = Annotated[str, AfterValidator(_require_text)]


class Rubric(Record):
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


class ChecklistItem(Record):
    """A question about an answer, to which a good answer gets a yes."""

    question: Text
    weight: float = Field(default=1.0, gt=0, allow_inf_nan=False)


class Content(Record):
    """The part of an instance that is written, tested and edited."""

    system_prompt: str = ""
    input: Text
    reference_answer: Text
    score_rubric: Rubric
    checklist: tuple[ChecklistItem, ...] = ()

    def texts(self) -> dict[str, str]:
        """Every piece of text, by the dotted name of its field."""
        return {
            "system_prompt": self.system_prompt,
            "input": self.input,
            "reference_answer": self.reference_answer,
            **{f"score_rubric.{name}": text for name, text in self.score_rubric},
            **{f"checklist.{index}": item.question for index, item in enumerate(self.checklist)},
        }


class Instance(Content):
    """Content that has a place in a benchmark."""

    id: Text
    capability: Text
    task: Text
    instance_idx: int = Field(ge=0, lt=2**31)
    language: str = "en"

    @property
    def content(self) -> Content:
        return Content.model_construct(**{name: getattr(self, name) for name in Content.model_fields})
