"""A workspace at a glance."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rubricsmith.candidates import Status
from rubricsmith.findings import Finding
from rubricsmith.records import Record
from rubricsmith.store import candidates, revisions, runs, spending

if TYPE_CHECKING:
    from rubricsmith.workspace import Workspace


class UnfinishedRun(Record):
    id: str
    command: str


class Overview(Record):
    name: str
    counts: dict[Status, int]
    """Candidates by status."""
    queued: int
    calls: int
    cost_usd: float | None
    """None if a model's price is unknown."""
    release: str | None
    """The latest version."""
    unfinished_runs: tuple[UnfinishedRun, ...]


class RunFault(Finding):
    id: str
    task: str
    revision: int


def faults_in_run(workspace: Workspace, run: str) -> list[RunFault]:
    """The errors and warnings on every revision of a run's candidates."""
    faults = []
    with workspace.database.snapshot() as connection:
        for candidate in candidates.matching(connection, candidates.Filter(run=run)):
            assessments = {
                revision.number: revision.assessment for revision in revisions.history(connection, candidate.id)
            }
            for number, assessment in (assessments or {0: revisions.latest_assessment(connection, candidate)}).items():
                task = f"{candidate.capability}/{candidate.task}"
                faults += [RunFault(id=candidate.id, task=task, revision=number, **dict(f)) for f in assessment.faults]
    return faults


def overview(workspace: Workspace) -> Overview:
    latest, everything = workspace.releases.latest(), candidates.Filter()
    with workspace.database.snapshot() as connection:
        spent = spending.total(connection)
        return Overview(
            name=workspace.config.benchmark.name,
            counts=candidates.count_by_status(connection, everything),
            queued=candidates.count(connection, everything, "queued").get((True,), 0),
            calls=spent.calls,
            cost_usd=spent.cost_usd,
            release=latest.version if latest else None,
            unfinished_runs=tuple(
                UnfinishedRun(id=run.id, command=run.command) for run in runs.listing(connection, unfinished=True)
            ),
        )
