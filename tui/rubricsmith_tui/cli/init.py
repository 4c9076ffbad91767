from pathlib import Path

from rubricsmith import Workspace
from rubricsmith.config import STARTER_TASK, Preset
from rubricsmith.domain import CONFIG_FILE
from rubricsmith_tui.cli import context


def command(folder: Path = Path(), /, *, preset: Preset = "embedded") -> None:
    """Make a workspace: a folder, fit for git, that holds one benchmark.

    Args:
        folder: Where; it is created if need be.
        preset: The models to start with. Only embedded needs no key and no server.
    """
    with Workspace.create(context.invocation.directory / folder, preset) as workspace:
        context.emit({"path": str(workspace.root), "preset": preset}, f"Made a workspace in {workspace.root}.")
    first = f"generate {STARTER_TASK} -n 3" if preset == "embedded" else "doctor"
    context.say(f"Its models are in {CONFIG_FILE}. Next, in that folder: `rubricsmith {first}`.")
