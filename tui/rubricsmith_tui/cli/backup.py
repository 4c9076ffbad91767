"""`rubricsmith backup`."""

from pathlib import Path

from rubricsmith.maintenance import make_backup
from rubricsmith_tui.cli import context


def command(file: Path, /) -> None:
    """Save the database, config, tasks, prompts, releases and private split in one file.

    Args:
        file: The ZIP file to write, which must not exist yet. Git will ignore it.
    """
    workspace = context.open_workspace()
    saved = make_backup(workspace.root, workspace.database, file)
    if saved.left_out:
        context.say(f"Not part of a backup: {', '.join(saved.left_out)}.")
    context.emit({"path": str(file), **saved._asdict()}, f"Saved {saved.files:,} files in {file}.")
