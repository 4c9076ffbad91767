"""What every command shares: the global options, the workspace, and the two output streams."""

import json
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console, Group, RenderableType
from rich.text import Text

from rubricsmith_tui.text import plain

if TYPE_CHECKING:
    from rubricsmith import Workspace

# With markup off, a bare string is never read as a style; pass untrusted text through `text.plain` all the same.
stdout = Console(markup=False, highlight=False, emoji=False)
stderr = Console(markup=False, highlight=False, emoji=False, stderr=True)


@dataclass
class Invocation:
    directory: Path = Path()
    json: bool = False
    debug: bool = False
    cleanup: ExitStack = field(default_factory=ExitStack)


invocation = Invocation()


def open_workspace() -> "Workspace":
    """The workspace that `-C` names; it is closed when the command ends."""
    from rubricsmith import Workspace

    return invocation.cleanup.enter_context(Workspace(invocation.directory))


def interactive() -> bool:
    return not invocation.json and sys.stdin.isatty() and sys.stdout.isatty()


def emit(value: object, view: str | Callable[[], RenderableType]) -> None:
    """A command's result: `value` under `--json`, and otherwise a line or a view for people."""
    if invocation.json:
        print(json.dumps(value, indent=2, allow_nan=False))
    elif isinstance(view, str):
        stdout.print(plain(view), soft_wrap=True)
    else:
        stdout.print(view())


def emit_lines(value: object, lines: Callable[[], Iterable[Text]]) -> None:
    """As `emit`, for one record a line: cut to a terminal's width, and whole in a pipe."""
    if invocation.json or stdout.is_terminal:
        emit(value, lambda: Group(Text("\n", no_wrap=True, overflow="ellipsis").join(lines())))
    else:
        print(*(line.plain for line in lines()), sep="\n")


def emit_whole(value: object, text: Callable[[], Text]) -> None:
    """As `emit`, for lines that are neither wrapped, padded nor cut."""
    if invocation.json:
        emit(value, "")
    else:
        stdout.print(text(), soft_wrap=True)


def say(message: str, style: str = "") -> None:
    """Progress or advice, on stderr."""
    stderr.print(plain(message, style), soft_wrap=True)


def warn(message: str) -> None:
    say(f"Warning: {message}", "yellow")
