"""Runs over candidates that already exist."""

import asyncio
from collections.abc import Sequence
from typing import Any

from rubricsmith.abilities import stored_abilities
from rubricsmith.arguments import listed
from rubricsmith.candidates import Candidate
from rubricsmith.deciding import drafted
from rubricsmith.errors import UserError
from rubricsmith.store import candidates, revisions
from rubricsmith.workspace import Workspace
from rubricsmith_agents.events import OnProgress, RunResult
from rubricsmith_agents.execution import start
from rubricsmith_agents.offline_audit import approved_ids, audit_offline
from rubricsmith_agents.orders import Order


async def recheck(
    workspace: Workspace,
    ids: str | Sequence[str] | None = None,
    *,
    exhaustive: bool = False,
    budget: float | None = None,
    on_progress: OnProgress | None = None,
) -> RunResult:
    """Gathers the evidence that is missing or stale, and decides again. No text changes.

    By default it takes every undecided candidate that lacks evidence, unchecked imports included.
    """

    def prepare() -> Order:
        if ids is None:
            return _order(workspace, lacking_evidence(workspace, "stale", "unchecked"), exhaustive=exhaustive)
        return _order(workspace, [drafted(workspace.candidate(id)).id for id in listed(ids)], exhaustive=exhaustive)

    order = await asyncio.to_thread(prepare)
    return (
        await start(workspace, "recheck", order, budget=budget, on_progress=on_progress)
        if order.ids
        else RunResult(run=None)
    )


async def revise(
    workspace: Workspace,
    id: str,
    note: str,
    *,
    reviewer: str | None = None,
    budget: float | None = None,
    on_progress: OnProgress | None = None,
) -> Candidate:
    """Has the drafter rewrite a candidate as the note asks, and puts what changed through the gates."""
    if not note.strip():
        raise UserError("The note is empty.", hint="Say what should change.")

    def prepare() -> Order:
        candidate = drafted(workspace.candidate(id))
        request = {
            "note": note.strip(),
            "note_on": (candidate.revision, candidate.last_decision),
            "reviewer": workspace.reviewer(reviewer).name,
        }
        return _order(workspace, [candidate.id], may_revise=True, drafting=workspace.config.drafting, **request)

    result = await start(workspace, "revise", await asyncio.to_thread(prepare), budget=budget, on_progress=on_progress)
    if result.shortfall:
        raise UserError(result.shortfall)
    return await asyncio.to_thread(workspace.candidate, id)


async def audit(
    workspace: Workspace,
    tasks: str | Sequence[str] = (),
    *,
    offline: bool = False,
    exhaustive: bool = False,
    budget: float | None = None,
    on_progress: OnProgress | None = None,
    ray: str | None = None,
) -> RunResult:
    """Runs the gates over approved instances. Suspects join the review queue, and stay approved meanwhile."""
    if offline:
        return await asyncio.to_thread(audit_offline, workspace, tasks)
    order = await asyncio.to_thread(
        lambda: _order(workspace, approved_ids(workspace, tasks), auditing=True, exhaustive=exhaustive)
    )
    if not order.ids:
        return RunResult(run=None)
    return await start(workspace, "audit", order, budget=budget, on_progress=on_progress, ray=ray)


def lacking_evidence(workspace: Workspace, *reasons: str) -> list[str]:
    """Drafted candidates that are incomplete, or flagged with one of these findings."""
    workspace.apply_settings()
    with workspace.database.snapshot() as connection:
        open_ones = revisions.assessed(connection, candidates.Filter(("incomplete", "flagged")))
        ids = [
            row.id for row, a in open_ones if row.status == "incomplete" or any(f.check in reasons for f in a.findings)
        ]
    return ids[::-1]


def _order(workspace: Workspace, ids: Sequence[str], **settings: Any) -> Order:
    return Order(ids=tuple(dict.fromkeys(ids)), abilities=stored_abilities(workspace), **settings)
