"""`init`, `doctor` and `status`."""

import asyncio
from dataclasses import asdict
from pathlib import Path

from rich.prompt import Prompt
from rich.table import Table
from rich.text import Text

from rubricsmith import Workspace, models
from rubricsmith.config import STARTER_TASK, LocalServer, Preset
from rubricsmith.domain import CONFIG_FILE, dollars
from rubricsmith.evaluation import Checkup
from rubricsmith.reporting import Overview
from rubricsmith_tui.cli import context
from rubricsmith_tui.figures import STATUS_STYLES
from rubricsmith_tui.text import plain


def init(folder: Path = Path(), /, *, preset: Preset | None = None) -> None:
    """Make a workspace: a folder, fit for git, that holds one benchmark.

    Args:
        folder: Where; it is created if need be.
        preset: The models to start with. The default is embedded, which needs no key and no server. In a terminal,
            you are offered the others if a provider's key is set or an Ollama or vLLM server runs on this machine.
    """
    root = context.invocation.directory / folder
    asks = not preset and context.interactive() and not (root / CONFIG_FILE).exists()
    name, chosen = _offer_presets() if asks else (preset or "embedded", preset or "embedded")
    with Workspace.create(root, chosen) as workspace:
        context.emit({"path": str(workspace.root), "preset": name}, f"Made a workspace in {workspace.root}.")
    first = f"generate {STARTER_TASK} -n 3" if name == "embedded" else "doctor"
    context.say(f"Its models are in {CONFIG_FILE}. Next, in that folder: `rubricsmith {first}`.")


def _offer_presets() -> tuple[str, Preset | LocalServer]:
    offers = models.find_presets()
    if not offers:
        return "embedded", "embedded"
    offers["embedded"] = "embedded", "small models that run here, with no key; they only show the workflow"
    for name, (_, reason) in offers.items():
        context.say(f"  {name:<10} {reason}")
    name = Prompt.ask(
        "Which models should it start with?",
        choices=list(offers),
        default=next(iter(offers)),
        console=context.stderr,
        case_sensitive=False,
    )
    return name, offers[name][0]


def doctor() -> int:
    """Try each configured model with one small call, and each judge on eight answers of known quality.

    Exits with 1 when a model fails or a judge is near chance.
    """
    checkup = asyncio.run(context.open_workspace().doctor(on_status=context.say))
    context.emit({"ok": checkup.ok, **asdict(checkup)}, lambda: _checks_table(checkup))
    return 0 if checkup.ok else 1


def _checks_table(checkup: Checkup) -> Table:
    table = Table(box=None, show_header=False, pad_edge=False)
    for keep_whole in (True, True, True, False):
        table.add_column(no_wrap=keep_whole, overflow="fold")
    for check in checkup.checks:
        outcome = plain("ok", "green") if check.ok else plain("FAILED", "bold red")
        table.add_row(outcome, check.role, plain(check.name), plain(check.detail))
    return table


def status() -> None:
    """Show what the workspace holds and what to do next."""
    workspace = context.open_workspace()
    workspace.apply_settings()
    overview = workspace.overview()
    context.emit(overview.model_dump(mode="json"), lambda: _table(overview))


def _table(overview: Overview) -> Table:
    counts = [Text(f"{overview.counts[s]:,} {s}", style) for s, style in STATUS_STYLES.items() if s in overview.counts]
    rows = {
        "Benchmark": plain(overview.name, "bold"),
        "Candidates": Text(", ").join(counts or [Text("none")]),
        "In review": Text(f"{overview.queued:,}"),
        "Release": Text(overview.release or "none"),
        "Spent": Text(f"{overview.calls:,} calls, {dollars(overview.cost_usd)}"),
        "Unfinished": Text("\n".join(f"{run.id} ({run.command})" for run in overview.unfinished_runs)),
        "Next": Text(f"rubricsmith {_next_command(overview)}", "cyan"),
    }
    table = Table.grid(padding=(0, 2))
    for label, value in rows.items():
        if value:
            table.add_row(Text(label, "dim"), value)
    return table


def _next_command(overview: Overview) -> str:
    if overview.unfinished_runs:
        return "resume"
    if overview.queued:
        return "review"
    return "release create" if "approved" in overview.counts and not overview.release else "generate TASK -n 10"
