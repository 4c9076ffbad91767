"""The report as one HTML page, which needs no network. Only the answers behind its figures need its script."""

from base64 import b64encode
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from rubricsmith.domain.phrasing import field_in_words
from rubricsmith.reporting.findings import FindingsReport
from rubricsmith.reporting.report import Report
from rubricsmith.reporting.sections import describe_basis, headlines, lay_out

# A browser would hide the very characters that damaged the text.
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if code != ord("\n")}
_BASES = {
    "proved": "Code showed each of these, and can show it again.",
    "confirmed": "Two models found each of these independently, and the quoted words are in the instance.",
    "suspected": "Each of these is one model's opinion, or only looks wrong to a check by code. Expect false alarms.",
}


def render_findings(report: FindingsReport) -> str:
    groups = [
        (basis.capitalize(), meaning, [finding for finding in report.findings if finding.basis == basis])
        for basis, meaning in _BASES.items()
    ]
    return _template("findings.html.jinja").render(report=report, groups=groups, version=version("rubricsmith"))


def _template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("rubricsmith.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["visible"] = lambda text: text.replace("\r\n", "\n").translate(_CONTROL_PICTURES)
    environment.filters["field_in_words"] = field_in_words
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.get_template(name)


def render_page(report: Report) -> str:
    """It is made to be published, so it leaves out what was spent."""
    script = files("rubricsmith.reporting").joinpath("templates", "answers.js").read_text(encoding="utf-8")
    return _template("report.html.jinja").render(
        report=report,
        basis=describe_basis(report),
        headlines=headlines(report),
        sections=lay_out(report, spending=False),
        answers=report.answers,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        version=version("rubricsmith"),
    )
