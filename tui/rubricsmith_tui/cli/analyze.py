"""`rubricsmith analyze`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from rubricsmith.reporting import lay_out_analysis, read_scores
from rubricsmith.stats import analyze
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.sections import draw


def command(
    scores: Path, /, *, every_row: Annotated[bool, Parameter(name="--all", show_default=False)] = False
) -> None:
    """Report item difficulty and discrimination, model means, separability and judge agreement. Needs no workspace.

    Args:
        scores: A CSV, TSV (also gzipped) or XLSX file with the columns item, model, judge and score, and optionally
            scale_min and scale_max.
        every_row: Show every model and item, as --json does.
    """
    analysis = analyze(read_scores(scores))
    context.emit(
        analysis.model_dump(mode="json"),
        lambda: draw(lay_out_analysis(analysis, every_row=every_row), context.stdout.width),
    )
    for warning in analysis.warnings:
        context.warn(warning)
