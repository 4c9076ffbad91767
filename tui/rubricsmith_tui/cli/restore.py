"""`rubricsmith restore`."""

from pathlib import Path

from rubricsmith.maintenance import restore
from rubricsmith_tui.cli import context


def command(file: Path, folder: Path | None = None, /) -> None:
    """Make a workspace from a backup. Nothing that is already there is ever replaced.

    Args:
        file: What `backup` wrote.
        folder: A new folder, or a clone without a database. Left out, the current one or that of -C.
    """
    folder = folder or context.invocation.directory
    files = restore(file, folder)
    context.emit({"path": str(folder), "files": files}, f"Restored {files:,} files to {folder.resolve()}.")
