"""What flows through the graph for one candidate, and what all candidates share."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, TypedDict

from rubricsmith.config.settings import Drafting
from rubricsmith.domain.candidates import Assessment, Candidate, GateResult, Revision
from rubricsmith.domain.instances import Content
from rubricsmith.gates.assessor import Assessor
from rubricsmith.gates.case import Case, Setup
from rubricsmith.gates.evidence import Evidence
from rubricsmith.gates.needs import Instruments
from rubricsmith.store.database import Database
from rubricsmith_agents.orders import AnyOrder, RequestedRevision, Rewriting


class State(TypedDict, total=False):
    candidate: Candidate
    history: list[Revision]
    scenarios: list[str]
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

    def case(self, candidate: Candidate, content: Content, evidence: Evidence) -> Case:
        setup, dismissed = self.setup(candidate), self.assessor.dismissals.of(candidate, content)
        return Case(setup, candidate.id, candidate.language, candidate.origin, content, evidence, dismissed)
