"""A release being written, out of sight until it is whole."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal

from rubricsmith.releases import documents
from rubricsmith.releases.census import Census
from rubricsmith.releases.changes import Changes
from rubricsmith.releases.croissant import croissant
from rubricsmith.releases.manifest import (
    CARD,
    CHANGELOG,
    CHECKSUMS,
    CROISSANT,
    ENTRIES,
    FILE_DESCRIPTIONS,
    FORMAT_VERSION,
    GIT_ATTRIBUTES,
    INSTANCES,
    MANIFEST,
    About,
    FileRecord,
    Manifest,
    Parent,
    TaskRecord,
    checksums,
    file_sha256,
    instance_fields,
    json_document,
    json_line,
)
from rubricsmith.releases.release import Item, Release, ReleaseData


class StagedRelease(ReleaseData):
    """The data comes first, because the version follows from it. Only the Croissant date depends on the time."""

    def __init__(self, path: Path, split: Literal["public", "private"], about: About, items: Iterable[Item]) -> None:
        super().__init__(path)
        self.split, self.about, self.census = split, about, Census()
        path.mkdir(parents=True)
        with self._writing(INSTANCES) as instances, self._writing(ENTRIES) as entries:
            for instance, entry in items:
                instances.write(json_line(instance_fields(instance) | {"canary": about.canary}))
                entries.write(json_line(entry.model_dump(mode="json")))
                self.census.count(instance, entry)

    def seal(
        self,
        version: str,
        parent: Release | None,
        changes: Changes,
        highest: Mapping[tuple[str, str], int],
        *,
        note: str,
        private_sha256: str | None = None,
    ) -> str:
        """Writes the other files, and returns the hash of the manifest."""
        manifest = Manifest(
            format="rubricsmith-release",
            format_version=FORMAT_VERSION,
            version=version,
            split=self.split,
            benchmark=self.about,
            note=note,
            parent=Parent(version=parent.version, sha256=parent.sha256) if parent else None,
            private_sha256=private_sha256,
            instances=self.census.total,
            tasks=tuple(
                TaskRecord(capability=key[0], task=key[1], instances=self.census.tasks[key], highest_index=index)
                for key, index in sorted(highest.items())
            ),
            warnings=tuple(self.census.license_warnings(self.about.license)),
            files={},
        )
        self._write(GIT_ATTRIBUTES, "* -text\n")
        self._write(CHANGELOG, documents.changelog(manifest, changes, parent))
        self._write(CARD, documents.card(manifest, self.census))
        self._write(CROISSANT, json_document(croissant(manifest, self.census, file_sha256(self.path / INSTANCES))))
        hashes = {name: file_sha256(self.path / name) for name in FILE_DESCRIPTIONS}
        files = {name: FileRecord(sha256=hashes[name], description=text) for name, text in FILE_DESCRIPTIONS.items()}
        self._write(MANIFEST, json_document(manifest.model_copy(update={"files": files}).model_dump(mode="json")))
        hashes[MANIFEST] = file_sha256(self.path / MANIFEST)
        self._write(CHECKSUMS, checksums(hashes))
        return hashes[MANIFEST]

    def _write(self, name: str, text: str) -> None:
        with self._writing(name) as file:
            file.write(text)

    @contextmanager
    def _writing(self, name: str) -> Iterator[IO[str]]:
        with (self.path / name).open("w", encoding="utf-8", newline="\n") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
