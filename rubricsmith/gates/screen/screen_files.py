"""The user's own files that the screen reads, so that its stored results go stale when one of them changes."""

import ast
import glob
import hashlib
import importlib.util
import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from modulefinder import ModuleFinder
from pathlib import Path

from rubricsmith.domain.hashing import digest
from rubricsmith.errors import UserError


def files_digest(contamination: Iterable[str], checks: Iterable[str], root: Path) -> str:
    """Changes with the bytes of any contamination file, custom check or check's data, and is empty when there are none.

    It never fails, so that a workspace with a missing file can still be read. The screen itself reports the fault.
    """
    paths = [path for check in checks for path in _source_files(check.partition(":")[0].strip(), root)]
    paths += [path for source in paths for path in _files_named_in(source, root)]
    with suppress(UserError):
        paths += find_files(contamination, root)
    hashes = []
    for path in paths:
        with suppress(OSError), path.open("rb") as file:
            hashes.append((path.name, hashlib.file_digest(file, "sha256").hexdigest()))
    return digest(sorted(hashes)) if hashes else ""


def find_files(patterns: Iterable[str], root: Path) -> list[Path]:
    """A pattern that matches nothing is an error, since the check would pass everything in silence."""
    files: dict[Path, None] = {}
    for pattern in patterns:
        named = root / Path(pattern).expanduser()
        # Path.glob refuses absolute patterns.
        matches = glob.glob(str(Path(pattern).expanduser()), root_dir=root, recursive=True)  # noqa: PTH207
        places = [named] if named.exists() else [root / match for match in sorted(matches)]
        found = [path for place in places for path in _files_at(place)]
        if not found:
            raise UserError(
                f"screening.contamination: no file matches {pattern!r}.", hint=f"Paths are relative to {root}."
            )
        files |= dict.fromkeys(found)
    return list(files)


def _files_at(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    return [
        path
        for path in sorted(place.rglob("*"))
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(place).parts)
    ]


def _files_named_in(source: Path, root: Path) -> list[Path]:
    """The workspace's files and folders whose paths are strings in a check's code, such as a list of words."""
    try:
        nodes = ast.walk(ast.parse(source.read_bytes()))
    except (OSError, SyntaxError, ValueError):
        return []
    names = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    files = []
    for folder, name in product({root, source.parent}, names):
        with suppress(OSError, ValueError):  # Most strings are no paths.
            place = Path(os.path.normpath(folder / name))
            if root in place.parents and place.exists():
                files += _files_at(place)
    return files


def _source_files(module: str, root: Path) -> list[Path]:
    """A check's file, with the workspace's modules that it imports. Of an installed check, only its own file."""
    finder = ModuleFinder([str(root)])
    with suppress(ImportError, SyntaxError, ValueError, OSError):
        finder.import_hook(module)
    files = [getattr(found, "__file__", None) for found in finder.modules.values()]
    if not any(files):
        with suppress(Exception):  # Finding a submodule runs its package's code.
            files = [spec.origin] if (spec := importlib.util.find_spec(module)) else []
    return [Path(file) for file in files if file]
