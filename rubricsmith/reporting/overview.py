"""A workspace at a glance."""

from rubricsmith.domain.candidates import Status
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.records import Record
from rubricsmith.store import candidates, revisions, runs, spending
from rubricsmith.store.database import Database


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


def faults_in_run(database: Database, run: str) -> list[RunFault]:
    """The errors and warnings on every revision of a run's candidates."""
    faults = []
    with database.snapshot() as connection:
        for candidate in candidates.matching(connection, candidates.Filter(run=run)):
            assessments = {
                revision.number: revision.assessment for revision in revisions.history(connection, candidate.id)
            }
            for number, assessment in (assessments or {0: revisions.latest_assessment(connection, candidate)}).items():
                task = f"{candidate.capability}/{candidate.task}"
                faults += [RunFault(id=candidate.id, task=task, revision=number, **dict(f)) for f in assessment.faults]
    return faults


def read_overview(database: Database, name: str, release: str | None) -> Overview:
    everything = candidates.Filter()
    with database.snapshot() as connection:
        spent = spending.total(connection)
        return Overview(
            name=name,
            counts=candidates.count_by_status(connection, everything),
            queued=candidates.count(connection, everything, "queued").get((True,), 0),
            calls=spent.calls,
            cost_usd=spent.cost_usd,
            release=release,
            unfinished_runs=tuple(
                UnfinishedRun(id=run.id, command=run.command) for run in runs.listing(connection, unfinished=True)
            ),
        )
