"""`backup`, `restore` and `database`."""

from pathlib import Path

from cyclopts import App

from rubricsmith.domain import CONFIG_FILE
from rubricsmith.maintenance import make_backup, move_to_postgres, restore_backup
from rubricsmith_tui.cli import context


def backup(file: Path, /) -> None:
    """Save the database, config, tasks, prompts, releases and private split in one file.

    Args:
        file: The ZIP file to write, which must not exist yet. Git will ignore it.
    """
    workspace = context.open_workspace()
    saved = make_backup(workspace.root, workspace.database, file)
    if saved.left_out:
        context.say(f"Not part of a backup: {', '.join(saved.left_out)}.")
    context.emit({"path": str(file), **saved._asdict()}, f"Saved {saved.files:,} files in {file}.")


def restore(file: Path, folder: Path | None = None, /) -> None:
    """Make a workspace from a backup. Nothing that is already there is ever replaced.

    Args:
        file: What `backup` wrote.
        folder: A new folder, or a clone without a database. Left out, the current one or that of -C.
    """
    folder = folder or context.invocation.directory
    files = restore_backup(file, folder)
    context.emit({"path": str(folder), "files": files}, f"Restored {files:,} files to {folder.resolve()}.")


database = App(name="database", help="Move the workspace to PostgreSQL.")


@database.command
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
