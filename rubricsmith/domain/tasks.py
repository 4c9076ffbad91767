"""A task specification: what a task measures and what a good instance of it looks like."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from rubricsmith.domain.arguments import comma_separated
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.domain.instances import Content, Scoring
from rubricsmith.domain.records import Settings, Text

AnswerKind = Literal["exact", "open", "creative", "refusal"]

Part = Literal["history", "follow_ups", "tools", "verifiers"]

Oddity = Literal[
    "unanswerable",
    "ambiguous",
    "contradiction",
    "false_premise",
    "flawed_input",
    "harmful_request",
    "answer_in_input",
    "placeholders",
    "mixed_languages",
    "time_sensitive",
    "subjective",
    "shared_rubric",
]


class CapabilitySpec(Settings):
    capability: Text
    description: Text


class DocumentUse(Settings):
    passages: int = Field(default=1, ge=1, le=5)
    answerable: bool = True
    retrieval: bool = False

    @property
    def requirement(self) -> str:
        """What the critic holds a draft to."""
        if not self.answerable:
            return "A question that none of the source passages answers."
        return "A question that no single source passage is enough to answer." if self.passages > 1 else ""


class TaskSpec(Settings):
    capability: Text
    """The capability that holds the task."""
    task: Text
    """The task's name within its capability."""
    measures: Text
    """What the task measures."""
    input_requirements: tuple[str, ...] = ()
    """What every input must contain."""
    answer_kind: AnswerKind = "open"
    """`exact`, `open`, `creative` or `refusal`; it picks the probes."""
    # Stored keys hash the specification, so these two are left out of it while they are unset.
    shape: tuple[Part, ...] = Field(default=(), exclude_if=lambda shape: not shape)
    """What drafts have besides one request: any of `history`, `follow_ups`, `tools` and `verifiers`."""
    scoring: Scoring = Field(default="rubric", exclude_if=lambda scoring: scoring == "rubric")
    """What scores a draft's answers: a `rubric`, a weighted `checklist`, or `verifiers` alone."""
    intended: tuple[Oddity, ...] = ()
    """Oddities that are the point of the task, and so are no fault."""
    axes: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Ways in which instances should differ, each with its values."""
    rubric_guidance: str = ""
    """What a rubric should reward, and what separates its levels."""
    traps: tuple[str, ...] = ()
    """Mistakes that a drafter of this task should avoid."""
    system_prompt: str | None = None
    """One system prompt for every instance. Left out, each instance gets its own."""
    documents: DocumentUse | None = None
    """For `generate --source`: how many `passages` a question needs, whether it is `answerable` from them, and
    whether they stay out of the input for a `retrieval` system to find."""
    examples: tuple[Content, ...] = ()
    """Examples to draft from until the task has approved instances."""
    gates: dict[str, Any] = Field(default_factory=dict)
    """Keys of `[gates]` that differ for this task."""
    hard_for: tuple[str, ...] = Field(default=(), exclude_if=lambda models: not models)
    """Models from `[models]` that every new candidate must be hard for, unless `--hard-for` names others."""
    max_score: float | None = Field(default=None, ge=1, lt=5, exclude_if=lambda score: score is None)
    """The most that those models may score; 3 if left out."""
    approvals: int | None = Field(default=None, ge=1)
    """How many different reviewers must approve an instance of this task."""

    @field_validator("shape", "hard_for", mode="before")
    @classmethod
    def _one_part_needs_no_list(cls, shape: Any) -> Any:
        return comma_separated([shape]) if isinstance(shape, str) else shape or ()

    @field_validator("gates")
    @classmethod
    def _check_gates(cls, overrides: dict[str, Any]) -> dict[str, Any]:
        Gates.model_validate(overrides)
        return overrides

    @model_validator(mode="after")
    def _intends_what_it_asks_for(self) -> Self:
        if self.documents and not self.documents.answerable and "unanswerable" not in self.intended:
            object.__setattr__(self, "intended", (*self.intended, "unanswerable"))
        if self.documents and (needed := self.documents.requirement) and needed not in self.input_requirements:
            object.__setattr__(self, "input_requirements", (*self.input_requirements, needed))
        return self

    @property
    def name(self) -> str:
        return f"{self.capability}/{self.task}"

    def gates_over(self, workspace_gates: Gates) -> Gates:
        """The workspace's gate settings with this task's overrides."""
        return Gates.model_validate(workspace_gates.model_dump() | self.gates) if self.gates else workspace_gates
