from rich.table import Table
from rich.text import Text

from rubricsmith.domain import dollars
from rubricsmith.reporting import Overview
from rubricsmith_tui.cli import context
from rubricsmith_tui.figures import STATUS_STYLES
from rubricsmith_tui.text import plain


def command() -> None:
    """Show what the workspace holds and what to do next."""
    workspace = context.open_workspace()
    workspace.apply_settings()
    overview = workspace.overview()
    context.emit(overview.model_dump(mode="json"), lambda: _table(overview))


def _table(overview: Overview) -> Table:
    counts = [Text(f"{overview.counts[s]:,} {s}", style) for s, style in STATUS_STYLES.items() if s in overview.counts]
    rows = {
        "Benchmark": plain(overview.name, "bold"),
        "Candidates": Text(", ").join(counts or [Text("none")]),
        "In review": Text(f"{overview.queued:,}"),
        "Release": Text(overview.release or "none"),
        "Spent": Text(f"{overview.calls:,} calls, {dollars(overview.cost_usd)}"),
        "Unfinished": Text("\n".join(f"{run.id} ({run.command})" for run in overview.unfinished_runs)),
        "Next": Text(f"rubricsmith {_next_command(overview)}", "cyan"),
    }
    table = Table.grid(padding=(0, 2))
    for label, value in rows.items():
        if value:
            table.add_row(Text(label, "dim"), value)
    return table


def _next_command(overview: Overview) -> str:
    if overview.unfinished_runs:
        return "resume"
    if overview.queued:
        return "review"
    return "release create" if "approved" in overview.counts and not overview.release else "generate TASK -n 10"
