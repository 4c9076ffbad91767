from typing import Literal

from rubricsmith_tui.cli.app import app


def command(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """Print a script for shell completion.

    Args:
        shell: The shell that will source the script.
    """
    print(app.meta.generate_completion(prog_name="rubricsmith", shell=shell))
