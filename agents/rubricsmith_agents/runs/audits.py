"""The free checks over the approved instances. It needs no model, and so none of the workflow."""

from collections.abc import Iterable, Sequence

from rubricsmith.domain.arguments import listed
from rubricsmith.domain.findings import LACK_OF_EVIDENCE, Finding
from rubricsmith.store import candidates
from rubricsmith.workspace import Workspace
from rubricsmith_agents.runs.results import AuditFinding, RunResult

_NOT_ABOUT_THE_INSTANCE = {*LACK_OF_EVIDENCE, "discrimination"}


def audit_offline(workspace: Workspace, tasks: str | Sequence[str] = ()) -> RunResult:
    ids = approved_ids(workspace, tasks)
    findings = []
    for candidate in map(workspace.candidate, ids):
        gates = workspace.assessor.setup(candidate.capability, candidate.task).gates
        found = workspace.assessor.rescreen(candidate).findings
        findings += audit_findings(
            candidate.instance_id or candidate.id, (f for f in found if f.check not in gates.ignore)
        )
    return RunResult(run=None, counts={"approved": len(ids)}, findings=tuple(findings))


def approved_ids(workspace: Workspace, tasks: str | Sequence[str]) -> list[str]:
    filters = [candidates.Filter(("approved",), s.capability, s.task) for s in workspace.catalog.select(listed(tasks))]
    with workspace.database.snapshot() as connection:
        return [
            id for where in filters or [candidates.Filter(("approved",))] for id in candidates.ids(connection, where)
        ]


def audit_findings(id: str, findings: Iterable[Finding]) -> list[AuditFinding]:
    faults = (f for f in findings if f.severity != "note" and f.check not in _NOT_ABOUT_THE_INSTANCE)
    return [AuditFinding(id=id, **dict(fault)) for fault in faults]
