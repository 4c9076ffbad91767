"""A whole workspace in one ZIP file, and back."""

import json
import os
import re
import shutil
import zipfile
import zlib
from contextlib import nullcontext
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from filelock import FileLock

from rubricsmith.config.settings import read_config
from rubricsmith.domain.folders import (
    CONFIG_FILE,
    DISMISSED_FILE,
    GUIDELINES_FILE,
    PRIVATE_FOLDER,
    RELEASES_FOLDER,
    STATE_FOLDER,
)
from rubricsmith.errors import UserError
from rubricsmith.files.outputs import Output, hide_folder_from_git, scratch_folder
from rubricsmith.releases.collection import RELEASE_LOCK
from rubricsmith.releases.manifest import file_sha256
from rubricsmith.store.copying import save_snapshot
from rubricsmith.store.database import DATABASE_FILE, Database

FORMAT_VERSION = 1

_STAMP = "backup.json"
_DATABASE = f"{STATE_FOLDER}/{DATABASE_FILE}"
# A list of what goes in, because what else a folder holds may be a `.env` file with keys.
_PARTS = (
    CONFIG_FILE,
    DISMISSED_FILE,
    GUIDELINES_FILE,
    ".gitignore",
    ".gitattributes",
    "tasks",
    "prompts",
    RELEASES_FOLDER,
    PRIVATE_FOLDER,
)
_STATE_IGNORE = f"{STATE_FOLDER}/.gitignore"


class Backup(NamedTuple):
    files: int
    left_out: list[str]
    """What else the workspace's folder holds."""


def make_backup(root: Path, database: Database, path: Path) -> Backup:
    """Safe while a run or a review is going on. It holds private text, so git and other users are kept out."""
    if path.expanduser().exists():
        raise UserError(f"{path} already exists.", hint="Name a new file.")
    lock = nullcontext() if database.read_only else FileLock(root / STATE_FOLDER / RELEASE_LOCK)
    with lock, Output(root, path, "a backup", private=True).writing() as staged:
        files = {
            file.relative_to(root).as_posix(): file
            for part in (*_PARTS, _STATE_IGNORE)
            for file in (root / part, *sorted((root / part).rglob("*")))
            if file.is_file()
        }
        files[_DATABASE] = staged.with_name(DATABASE_FILE)
        save_snapshot(database, files[_DATABASE])
        with staged.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3, strict_timestamps=False) as archive:
                archive.writestr(_STAMP, json.dumps({"format": "rubricsmith-backup", "format_version": FORMAT_VERSION}))
                for name, source in files.items():
                    archive.write(source, name)
            file.flush()
            os.fsync(file.fileno())
    others = {entry.name for entry in root.iterdir() if entry.resolve() != path.resolve()}
    return Backup(len(files), sorted(others - {*_PARTS, STATE_FOLDER, ".git"}))


def restore_backup(path: Path, folder: Path) -> int:
    """Adds the backup's files to `folder` and returns how many. If one is there and differs, nothing is written."""
    folder = folder.expanduser().resolve()
    if not path.is_file():
        raise UserError(f"There is no file {path}.", hint="Check the path.")
    # The nearest folder that exists, so that a refusal leaves not even an empty one behind.
    nearest = next(place for place in (folder, *folder.parents) if place.is_dir())
    with scratch_folder(nearest) as staged:
        names = _unpack(path, staged)
        _detach_from_server(staged / CONFIG_FILE)
        Database(staged / _DATABASE).close()  # Refuses one from a newer version.
        if any((folder / STATE_FOLDER).glob(f"{DATABASE_FILE}*")):
            hint = f"Restore into a new folder, or move {STATE_FOLDER} aside first."
            raise UserError(f"{folder} has a database already.", hint=hint)
        if differing := [name for name in names if _is_in_the_way(folder, name, staged / name)]:
            listed = ", ".join(differing[:5]) + ", …" * (len(differing) > 5)
            raise UserError(f"Restoring would replace {listed} in {folder}.", hint="Restore into a new folder.")
        restored = sum(not (folder / name).exists() for name in names)
        for part in {PurePosixPath(name).parts[0] for name in names} & {STATE_FOLDER, PRIVATE_FOLDER}:
            hide_folder_from_git(folder / part)
        # The config comes last, so that an interrupted restore is never taken for a workspace.
        missing = [name for name in names if not (folder / name).exists()]
        for name in sorted(missing, key=lambda name: (name == CONFIG_FILE, name == _DATABASE)):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(staged / name, folder / name)
    return restored


def _unpack(path: Path, folder: Path) -> list[str]:
    not_ours = UserError(f"{path} is damaged, or is not a rubricsmith backup.", hint="Use another copy.")
    try:
        with zipfile.ZipFile(path) as archive:
            if json.loads(archive.read(_STAMP))["format_version"] > FORMAT_VERSION:
                raise UserError(f"{path} was made by a newer rubricsmith.", hint="Upgrade rubricsmith to restore it.")
            names = sorted({name for name in archive.namelist() if name != _STAMP and not name.endswith("/")})
            if not ({CONFIG_FILE, _DATABASE} <= set(names) and all(map(_belongs, names))):
                raise not_ours
            if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(folder).free:
                raise UserError(f"There is no room to unpack {path}.", hint="Free some space, or use another disk.")
            archive.extractall(folder, names)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise not_ours from error
    return names


def _belongs(name: str) -> bool:
    inside = PurePosixPath(name).parts[0] in _PARTS and ".." not in PureWindowsPath(name).parts
    return inside or name in (_DATABASE, _STATE_IGNORE)


def _is_in_the_way(folder: Path, name: str, restored: Path) -> bool:
    target = folder / name
    if any(parent.is_file() for parent in target.parents):
        return True
    # Writing a private file adds a line to the `.gitignore` beside it, so a clone's may well differ. It is kept.
    if target.name == ".gitignore":
        return False
    return os.path.lexists(target) and not (target.is_file() and file_sha256(target) == file_sha256(restored))


def _detach_from_server(config: Path) -> None:
    """The copy must use its own database, and never write to the server that the original still uses."""
    if read_config(config).database_url:
        config.write_bytes(
            re.sub(rb"""(?m)^(\xef\xbb\xbf)?(?=[ \t]*["']?database_url\b)""", b"# ", config.read_bytes())
        )
