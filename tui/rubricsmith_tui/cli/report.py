"""`rubricsmith report`."""

from pathlib import Path

from rich.console import Group

from rubricsmith.domain import comma_separated
from rubricsmith.errors import UserError
from rubricsmith.evaluation import ProtocolName
from rubricsmith.files import Output
from rubricsmith.reporting import Report, describe_basis, lay_out, render_page
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import Names
from rubricsmith_tui.cli.sections import draw
from rubricsmith_tui.text import plain


def command(
    *,
    out: Path | None = None,
    overwrite: bool = False,
    release: str | None = None,
    private_split: bool = False,
    protocol: ProtocolName | None = None,
    judge: Names = (),
) -> None:
    """Report how the models stand, what the benchmark can tell apart, and what it cost. Calls no model.

    Args:
        out: Also write the report to this .html file, as one self-contained page.
        overwrite: Let --out replace a file that is not an earlier, unedited report.
        release: The release's version; by default the latest that has scores. `none` is for responses that belong to
            no release.
        private_split: Report on the release's private split.
        protocol: The protocol whose scores count; by default the one last used.
        judge: The judges whose scores count; by default those that scored every model.
    """
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"{out} does not end in .html.", hint="Name an .html file, or use --json for the figures.")
    workspace = context.open_workspace()
    report = workspace.report(release, private=private_split, protocol=protocol, judges=comma_separated(judge))
    if out:
        kind = "a report on the private split" if private_split else "a report"
        with Output(workspace.root, out, kind, private=private_split, overwrite=overwrite).writing() as staged:
            staged.write_text(render_page(report), encoding="utf-8")
    context.emit(report.model_dump(mode="json"), lambda: _view(report))
    for warning in report.warnings:
        context.warn(warning)
    if out:
        context.say(f"Wrote {out}.")


def _view(report: Report) -> Group:
    title = plain(f"{report.benchmark} {report.release or ''}".strip(), "bold")
    return Group(title, plain(describe_basis(report)), "", draw(lay_out(report), context.stdout.width))
