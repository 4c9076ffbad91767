"""`refresh`: harder successors for the released instances that a model has saturated."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from rubricsmith.domain.arguments import listed
from rubricsmith.domain.candidates import Candidate
from rubricsmith.errors import UserError
from rubricsmith.evaluation.history import saturated_by
from rubricsmith.store import scores
from rubricsmith.workspace import Workspace
from rubricsmith_agents.drafting.backgrounds import source_of
from rubricsmith_agents.orders import Generation, Quota
from rubricsmith_agents.runs import estimates
from rubricsmith_agents.runs.aims import aims_for, configured
from rubricsmith_agents.runs.execution import start
from rubricsmith_agents.runs.planning import with_backgrounds
from rubricsmith_agents.runs.results import OnProgress, RunResult
from rubricsmith_agents.runs.roles import models_for
from rubricsmith_agents.runs.schedules import reached_a_person

_ATTEMPTS_EACH = 2


class Refreshment(NamedTuple):
    saturated: tuple[str, ...]
    order: Generation
    warnings: tuple[str, ...]


class RefreshEstimate(estimates.Estimate):
    saturated: tuple[str, ...]
    successors: int
    warnings: tuple[str, ...]


async def refresh(
    workspace: Workspace,
    model: str,
    tasks: str | Sequence[str] = (),
    *,
    limit: int | None = None,
    max_score: float | None = None,
    budget: float | None = None,
    on_progress: OnProgress | None = None,
) -> RunResult:
    """Drafts a harder successor for each released instance on which `model` got the top score. Nothing is retired."""
    saturated, order, warnings = await asyncio.to_thread(_plan, workspace, model, tasks, limit, max_score)
    result = RunResult(run=None, saturated=saturated)
    if order.quotas:
        result = await start(workspace, "refresh", order, budget=budget, on_progress=on_progress)
    return result.model_copy(update={"warnings": (*warnings, *result.warnings)})


def estimate_refresh(
    workspace: Workspace,
    model: str,
    tasks: str | Sequence[str] = (),
    *,
    limit: int | None = None,
    max_score: float | None = None,
) -> RefreshEstimate:
    """What `refresh` would take. It calls no model and needs no key."""
    saturated, order, warnings = _plan(workspace, model, tasks, limit, max_score)
    if order.quotas:
        models_for(workspace, order)
    expected = estimates.estimate(workspace, order)
    return RefreshEstimate(**dict(expected), saturated=saturated, successors=len(order.quotas), warnings=warnings)


def _plan(
    workspace: Workspace, model: str, tasks: str | Sequence[str], limit: int | None, max_score: float | None
) -> Refreshment:
    if limit is not None and limit < 1:
        raise UserError("--limit must be at least 1.", hint="Leave it out to refresh every saturated instance.")
    config = configured(workspace.config, model)
    workspace.releases.settle_private_split()
    chosen = {(spec.capability, spec.task) for spec in workspace.catalog.select(listed(tasks))}
    released = _released(workspace)
    approved = list(workspace.instances())
    instances = [
        instance
        for instance in approved
        if instance.id in released and (not chosen or (instance.capability, instance.task) in chosen)
    ]
    found = saturated_by(model, config, instances, workspace.database.read(scores.listing))

    everyone = workspace.candidates()
    followed = {source.id for each in everyone if (source := each.origin.succeeds) and _stands(each)}
    # A clone knows a successor only by the source that its text names.
    named = {(instance.source_id, instance.language) for instance in approved if not instance.localization}
    by_instance = {
        each.instance_id: each
        for each in everyone
        if each.id not in followed and (each.instance_id, each.language) not in named
    }
    sources = _in_turns([by_instance[id] for id in found.ids if id in by_instance])
    warnings = list(found.warnings)
    if skipped := len(found.ids) - len(sources):
        warnings.append(f"{skipped:,} of the {len(found.ids):,} saturated instances already have a successor.")
    sources = sources[:limit]
    specs = [workspace.catalog.get(source.capability, source.task) for source in sources]
    aims = aims_for(workspace.config, specs, [model], max_score)
    quotas = [
        Quota(
            capability=source.capability,
            task=source.task,
            language=source.language,
            wanted=1,
            target=1,
            aim=aims[source.capability, source.task],
            succeeds=source_of(source),
        )
        for source in sources
    ]
    order = with_backgrounds(workspace, quotas, max_attempts=_ATTEMPTS_EACH * len(quotas), saturated=tuple(found.ids))
    return Refreshment(tuple(found.ids), order, tuple(warnings))


def _released(workspace: Workspace) -> set[str]:
    """The ids in the latest release, and in its private split if that is here."""
    latest = workspace.releases.get()
    try:
        splits = [latest, workspace.releases.get(latest.version, private=True)]
    except UserError:
        splits = [latest]
    return {entry.id for split in splits for entry in split.entries()}


def _stands(successor: Candidate) -> bool:
    return reached_a_person(successor) and successor.status not in ("rejected", "retired")


def _in_turns(sources: Sequence[Candidate]) -> list[Candidate]:
    """One of each task at a time, so that a limit or a budget leaves no task out."""
    seen: dict[tuple[str, str], int] = {}
    turns = {}
    for source in sources:
        turns[source.id] = seen[source.capability, source.task] = seen.get((source.capability, source.task), 0) + 1
    return sorted(sources, key=lambda source: turns[source.id])
