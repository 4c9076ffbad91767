"""All that a person needs to decide on one candidate."""

from typing import NamedTuple

from rubricsmith.config.settings import quorum_for
from rubricsmith.domain.authorship import Writer
from rubricsmith.domain.candidates import Assessment, Candidate, Decision, Revision
from rubricsmith.domain.findings import Basis
from rubricsmith.domain.instances import Content
from rubricsmith.domain.originals import Original
from rubricsmith.domain.records import Record
from rubricsmith.domain.votes import votes
from rubricsmith.errors import UserError
from rubricsmith.gates.assessor import Assessor
from rubricsmith.gates.computation import solution
from rubricsmith.gates.confirm import failing_answers
from rubricsmith.gates.decide import decide, for_a_person
from rubricsmith.gates.panel import PanelAnswer, panel_answers
from rubricsmith.gates.probe import Probe, run_probes
from rubricsmith.gates.screen.report import ScreenReport
from rubricsmith.gates.screen_gate import screening_for
from rubricsmith.gates.target import TargetAnswer
from rubricsmith.gates.verify import reference_basis
from rubricsmith.releases.provenance import written_by
from rubricsmith.scoring.answers import reference_of
from rubricsmith.store import candidates, decisions, evidence, revisions
from rubricsmith.store.database import Database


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
    reference_basis: Basis | None = None
    """Whether code has proved the reference, two models have confirmed it, or neither."""
    probes: tuple[Probe, ...] = ()
    answers: tuple[PanelAnswer, ...] = ()
    """Weakest model first."""
    failing_answers: tuple[TargetAnswer, ...] = ()
    """One from each model that it was made hard for."""
    earlier_prompts: tuple[str, ...] = ()
    """The roles whose evidence here was made under an earlier wording of their prompts."""
    original: Original | None = None
    """What it was localized from."""
    nearest: Nearest | None = None
    revisions: tuple[Revision, ...] = ()
    decisions: tuple[Decision, ...] = ()
    pending_edit: bool = False
    """Whether it is approved with another text than its latest."""
    approvals_needed: int = 1
    approved_by: tuple[str, ...] = ()
    """Reviewers whose approval of this revision stands."""
    rejected_by: tuple[str, ...] = ()

    @property
    def reference(self) -> str:
        """The references of all turns and the expected calls, laid out as a model's answer is."""
        return reference_of(self.content).shown if self.content else ""

    @property
    def objections(self) -> list[Decision]:
        """The rejections of its latest revision that stand."""
        return [vote for vote in votes(self.decisions, self.candidate.revision) if vote.action == "reject"]

    @property
    def written_by(self) -> dict[str, Writer]:
        """Who wrote each part of `content`."""
        texts = [revision.content for revision in self.revisions]
        last = max((number for number, text in enumerate(texts, 1) if text == self.content), default=0)
        return written_by(self.candidate.origin, [(each.content, each.author) for each in self.revisions[:last]])


class _Stored(NamedTuple):
    """With the settings, this determines a dossier, but for its nearest candidate's own text and status."""

    candidate: Candidate
    shown: Revision
    history: tuple[Revision, ...]
    decided: tuple[Decision, ...]
    evidence: dict[str, str]
    pending_edit: bool


class DossierReader:
    """Always reads what is stored now, and weighs the evidence again unless it has just done so for the same."""

    def __init__(self, database: Database, assessor: Assessor) -> None:
        self._database, self._assessor = database, assessor
        self._last: tuple[_Stored, Dossier, ScreenReport | None] | None = None

    def read(self, id: str, revision: int | None = None) -> Dossier:
        with self._database.snapshot() as connection:
            candidate = candidates.get(connection, id)
            history = tuple(revisions.history(connection, candidate.id))
            decided = tuple(decisions.history(connection, candidate.id))
            gathered = evidence.of_candidate(connection, candidate.id)
            pending_edit = revisions.has_pending_edit(connection, candidate)
            if not history:
                assessment = revisions.latest_assessment(connection, candidate)
                return Dossier(candidate=candidate, assessment=assessment, decisions=decided)
        if revision is not None and not 1 <= revision <= len(history):
            raise UserError(f"{candidate.id} has no revision {revision}.", hint=f"Its latest is {len(history)}.")
        stored = _Stored(candidate, history[revision - 1 if revision else -1], history, decided, gathered, pending_edit)
        last = self._last
        if last is None or last[0] != stored:
            last = self._last = (stored, *_weigh(self._assessor, stored))
        _, dossier, screening = last
        original = self._assessor.original_of(candidate, dossier.content)
        return dossier.model_copy(update={"nearest": _nearest(self._database, screening), "original": original})


def _weigh(assessor: Assessor, stored: _Stored) -> tuple[Dossier, ScreenReport | None]:
    candidate, shown = stored.candidate, stored.shown
    case = assessor.case(candidate, shown, stored.evidence)
    case.shows_stale = True
    decided, _ = decide(assessor.case(candidate, shown, stored.evidence))
    cast = votes(stored.decided, shown.number)
    critic, can_score = case.critic, case.setup.config.roles.judges or not shown.content.needs_judge
    solved = solution(case, critic) if critic else None
    dossier = Dossier(
        candidate=candidate,
        content=shown.content,
        assessment=for_a_person(decided, shown.assessment),
        solution=solved.text if solved else "",
        reference_basis=reference_basis(case),
        probes=tuple(p for p in run_probes(case, critic) if p.result != "pending") if critic and can_score else (),
        answers=tuple(answer for answer in panel_answers(case) if answer.text or not answer.pending),
        failing_answers=tuple(failing_answers(case)),
        revisions=stored.history,
        decisions=stored.decided,
        pending_edit=stored.pending_edit,
        approvals_needed=quorum_for(case.setup.config, case.setup.task, candidate.language).approvals,
        approved_by=tuple(vote.reviewer for vote in cast if vote.action == "approve"),
        rejected_by=tuple(vote.reviewer for vote in cast if vote.action == "reject"),
    )
    dossier = dossier.model_copy(update={"earlier_prompts": tuple(sorted(case.earlier))})
    return dossier, case.find(screening_for(case), ScreenReport)


def _nearest(database: Database, report: ScreenReport | None) -> Nearest | None:
    if report is None or report.nearest is None:
        return None
    with database.snapshot() as connection:
        other = candidates.get(connection, report.nearest.id)
        text = revisions.one(connection, other.id, other.approved_revision or other.revision).content.asked
    similarity = report.nearest.similarity
    return Nearest(id=other.id, instance_id=other.instance_id, status=other.status, similarity=similarity, input=text)
