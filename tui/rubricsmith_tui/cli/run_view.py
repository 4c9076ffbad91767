"""What the commands that run the workflow show: live progress, and the result."""

import asyncio
import sys
import time
from collections.abc import Callable, Coroutine, Mapping
from contextlib import redirect_stdout
from typing import Any, TypeVar

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from rubricsmith.domain import LogReport, counted, dollars
from rubricsmith_agents import Estimate, OnProgress, Progress, RunResult, TargetResult
from rubricsmith_tui.cli import context
from rubricsmith_tui.figures import STATUS_STYLES, duration
from rubricsmith_tui.text import plain

Result = TypeVar("Result")

_SECONDS_BETWEEN_LOG_LINES = 20
_SMALL_RUN = 50


def watch(work: Callable[[OnProgress], Coroutine[Any, Any, Result]], *, each_candidate: bool = True) -> Result:
    """Runs the work with a live view on a terminal, and an occasional line in a log."""
    view = _View(each_candidate)
    try:
        if not context.stderr.is_terminal:
            # Ray, or a user's own check, may print; stdout is for the result. `Live` does the same by itself.
            with redirect_stdout(sys.stderr):
                return asyncio.run(work(view.log))
        with Live(view, console=context.stderr, transient=True, refresh_per_second=4):
            return asyncio.run(work(view.update))
    except KeyboardInterrupt:
        context.say(
            "Finished calls are stored; those in flight count at their worst case. `rubricsmith resume` carries on."
        )
        raise


def conclude(result: RunResult) -> int:
    context.emit(result.model_dump(mode="json", exclude={"findings"}), lambda: summary(result))
    return advise(result)


def advise(result: RunResult) -> int:
    for warning in result.warnings:
        context.warn(warning)
    if result.shortfall:
        context.say(result.shortfall, "bold red")
    return 1 if result.shortfall else 0


def expense(expected: Estimate) -> str:
    unpriced = f" for {', '.join(expected.unpriced_models)}" if expected.unpriced_models else ""
    reasoning = f" ({expected.reasoning_tokens:,} of them reasoning)" if expected.reasoning_tokens else ""
    span = f", likely {dollars(expected.low_usd)} to {dollars(expected.high_usd)}" if expected.cost_usd else ""
    return (
        f"{expected.calls:,} calls, {expected.input_tokens:,} tokens in and {expected.output_tokens:,} out{reasoning}, "
        f"{dollars(expected.cost_usd)}{unpriced}{span}"
    )


def show_estimate(expected: Estimate, work: str, facts: Mapping[str, Any]) -> None:
    value = {"run": None, "counts": {}, **facts, **expected.model_dump(mode="json")}
    context.emit(value, f"{work}: {expense(expected)}.")


def tell_of_log(log: LogReport | None) -> None:
    if log is None:
        return
    bad = f", {log.bad_feedback:,} of them with bad feedback" * bool(log.bad_feedback)
    skipped = f" {counted(log.skipped, 'row')} could not be read. The first: {log.first_fault}" * bool(log.skipped)
    context.say(f"Chose {log.chosen:,} of {counted(log.conversations, 'conversation')}{bad}.{skipped}")
    if log.personal_data is not None:
        found = ", ".join(f"{kind.replace('_', ' ')} {count:,}" for kind, count in log.personal_data.items())
        context.say(f"Personal data replaced: {found or 'none found'}. Names and street addresses are not looked for.")


def summary(result: RunResult) -> RenderableType:
    if result.run is None:
        return Text("There is nothing to do.")
    table = Table.grid(padding=(0, 2))
    for status, style in STATUS_STYLES.items():
        if count := result.counts.get(status):
            why = ", ".join(f"{check} {n}" for check, n in result.reasons.get(status, {}).items())
            table.add_row(Text(f"{count:>6,}"), Text(status, style), plain(why, "dim"))
    heading = f"Run {result.run}: {counted(result.calls, 'call')}, {dollars(result.cost_usd)}"
    if result.judge_alpha is not None:
        heading += f", judge agreement α = {result.judge_alpha:.2f}"
    return Group(Text(heading, "bold"), table, *(plain(_how_hard(target)) for target in result.targets))


def _how_hard(target: TargetResult) -> str:
    if target.first_score is None:
        return f"{target.model} answered no draft."
    first = f"{target.model} scored {target.first_score:.2f} on the first drafts"
    if target.confirmed_score is None:
        return f"{first}."
    interval = " (95% interval {:.2f} to {:.2f})".format(*target.interval) if target.interval else ""
    kept = counted(target.candidates, "hard candidate")
    return f"{first}, and {target.confirmed_score:.2f} on fresh answers to the {kept}{interval}."


class _View:
    def __init__(self, each_candidate: bool) -> None:
        self._each_candidate = each_candidate
        self._now: Progress | None = None
        self._notice = "Starting"
        self._spinner = Spinner("dots", style="cyan")
        self._next_line = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES

    def update(self, now: Progress) -> None:
        self._now = now
        if now.notice or now.finished:
            self._notice = now.notice
        if (candidate := now.finished) and self._each_candidate and now.total <= _SMALL_RUN:
            # It is `ready` only if the run keeps it, which is decided at the end.
            outcome = "passed" if candidate.status == "ready" else candidate.status
            line = Text.assemble(candidate.id, " ", (outcome, STATUS_STYLES[candidate.status]))
            line += plain(f" ({candidate.reason})" if candidate.reason else "") + plain(f"  {candidate.title}", "dim")
            context.stderr.print(line, no_wrap=True, overflow="ellipsis")

    def log(self, now: Progress) -> None:
        # Download progress repeats with new figures; its first words say whether it is news.
        if now.notice and now.notice.split()[:2] != self._notice.split()[:2]:
            context.say(now.notice)
        self.update(now)
        if time.monotonic() > self._next_line:
            self._next_line = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES
            context.say(f"{_figures(now)} · {_tally(now.steps)}" if now.total else self._notice)

    def __rich__(self) -> RenderableType:
        now, rows = self._now, Table.grid(padding=(0, 1))
        if now is None or not now.total:
            rows.add_row(self._spinner, plain(self._notice))
            return rows
        rows.add_row(self._spinner, ProgressBar(now.total, min(now.done, now.total), width=40))
        rows.add_row("", Text(_figures(now)))
        counts = (Text(f"{now.counts[s]} {s}", style) for s, style in STATUS_STYLES.items() if now.counts.get(s))
        rows.add_row("", Text(", ").join(counts) + Text(f" ({_tally(now.steps)})" if now.steps else "", "dim"))
        if self._notice:
            rows.add_row("", plain(self._notice, "dim"))
        return rows


def _figures(now: Progress) -> str:
    left = "" if now.seconds_left is None else f" · about {duration(now.seconds_left)} left"
    return f"{now.done:,}/{now.total:,} · {counted(now.calls, 'call')} · {dollars(now.cost_usd)}{left}"


def _tally(steps: Mapping[str, int]) -> str:
    return ", ".join(f"{count} at {step}" for step, count in steps.items())
