"""`rubricsmith quickstart`."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import rubricsmith_agents as agents
from rubricsmith import Workspace
from rubricsmith.config import STARTER_TASK
from rubricsmith.domain import CONFIG_FILE
from rubricsmith.errors import UserError
from rubricsmith_tui.cli import context, run_view

_WELCOME = """\
Small SmolLM2 models will draft, test and judge on this machine, with no key (a 4.4 GB download, once).
They show the workflow. Real work wants stronger models: see `rubricsmith init --help`.
"""


def command(folder: Path | None = None, /, *, n: Annotated[int, Parameter(name=["-n", "--number"])] = 3) -> int:
    """Make a workspace, take a few candidates through every gate on small local models, and review them.

    Args:
        folder: The workspace to make or go on with; my-bench by default.
        n: How many candidates to attempt.
    """
    base = context.invocation.directory
    workspace = _open(base / folder if folder else base if base != Path() else Path("my-bench"))
    context.say(_WELCOME)
    result = run_view.watch(
        lambda show: agents.generate(workspace, STARTER_TASK, n, oversample=1, max_attempts=n, on_progress=show)
    )
    drafted = workspace.candidates(run=result.run)
    waiting = [candidate for candidate in drafted if candidate.queued]
    if not context.interactive() and not context.invocation.json:
        from rubricsmith_tui.cli import show

        for candidate in drafted:
            show.command(candidate.id)
            print()
    # A gate that filters a draft is the workflow at work, so one survivor is a success.
    code = run_view.conclude(result.model_copy(update={"shortfall": None, "warnings": ()}) if waiting else result)
    if waiting and context.interactive():
        from rubricsmith_tui.cli.review import open_review

        open_review(workspace)
    _suggest_next(workspace)
    return code


def _open(root: Path) -> Workspace:
    workspace = Workspace(root) if (root / CONFIG_FILE).exists() else Workspace.create(root, "embedded")
    context.invocation.cleanup.enter_context(workspace)
    context.invocation.directory = root
    if any(model.provider != "embedded" for model in workspace.config.models.values()):
        raise UserError(
            f"{root} names models that are not embedded, and quickstart never calls those.",
            hint="Name a new folder, or use `rubricsmith generate` there.",
        )
    return workspace


def _suggest_next(workspace: Workspace) -> None:
    program = "rubricsmith" if shutil.which("rubricsmith") else sys.argv[0]
    prefix = shlex.join([program, "-C", str(context.invocation.directory)])
    waiting = [candidate for candidate in workspace.candidates() if candidate.queued]
    steps = ["review", f"approve {waiting[0].id}"] if waiting else []
    if waiting or workspace.candidates("approved"):
        steps.append("release create")
    context.say("\nNext:\n" + "\n".join(f"  {prefix} {step}" for step in [*steps, f"generate {STARTER_TASK} -n 3"]))
