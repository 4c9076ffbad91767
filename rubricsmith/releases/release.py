"""One release on disk, which needs no workspace to be read: its data, its errata, and whether it is intact."""

import json
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import compress
from pathlib import Path

from pydantic import ValidationError

from rubricsmith.domain.folders import PRIVATE_FOLDER, RELEASES_FOLDER
from rubricsmith.domain.instances import Instance
from rubricsmith.domain.languages import language_name
from rubricsmith.domain.records import Record, Text, explain
from rubricsmith.errors import UserError
from rubricsmith.files.json_files import read_json
from rubricsmith.releases.manifest import (
    CHECKSUMS,
    ENTRIES,
    FILE_DESCRIPTIONS,
    INSTANCES,
    MANIFEST,
    DamagedRelease,
    Entry,
    checksums,
    file_sha256,
    instance_sha256,
    json_line,
    read_manifest,
)
from rubricsmith.releases.versions import versions_in

_SUFFIX = ".errata.jsonl"


class Erratum(Record):
    """A known fault. It is kept beside a release, whose folder never changes."""

    version: str
    """The release against which it was filed."""
    id: str | None = None
    """None for a fault in the release as a whole."""
    sha256: str | None = None
    note: Text

    def __str__(self) -> str:
        return f"{self.id}: {self.note}" if self.id else self.note


def errata_in(folder: Path) -> list[Erratum]:
    errata = []
    for path in sorted(folder.glob(f"*{_SUFFIX}")):
        for row in read_json(path):
            try:
                errata.append(Erratum.model_validate(row.fields))
            except ValidationError as error:
                raise UserError(f"{row.place}: {explain(error)}", hint="Fix or delete that line.") from error
    return errata


def file_errata(folder: Path, errata: Iterable[Erratum]) -> None:
    known = set(errata_in(folder))
    for erratum in errata:
        if erratum not in known:
            known.add(erratum)
            path = folder / f"{erratum.version}{_SUFFIX}"
            unended = path.exists() and path.read_bytes()[-1:] not in (b"", b"\n")
            with path.open("a", encoding="utf-8", newline="\n") as file:
                file.write("\n" * unended + json_line(erratum.model_dump()))


Item = tuple[Instance, Entry]


class ReleaseData:
    """The instances and manifest entries in a folder, streamed in the same order."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def instances(self) -> Iterator[Instance]:
        for number, line in self._lines(INSTANCES):
            yield self._instance(number, line)

    def entries(self) -> Iterator[Entry]:
        for number, line in self._lines(ENTRIES):
            try:
                yield Entry.model_validate_json(line)
            except ValueError as error:
                raise DamagedRelease(f"{self.path / ENTRIES}, line {number} is not a manifest entry.") from error

    def items(self) -> Iterator[Item]:
        return zip(self.instances(), self.entries(), strict=False)

    def select(self, ids: Collection[str]) -> Iterator[Instance]:
        """The instances with these ids, in the order of `ids`."""
        if not ids:
            return
        wanted, places, offset = set(ids), {}, 0
        for entry, (number, line) in zip(self.entries(), self._lines(INSTANCES), strict=False):
            if entry.id in wanted:
                places[entry.id] = number, offset
            offset += len(line)
        with (self.path / INSTANCES).open("rb") as file:
            for number, offset in (places[id] for id in ids if id in places):
                file.seek(offset)
                yield self._instance(number, file.readline())

    def _instance(self, number: int, line: bytes) -> Instance:
        try:
            fields = dict(json.loads(line))
            fields.pop("canary", None)
            return Instance.model_validate(fields)
        except (TypeError, ValueError, RecursionError) as error:
            raise DamagedRelease(f"{self.path / INSTANCES}, line {number} is not an instance.") from error

    def _lines(self, name: str) -> Iterator[tuple[int, bytes]]:
        if not (self.path / name).is_file():
            raise DamagedRelease(f"{self.path / name} is missing.")
        with (self.path / name).open("rb") as file:
            yield from enumerate(file, 1)


class Release(ReleaseData):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.manifest = read_manifest(path)
        self.version = self.manifest.version

    def __repr__(self) -> str:
        return f"Release({str(self.path)!r})"

    @cached_property
    def sha256(self) -> str:
        """The hash of the manifest, which holds those of the other files and so identifies the whole release."""
        return file_sha256(self.path / MANIFEST)

    def errata(self) -> list[Erratum]:
        """Known faults: those filed against this version, and against the very same instance in any other."""
        filed = errata_in(self.path.parent)
        held = {entry.sha256 for entry in self.entries()} if filed else set()
        return [erratum for erratum in filed if erratum.version == self.version or erratum.sha256 in held]

    def warnings(self) -> list[str]:
        """What anyone who uses or passes on this release should be told."""
        return [*self.manifest.warnings, *(f"Erratum in {self.version}: {erratum}" for erratum in self.errata())]


class Excerpt(Release):
    """The instances of a release that are in some of its languages. `pt` takes `pt-BR` too."""

    def __init__(self, release: Release, languages: Collection[str]) -> None:
        super().__init__(release.path)
        tags = [instance.language for instance in release.instances()]
        for language in languages:
            if not any(_falls_under(tag, language) for tag in set(tags)):
                raise UserError(
                    f"Release {self.version} has no instance in {language_name(language)} ({language}).",
                    hint=f"It has {', '.join(sorted(set(tags)))}.",
                )
        self.languages = sorted(tag for tag in set(tags) if any(_falls_under(tag, each) for each in languages))
        self._kept = [tag in self.languages for tag in tags]
        self.manifest = self.manifest.model_copy(update={"instances": sum(self._kept)})

    def _lines(self, name: str) -> Iterator[tuple[int, bytes]]:
        return compress(super()._lines(name), self._kept)

    def select(self, ids: Collection[str]) -> Iterator[Instance]:
        return (instance for instance in Release(self.path).select(ids) if instance.language in self.languages)


def _falls_under(tag: str, language: str) -> bool:
    return f"{tag}-".startswith(f"{language}-")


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


def private_split_of(root: Path, release: Release) -> Release | None:
    """None if it has none, or if the workspace at `root` lacks it."""
    path = root / PRIVATE_FOLDER / release.path.name
    return Release(path) if release.manifest.private_sha256 and path.exists() else None


def last_private_split(root: Path, release: Release | None) -> Release | None:
    """That of the release or, if it was made in a clone that lacked one, of its nearest ancestor."""
    folder, seen = root / RELEASES_FOLDER, set()
    while release and release.version not in seen:
        seen.add(release.version)
        if split := private_split_of(root, release):
            return split
        parent = release.manifest.parent
        release = Release(folder / parent.version) if parent and parent.version in versions_in(folder) else None
    return None
