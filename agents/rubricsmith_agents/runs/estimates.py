"""What a run is likely to take, without calling a model."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from statistics import fmean
from typing import Literal, NamedTuple

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Message, Usage, estimate_tokens
from rubricsmith.domain.originals import LEFT_OUT
from rubricsmith.domain.records import Record
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.models.prices import estimate_cost
from rubricsmith.models.sampling import effort, reasons
from rubricsmith.store import candidates, revisions, runs, spending
from rubricsmith.workspace import Workspace
from rubricsmith_agents.orders import AnyOrder, Completion, Generation, Localization
from rubricsmith_agents.runs.expected_calls import INSTANCE_TOKENS, SIZES, expected_calls, hard_share, language_factor
from rubricsmith_agents.runs.roles import tasks_of

_ASSUMED_YIELD = 0.8
# Its original has been approved, and it is not filtered for being easy.
_LOCALIZED_YIELD = 0.9
_ENOUGH_HISTORY = 5
_MEASURED_INSTANCES = 200
# Tokens a call, by effort. They are guesses: the vendors promise only that a higher effort tends to use more.
_REASONING = {"minimal": 40, "low": 200, "high": 2000, "xhigh": 4000, "max": 4000}
_USUAL_REASONING = 700


class _Outlook(NamedTuple):
    """Factors on what is expected."""

    text: float = 1
    reasoning: float = 1
    attempts: float = 1


_RANGES = {
    "defaults": (_Outlook(0.6, 0.2, 0.8), _Outlook(1.5, 4, 1.3)),
    "past runs": (_Outlook(0.8, 0.7, 0.9), _Outlook(1.25, 1.5, 1.2)),
}

_Work = dict[str, dict[str, float]]
"""By model name, one attempt's `calls`, and its `input`, `cached`, `cache_write`, `reply` and `reasoning` tokens."""


class Estimate(Record):
    basis: Literal["past runs", "defaults"]
    expected_yield: float
    attempts: int
    calls: int
    input_tokens: int
    output_tokens: int
    reasoning_tokens: int = 0
    """They are part of `output_tokens`."""
    cost_usd: float | None
    """None if a model's price is unknown."""
    low_usd: float | None = None
    high_usd: float | None = None
    """The cost is likely to lie between these. Only a budget is a limit."""
    unpriced_models: tuple[str, ...]


def estimate(workspace: Workspace, order: AnyOrder) -> Estimate:
    wanted = sum(quota.target for quota in order.quotas) if isinstance(order, Generation) else len(order.ids)
    return estimate_for(workspace, order, tasks_of(workspace, order), wanted)


def estimate_for(workspace: Workspace, order: AnyOrder, tasks: Sequence[TaskSpec], wanted: int) -> Estimate:
    length = _length(workspace, order)
    past = _from_history(workspace, order, length) if isinstance(order, Generation) else None
    share, work = past or (_assumed_yield(workspace, order, tasks), _from_defaults(workspace, order, tasks, length))
    attempts = most = wanted
    if isinstance(order, Generation):
        most = order.max_attempts
        attempts = min(math.ceil(wanted / share), most) if share else most

    def costs(outlook: _Outlook) -> dict[str, float | None]:
        times = min(max(attempts * outlook.attempts, wanted), most)
        models = workspace.config.models
        return {name: _cost(models[name], each, outlook, times, batch=order.batch) for name, each in work.items()}

    def total(outlook: _Outlook) -> float | None:
        return None if unpriced else sum(cost or 0 for cost in costs(outlook).values())

    def tokens(*parts: str) -> int:
        return round(attempts * sum(each[part] for each in work.values() for part in parts))

    unpriced = tuple(name for name, cost in costs(_Outlook()).items() if cost is None)
    basis: Literal["past runs", "defaults"] = "past runs" if past else "defaults"
    low, high = _RANGES[basis]
    if isinstance(order, Generation) and order.targets and not past:
        # A target that nobody has tried may never fail, and so use up every attempt.
        high = high._replace(attempts=most)
    return Estimate(
        basis=basis,
        expected_yield=share,
        attempts=attempts,
        calls=tokens("calls"),
        input_tokens=tokens("input"),
        output_tokens=tokens("reply", "reasoning"),
        reasoning_tokens=tokens("reasoning"),
        cost_usd=total(_Outlook()),
        low_usd=total(low),
        high_usd=total(high),
        unpriced_models=unpriced,
    )


def _assumed_yield(workspace: Workspace, order: AnyOrder, tasks: Sequence[TaskSpec]) -> float:
    if isinstance(order, Localization):
        return _LOCALIZED_YIELD
    if isinstance(order, Generation) and order.targets:
        hard = (hard_share(workspace.config, task) if order.aim_for(task.name) else 1 for task in tasks)
        return _ASSUMED_YIELD * fmean(hard)
    return 1 if isinstance(order, Completion) else _ASSUMED_YIELD


