"""Which instances an audit takes, and the free checks over them. It needs no model, and so none of the workflow."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from rubricsmith.domain.arguments import listed
from rubricsmith.domain.findings import NOT_ABOUT_THE_INSTANCE, Finding
from rubricsmith.domain.hashing import digest
from rubricsmith.errors import UserError
from rubricsmith.store import candidates
from rubricsmith.workspace import Workspace
from rubricsmith_agents.runs.results import AuditFinding, RunResult

_WORTH_A_PROCESS = 1_000
_MOST_PROCESSES = 8
_STRETCH = 200


def audit_offline(workspace: Workspace, tasks: str | Sequence[str] = (), *, limit: int | None = None) -> RunResult:
    ids = to_audit(workspace, tasks, limit, offline=True)
    findings = _screen(workspace, ids) if len(ids) < 2 * _WORTH_A_PROCESS else _screen_on_every_core(workspace, ids)
    return RunResult(run=None, counts={"approved": len(ids)}, findings=ranked(findings))


def _screen(workspace: Workspace, ids: Sequence[str]) -> list[AuditFinding]:
    screened = workspace.assessor.rescreen(ids)
    return [each for one, found in screened for each in audit_findings(one.instance_id or one.id, found)]


def _screen_on_every_core(workspace: Workspace, ids: Sequence[str]) -> list[AuditFinding]:
    from joblib import Parallel, cpu_count, delayed

    processes = min(cpu_count(), len(ids) // _WORTH_A_PROCESS, _MOST_PROCESSES)
    # Some tasks take far longer than others, so each process gets stretches from all over.
    stretches = [ids[start : start + _STRETCH] for start in range(0, len(ids), _STRETCH)]
    with Parallel(processes, return_as="generator", batch_size=1) as pool:
        starting = pool(delayed(_load_the_screen)() for _ in range(processes))
        try:
            # With every instance registered first, which of two is the copy does not depend on who screens it.
            workspace.screener.next_place()
        finally:
            list(starting)
        shares = list(pool(delayed(_screen_at)(workspace.root, stretches[n::processes]) for n in range(processes)))
    return [finding for n in range(len(stretches)) for finding in shares[n % processes][n // processes]]


def _load_the_screen() -> None:
    from rubricsmith.gates.screen.language import is_known

    is_known("en")


def _screen_at(root: Path, stretches: Sequence[Sequence[str]]) -> list[list[AuditFinding]]:
    gc.set_threshold(50_000)  # As the command line does for its own process.
    with Workspace(root) as workspace:
        return [_screen(workspace, ids) for ids in stretches]


def to_audit(workspace: Workspace, tasks: str | Sequence[str], limit: int | None, *, offline: bool) -> list[str]:
    """A limit takes a sample of those that still lack evidence, so that the next audit carries on."""
    if limit is not None and limit < 1:
        raise UserError(f"The limit is {limit}.", hint="Give 1 or more, or leave it out to audit all.")
    filters = [candidates.Filter(("approved",), s.capability, s.task) for s in workspace.catalog.select(listed(tasks))]
    with workspace.database.snapshot() as connection:
        # The instances of a task have the same neighbours, which the screen then still remembers.
        ids = [
            id
            for where in filters or [candidates.Filter(("approved",))]
            for id in candidates.ids(connection, where, "capability", "task")
        ]
    if limit is None:
        return ids
    shuffled = sorted(ids, key=digest)
    chosen = set(islice(unaudited(workspace, shuffled, offline=offline), limit))
    chosen.update(islice((id for id in shuffled if id not in chosen), limit - len(chosen)))
    return [id for id in ids if id in chosen]


def unaudited(workspace: Workspace, ids: Iterable[str], *, offline: bool = False) -> Iterator[str]:
    return (id for id in ids if workspace.assessor.awaits_evidence(workspace.candidate(id), screen_only=offline))


def audit_findings(id: str, findings: Iterable[Finding]) -> list[AuditFinding]:
    faults = (f for f in findings if f.severity != "note" and f.check not in NOT_ABOUT_THE_INSTANCE)
    return [AuditFinding(id=id, **dict(fault)) for fault in faults]


def ranked(findings: Iterable[AuditFinding]) -> tuple[AuditFinding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.rank))
