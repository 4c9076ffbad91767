"""How reviewers' decisions add up. Pure rules, which the store applies inside its transaction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from rubricsmith.domain.candidates import REACHES_A_PERSON, Decision, GateStatus, Status

Ruling = Literal["approved", "rejected", "retired", "disputed"]


@dataclass(frozen=True)
class Quorum:
    approvals: int
    reads_language: Callable[[str], bool]


def live(decisions: Sequence[Decision]) -> list[Decision]:
    """The decisions that have not been undone."""
    undone = {decision.undoes for decision in decisions}
    return [decision for decision in decisions if decision.action != "undo" and decision.id not in undone]


def votes(decisions: Sequence[Decision], revision: int) -> list[Decision]:
    """Each reviewer's last word on this revision since the instance was last retired, oldest first."""
    latest: dict[str, Decision] = {}
    for decision in live(decisions):
        if decision.action == "retire":
            latest.clear()
        elif decision.revision == revision:
            latest.pop(decision.reviewer.casefold(), None)
            latest[decision.reviewer.casefold()] = decision
    return list(latest.values())


def tally(cast: Sequence[Decision], quorum: Quorum) -> Ruling | None:
    """None while more approvals are needed. A dispute ends when one side has the quorum and outnumbers the other."""
    if quorum.approvals == 1:
        cast = cast[-1:]
    approvers = [vote.reviewer for vote in cast if vote.action == "approve"]
    rejections = len(cast) - len(approvers)
    if len(approvers) >= max(quorum.approvals, rejections + 1) and any(map(quorum.reads_language, approvers)):
        return "approved"
    if rejections and (not approvers or rejections >= max(quorum.approvals, len(approvers) + 1)):
        return "rejected"
    return "disputed" if rejections else None


def status_of(gate_status: GateStatus, ruling: Ruling | None) -> Status:
    return "flagged" if ruling == "disputed" else ruling or gate_status


def awaits_a_person(gate_status: GateStatus, ruling: Ruling | None, *, reopened: bool) -> bool:
    """`reopened`: an audit suspects the instance, or it has a revision or approvals still to be completed."""
    if ruling in ("rejected", "retired"):
        return False
    return reopened or ruling == "disputed" or (ruling is None and gate_status in REACHES_A_PERSON)
