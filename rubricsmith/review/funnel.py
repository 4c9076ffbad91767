"""How many candidates each gate saw, and what it made of them."""

from collections import Counter

from rubricsmith.candidates import GateName
from rubricsmith.gates.decide import GATES
from rubricsmith.records import Record
from rubricsmith.store import review_figures
from rubricsmith.workspace import Workspace


class Stage(Record):
    gate: GateName
    passed: int
    flagged: int
    failed: int
    missing: int
    """Those that reached the gate and lack its evidence."""

    @property
    def reached(self) -> int:
        return self.passed + self.flagged + self.failed + self.missing


def funnel(workspace: Workspace) -> list[Stage]:
    """Each candidate counts at its latest revision, and not at a gate that was off or that it never reached."""
    with workspace.database.snapshot() as connection:
        counts = Counter(pair for each in review_figures.latest_assessments(connection) for pair in each.gates.items())
    return [
        Stage(
            gate=gate,
            passed=counts[gate, "passed"],
            flagged=counts[gate, "flagged"],
            failed=counts[gate, "failed"],
            missing=counts[gate, "missing"],
        )
        for gate in GATES
    ]
