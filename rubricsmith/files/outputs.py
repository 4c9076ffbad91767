"""Writing a file or a folder where the user points: whole or not at all, over nothing of theirs, and out of git."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rubricsmith.domain.folders import CONFIG_FILE, PRIVATE_FOLDER, RELEASES_FOLDER, STATE_FOLDER
from rubricsmith.domain.hashing import digest
from rubricsmith.errors import UserError

_WORKSPACES_OWN = (CONFIG_FILE, STATE_FOLDER, "tasks", "prompts", RELEASES_FOLDER, PRIVATE_FOLDER)


@dataclass(frozen=True)
class Output:
    """Replaces a file only if this workspace wrote those very bytes for the same `kind`, or if `overwrite` says to."""

    root: Path
    """The workspace's folder."""
    path: Path
    kind: str
    """What it holds, in words for a message, such as `the grades of gpt`."""
    private: bool = False
    is_folder: bool = False
    overwrite: bool = False

    def check(self) -> None:
        """Refuses what `writing` would, for a command to call before it spends time or money."""
        self._check_place()
        if not self.is_folder:
            self._check_replaceable(self._target)

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Gives a path at which to make the file or the folder, and moves that into place when the block ends."""
        self._check_place()
        target = self._target
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(target.parent) as scratch:
            yield (staged := scratch / "output")
            files = sorted(filter(Path.is_file, staged.rglob("*"))) if self.is_folder else [staged]
            moves = {file: target / file.relative_to(staged) for file in files}
            self._check_folder(moves)
            for file, place in moves.items():
                self._check_replaceable(place, file)
            if self.private:
                self._hide_from_git()
            for file, place in moves.items():
                self._remember(file)
                if self.private:
                    file.chmod(0o600)
                place.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(file, place)

    @property
    def _target(self) -> Path:
        return self.path.expanduser().resolve()

    def _check_place(self) -> None:
        target = self._target
        for own in (self.root / name for name in _WORKSPACES_OWN):
            if target.is_relative_to(own.resolve()):
                raise UserError(f"{own} is the workspace's own.", hint="Name a path outside it.")
        if target.exists() and not (target.is_dir() if self.is_folder else target.is_file()):
            wanted = "folder" if self.is_folder else "file"
            raise UserError(f"{self.path} is not a {wanted}.", hint=f"Name a {wanted} for {self.kind}.")
        if self.private and _is_tracked(target):
            raise UserError(f"Git tracks {self.path}, and {self.kind} would be committed.", hint="Name a new path.")

    def _check_folder(self, moves: dict[Path, Path]) -> None:
        """A folder that holds anything must hold an earlier output of the same kind. Files added to that one stay."""
        if not self.is_folder or not self._target.exists() or not any(self._target.iterdir()):
            return
        places = [(file, place) for file, place in moves.items() if place.is_file()]
        # A private folder is hidden from git whole, which must not happen to somebody's own files.
        if not any(self._is_ours(place, file) for file, place in places) and (self.private or not self.overwrite):
            raise UserError(f"{self.path} holds files, and they are not {self.kind}.", hint="Name a new folder.")

    def _check_replaceable(self, place: Path, new: Path | None = None) -> None:
        if place.exists() and not (place.is_file() and (self.overwrite or self._is_ours(place, new))):
            raise UserError(
                f"{place} exists, and is not {self.kind} as this workspace wrote it.",
                hint="Name another path, or replace it with --overwrite.",
            )

    def _is_ours(self, place: Path, new: Path | None) -> bool:
        return self._receipt(place).exists() or (new is not None and self._receipt(place) == self._receipt(new))

    def _receipt(self, file: Path) -> Path:
        with file.open("rb") as opened:
            content = hashlib.file_digest(opened, "sha256").hexdigest()
        return self.root / STATE_FOLDER / "outputs" / digest(self.kind, self.private, content)

    def _remember(self, file: Path) -> None:
        # A read-only workspace keeps no receipt, and so will ask before it replaces the file.
        with suppress(OSError):
            receipt = self._receipt(file)
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()

    def _hide_from_git(self) -> None:
        """The nearest `.gitignore` outranks every other, and holds in a repository that is made only later."""
        if self.is_folder:
            hide_folder_from_git(self._target)
        else:
            _ignore(self._target.parent, "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", self._target.name).replace("\n", "?"))


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A temporary folder that git leaves alone, even if the process is killed and it stays behind."""
    with tempfile.TemporaryDirectory(dir=parent, prefix=".rubricsmith-") as name:
        hide_folder_from_git(Path(name))
        (inside := Path(name) / "files").mkdir()
        yield inside


def hide_folder_from_git(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _ignore(folder, "*")


def _ignore(folder: Path, pattern: str) -> None:
    path, line = folder / ".gitignore", os.fsencode(pattern)
    written = path.read_bytes() if path.exists() else b""
    lines = written.splitlines()
    # A later line that starts with "!" can take an earlier one back.
    if line not in lines or any(later.startswith(b"!") for later in lines[len(lines) - lines[::-1].index(line) :]):
        with path.open("ab") as file:
            file.write(b"\n" * (written[-1:] not in (b"", b"\n")) + line + b"\n")


def _is_tracked(path: Path) -> bool:
    """Ignoring has no effect on a file that git knows already, even one that was deleted since."""
    folder = next(parent for parent in path.parents if parent.is_dir())
    command = ["git", "--literal-pathspecs", "ls-files", "--", str(path.relative_to(folder))]
    try:
        return bool(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    except FileNotFoundError:
        return False
