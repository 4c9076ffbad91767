"""Which instances an audit takes, and the free checks over them. It needs no model, and so none of the workflow."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from rubricsmith.domain.arguments import listed
from rubricsmith.domain.findings import NOT_ABOUT_THE_INSTANCE, Finding
from rubricsmith.domain.hashing import digest
from rubricsmith.errors import UserError
from rubricsmith.store import candidates
from rubricsmith.workspace import Workspace
from rubricsmith_agents.runs.results import AuditFinding, RunResult


def audit_offline(workspace: Workspace, tasks: str | Sequence[str] = (), *, limit: int | None = None) -> RunResult:
    ids = to_audit(workspace, tasks, limit, offline=True)
    findings = []
    for candidate in map(workspace.candidate, ids):
        findings += audit_findings(candidate.instance_id or candidate.id, workspace.assessor.rescreen(candidate))
    return RunResult(run=None, counts={"approved": len(ids)}, findings=ranked(findings))


def to_audit(workspace: Workspace, tasks: str | Sequence[str], limit: int | None, *, offline: bool) -> list[str]:
    """A limit takes a sample of those that still lack evidence, so that the next audit carries on."""
    if limit is not None and limit < 1:
        raise UserError(f"The limit is {limit}.", hint="Give 1 or more, or leave it out to audit all.")
    filters = [candidates.Filter(("approved",), s.capability, s.task) for s in workspace.catalog.select(listed(tasks))]
    with workspace.database.snapshot() as connection:
        ids = [
            id for where in filters or [candidates.Filter(("approved",))] for id in candidates.ids(connection, where)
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
