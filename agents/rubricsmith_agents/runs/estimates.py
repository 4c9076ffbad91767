"""What a run is likely to take, without calling a model."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from rubricsmith.config.settings import Config
from rubricsmith.domain.messages import Usage
from rubricsmith.domain.originals import LEFT_OUT
from rubricsmith.domain.records import Record
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.gates.critics import second_critic
from rubricsmith.gates.probe import probes_for
from rubricsmith.models.prices import estimate_cost
from rubricsmith.store import candidates, runs, spending
from rubricsmith.workspace import Workspace
from rubricsmith_agents.orders import AnyOrder, Completion, Generation, Localization, Rewriting
from rubricsmith_agents.runs.roles import tasks_of

_ASSUMED_YIELD = 0.6
# Its original has been approved, and it is not filtered for being easy.
_LOCALIZED_YIELD = 0.9
_SUSPECTED_SHARE = 0.25
_ENOUGH_HISTORY = 5
_ITEMS = 8
# Tokens in and out of one call, for an instance of about the length of the BiGGen Bench's.
_TOKENS = {
    "plan": (1300, 250),
    "draft": (1500, 450),
    "localize": (2400, 1400),
    "compare": (3400, 400),
    "solve": (500, 600),
    "critique": (2400, 500),
    "probe": (1000, 750),
    "answer": (350, 500),
    "judge": (1700, 250),
}

_Work = dict[str, tuple[float, float, float]]
"""Calls, tokens in and tokens out for one attempt, by model name."""


class Estimate(Record):
    basis: Literal["past runs", "defaults"]
    expected_yield: float
    attempts: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    """None if a model's price is unknown."""
    unpriced_models: tuple[str, ...]


def estimate(workspace: Workspace, order: AnyOrder) -> Estimate:
    wanted = sum(quota.target for quota in order.quotas) if isinstance(order, Generation) else len(order.ids)
    return estimate_for(workspace, order, tasks_of(workspace, order), wanted)


def estimate_for(workspace: Workspace, order: AnyOrder, tasks: Sequence[TaskSpec], wanted: int) -> Estimate:
    past = _from_history(workspace, order) if isinstance(order, Generation) else None
    share, work = past or (
        1 if isinstance(order, Completion) else _LOCALIZED_YIELD if isinstance(order, Localization) else _ASSUMED_YIELD,
        _from_defaults(workspace, order, tasks),
    )
    attempts = wanted
    if isinstance(order, Generation):
        attempts = min(math.ceil(wanted / share), order.max_attempts) if share else order.max_attempts
    totals = {name: [round(amount * attempts) for amount in amounts] for name, amounts in work.items()}
    costs = {
        name: estimate_cost(workspace.config.models[name], Usage(read, written), calls=calls)
        for name, (calls, read, written) in totals.items()
    }
    unpriced = tuple(name for name, cost in costs.items() if cost is None)
    calls, read, written = (sum(amounts[part] for amounts in totals.values()) for part in range(3))
    return Estimate(
        basis="past runs" if past else "defaults",
        expected_yield=share,
        attempts=attempts,
        calls=calls,
        input_tokens=read,
        output_tokens=written,
        cost_usd=None if unpriced else sum(cost or 0 for cost in costs.values()),
        unpriced_models=unpriced,
    )


def cost_per_attempt(workspace: Workspace, order: AnyOrder) -> float | None:
    expected = estimate(workspace, order)
    return expected.cost_usd / expected.attempts if expected.cost_usd and expected.attempts else None


def _from_history(workspace: Workspace, order: Generation) -> tuple[float, _Work] | None:
    """From the latest finished runs that drafted, as long as they used the models that are configured now."""
    config = workspace.config
    names = {model.label: name for name, model in config.models.items()}
    command = "localize" if isinstance(order, Localization) else "generate"
    attempts = sound = 0
    totals: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    with workspace.database.snapshot() as connection:
        for run in [run for run in runs.listing(connection) if run.command == command and run.finished][:5]:
            spent = spending.grouped(connection, "model", run=run.id)
            if any(identity not in names for (identity,) in spent):
                break
            for (status, reason), count in candidates.count(
                connection, candidates.Filter(run=run.id), "status", "reason"
            ).items():
                attempts += count
                sound += count * (status not in ("filtered", "incomplete") or reason in ("discrimination", LEFT_OUT))
            for (identity,), each in spent.items():
                for part, amount in enumerate((each.calls, each.usage.input_tokens, each.usage.output_tokens)):
                    totals[names[identity or ""]][part] += amount
    if attempts < _ENOUGH_HISTORY or not set(config.roles.drafters) & totals.keys():
        return None
    return sound / attempts, {name: (a / attempts, b / attempts, c / attempts) for name, (a, b, c) in totals.items()}


def _from_defaults(workspace: Workspace, order: AnyOrder, tasks: Sequence[TaskSpec]) -> _Work:
    """As if each attempt went through every gate once: early failures cost less, and revisions more."""
    work: _Work = defaultdict(lambda: (0, 0, 0))
    for task in tasks:
        for name, kind, count in _calls(workspace.config, task, order):
            calls, read, written = work[name]
            count /= len(tasks)
            work[name] = calls + count, read + count * _TOKENS[kind][0], written + count * _TOKENS[kind][1]
    return work


def _calls(config: Config, task: TaskSpec, order: AnyOrder) -> Iterator[tuple[str, str, float]]:
    gates, roles = task.gates_over(config.gates), config.roles
    if isinstance(order, Completion):
        yield roles.drafters[0], "draft", 2
    elif isinstance(order, Localization):
        yield from ((drafter, "localize", 1 / len(roles.drafters)) for drafter in roles.drafters)
        yield from ((critic, "compare", gates.verify) for critic in roles.critics[:1])
    elif isinstance(order, Rewriting):
        for drafter in roles.drafters:
            yield drafter, "plan", 1 / len(roles.drafters)
            yield drafter, "draft", (order.drafting.input_drafts + 2) / len(roles.drafters)
    probes = probes_for(task, task.scoring) if gates.probe else ()
    for critic in roles.critics[:1]:
        yield critic, "solve", gates.verify
        yield critic, "critique", gates.verify
        if second := second_critic(config, critic):
            yield second, "critique", gates.verify * _SUSPECTED_SHARE
        yield critic, "probe", gates.probe * (2 if task.scoring != "verifiers" else 1)
    panel = roles.panel if gates.panel else ()
    for model in panel:
        yield model, "answer", 1
    jurors = len(roles.judges) * gates.judge_samples
    asked = jurors if order.exhaustive else 1 + (jurors - 1) * 0.4
    answers = len(probes) + len(panel)
    turns = 2 if "follow_ups" in task.shape else 1
    verdicts = {"rubric": answers * turns, "checklist": (answers + gates.probe) * _ITEMS, "verifiers": 0}[task.scoring]
    for judge in roles.judges:
        yield judge, "judge", verdicts * asked / len(roles.judges)
