"""What one gate concludes."""

from dataclasses import dataclass, field

from rubricsmith.findings import Finding

NO_EVIDENCE = "no_evidence"
NO_DRAFT = "no_draft"


@dataclass
class Outcome:
    findings: list[Finding] = field(default_factory=list)
    complete: bool = True
    scores: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """From the panel gate: the scores of each model's answer, by identity."""


PENDING = Outcome(complete=False)


def blocked(reason: str) -> Outcome:
    """Evidence that asking again will not bring. That says nothing about the candidate's quality."""
    return Outcome([Finding(check=NO_EVIDENCE, severity="warning", message=reason)], complete=False)
