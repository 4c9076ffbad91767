"""A candidate: an instance on its way into the benchmark, with where it came from and what was decided."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field, field_serializer, field_validator

from rubricsmith.domain.findings import LACK_OF_EVIDENCE, Finding
from rubricsmith.domain.instances import Content, Draft, Mode
from rubricsmith.domain.records import Record
from rubricsmith.domain.targets import Aim, TargetScores

GateStatus = Literal["running", "incomplete", "ready", "flagged", "filtered"]
Status = Literal["running", "incomplete", "ready", "flagged", "filtered", "approved", "rejected", "retired"]
GateName = Literal["screen", "target", "verify", "probe", "panel", "confirm"]
GateResult = Literal["passed", "flagged", "failed", "missing", "off"]

REACHES_A_PERSON: tuple[GateStatus, ...] = ("ready", "flagged")

# Format 1 stored no basis. Its other errors came from code, and its warnings were suspicions.
_FORMAT_1_BASIS = {
    **dict.fromkeys(("probe_reference", "probe_reworded", "probe_damaged", "probe_empty", "too_easy"), "confirmed"),
    **dict.fromkeys(("wrong_reference", "rubric_contradicts_reference", "rubric_overreach"), "suspected"),
    **dict.fromkeys(("unsolvable_input", "leftover_detail", "off_task", "goes_out_of_date"), "suspected"),
}


class Brief(Record):
    """What one candidate should be about."""

    number: int
    difficulty: str
    axes: dict[str, str] = Field(default_factory=dict)


class Passage(Record):
    """The part of a user's document in which a draft is grounded."""

    source: str
    """The file, and the page or heading."""
    text: str
    document: str = ""
    parts: tuple["Passage", ...] = ()
    """The passages that it joins, if it is several."""

    @classmethod
    def joining(cls, parts: Sequence["Passage"]) -> "Passage":
        if len(parts) == 1:
            return parts[0]
        text = "\n\n".join(f"[{part.source}]\n{part.text}" for part in parts)
        return cls(source="; ".join(part.source for part in parts), text=text, parts=tuple(parts))

    @property
    def cited(self) -> tuple["Passage", ...]:
        return self.parts or (self,)


class LogReport(Record):
    """What was taken from a log of real conversations."""

    conversations: int
    chosen: int
    bad_feedback: int
    """How many of the chosen had it."""
    personal_data: dict[str, int] | None
    """How many different values of each kind were replaced in the chosen; None if they were left."""
    skipped: int
    """Rows that could not be read."""
    first_fault: str | None


class Source(Record):
    """One revision of another candidate. Revisions never change, so this fixes its text."""

    id: str
    revision: int
    instance_id: str | None = None
    license: str | None = None


class Origin(Record):
    kind: Literal["drafted", "localized", "imported"]
    source: str | None = None
    """For an import, the file or data set."""
    license: str | None = None
    drafter: str | None = None
    """The drafter's identity, as `provider:model`."""
    brief: Brief | None = None
    examples: tuple[Source, ...] = ()
    passage: Passage | None = None
    like: str = ""
    """The logged conversation that it was modelled on."""
    given: Draft | None = None
    """What a person wrote, if a model was asked to complete it. No model changes these words."""
    notes: str = ""
    """What that person says a good answer must do."""
    localized_from: Source | None = None
    mode: Mode | None = None
    """The localization that was asked for. The content says which one was made."""
    aim: Aim | None = Field(default=None, exclude_if=lambda aim: aim is None)
    """The models that it is made hard for."""
    succeeds: Source | None = Field(default=None, exclude_if=lambda source: source is None)
    """The saturated instance that it was drafted to replace."""
    prompts: dict[str, str] = Field(default_factory=dict)
    """The hash of each drafting prompt."""

    @field_serializer("given")
    def _whole(self, given: Draft | None) -> dict[str, Any] | None:
        """An origin is stored without its defaults, and a verifier's `kind` is one."""
        return given.model_dump(mode="json") if given else None


