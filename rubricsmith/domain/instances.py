"""An instance in the style of the BiGGen Bench. Text is kept exactly as given."""

from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, JsonValue, ValidationError, field_validator, model_validator
from pydantic_core import PydanticCustomError

from rubricsmith.domain.conversations import FollowUp, History, Tools
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.records import NOT_GRADED, NOT_PROSE, Record, Text, Versioned, suggest
from rubricsmith.domain.verifiers import ToolCallsVerifier, Verifier

Scoring = Literal["rubric", "checklist", "verifiers"]
Mode = Literal["adapt", "translate"]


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
    """A question or statement about an answer. A yes earns its weight, so a negative item describes a fault."""

    always_written = frozenset({"weight"})
    main_text: ClassVar[str] = "question"

    question: Text
    weight: float = Field(default=1.0, ge=-1e9, le=1e9, allow_inf_nan=False)
    tags: Annotated[tuple[Text, ...], NOT_PROSE] = ()

    @field_validator("weight")
    @classmethod
    def _counts(cls, weight: float) -> float:
        if not weight:
            raise ValueError("must not be 0: use a positive weight for a merit and a negative one for a fault")
        return weight


class Draft(Versioned):
    """An instance's content, with parts that may still be missing."""

    always_written = frozenset({"system_prompt", "checklist"})

    system_prompt: str = ""
    input: Text
    reference_answer: str = ""
    score_rubric: Rubric | None = None
    checklist: tuple[ChecklistItem, ...] = ()
    history: History = ()
    """The turns before `input`."""
    follow_ups: tuple[FollowUp, ...] = ()
    tools: Annotated[Tools, NOT_PROSE] = ()
    verifiers: Annotated[tuple[Verifier, ...], NOT_PROSE] = ()
    """They check the answer to the last turn."""
    scoring: Annotated[Scoring, NOT_PROSE] = "rubric"
    """Left out, it is the first of rubric, checklist and verifiers that the content has."""
    source_id: Annotated[str | None, NOT_PROSE, NOT_GRADED] = None
    """The instance that this one was localized or hardened from."""
    localization: Annotated[Mode | None, NOT_PROSE, NOT_GRADED] = None
    """How it was localized. Only under `translate` is it parallel to its source."""
    source_hash: Annotated[str | None, NOT_PROSE, NOT_GRADED] = None
    """The `content_hash` that its source had then, which shows when the source has been edited since."""
    tags: Annotated[tuple[Text, ...], NOT_PROSE, NOT_GRADED] = ()
    metadata: Annotated[dict[str, JsonValue], NOT_PROSE, NOT_GRADED] = Field(default_factory=dict)

    def __hash__(self) -> int:
        # Pydantic would hash every field, and some hold dicts.
        return hash((self.system_prompt, self.input, self.reference_answer))

    @property
    def references(self) -> tuple[str, ...]:
        """The reference answer of each turn that a model answers. One that is missing is empty."""
        return (self.reference_answer, *(follow_up.reference_answer for follow_up in self.follow_ups))

    @property
    def user_turns(self) -> dict[str, str]:
        """All that the user says, in order, by the dotted name of its field."""
        earlier = {f"history.{n}": turn.content for n, turn in enumerate(self.history) if turn.role == "user"}
        later = {f"follow_ups.{n}.input": turn.input for n, turn in enumerate(self.follow_ups)}
        return earlier | {"input": self.input} | later

    @property
    def asked(self) -> str:
        """The user's turns as one text. In a conversation the input alone may be no more than "Are you sure?"."""
        return "\n\n".join(self.user_turns.values()) if self.history or self.follow_ups else self.input

    @property
    def uses_tools(self) -> bool:
        return bool(self.tools) or any(message.tool_calls for message in self.history)

    @property
    def needs_judge(self) -> bool:
        return self.scoring != "verifiers"

    def texts(self) -> dict[str, str]:
        """Every piece of prose, by the dotted name of its field."""
        return _gather_texts(self, "", {})

    def graded_fields(self) -> dict[str, Any]:
        """All that an answer or its score can depend on, as JSON."""
        graded = {name for name in self._fields() if NOT_GRADED not in type(self).model_fields[name].metadata}
        return self.model_dump(mode="json", include=graded, exclude={"checklist": {"__all__": {"tags"}}})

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

    @model_validator(mode="before")
    @classmethod
    def _infer_scoring(cls, fields: Any) -> Any:
        if not isinstance(fields, dict) or fields.get("scoring") is not None:
            return fields
        present = (name for name in ("checklist", "verifiers") if fields.get(name) and not fields.get("score_rubric"))
        return fields | {"scoring": next(present, "rubric")}

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        if self.scoring == "rubric" and self.score_rubric is None:
            raise _fault("score_rubric", "is missing. Give a rubric, or score by a `checklist` or `verifiers` instead")
        if self.scoring == "rubric" and not self.reference_answer.strip():
            raise _fault("reference_answer", "must not be empty when a rubric does the scoring")
        if self.scoring == "checklist" and not any(item.weight > 0 for item in self.checklist):
            raise _fault("checklist", "needs an item with a positive weight when it does the scoring", "value_error")
        if self.scoring == "verifiers" and not self.verifiers:
            raise _fault("verifiers", "must not be empty when they do the scoring", "value_error")
        return self

    @model_validator(mode="after")
    def _expects_only_its_tools(self) -> Self:
        # Without tools, the calls may come from an application that has its own.
        offered = {tool.name for tool in self.tools}
        for verifier in self.verifiers:
            for call in verifier.calls if offered and isinstance(verifier, ToolCallsVerifier) else ():
                if call.name not in offered:
                    problem = f"{call.name!r} is not among the tools. {suggest(call.name, offered)}"
                    raise _fault("verifiers", problem, "value_error")
        return self


def _fault(field: str, problem: str, kind: Literal["missing", "value_error"] = "missing") -> ValidationError:
    """Unlike a `ValueError` from a model's validator, this says which field is at fault."""
    error = PydanticCustomError(kind, "{problem}", {"problem": problem})
    return ValidationError.from_exception_data("Content", [{"type": error, "loc": (field,), "input": None}])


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
    __hash__ = Content.__hash__

    @property
    def content(self) -> Content:
        return Content.model_construct(**{name: getattr(self, name) for name in Content.model_fields})


def _gather_texts(record: Record, place: str, texts: dict[str, str]) -> dict[str, str]:
    for field, is_main in _prose_fields(type(record)):
        value, name = getattr(record, field), place if is_main else f"{place}.{field}" if place else field
        if isinstance(value, str):
            texts[name] = value
        elif isinstance(value, tuple):
            for number, part in enumerate(value):
                if isinstance(part, str):
                    texts[f"{name}.{number}"] = part
                elif isinstance(part, Record):
                    _gather_texts(part, f"{name}.{number}", texts)
        elif isinstance(value, Record):
            _gather_texts(value, name, texts)
    return texts


@cache
def _prose_fields(kind: type[Record]) -> list[tuple[str, bool]]:
    """Each with whether it is the record's main text, which goes by the record's own name."""
    return [
        (name, name == getattr(kind, "main_text", ""))
        for name, field in kind.model_fields.items()
        if NOT_PROSE not in field.metadata and not (issubclass(kind, Place) and name in Place.model_fields)
    ]
