"""What `evaluate` shows: its progress, its estimate and its result."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from rich import progress
from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from rubricsmith.domain import dollars
from rubricsmith.evaluation import Estimate, Evaluation, OnProgress, Progress, Threshold, caveats
from rubricsmith_tui.cli import context
from rubricsmith_tui.text import plain

_SECONDS_BETWEEN_LOG_LINES = 15
_REASONS_SHOWN = 3
_FALLS_SHOWN = 20


@contextmanager
def live_progress() -> Iterator[OnProgress]:
    """A bar on a terminal, and an occasional line in a log."""
    columns = (progress.BarColumn(20), progress.TextColumn("{task.description}"), progress.TimeRemainingColumn())
    live = context.stderr.is_terminal
    bar = progress.Progress(*columns, console=context.stderr, transient=True, auto_refresh=False, disable=not live)
    task = bar.add_task("Starting", total=None)
    next_line = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES

    def show(now: Progress) -> None:
        nonlocal next_line
        counts = f"{now.done}/{now.total} graded, {now.abstained} abstained, {now.failed} failed"
        line = f"{counts}, {now.calls} calls, {dollars(now.cost_usd)}"
        if now.status:
            context.say(now.status, "dim")
        if live:
            bar.update(task, description=line, total=now.total, completed=now.done + now.failed, refresh=True)
        elif time.monotonic() > next_line:
            next_line = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES
            context.say(line)

    with bar:
        yield show


def show_estimates(estimates: list[Estimate]) -> None:
    costs = [estimate.cost_usd for estimate in estimates if estimate.cost_usd is not None]
    total = Estimate(
        "total",
        sum(estimate.calls for estimate in estimates),
        sum(estimate.input_tokens for estimate in estimates),
        sum(estimate.output_tokens for estimate in estimates),
        sum(costs) if len(costs) == len(estimates) else None,
    )
    table = _table("Model", "Calls", "Tokens in", "Tokens out", "Cost")
    for row in (*estimates, total):
        counts = (f"{count:,}" for count in (row.calls, row.input_tokens, row.output_tokens))
        table.add_row(plain(row.model), *counts, dollars(row.cost_usd))
    value = {name: figure for name, figure in asdict(total).items() if name != "model"}
    context.emit({**value, "models": list(map(asdict, estimates))}, lambda: table)
    context.say("This estimate leaves out stored replies, prompt caching, retries and reasoning.")


def show_evaluation(evaluation: Evaluation, thresholds: list[Threshold]) -> None:
    graded = evaluation.in_order()
    value = {
        "run": evaluation.run,
        "release": evaluation.plan.release_label or None,
        "protocol": evaluation.plan.settings.protocol,
        "scores": [
            {"id": one.instance.id, "model": one.entrant.name, "score": one.score, "fraction": one.fraction}
            | ({"sample": one.attempt} if one.entrant.attempts(one.instance) > 1 else {})
            | ({"turns": [later.score for later in one.tries]} if one.tries else {})
            for one in graded
        ],
        "models": list(map(asdict, evaluation.standings())),
        "thresholds": list(map(asdict, thresholds)),
        "abstentions": sum(one.score is None for one in graded),
        "unfinished": evaluation.unfinished,
        "calls": evaluation.calls,
        "cost_usd": evaluation.cost_usd,
        "warnings": [*caveats(evaluation.plan), *evaluation.warnings],
    }
    context.emit(value, lambda: Group(_summary(evaluation), *(line for one in thresholds for line in _outcome(one))))


def _outcome(check: Threshold) -> Iterator[Text]:
    line = f"{'Passed' if check.passed else 'Failed'}: {check.model} scores {check.score:.2f}"
    if check.kind == "baseline":
        line += f" against the baseline's {check.limit:.2f} (p = {check.p:.3f})."
    else:
        line += f", and {check.limit:g} is needed."
    line += f" Instances that count as 1 for lack of a score: {check.unscored:,}." * bool(check.unscored)
    line += f" {check.problem}" * bool(check.problem)
    yield plain(line, "bold green" if check.passed else "bold red")
    if not check.passed:
        yield from (plain(f"  {one.id}: {one.baseline:.3g} to {one.score:.3g}") for one in check.fell[:_FALLS_SHOWN])
        if len(check.fell) > _FALLS_SHOWN:
            yield plain(f"  and {len(check.fell) - _FALLS_SHOWN:,} more, which --json lists")


def _summary(evaluation: Evaluation) -> Group:
    table = _table(
        "Model", "Score", "Scored", "No answer", "Refused", "Abstained", *["Unfinished"] * bool(evaluation.unfinished)
    )
    standings = evaluation.standings()
    for one in standings:
        counts = (one.scored, one.failed, one.refused, one.abstained, *[one.unfinished] * bool(evaluation.unfinished))
        table.add_row(plain(one.model), f"{one.score:.2f}" if one.score else "-", *map(str, counts))
    plan = evaluation.plan
    subject = f"Release {plan.release_label}" if plan.release else "The file's own instances"
    mean = "capability means" if plan.protocol.mean_of_capabilities else "instances"
    verified = any(not graded.instance.needs_judge for graded in evaluation.graded) or not plan.settings.judges
    judges = ", ".join([*plan.settings.judges, *["verifiers"] * verified])
    title = f"{subject}, judged by {judges}. A score is the mean of {mean}, from 1 to 5."
    reasons = Counter(
        f"{judge}: {verdict.abstention}"
        for graded in evaluation.graded
        for judge, verdicts in graded.verdicts.items()
        for verdict in verdicts
        if verdict.score is None
    )
    notes = [f"Abstentions by {reason} ({count})" for reason, count in reasons.most_common(_REASONS_SHOWN)]
    failures = Counter(graded.answer.reason for graded in evaluation.graded if graded.answer.outcome == "failed")
    notes += [f"Scored 1 for giving no answer: {reason} ({count})" for reason, count in failures.items()]
    scored = {(one.entrant.name, one.instance.id) for one in evaluation.graded if one.score is not None}
    if sum(one.compared for one in standings) < len(scored):
        notes.append(f"Instances that the ranked models share, and are scored on: {standings[0].compared:,}")
    if unranked := [one.model for one in standings if one.scored and not one.ranked]:
        notes.append(f"Not ranked, for lack of scores on the same instances: {', '.join(unranked)}")
    if cut_off := sum(graded.answer.cut_off for graded in evaluation.graded):
        notes.append(f"Answers cut off at their token limit: {cut_off}")
    notes += [f"{s.model} by turn: {', '.join(f'{mean:.2f}' for mean in s.by_turn)}" for s in standings if s.by_turn]
    notes.append(f"New calls: {evaluation.calls:,} ({dollars(evaluation.cost_usd)})")
    return Group(plain(title), table, *map(plain, notes))


def _table(first: str, *figures: str) -> Table:
    columns = (Column(name, justify="right", no_wrap=True) for name in figures)
    return Table(Column(first, overflow="fold"), *columns, box=None, pad_edge=False)
