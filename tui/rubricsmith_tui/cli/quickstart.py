"""`rubricsmith quickstart`."""

import asyncio
import shlex
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import rubricsmith_agents as agents
from rubricsmith import Workspace
from rubricsmith.config import STARTER_TASK
from rubricsmith.domain import CONFIG_FILE, Candidate
from rubricsmith.errors import UserError
from rubricsmith_tui.cli import context, run_view

_WELCOME = """\
Small SmolLM2 models will draft, test and judge on this machine, with no key (a 4.4 GB download, once).
They show the workflow. Real work wants stronger models: see `rubricsmith init --help`.
"""
_SPARE_DRAFTS = 7


def command(folder: Path | None = None, /, *, n: Annotated[int, Parameter(name=["-n", "--number"])] = 2) -> int:
    """Make a workspace, take a few candidates through every gate on small local models, and review them.

    Args:
        folder: The workspace to make or go on with; my-bench by default.
        n: How many candidates to attempt. If none is ready by then, it drafts a few more.
    """
    if n < 1:
        raise UserError(f"-n must be at least 1, not {n}.")
    base = context.invocation.directory
    workspace = _open(base / folder if folder else base if base != Path() else Path("my-bench"))
    context.say(_WELCOME)
    drafts = _Drafts(workspace, n)
    if context.interactive():
        from rubricsmith_tui.cli.review import open_review

        run_view.watch(partial(drafts.go_on, until_queued=True))
        if drafts.any_queued:
            open_review(workspace, drafting=None if drafts.are_enough else drafts.go_on)
    else:
        run_view.watch(partial(drafts.go_on, on_drafted=None if context.invocation.json else _show))
    code = run_view.conclude(drafts.result())
    _suggest_next(workspace)
    return code


@dataclass
class _Drafts:
    """Each has a run of its own, so that the first can be reviewed while the others are made."""

    workspace: Workspace
    wanted: int
    runs: list[agents.RunResult] = field(default_factory=list)

    @property
    def any_queued(self) -> bool:
        return any(run.counts.get("ready") or run.counts.get("flagged") for run in self.runs)

    @property
    def are_enough(self) -> bool:
        has_ready = any(run.counts.get("ready") for run in self.runs)
        return len(self.runs) >= self.wanted + (0 if has_ready else _SPARE_DRAFTS)

    async def go_on(
        self,
        on_progress: agents.OnProgress | None = None,
        *,
        until_queued: bool = False,
        on_drafted: Callable[[Candidate], None] | None = None,
    ) -> None:
        while not (self.are_enough or (until_queued and self.any_queued)):
            run = await agents.generate(
                self.workspace, STARTER_TASK, 1, oversample=1, max_attempts=1, on_progress=on_progress
            )
            self.runs.append(run)
            if on_drafted:
                for candidate in self.workspace.candidates(run=run.run):
                    await asyncio.to_thread(on_drafted, candidate)

    def result(self) -> agents.RunResult:
        """Of all the runs together. A gate that filters a draft is the workflow at work, so one survivor is success."""
        counts: Counter[str] = Counter()
        reasons: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for run in self.runs:
            counts.update(run.counts)
            for status, checks in run.reasons.items():
                reasons[status].update(checks)
        nothing: str | None = f"None of {len(self.runs)} drafts passed. `rubricsmith list --status filtered` shows why."
        if unfinished := [run for run in self.runs if run.counts.get("incomplete")]:
            nothing = unfinished[-1].shortfall
        return agents.RunResult(
            run=self.runs[-1].run,
            counts=counts,
            calls=sum(run.calls for run in self.runs),
            reasons=dict(reasons),
            shortfall=None if self.any_queued else nothing,
        )


def _show(candidate: Candidate) -> None:
    from rubricsmith_tui.cli import show

    show.command(candidate.id)
    print(flush=True)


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
    steps = ["review"] * bool(waiting) + [f"approve {each.id}" for each in waiting if each.status == "ready"][:1]
    if waiting or workspace.candidates("approved"):
        steps.append("release create")
    context.say("\nNext:\n" + "\n".join(f"  {prefix} {step}" for step in [*steps, f"generate {STARTER_TASK} -n 3"]))
