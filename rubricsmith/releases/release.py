"""One release on disk, which needs no workspace to be read."""

import json
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from rubricsmith.instances import Instance
from rubricsmith.releases.errata import Erratum, errata_in
from rubricsmith.releases.manifest import (
    ENTRIES,
    INSTANCES,
    MANIFEST,
    DamagedRelease,
    Entry,
    file_sha256,
    read_manifest,
)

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
