"""What flows through the graph for one candidate, and what all candidates share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypedDict

from rubricsmith.config.settings import Drafting
from rubricsmith.domain.authorship import is_given
from rubricsmith.domain.candidates import Assessment, Candidate, GateResult, Revision
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.instances import Content
from rubricsmith.domain.originals import Original
from rubricsmith.gates.assessor import Assessor
from rubricsmith.gates.case import Case, Setup
from rubricsmith.gates.decide import breaches_in, errors_in, revision_is_due
from rubricsmith.gates.evidence import Evidence
from rubricsmith.gates.needs import Instruments
from rubricsmith.releases.provenance import written_by
from rubricsmith.store.database import Database
from rubricsmith_agents.orders import AnyOrder, Enforcement, RequestedRevision, Rewriting


class State(TypedDict, total=False):
    candidate: Candidate
    history: list[Revision]
    scenarios: list[str]
    to_localize: Original
    case: Case
    last_gate: GateResult
    assessment: Assessment
    request: RequestedRevision | None
    due: Literal["revise", "harden"] | None
    out_of_ideas: bool


@dataclass
class Context:
    database: Database
    assessor: Assessor
    instruments: Instruments
    order: AnyOrder
    run: str
    on_step: Callable[[str, str], None]
    _setups: dict[tuple[str, str], Setup] = field(default_factory=dict)

    @property
    def drafting(self) -> Drafting:
        """As it stood when the run started."""
        return self.order.drafting if isinstance(self.order, Rewriting) else Drafting()

    def setup(self, candidate: Candidate) -> Setup:
        task = candidate.capability, candidate.task
        if task not in self._setups:
            self._setups[task] = replace(
                self.assessor.setup(*task),
                abilities=self.order.abilities,
                exhaustive=self.order.exhaustive,
                gathering=True,
            )
        return self._setups[task]

    def to_mend(self, state: State, assessment: Assessment) -> list[Finding]:
        """The faults that the drafter should now be sent; none if no revision is due."""
        candidate, history = state["candidate"], state["history"]
        if not isinstance(self.order, Rewriting) or state.get("out_of_ideas"):
            return []
        faults, breaches = errors_in(assessment), breaches_in(assessment, candidate.origin)
        if breaches or isinstance(self.order, Enforcement):
            if is_the_drafters(candidate, history):
                faults += [breach for breach in breaches if breach not in faults]
            elif isinstance(self.order, Enforcement):
                return []
        return faults if revision_is_due(faults, history, state["case"].setup.gates) else []

    def case(self, candidate: Candidate, content: Content, evidence: Evidence) -> Case:
        setup, dismissed = self.setup(candidate), self.assessor.dismissals.of(candidate, content)
        place = candidate.id, candidate.language, candidate.origin
        return Case(setup, *place, content, evidence, dismissed, original=self.assessor.original_of(candidate, content))


def is_the_drafters(candidate: Candidate, history: Sequence[Revision]) -> bool:
    """Whether a rewrite would cost nobody their words or their vote. The given parts of an import are put back."""
    given = candidate.origin.given
    writers = written_by(candidate.origin, [(revision.content, revision.author) for revision in history])
    return not candidate.last_decision and all(
        writer == "model" or (given and is_given(part, given)) for part, writer in writers.items()
    )
