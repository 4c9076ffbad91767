"""`rubricsmith report`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter
from rich.console import Group

from rubricsmith.domain import comma_separated, counted
from rubricsmith.errors import UserError
from rubricsmith.evaluation import ProtocolName
from rubricsmith.files import Output
from rubricsmith.reporting import Report, describe_basis, lay_out, render_findings, render_page
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import Names
from rubricsmith_tui.cli.sections import draw
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.findings import ranked_summary


def command(
    *,
    out: Path | None = None,
    overwrite: bool = False,
    no_answers: bool = False,
    findings: bool = False,
    queue: Annotated[
        tuple[Literal["inverted", "saturated"], ...], Parameter(consume_multiple=True, show_default=False)
    ] = (),
    release: str | None = None,
    private_split: bool = False,
    protocol: ProtocolName | None = None,
    judge: Names = (),
) -> None:
    """Report how the models stand, what the benchmark can tell apart, and what it cost. Calls no model.

    Args:
        out: Also write the report to this .html file, as one self-contained page.
        overwrite: Let --out replace a file that is not an earlier, unedited report.
        no_answers: Leave the instances, the answers and the judges' reasons out of that page.
        findings: Report what the gates found in the instances instead. With --out, a page to send to their authors.
        queue: Send these instances to review. They stay approved meanwhile.
        release: The release's version; by default the latest that has scores. `none` is for responses that belong to
            no release.
        private_split: Report on the release's private split.
        protocol: The protocol whose scores count; by default the one last used.
        judge: The judges whose scores count; by default those that scored every model.
    """
    if out and out.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"{out} does not end in .html.", hint="Name an .html file, or use --json for the figures.")
    workspace = context.open_workspace()
    if findings:
        if release or protocol or judge or queue:
            raise UserError(
                "--findings reports on the instances as they are now.",
                hint="Leave out --release, --protocol, --judge and --queue.",
            )
        found = workspace.findings(private=private_split)
        if out:
            with Output(
                workspace.root, out, "a page of findings", private=private_split, overwrite=overwrite
            ).writing() as staged:
                staged.write_text(render_findings(found), encoding="utf-8")
        total = f"{counted(len(found.findings), 'finding')} in {counted(found.instances, 'instance')}."
        context.emit_whole(
            found.model_dump(mode="json"), lambda: ranked_summary([(f.id, f) for f in found.findings], total)
        )
        if out:
            context.say(f"Wrote {out}.")
        return
    report = workspace.report(
        release,
        private=private_split,
        protocol=protocol,
        judges=comma_separated(judge),
        answers=bool(out) and not no_answers,
    )
    if out:
        kind = "a report on the private split" if private_split else "a report"
        with Output(workspace.root, out, kind, private=private_split, overwrite=overwrite).writing() as staged:
            staged.write_text(render_page(report), encoding="utf-8")
    queued = [id for kind in dict.fromkeys(queue) for id in workspace.queue_suspects(report, kind)]
    context.emit(report.model_dump(mode="json") | ({"queued": queued} if queue else {}), lambda: _view(report))
    if queue:
        context.say(f"Waiting in `rubricsmith review`: {counted(len(queued), 'instance')}.")
    elif report.inverted or report.saturated:
        context.say("`rubricsmith report --queue inverted saturated` sends those instances to review.")
    for warning in report.warnings:
        context.warn(warning)
    if out:
        context.say(f"Wrote {out}.")


def _view(report: Report) -> Group:
    title = plain(f"{report.benchmark} {report.release or ''}".strip(), "bold")
    return Group(title, plain(describe_basis(report)), "", draw(lay_out(report), context.stdout.width))
