"""Which models a run's candidates must be hard for, and how hard they came out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from rubricsmith.config.models import ModelConfig
from rubricsmith.config.settings import Config
from rubricsmith.domain.arguments import comma_separated
from rubricsmith.domain.candidates import Assessment, Revision
from rubricsmith.domain.folders import CONFIG_FILE
from rubricsmith.domain.records import suggest
from rubricsmith.domain.targets import DEFAULT_MAX_SCORE, TARGET_PASSED, Aim
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.errors import UserError
from rubricsmith.store import Connection, candidates, revisions
from rubricsmith.workspace import Workspace
from rubricsmith_agents.orders import AnyOrder, Generation
from rubricsmith_agents.runs.results import TargetResult
from rubricsmith_agents.runs.schedules import reached_a_person


def aims_for(
    config: Config, tasks: Iterable[TaskSpec], hard_for: str | Sequence[str], max_score: float | None
) -> dict[tuple[str, str], Aim]:
    """By capability and task, for the tasks that have a target. The arguments go before a task's own settings."""
    if max_score is not None and not 1 <= max_score < 5:
        raise UserError(f"A --max-score of {max_score:g} makes no sense.", hint="Give one from 1 to under 5.")
    aims, specs = {}, list(tasks)
    for task in specs:
        names = comma_separated(hard_for) or task.hard_for
        if names:
            where = "" if hard_for else f", which {task.name} is to be hard for,"
            targets = {name: configured(config, name, where).label for name in names}
            limit = max_score or task.max_score or DEFAULT_MAX_SCORE
            aims[task.capability, task.task] = Aim(targets=targets, max_score=limit)
    if max_score is not None and specs and not aims:
        raise UserError(
            "--max-score is the most that a target may score, and there is none.", hint="Add --hard-for MODEL."
        )
    return aims


def configured(config: Config, name: str, where: str = "") -> ModelConfig:
    if name not in config.models:
        raise UserError(f"{name!r}{where} is not under [models] in {CONFIG_FILE}.", hint=suggest(name, config.models))
    return config.models[name]


def targets_of(workspace: Workspace, order: AnyOrder) -> list[str]:
    """The configured models that the run's candidates are meant to be hard for."""
    if isinstance(order, Generation):
        aims = [quota.aim for quota in order.quotas]
    else:
        with workspace.database.snapshot() as connection:
            aims = [candidates.get(connection, id).origin.aim for id in order.ids]
    labels = {name: model.label for name, model in workspace.config.models.items()}
    named = dict.fromkeys(target for aim in aims if aim for target in aim.targets.items())
    gone = [name for name, label in named if labels.get(name) != label]
    if gone and isinstance(order, Generation):
        message = f"This run's target {gone[0]!r} has left {CONFIG_FILE}, or is another model now."
        raise UserError(message, hint="Put it back, or start a new run.")
    return [name for name, label in named if labels.get(name) == label]


def first_draft(history: Sequence[Revision]) -> Assessment | None:
    """The last word of the gates on a candidate's text before it was hardened."""
    hardened = next((place for place, each in enumerate(history) if TARGET_PASSED in each.fixes), len(history))
    return next((each.assessment for each in reversed(history[:hardened]) if each.assessment.targets), None)


def target_results(connection: Connection, run: str, order: Generation) -> tuple[TargetResult, ...]:
    names = dict.fromkeys(name for quota in order.quotas if quota.aim for name in quota.aim.targets)
    if not names:
        return ()
    first, fresh = defaultdict(list), defaultdict(list)
    for candidate in candidates.matching(connection, candidates.Filter(run=run)):
        history = revisions.history(connection, candidate.id)
        for name, scores in (drafted.targets if (drafted := first_draft(history)) else {}).items():
            first[name].append(scores.first)
        for name, scores in (history[-1].assessment.targets if history and reached_a_person(candidate) else {}).items():
            if scores.confirmed is not None:
                fresh[name].append(scores.confirmed)
    return tuple(_result(name, first[name], fresh[name]) for name in names)


def _result(name: str, first: Sequence[float], fresh: Sequence[float]) -> TargetResult:
    import numpy as np

    from rubricsmith.stats.means import estimate_with_intervals

    result = TargetResult(model=name, first_score=float(np.mean(first)) if first else None, confirmed_score=None)
    if not fresh:
        return result
    (found,) = estimate_with_intervals(np.array([fresh]), (1, 5))
    interval = None if found.low is None or found.high is None else (found.low, found.high)
    return result.model_copy(update={"confirmed_score": found.mean, "interval": interval, "candidates": found.n})


def too_able(order: Generation, passed: int) -> str:
    """The advice in a shortfall that the target caused."""
    names = " or ".join(dict.fromkeys(name for quota in order.quotas if quota.aim for name in quota.aim.targets))
    more = "more --max-attempts" if order.saturated is None else "another `refresh`"
    return (
        f"The target, {names}, did not fail {passed} of them, even after hardening. Try a stronger drafter, a task "
        f"whose answers code can check, a higher --max-score, or {more}."
    )
