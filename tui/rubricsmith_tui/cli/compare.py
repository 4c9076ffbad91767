"""`rubricsmith compare`."""

import asyncio

from rich.console import Group

from rubricsmith.domain import dollars
from rubricsmith.evaluation import HeadToHead
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import Budget, Names
from rubricsmith_tui.text import plain

_SHOWN = 5


def command(
    a: str,
    b: str,
    /,
    *,
    release: str | None = None,
    private_split: bool = False,
    judge: Names = (),
    capability: Names = (),
    task: Names = (),
    language: Names = (),
    budget: Budget = None,
) -> int:
    """Have the judges choose between two models' answers to each instance, in both orders, and give the win rate.

    Args:
        a: A model in the config, or one that was evaluated from a responses file.
        b: The other model.
        release: The version; the latest by default.
        private_split: Use the release's private split.
        judge: Judges to use in place of the configured ones.
        capability: Only these capabilities.
        task: Only these tasks.
        language: Only these languages.
    """
    narrowed = {"capabilities": capability, "tasks": task, "languages": language}
    comparing = context.open_workspace().compare(
        a, b, budget=budget, release=release, private=private_split, judges=judge, **narrowed
    )
    with context.stderr.status("Comparing"):
        found = asyncio.run(comparing)
    context.emit(found.model_dump(mode="json"), lambda: _view(found))
    return 0 if found.win_rate is not None else 1


def _view(found: HeadToHead) -> Group:
    lines = [
        plain(f"{found.a} against {found.b}: {found.wins:,} won, {found.losses:,} lost, {found.ties:,} tied.", "bold")
    ]
    if found.win_rate is not None:
        lines.append(plain(f"Win rate {found.win_rate:.0%}, with a tie as half a win.{_describe_interval(found)}"))
    notes = {
        "Ties in which a judge chose the same position in both orders": found.ties_by_position,
        "Instances on which the judges abstained": found.abstentions,
        "Instances left out for lack of an answer from both": found.unanswered,
    }
    lines += [plain(f"{note}: {count:,}") for note, count in notes.items() if count]
    for outcome, title in (("win", "Won"), ("loss", "Lost")):
        if ids := [one.id for one in found.instances if one.outcome == outcome]:
            lines.append(plain(f"{title}: {', '.join(ids[:_SHOWN])}{', …' * (len(ids) > _SHOWN)}", "dim"))
    lines.append(plain(f"New calls: {found.calls:,} ({dollars(found.cost_usd)}). --json has every reason.", "dim"))
    return Group(*lines)


def _describe_interval(found: HeadToHead) -> str:
    if not found.interval:
        return ""
    low, high = found.interval
    better = found.a if low > 0.5 else found.b if high < 0.5 else None
    return f" The 95% interval is {low:.0%} to {high:.0%}: {f'{better} is better' if better else 'too close to tell'}."
