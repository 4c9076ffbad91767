"""All that a person needs to decide on one candidate."""

from rubricsmith.candidates import Assessment, Candidate, Decision, Revision
from rubricsmith.gates.panel import PanelAnswer
from rubricsmith.gates.probe import Probe
from rubricsmith.instances import Content
from rubricsmith.records import Record


class Nearest(Record):
    """The existing candidate whose input is most like this one's."""

    id: str
    instance_id: str | None
    status: str
    similarity: float
    input: str


class Dossier(Record):
    """Evidence that an edit has made stale is left out, and the assessment then has a `stale` finding."""

    candidate: Candidate
    content: Content | None = None
    """None until there is a draft."""
    assessment: Assessment
    solution: str = ""
    """What the critic answered without seeing the reference."""
    probes: tuple[Probe, ...] = ()
    answers: tuple[PanelAnswer, ...] = ()
    """Weakest model first."""
    nearest: Nearest | None = None
    revisions: tuple[Revision, ...] = ()
    decisions: tuple[Decision, ...] = ()
    approvals_needed: int = 1
    approved_by: tuple[str, ...] = ()
    """Reviewers whose approval of this revision stands."""
    rejected_by: tuple[str, ...] = ()
