"""Whether a release's folder is what its manifest says."""

from rubricsmith.releases.manifest import (
    CHECKSUMS,
    FILE_DESCRIPTIONS,
    INSTANCES,
    MANIFEST,
    DamagedRelease,
    checksums,
    file_sha256,
    instance_sha256,
)
from rubricsmith.releases.release import Release

# File managers leave these in any folder that they show.
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
_NAMED_INSTANCES = 10


def problems_in(release: Release) -> list[str]:
    """A sentence for each file that was changed, removed or added."""
    stated = {name: record.sha256 for name, record in release.manifest.files.items()}
    present = {path.name: path for path in release.path.iterdir() if path.name not in _LITTER}
    expected = {*FILE_DESCRIPTIONS, MANIFEST, CHECKSUMS}
    problems = [f"{name} does not belong to the release." for name in sorted(present.keys() - expected)]
    for name in sorted(expected):
        if name not in present or not present[name].is_file():
            problems.append(f"{name} is missing.")
        elif name == CHECKSUMS:
            listed = present[name].read_bytes().replace(b"\r\n", b"\n")
            if listed != checksums(stated | {MANIFEST: release.sha256}).encode(errors="replace"):
                problems.append(f"{MANIFEST} or {CHECKSUMS} was changed: they disagree.")
        elif name != MANIFEST and file_sha256(present[name]) != stated.get(name):
            problems.append(f"{name} was changed{_where(release) if name == INSTANCES else ''}.")
    return problems


def require_intact(release: Release, problems: list[str] | None = None) -> None:
    if problems := problems_in(release) if problems is None else problems:
        raise DamagedRelease(f"{release.path} is not as it was released: {' '.join(problems)}")


def _where(release: Release) -> str:
    try:
        stated = {(entry.id, entry.sha256) for entry in release.entries()}
        found = {(instance.id, instance_sha256(instance)) for instance in release.instances()}
    except (DamagedRelease, ValueError):
        return ""
    ids = sorted({id for id, _ in stated ^ found})
    return f", at {', '.join(ids[:_NAMED_INSTANCES])}{' and more' * (len(ids) > _NAMED_INSTANCES)}" if ids else ""
