"""The order of a report's sections, and what heads them."""

from rubricsmith.phrasing import counted
from rubricsmith.reporting.layout import Section, figure
from rubricsmith.reporting.report import Report
from rubricsmith.reporting.sections import instances, judges, making, models


def lay_out(report: Report) -> list[Section]:
    scored = []
    if report.leaderboard:
        scored = [
            models.leaderboard(report),
            models.paired_tests(report),
            models.capabilities(report),
            models.languages(report),
            instances.separability(report),
            instances.suspects(report),
        ]
    return [
        *scored,
        judges.agreement(report),
        *([judges.bias(report)] if scored else []),
        making.funnel(report),
        making.drafters(report),
        *([instances.change(report.change)] if report.change else []),
    ]


def describe_basis(report: Report) -> str:
    """What was scored, by whom, and how it adds up."""
    if not report.leaderboard:
        return "No model has been evaluated yet: run `rubricsmith evaluate --model NAME` to get a leaderboard."
    jury = (
        report.jury[0]
        if len(report.jury) == 1
        else f"the median of {len(report.jury)} judges ({', '.join(report.jury)})"
    )
    return (
        f"{counted(len(report.leaderboard), 'model')} on {counted(report.instances, 'instance')}"
        f"{'' if report.release else ' outside any release'}, scored from 1 to 5 by {jury} under the "
        f"{report.protocol} protocol. A model's score is the mean of its "
        f"{'capability means' if report.mean_of_capabilities else 'scores'}."
    )


def headlines(report: Report) -> list[tuple[str, str]]:
    if not report.leaderboard:
        return []
    return [
        ("instances scored", f"{report.instances:,}"),
        ("of model pairs told apart", figure(report.separability.share, ".0%")),
        ("saturated instances", f"{len(report.saturated):,}"),
        ("inverted instances", f"{len(report.inverted):,}"),
        ("judge agreement (alpha)", figure(report.alpha)),
    ]
