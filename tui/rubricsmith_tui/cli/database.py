"""`rubricsmith database`."""

from cyclopts import App

from rubricsmith.domain import CONFIG_FILE
from rubricsmith.maintenance import move_to_postgres
from rubricsmith_tui.cli import context

command = App(name="database", help="Move the workspace to PostgreSQL.")


@command.command
def move(url: str, /) -> None:
    """Copy the workspace's SQLite database into an empty PostgreSQL one, and switch to that.

    Args:
        url: Such as postgresql://USER@HOST/NAME. The password comes from ~/.pgpass or PGPASSWORD.
    """
    workspace = context.open_workspace()
    counts = move_to_postgres(workspace.root, workspace.database, url)
    context.emit(
        {"rows": counts},
        f"Moved {sum(counts.values()):,} rows in {len(counts)} tables, and set database_url in {CONFIG_FILE}.",
    )
    context.say(f"The SQLite file is kept, and no longer used. Commit {CONFIG_FILE} to bring the team along.")
