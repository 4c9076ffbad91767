"""The runs that a program can start."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rubricsmith import importing
from rubricsmith.domain.arguments import listed
from rubricsmith.domain.candidates import Candidate
from rubricsmith.domain.findings import GUIDELINES_UNCHECKED
from rubricsmith.domain.instances import Mode
from rubricsmith.errors import UserError
from rubricsmith.review.deciding import drafted
from rubricsmith.store import candidates, revisions
from rubricsmith.workspace import Workspace
from rubricsmith_agents.orders import Audit, Recheck, RequestedRevision
from rubricsmith_agents.runs import estimates
from rubricsmith_agents.runs.audits import audit_offline, to_audit, unaudited
from rubricsmith_agents.runs.execution import begin, execute, new_run, start
from rubricsmith_agents.runs.localization import localization_order, passed_over
from rubricsmith_agents.runs.planning import generation_order
from rubricsmith_agents.runs.results import OnProgress, RunResult
from rubricsmith_agents.runs.roles import models_for


async def generate(
    workspace: Workspace,
    tasks: str | Sequence[str] = (),
    n: int | None = None,
    *,
    languages: str | Sequence[str] = (),
    sources: Sequence[str | Path] = (),
    like: Sequence[str | Path] = (),
    scrub: bool = True,
    hard_for: str | Sequence[str] = (),
    max_score: float | None = None,
    fill: bool = False,
    oversample: float | None = None,
    max_attempts: int | None = None,
    exhaustive: bool = False,
    batch: bool = False,
    budget: float | None = None,
    on_progress: OnProgress | None = None,
    ray: str | None = None,
) -> RunResult:
    """Drafts and tests candidates until `n` reach a person, spread evenly over the tasks and languages.

    With `fill`, it drafts what the coverage targets lack instead, up to `n`. With `hard_for`, it keeps only
    candidates on which each of those models scores `max_score` or less.
    """
    options = languages, sources, fill, oversample, max_attempts, exhaustive, hard_for, max_score
    order = await asyncio.to_thread(generation_order, workspace, tasks, n, *options)
    order = order.model_copy(update={"batch": batch})
    if not order.quotas:
        return RunResult(run=None)
    run, log = new_run(workspace, "generate", budget), None
    if like:
        async with workspace.gateway(run=run.id, budget=run.budget) as gateway:
            models, log = await workspace.sample_logs(gateway, like, sum(q.target for q in order.quotas), scrub=scrub)
        order = order.model_copy(update={"like": tuple(models)})
    result = await begin(workspace, run, order, on_progress=on_progress, ray=ray)
    return result.model_copy(update={"log": log})


def estimate(
    workspace: Workspace,
    tasks: str | Sequence[str] = (),
    n: int | None = None,
    *,
    languages: str | Sequence[str] = (),
    sources: Sequence[str | Path] = (),
    like: Sequence[str | Path] = (),
    hard_for: str | Sequence[str] = (),
    max_score: float | None = None,
    fill: bool = False,
    oversample: float | None = None,
    max_attempts: int | None = None,
    exhaustive: bool = False,
    batch: bool = False,
) -> estimates.Estimate:
    """The calls, tokens and cost that `generate` would take. It calls no model and needs no key."""
    options = languages, sources, fill, oversample, max_attempts, exhaustive, hard_for, max_score
    order = generation_order(workspace, tasks, n, *options).model_copy(update={"batch": batch})
    models_for(workspace, order)
    if like:
        importing.read_log(like)
    return estimates.estimate(workspace, order)


async def localize(
    workspace: Workspace,
    ids: str | Sequence[str] = (),
    languages: str | Sequence[str] = (),
    *,
    all: bool = False,
    mode: Mode = "adapt",
    retry: bool = False,
    exhaustive: bool = False,
    budget: float | None = None,
    on_progress: OnProgress | None = None,
    ray: str | None = None,
) -> RunResult:
    """Makes the versions that approved instances lack in each language, and updates those whose source was edited.

    `ids` may also name capabilities and tasks.
    """
    order = await asyncio.to_thread(
        localization_order, workspace, ids, languages, everything=all, mode=mode, retry=retry, exhaustive=exhaustive
    )
    if not order.quotas:
        return RunResult(run=None, warnings=tuple(passed_over(order)), left_out=(), adapted=(), updated=())
    return await start(workspace, "localize", order, budget=budget, on_progress=on_progress, ray=ray)


def estimate_localize(
    workspace: Workspace,
    ids: str | Sequence[str] = (),
    languages: str | Sequence[str] = (),
    *,
    all: bool = False,
    mode: Mode = "adapt",
    retry: bool = False,
    exhaustive: bool = False,
) -> estimates.Estimate:
    """What `localize` would take. It calls no model and needs no key."""
    order = localization_order(workspace, ids, languages, everything=all, mode=mode, retry=retry, exhaustive=exhaustive)
    models_for(workspace, order)
    return estimates.estimate(workspace, order)


async def recheck(
    workspace: Workspace,
    ids: str | Sequence[str] | None = None,
    *,
    exhaustive: bool = False,
    budget: float | None = None,
    on_progress: OnProgress | None = None,
) -> RunResult:
    """Gathers the evidence that is missing or stale, and decides again. No text changes.

    By default it takes every undecided candidate whose evidence is missing or rests on an earlier prompt.
    """

    def prepare() -> Recheck:
        if ids is None:
            return _listed(
                workspace,
                Recheck,
                lacking_evidence(workspace, "stale", "unchecked", GUIDELINES_UNCHECKED, earlier_too=True),
                exhaustive=exhaustive,
            )
        return _listed(
            workspace, Recheck, [drafted(workspace.candidate(id)).id for id in listed(ids)], exhaustive=exhaustive
        )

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

    def prepare() -> Recheck:
        candidate = drafted(workspace.candidate(id))
        request = {
            "note": note.strip(),
            "note_on": (candidate.revision, candidate.last_decision),
            "reviewer": workspace.reviewer(reviewer).name,
        }
        return _listed(workspace, RequestedRevision, [candidate.id], drafting=workspace.config.drafting, **request)

    result = await start(workspace, "revise", await asyncio.to_thread(prepare), budget=budget, on_progress=on_progress)
    if result.shortfall:
        raise UserError(result.shortfall)
    return await asyncio.to_thread(workspace.candidate, id)


async def audit(
    workspace: Workspace,
    tasks: str | Sequence[str] = (),
    *,
    offline: bool = False,
    limit: int | None = None,
    exhaustive: bool = False,
    batch: bool = False,
    budget: float | None = None,
    on_progress: OnProgress | None = None,
    ray: str | None = None,
) -> RunResult:
    """Runs the gates over approved instances. Suspects join the review queue, and stay approved meanwhile."""
    if offline:
        return await asyncio.to_thread(audit_offline, workspace, tasks, limit=limit)
    ids = await asyncio.to_thread(to_audit, workspace, tasks, limit, offline=False)
    order = await asyncio.to_thread(_listed, workspace, Audit, ids, exhaustive=exhaustive, batch=batch)
    if not order.ids:
        return RunResult(run=None)
    return await start(workspace, "audit", order, budget=budget, on_progress=on_progress, ray=ray)


def estimate_audit(
    workspace: Workspace,
    tasks: str | Sequence[str] = (),
    *,
    offline: bool = False,
    limit: int | None = None,
    exhaustive: bool = False,
    batch: bool = False,
) -> estimates.Estimate:
    """What `audit` would take for the instances that lack evidence. It calls no model and needs no key."""
    ids = to_audit(workspace, tasks, limit, offline=offline)
    paid_for = [] if offline else ids if exhaustive else list(unaudited(workspace, ids))
    order = _listed(workspace, Audit, paid_for, exhaustive=exhaustive, batch=batch)
    models_for(workspace, order)
    attempts = len(ids if offline else paid_for)
    return estimates.estimate(workspace, order).model_copy(update={"attempts": attempts, "expected_yield": 1.0})


def estimate_recheck(workspace: Workspace, ids: str | Sequence[str]) -> estimates.Estimate:
    """What `recheck` would take if none of their evidence were still good. It calls no model and needs no key."""
    return estimates.estimate(
        workspace, _listed(workspace, Recheck, [workspace.candidate(id).id for id in listed(ids)])
    )


def lacking_evidence(workspace: Workspace, *reasons: str, earlier_too: bool = False) -> list[str]:
    """Drafted candidates that are incomplete, flagged with one of these findings, or tested under earlier prompts."""
    workspace.apply_settings()
    with workspace.database.snapshot() as connection:
        open_ones = revisions.assessed(connection, candidates.Filter(("incomplete", "flagged", "ready")))
        ids = [
            row.id
            for row, a in open_ones
            if row.status == "incomplete"
            or any(f.check in reasons for f in a.findings)
            or (earlier_too and a.earlier_prompts)
        ]
    return ids[::-1]


def _listed(workspace: Workspace, kind: type[Recheck], ids: Sequence[str], **settings: Any) -> Recheck:
    return kind(ids=tuple(dict.fromkeys(ids)), abilities=workspace.abilities(), **settings)


async def resume(
    workspace: Workspace,
    run: str | None = None,
    *,
    budget: float | None = None,
    on_progress: OnProgress | None = None,
    ray: str | None = None,
) -> RunResult:
    """Finishes a run, by default the latest unfinished one. `budget` is its new total, with what it has spent.

    When every run is finished, it gathers the evidence that changed settings call for.
    """
    found = await asyncio.to_thread(workspace.run_to_resume, run, budget)
    if found is None:
        ids = await asyncio.to_thread(lacking_evidence, workspace, "stale")
        return await recheck(workspace, ids, budget=budget, on_progress=on_progress)
    if found.command == "evaluate":
        raise UserError(
            f"Run {found.id} is an evaluation.", hint="Call `Workspace.evaluate` again, or run `rubricsmith resume`."
        )
    return await execute(workspace, found, is_new=False, on_progress=on_progress, ray=ray)
