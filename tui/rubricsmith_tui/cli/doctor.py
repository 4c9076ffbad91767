import asyncio
from dataclasses import asdict

from rich.table import Table

from rubricsmith.evaluation import Checkup
from rubricsmith_tui.cli import context
from rubricsmith_tui.text import plain


def command() -> int:
    """Try each configured model with one small call, and each judge on eight answers of known quality.

    Exits with 1 when a model fails or a judge is near chance.
    """
    checkup = asyncio.run(context.open_workspace().doctor(on_status=context.say))
    context.emit({"ok": checkup.ok, **asdict(checkup)}, lambda: _table(checkup))
    return 0 if checkup.ok else 1


def _table(checkup: Checkup) -> Table:
    table = Table(box=None, show_header=False, pad_edge=False)
    for keep_whole in (True, True, True, False):
        table.add_column(no_wrap=keep_whole, overflow="fold")
    for check in checkup.checks:
        outcome = plain("ok", "green") if check.ok else plain("FAILED", "bold red")
        table.add_row(outcome, check.role, plain(check.name), plain(check.detail))
    return table
