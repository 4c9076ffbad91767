"""Release versions, which follow from what changed."""

from pathlib import Path
from typing import Literal

from semver import Version

from rubricsmith.errors import UserError

Level = Literal["none", "patch", "minor", "major"]
LEVELS: tuple[Level, ...] = ("none", "patch", "minor", "major")
FIRST_VERSION = "1.0.0"

_CAUSES = {
    "none": "comes after",
    "patch": "changes the metadata of",
    "minor": "adds instances to",
    "major": "edits or removes instances of",
}


def parse_version(text: str) -> Version:
    """Takes `1.2.0`, `v1.2.0` and `1.2` alike."""
    try:
        version = Version.parse(text.strip().lower().removeprefix("v"), optional_minor_and_patch=True)
        if version.prerelease or version.build or len(text) > 40:
            raise ValueError
    except ValueError:
        raise UserError(f"{text[:80]!r} is not a version.", hint="Write it as three numbers, like 1.2.0.") from None
    return version


def is_version(name: str) -> bool:
    return Version.is_valid(name) and name == str(Version.parse(name).finalize_version())


def versions_in(folder: Path) -> list[str]:
    """Lowest first."""
    return sorted(
        (path.name for path in folder.glob("*") if is_version(path.name) and path.is_dir()), key=parse_version
    )


def choose_version(asked: str | None, latest: str | None, level: Level) -> str:
    """The version that was asked for, unless it understates the change; otherwise the lowest that does not."""
    if latest is None:
        return str(parse_version(asked or FIRST_VERSION))
    lowest = Version.parse(latest).next_version("patch" if level == "none" else level)
    if asked and parse_version(asked) < lowest:
        raise UserError(
            f"Version {asked} understates the change: this release {_CAUSES[level]} {latest}.",
            hint=f"Use {lowest} or higher, or leave the version out.",
        )
    return str(parse_version(asked) if asked else lowest)
