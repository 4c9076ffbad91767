"""`rubricsmith guidelines`."""

import asyncio
import shlex
from collections.abc import Iterator, Sequence

from cyclopts import App
from rich.text import Text

import rubricsmith_agents as agents
from rubricsmith import Workspace
from rubricsmith.domain import GUIDELINES_FILE, Guideline, counted, dollars, shortened
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import Budget
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.parts import one_line

command = App(name="guidelines", help="List, add and distil the rules that drafts must keep.")

_SUPPORT_SHOWN = 4


@command.command(name="list")
def list_() -> None:
    """List the guidelines. To change or remove one, edit guidelines.yaml."""
    guidelines = context.open_workspace().guidelines.all()
    nothing = Text("There are none yet. Add one with `rubricsmith guidelines add`, or with n in the review.")
    context.emit_whole(
        [each.model_dump() for each in guidelines], lambda: Text("\n").join(map(_line, guidelines)) or nothing
    )


@command.command
def add(text: str, /, *, task: str | None = None, language: str | None = None) -> None:
    """Adopt a guideline: the drafter follows it, and the critic checks it.

    Args:
        text: The rule, in a sentence.
        task: Only for this capability or task.
        language: Only for this language, by its code or name.
    """
    workspace = context.open_workspace()
    before = workspace.guidelines.all()
    guideline = workspace.add_guideline(text, task=task, language=language)
    is_new = workspace.guidelines.all() != before
    news = f"Added to {GUIDELINES_FILE}" if is_new else f"{GUIDELINES_FILE} has it already"
    context.emit([guideline.model_dump()], f"{news}, for {guideline.scope}.")
    _offer_recheck(workspace)


@command.command
def suggest(*, budget: Budget = None) -> None:
    """Have a model distil guidelines from past rejections, notes and edits. It makes one call, and adopts nothing."""
    workspace = context.open_workspace()
    with context.stderr.status("Reading the decisions"):
        suggestions = asyncio.run(agents.suggest_guidelines(workspace, budget=budget))
    nothing = Text("The rejections, notes and edits so far suggest no new guideline.")
    context.emit_whole(
        [each.model_dump() for each in suggestions], lambda: Text("\n").join(_suggested(suggestions))[:-1] or nothing
    )


def _line(guideline: Guideline) -> Text:
    return Text.assemble(plain(guideline.text, "bold"), plain(f"  for {guideline.scope}", "dim"))


def _suggested(suggestions: Sequence[agents.Suggestion]) -> Iterator[Text]:
    for each in suggestions:
        yield _line(each)
        for support in each.support[:_SUPPORT_SHOWN]:
            yield plain(f"  {support.id} {support.kind}: {shortened(one_line(support.text), 160)}")
        if rest := each.support[_SUPPORT_SHOWN:]:
            yield plain(f"  and {', '.join(support.id for support in rest)}")
        scope = [f"--{name}={value}" for name in ("task", "language") if (value := getattr(each, name))]
        yield plain(f"  To adopt it: rubricsmith guidelines add {shlex.join([each.text, *scope])}", "cyan")
        yield Text()


def _offer_recheck(workspace: Workspace) -> None:
    expected = agents.estimate_enforcement(workspace)
    if expected.attempts:
        context.say(
            f"`rubricsmith recheck --guidelines` checks {counted(expected.attempts, 'waiting candidate')} in "
            f"{counted(expected.calls, 'call')} ({dollars(expected.cost_usd)}). Those that break a guideline are "
            f"revised and tested again ({dollars(expected.high_usd)} if all do)."
        )
