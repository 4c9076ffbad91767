"""The files of a workspace that a worker reads, so that its node needs no copy of the folder."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rubricsmith.domain.folders import CONFIG_FILE, DISMISSED_FILE, GUIDELINES_FILE
from rubricsmith.gates.screen.screen_files import find_files
from rubricsmith.workspace import Workspace


@dataclass(frozen=True, repr=False)
class WorkspaceCopy:
    root: str
    files: dict[str, bytes]
    """By their whole path without its anchor, so that `../data` still leads to the same files."""

    def unpack(self, folder: Path) -> Path:
        """Returns the root of the copy."""
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder / self.root


def pack(workspace: Workspace) -> WorkspaceCopy:
    files = {_name(path): path.read_bytes() for path in _wanted(workspace) if path.is_file()}
    return WorkspaceCopy(_name(workspace.root), files)


def _wanted(workspace: Workspace) -> Iterator[Path]:
    """A list of what goes in, because what else the folder holds may be private, or a `.env` file with keys."""
    root, config = workspace.root, workspace.config
    yield root / CONFIG_FILE
    yield root / DISMISSED_FILE
    yield root / GUIDELINES_FILE
    folders = ["tasks", "prompts"]
    if (name := config.roles.embedder) and config.models[name].provider == "embedded":
        folders += filter(_is_relative, [config.models[name].model])
    for folder in folders:
        yield from (root / folder).rglob("*")
    for check in config.screening.checks:
        yield from root.glob("*.py")
        yield from (root / check.partition(":")[0].partition(".")[0].strip()).rglob("*.py")
    yield from find_files(filter(_is_relative, config.screening.contamination), root)


def _is_relative(path: str) -> bool:
    """Any other path is read on the node itself, which suits a large corpus on a shared disk."""
    return not Path(path).expanduser().is_absolute()


def _name(path: Path) -> str:
    return Path(os.path.normpath(path)).relative_to(path.anchor).as_posix()
