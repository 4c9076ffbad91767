"""`rubricsmith calibrate`."""

import asyncio
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number
from rich.prompt import Prompt
from rich.rule import Rule

from rubricsmith import Workspace
from rubricsmith.domain import comma_separated, dollars
from rubricsmith.errors import UserError
from rubricsmith.evaluation import ExampleTrial
from rubricsmith.reporting import lay_out_calibration, read_ratings
from rubricsmith.stats import Calibration, calibrate
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import Budget, Names, ReviewerName
from rubricsmith_tui.cli.sections import draw
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.instance import instance_view


def command(
    scores: Path | None = None,
    /,
    *,
    human: Names = (),
    score: Annotated[int | None, Parameter(validator=Number(gte=1))] = None,
    judge: Names = (),
    examples: bool = False,
    budget: Budget = None,
    reviewer: ReviewerName = None,
) -> None:
    """Rank the judges by their agreement with people, and recommend a jury.

    Args:
        scores: A file of scores, as for `analyze`, which needs no workspace. By default, the workspace's own.
        human: The judges, or the columns, of that file that hold people's scores; by default `human_score`.
        score: First score this many evaluated answers yourself. They are drawn at random and shown blind.
        judge: Have these models grade the scored answers too. Without this or --examples, no model is called.
        examples: Try scored answers as examples in each judge's prompt, and keep them if it then agrees better.
    """
    if scores:
        if score or judge or examples:
            raise UserError("--score, --judge and --examples need a workspace's answers.", hint="Leave the file out.")
        return _show(calibrate(read_ratings(scores, human)))
    if human:
        raise UserError("--human names the people in a file of scores.", hint="Give the file too.")
    workspace = context.open_workspace()
    if score:
        _score_blind(workspace, reviewer, score)
    found = asyncio.run(workspace.calibrate(*comma_separated(judge), examples=examples, budget=budget))
    _show(found)
    for trial in found.examples:
        context.say(_describe(trial))
    if found.calls:
        context.say(f"New calls: {found.calls:,} ({dollars(found.cost_usd)})")
    return None


def _show(calibration: Calibration) -> None:
    context.emit(
        calibration.model_dump(mode="json"), lambda: draw(lay_out_calibration(calibration), context.stdout.width)
    )
    for warning in calibration.warnings:
        context.warn(warning)


def _score_blind(workspace: Workspace, reviewer: str | None, count: int) -> None:
    """Each score is stored at once, and the next sitting goes on from there."""
    if not sys.stdin.isatty():
        raise UserError("--score needs a terminal.", hint="A responses file can bring scores in `human_score`.")
    drawn, screen = workspace.answers_to_score(count, reviewer), context.stderr
    for number, one in enumerate(drawn, 1):
        assert one.instance
        assert one.answer
        screen.print(Rule(f"{number} of {len(drawn)}"), instance_view(one.instance.content, ()))
        screen.print(Rule("The answer to score", align="left"), plain(one.answer.shown or "(No answer.)"), "")
        try:
            given = Prompt.ask("Your score, or q to stop", choices=list("12345q"), console=screen, case_sensitive=False)
        except EOFError:
            return
        if given == "q":
            return
        workspace.score_answer(one, int(given), reviewer)


def _describe(trial: ExampleTrial) -> str:
    line = f"Examples for {trial.judge} were {'kept' if trial.kept else 'not kept'}: {trial.reason}."
    if not (held := trial.held_out):
        return line
    return (
        f"{line} On {held.n:,} answers, Pearson went from {held.pearson_before:.2f} to {held.pearson_after:.2f}, "
        f"and the mean distance from {held.distance_before:.2f} to {held.distance_after:.2f}."
        + " Evaluate the models again to score them this way."
        * trial.kept
    )
