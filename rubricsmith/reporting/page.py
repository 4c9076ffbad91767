"""The report as one HTML page, which needs no network and no script."""

from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from rubricsmith.reporting.report import Report
from rubricsmith.reporting.sections import describe_basis, headlines, lay_out


def render_page(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("rubricsmith.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html.jinja").render(
        report=report,
        basis=describe_basis(report),
        headlines=headlines(report),
        sections=lay_out(report),
        version=version("rubricsmith"),
    )
