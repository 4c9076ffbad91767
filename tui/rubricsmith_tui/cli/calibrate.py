"""`rubricsmith calibrate`."""

from pathlib import Path

from rubricsmith.reporting import lay_out_calibration, read_ratings
from rubricsmith.stats import calibrate
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import Names
from rubricsmith_tui.cli.sections import draw


def command(scores: Path, /, *, human: Names = ()) -> None:
    """Rank the judges by their agreement with people, and recommend a jury.

    Args:
        scores: A file of scores, as for `analyze`. It needs no workspace.
        human: The judges, or the columns, of that file that hold people's scores; by default `human_score`.
    """
    calibration = calibrate(read_ratings(scores, human))
    context.emit(
        calibration.model_dump(mode="json"), lambda: draw(lay_out_calibration(calibration), context.stdout.width)
    )
    for warning in calibration.warnings:
        context.warn(warning)
