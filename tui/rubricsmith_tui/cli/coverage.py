from collections.abc import Sequence

from rich.table import Column, Table
from rich.text import Text

from rubricsmith.domain import parse_languages
from rubricsmith.review import Cell
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import Languages
from rubricsmith_tui.text import plain


def command(*tasks: str, language: Languages = ()) -> None:
    """Compare approved instances with the targets, by capability, task and language.

    Args:
        tasks: These capabilities or tasks, in place of those that the workspace uses.
    """
    workspace = context.open_workspace()
    cells = workspace.coverage(workspace.catalog.select(tasks), parse_languages(language))
    context.emit([{**cell.model_dump(), "missing": cell.missing} for cell in cells], lambda: _table(cells))
    if missing := sum(cell.missing for cell in cells):
        context.say(f"{missing:,} more are needed; `rubricsmith generate --fill` drafts them.")


def _table(cells: Sequence[Cell]) -> Table | Text:
    if not cells:
        return Text("No task is in use yet. Name one, or set [targets] in rubricsmith.toml.")
    tasks: dict[str, list[Cell]] = {}
    for cell in cells:
        tasks.setdefault(f"{cell.capability}/{cell.task}", []).append(cell)
    table = Table(Column("Task", no_wrap=True), "Approved / target (+ in review)", box=None, pad_edge=False)
    for name, row in tasks.items():
        table.add_row(plain(name), Text("  ").join(map(_figure, row)))
    return table


def _figure(cell: Cell) -> Text:
    style = "green" if cell.approved >= cell.target else "yellow" if not cell.missing else "red"
    queued = f"(+{cell.queued})" if cell.queued else ""
    return Text.assemble(plain(f"{cell.language}:", "bold"), (f"{cell.approved}/{cell.target}", style), (queued, "dim"))