class Assessment(Record):
    """What the gates made of one revision."""

    status: GateStatus
    findings: tuple[Finding, ...] = ()
    gates: dict[GateName, GateResult] = Field(default_factory=dict)
    """Gates after the first that failed or lacks evidence are absent."""
    models: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The identities of the critics, panel and judges whose evidence was read."""
    prompts: dict[str, str] = Field(default_factory=dict)
    panel_scores: dict[str, tuple[float, ...]] = Field(default_factory=dict)
    """The jury's scores for each panel model's answer, by identity, weakest model first."""
    ignored: tuple[str, ...] = ()
    """The checks that found something and were set to be ignored."""
    panel_order: tuple[str, ...] = ()
    """The panel's identities, weakest first, if stored scores ranked them otherwise than the config."""
    earlier_prompts: tuple[str, ...] = ()
    """The roles whose evidence was made under an earlier wording of their prompts."""
    targets: dict[str, TargetScores] = Field(default_factory=dict, exclude_if=lambda targets: not targets)
    """How the models that it is made hard for did, by their names in the config."""

    @field_validator("findings", mode="before")
    @classmethod
    def _with_a_basis(cls, findings: Any) -> Any:
        return tuple(
            {"basis": _FORMAT_1_BASIS[each["check"]]} | each
            if isinstance(each, dict) and each.get("severity") == "error" and each.get("check") in _FORMAT_1_BASIS
            else each
            for each in findings
        )

    @property
    def faults(self) -> list[Finding]:
        """Errors, then warnings; among each, the most certain and most harmful first."""
        return sorted((each for each in self.findings if each.severity != "note"), key=lambda each: each.rank)

    @property
    def reason(self) -> str | None:
        """The check that matters most."""
        return next((finding.check for finding in self.faults), None)

    def with_provenance_of(self, earlier: "Assessment") -> "Assessment":
        """Evidence goes stale, but the models and prompts that once tested this text still did so."""
        roles = {
            role: (*earlier.models.get(role, ()), *self.models.get(role, ())) for role in earlier.models | self.models
        }
        return self.model_copy(
            update={
                "models": {role: tuple(dict.fromkeys(models)) for role, models in roles.items()},
                "prompts": earlier.prompts | self.prompts,
                "panel_scores": self.panel_scores or earlier.panel_scores,
                "targets": self.targets or earlier.targets,
            }
        )

    def on_top_of(self, earlier: "Assessment") -> "Assessment":
        """For an approved text: a gate that could not be run again keeps its result, and clears no finding."""
        concluded = {gate: result for gate, result in self.gates.items() if result != "missing"}
        findings = self.findings
        if concluded != self.gates:
            fresh = [finding for finding in findings if finding.check not in LACK_OF_EVIDENCE]
            renewed = {(finding.check, finding.field) for finding in fresh}
            findings = (*fresh, *(f for f in earlier.findings if (f.check, f.field) not in renewed))
        update = {"status": status_from(findings), "findings": findings, "gates": earlier.gates | concluded}
        return self.with_provenance_of(earlier).model_copy(update=update)


def status_from(findings: Sequence[Finding]) -> GateStatus:
    severities = {finding.severity for finding in findings}
    return "filtered" if "error" in severities else "flagged" if "warning" in severities else "ready"


UNCHECKED = Assessment(
    status="flagged",
    findings=(Finding(check="unchecked", severity="warning", message="No gate has tested this candidate."),),
)

UNFINISHED = Assessment(
    status="incomplete",
    findings=(
        Finding(
            check="unfinished",
            severity="warning",
            message="It was imported with nothing to score it by. `import --as candidates --complete` drafts the rest.",
        ),
    ),
)


ASKED = " asked: "
"""In a revision's note, between a reviewer's name and what they asked the drafter for."""


class Revision(Record):
    number: int
    content: Content
    author: str
    """A reviewer's name, a model's identity, or `import`."""
    note: str = ""
    """Why it was written: a reviewer's note, or the checks that the last one failed."""
    fixes: tuple[str, ...] = ()
    """The failed checks that a drafter wrote it to clear. Empty if a person wrote it or asked for it."""
    assessment: Assessment
    created_at: float


class Decision(Record):
    id: int
    revision: int
    reviewer: str
    action: Literal["approve", "reject", "retire", "undo"]
    reason: str = ""
    overrode: tuple[str, ...] = ()
    """The checks that an approval passed over."""
    undoes: int | None = None
    created_at: float
    together: int | None = None
    """How many candidates were decided at one stroke; None if that was not recorded."""


class Candidate(Record):
    """A candidate as it stood when it was read. A decision or an edit made on it fails if it has moved since."""

    id: str
    status: Status
    capability: str
    task: str
    language: str
    title: str
    """The start of the user's first turn, on one line."""
    reason: str | None
    """The check behind a `flagged` or `filtered` status."""
    queued: bool
    """Whether it waits for a person. An approved instance does after an edit, or when an audit suspects it."""
    disputed: bool
    priority: float
    revision: int
    """0 until there is a draft."""
    approved_revision: int | None
    """The revision that is in the benchmark."""
    last_decision: int
    instance_id: str | None
    instance_idx: int | None
    private: bool
    run: str | None
    origin: Origin


NO_DRAFT = "no_draft"
