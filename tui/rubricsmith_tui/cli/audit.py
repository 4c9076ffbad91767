from collections.abc import Iterator
from itertools import groupby

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

import rubricsmith_agents as agents
from rubricsmith_tui.cli import context, run_view
from rubricsmith_tui.cli.options import Budget, Exhaustive, Ray
from rubricsmith_tui.text import plain


def command(
    *tasks: str, offline: bool = False, exhaustive: Exhaustive = False, budget: Budget = None, ray: Ray = None
) -> int:
    """Run the gates over the approved instances. Suspects join the review queue, and stay approved meanwhile.

    Args:
        tasks: Only these capabilities or tasks.
        offline: Run the free checks alone, and call no model.
    """
    workspace = context.open_workspace()
    if offline:
        return conclude(agents.audit_offline(workspace, tasks))
    return conclude(
        run_view.watch(
            lambda show: agents.audit(workspace, tasks, exhaustive=exhaustive, budget=budget, ray=ray, on_progress=show)
        )
    )


def conclude(result: agents.RunResult) -> int:
    context.emit(result.model_dump(mode="json"), lambda: Group(*_lines(result)))
    if result.findings:
        context.say("Those that no reviewer has kept already are in the queue: `rubricsmith review`.")
    return run_view.advise(result) or int(any(finding.severity == "error" for finding in result.findings))


def _lines(result: agents.RunResult) -> Iterator[RenderableType]:
    for id, findings in groupby(result.findings, key=lambda finding: finding.id):
        yield plain(id, "bold")
        for finding in findings:
            style = "red" if finding.severity == "error" else "yellow"
            line = Text.assemble(
                (finding.severity, style), " ", plain(finding.check, "bold"), " ", plain(finding.message)
            )
            yield Padding(
                line + plain(f"\n{finding.quote}" if finding.quote else "", "dim"), (0, 0, 0, 2), expand=False
            )
    errors = {finding.id for finding in result.findings if finding.severity == "error"}
    warned = {finding.id for finding in result.findings} - errors
    yield Text(f"Audited {sum(result.counts.values()):,}: {len(errors)} with errors, {len(warned)} with warnings only.")