def cost_per_attempt(workspace: Workspace, order: AnyOrder) -> float | None:
    expected = estimate(workspace, order)
    return expected.cost_usd / expected.attempts if expected.cost_usd and expected.attempts else None


def _cost(
    model: ModelConfig, work: Mapping[str, float], outlook: _Outlook, attempts: float, *, batch: bool
) -> float | None:
    text = {part: round(work[part] * outlook.text * attempts) for part in ("input", "reply", "cached", "cache_write")}
    written = text["reply"] + round(work["reasoning"] * outlook.reasoning * attempts)
    usage = Usage(text["input"], written, text["cached"], text["cache_write"])
    return estimate_cost(model, usage, calls=round(work["calls"] * attempts), batch=batch)


def _length(workspace: Workspace, order: AnyOrder) -> float:
    """Against a usual English instance: measured where the instances exist, and otherwise guessed from the language."""
    if isinstance(order, Generation):
        return _in_languages([(quota.language, quota.target) for quota in order.quotas])
    with workspace.database.snapshot() as connection:
        sample = (candidates.get(connection, id) for id in order.ids[:: len(order.ids) // _MEASURED_INSTANCES + 1])
        contents = [revisions.one(connection, each.id, each.revision).content for each in sample if each.revision]
    sizes = [estimate_tokens(Message("user", text) for text in content.texts().values()) for content in contents]
    return fmean(sizes) / INSTANCE_TOKENS if sizes else language_factor(workspace.config.benchmark.language)


def _in_languages(counts: Sequence[tuple[str, int]]) -> float:
    total = sum(count for _, count in counts)
    return sum(language_factor(language) * count for language, count in counts) / total if total else 1


def _from_history(workspace: Workspace, order: Generation, length: float) -> tuple[float, _Work] | None:
    """From the latest finished runs that drafted, with the same targets and the models that are configured now."""
    config = workspace.config
    names = {model.label: name for name, model in config.models.items()}
    command = "localize" if isinstance(order, Localization) else "generate" if order.saturated is None else "refresh"
    drafted: Counter[tuple[str, ...]] = Counter()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    with workspace.database.snapshot() as connection:
        finished = (run for run in runs.listing(connection) if run.command == command and run.finished)
        for run in islice((run for run in finished if _targets_in(run) == order.targets), 5):
            spent = spending.grouped(connection, "model", run=run.id)
            if any(identity not in names for (identity,) in spent):
                break
            drafted.update(candidates.count(connection, candidates.Filter(run=run.id), "status", "reason", "language"))
            for (identity,), each in spent.items():
                used = each.usage
                totals[names[identity or ""]].update(
                    calls=each.calls,
                    input=used.input_tokens,
                    cached=used.cached_tokens,
                    cache_write=used.cache_write_tokens,
                    reply=used.output_tokens - used.reasoning_tokens,
                    reasoning=used.reasoning_tokens,
                )
    attempts = drafted.total()
    if attempts < _ENOUGH_HISTORY or not set(config.roles.drafters) & totals.keys():
        return None
    sound = sum(
        count
        for (status, reason, _), count in drafted.items()
        if status not in ("filtered", "incomplete") or reason in ("discrimination", LEFT_OUT)
    )
    longer = length / _in_languages([(language, count) for (*_, language), count in drafted.items()])
    # About half of a prompt is instructions, which are English in any case.
    growth = {"input": (1 + longer) / 2, "reply": longer}
    work: _Work = defaultdict(_nothing)
    for name, parts in totals.items():
        _add(work[name], {part: amount * growth.get(part, 1) for part, amount in parts.items()}, 1 / attempts)
    return sound / attempts, work


def _targets_in(run: runs.Run) -> set[str]:
    aims = (quota.get("aim") for quota in run.settings.get("quotas", ()))
    return {label for aim in aims if aim for label in aim["targets"].values()}


def _from_defaults(workspace: Workspace, order: AnyOrder, tasks: Sequence[TaskSpec], length: float) -> _Work:
    """As if each attempt reached the last gate, and nothing were cached."""
    config = workspace.config
    work: _Work = defaultdict(_nothing)
    for task in tasks:
        guided = bool(workspace.guidelines.of_task(task.capability, task.task))
        for name, kind, count in expected_calls(config, task, order, guided=guided):
            if count:
                size, model = SIZES[kind], config.models[name]
                one = {
                    "calls": 1,
                    "input": size.instructions + size.instance * length,
                    # A short instance does not make a verdict or a critique much shorter.
                    "reply": size.reply * max(length, 0.5),
                    "reasoning": _REASONING.get(effort(model) or "", _USUAL_REASONING) * reasons(model),
                }
                _add(work[name], one, count / len(tasks))
    return work


def _nothing() -> dict[str, float]:
    return defaultdict(float)


def _add(tally: dict[str, float], amounts: Mapping[str, float], times: float) -> None:
    for part, amount in amounts.items():
        tally[part] += amount * times
