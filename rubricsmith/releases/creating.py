"""Freezing the approved instances as the next release, out of sight until it is whole."""

import heapq
import os
import shutil
import time
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Literal

from rubricsmith.config.settings import Config, is_known_to_read
from rubricsmith.domain.folders import PRIVATE_FOLDER, RELEASES_FOLDER
from rubricsmith.domain.instances import Instance
from rubricsmith.domain.phrasing import counted, shortened
from rubricsmith.errors import UserError
from rubricsmith.files.catalog import Catalog
from rubricsmith.files.outputs import hide_folder_from_git
from rubricsmith.releases import documents
from rubricsmith.releases.changes import Changes, compare
from rubricsmith.releases.counts import Counts
from rubricsmith.releases.croissant import croissant
from rubricsmith.releases.manifest import (
    CARD,
    CHANGELOG,
    CHECKSUMS,
    CROISSANT,
    ENTRIES,
    FILE_DESCRIPTIONS,
    GIT_ATTRIBUTES,
    INSTANCES,
    MANIFEST,
    About,
    Entry,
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
from rubricsmith.releases.provenance import Remarks, entry_for, issues_of
from rubricsmith.releases.release import Erratum, Release, ReleaseData, errata_in, last_private_split
from rubricsmith.releases.remarks import telling
from rubricsmith.releases.versions import LEVELS, choose_version
from rubricsmith.store import candidates, instance_ids
from rubricsmith.store import releases as store
from rubricsmith.store.database import Database

_Item = tuple[Instance, Entry, Remarks]


@dataclass(frozen=True)
class Preview:
    """The release that `create` would make."""

    version: str
    sha256: str
    instances: int
    private: int
    changelog: str
    """Its own section."""
    card: str
    warnings: list[str]


class StagedRelease(ReleaseData):
    """The data comes first, because the version follows from it."""

    def __init__(
        self, path: Path, split: Literal["public", "private"], about: About, items: Iterable[_Item], config: Config
    ) -> None:
        super().__init__(path)
        self.split, self.about, self.counts = split, about, Counts(partial(is_known_to_read, config))
        self.section = ""
        """Its part of the changelog, once it is sealed."""
        path.mkdir(parents=True)
        with self._writing(INSTANCES) as instances, self._writing(ENTRIES) as entries:
            for instance, entry, remarks in items:
                fields = instance_fields(instance)
                instances.write(json_line(fields | {"canary": about.canary}))
                entries.write(json_line(entry.model_dump(mode="json")))
                self.counts.count(instance, entry, remarks, fields.keys())

    def out_of_date(self) -> int:
        """How many localized instances were made from another text than their source has here."""
        links = self.counts.made_from.values()
        hashes = {source.id: source.content_hash for source in self.select({id for id, _ in links})}
        return sum(hashes.get(id, made_from) != made_from for id, made_from in links)

    def seal(
        self,
        version: str,
        parent: Release | None,
        changes: Changes,
        highest: Mapping[tuple[str, str], int],
        *,
        note: str,
        reasons: Mapping[str, str],
        catalog: Catalog,
        day: str,
        private_sha256: str | None = None,
    ) -> str:
        """Writes the other files, and returns the hash of the manifest."""
        manifest = Manifest(
            format="rubricsmith-release",
            format_version=self.counts.format_version,
            version=version,
            split=self.split,
            benchmark=self.about,
            note=note,
            parent=Parent(version=parent.version, sha256=parent.sha256) if parent else None,
            private_sha256=private_sha256,
            instances=self.counts.total,
            tasks=tuple(
                TaskRecord(capability=key[0], task=key[1], instances=self.counts.tasks[key], highest_index=index)
                for key, index in sorted(highest.items())
            ),
            warnings=tuple(self.counts.license_warnings(self.about.license)),
            files={},
        )
        self._write(GIT_ATTRIBUTES, "* -text\n")
        self.section = documents.changelog_section(manifest, changes, reasons)
        self._write(CHANGELOG, documents.changelog(self.section, parent))
        self._write(CARD, documents.card(manifest, self.counts, catalog, day))
        described = croissant(manifest, self.counts, file_sha256(self.path / INSTANCES), day)
        self._write(CROISSANT, json_document(described))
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


class Creation:
    """One attempt, in a staging folder that the caller has locked and will remove."""

    def __init__(
        self,
        root: Path,
        database: Database,
        config: Config,
        staging: Path,
        parent: Release | None,
        only: Sequence[str],
        also_private: Collection[str],
    ) -> None:
        self._root, self._database, self._parent = root, database, parent
        self._also_private = also_private
        self._private_parent, settings = last_private_split(root, parent), config.benchmark
        with database.snapshot() as connection:
            places = {place.candidate: place for place in store.places(connection)}
            self._highest = instance_ids.highest(connection)
            places |= {id: places[id]._replace(private=True) for id in also_private if id in places}
            # Not the clock, so that the same workspace always gives the same bytes.
            changed_at = int(os.environ.get("SOURCE_DATE_EPOCH") or store.last_change(connection))
            self._day = time.strftime("%Y-%m-%d", time.gmtime(changed_at))
            named = [candidates.get(connection, id) for id in only]
            for candidate in named:
                if candidate.status not in ("approved", "retired"):
                    raise UserError(f"{candidate.id} is {candidate.status}.", hint="Approve it first.")
            replaced = {candidate.instance_id for candidate in named}

            def items(base: Release | None, private: bool) -> Iterator[_Item]:
                errata: dict[str | None, list[Erratum]] = defaultdict(list)
                for erratum in errata_in(root / (PRIVATE_FOLDER if private else RELEASES_FOLDER)):
                    errata[erratum.sha256].append(erratum)
                ids = [
                    place.candidate
                    for place in places.values()
                    if place.approved and place.private == private and (not only or place.instance_id in replaced)
                ]
                current = ((row.instance, entry_for(row, places), row) for row in store.approved(connection, ids))
                kept = ((*item, None) for item in base.items() if item[0].id not in replaced) if base and only else ()
                merged: Iterable[tuple[Instance, Entry, store.Approved | None]] = heapq.merge(current, kept, key=_order)
                for instance, entry, row in merged:
                    yield instance, entry, Remarks(issues_of(entry, row), errata.get(entry.sha256, ()))

            if not (first := next(items(parent, False), None)):
                raise UserError("There is no public approved instance to release.", hint="Approve or import some.")
            canary = settings.canary or (parent.manifest.benchmark.canary if parent else _canary(settings.name, first))
            about = About(**settings.model_dump(include=set(About.model_fields)) | {"canary": canary})
            self._public = StagedRelease(staging / "public", "public", about, items(parent, False), config)
            self._private = StagedRelease(
                staging / "private", "private", about, items(self._private_parent, True), config
            )

    def seal(self, asked: str | None, latest: Release | None, note: str, catalog: Catalog) -> Preview:
        """Chooses the version and writes every file, still out of sight."""
        changes = self.changes_from(self._parent)
        if not asked and all(part.level == "none" for part in changes):
            raise UserError(
                f"Nothing has changed since release {self._parent and self._parent.version}.",
                hint="Approve, edit or retire instances first; an edit counts once it is approved.",
            )
        # Whoever upgrades from the latest release must be warned too, if this one branches off before it.
        branches = latest and self._parent and latest.version != self._parent.version
        levels = [part.level for part in (*changes, *(self.changes_from(latest) if branches else ()))]
        version = choose_version(asked, latest.version if latest else None, max(levels, key=LEVELS.index))

        changed = [id for part in changes for id in (*part.edited, *part.removed)]
        reasons = self._database.read(lambda connection: store.reasons(connection, changed))
        public_reasons = {id: reasons[id] for id in (*changes[0].edited, *changes[0].removed) if id in reasons}
        secret = telling(self._database, set(public_reasons.values()), self._also_private)
        withheld = sorted(id for id, reason in public_reasons.items() if reason in secret)
        reasons = {id: reason for id, reason in reasons.items() if id not in withheld}
        seal = partial(
            StagedRelease.seal, highest=self._highest, note=note, reasons=reasons, catalog=catalog, day=self._day
        )
        held_back = self._private.counts.total
        private_sha256 = seal(self._private, version, self._private_parent, changes[1]) if held_back else None
        sha256 = seal(self._public, version, self._parent, changes[0], private_sha256=private_sha256)
        card = (self._public.path / CARD).read_text(encoding="utf-8")
        counts = self._public.counts
        warnings = counts.license_warnings(self._public.about.license)
        if withheld:
            warnings.append(
                f"The changelog gives no reason for {shortened(', '.join(withheld))}: it tells of a private instance."
            )
        if counts.errata:
            warnings.append(
                f"It still holds instances with errata: {', '.join(sorted({str(e.id) for e in counts.errata}))}."
            )
        if outdated := self._public.out_of_date() + self._private.out_of_date():
            warnings.append(
                f"It holds {counted(outdated, 'localized instance')} whose source has been edited since. "
                "`rubricsmith localize` writes an update for review."
            )
        removed = {id for part in changes for id in part.removed}
        links = self._public.counts.made_from | self._private.counts.made_from
        if orphans := sorted(id for id, (source, _) in links.items() if source in removed):
            warnings.append(
                f"It holds {counted(len(orphans), 'localized instance')} whose source was retired: "
                f"{shortened(', '.join(orphans))}. If the source was at fault, retire these too."
            )
        return Preview(version, sha256, counts.total, held_back, self._public.section, card, warnings)

    def publish(self, sealed: Preview) -> None:
        """Moves the release into place in one step."""
        self._database.write(lambda connection: store.remember(connection, sealed.version, sealed.sha256))
        if sealed.private:
            self._keep_private(sealed.version)
        (self._root / RELEASES_FOLDER).mkdir(exist_ok=True)
        self._public.path.rename(self._root / RELEASES_FOLDER / sealed.version)

    def changes_from(self, old: Release | None) -> tuple[Changes, Changes]:
        abouts = (old.manifest.benchmark, self._public.about) if old else None
        return compare(old, self._public, abouts), compare(last_private_split(self._root, old), self._private)

    def _keep_private(self, version: str) -> None:
        hide_folder_from_git(folder := self._root / PRIVATE_FOLDER)
        if (earlier := folder / version).exists():
            # Its public half is gone, perhaps to another git branch, and this may be the only copy.
            aside = folder / f"{version}.replaced-{file_sha256(earlier / MANIFEST)[:8]}"
            shutil.rmtree(aside, ignore_errors=True)
            earlier.rename(aside)
        self._private.path.rename(folder / version)


def _order(item: tuple[Instance, Entry, object]) -> tuple[str, str, int, str]:
    return item[0].capability, item[0].task, item[0].instance_idx, item[0].id


def _canary(name: str, first: _Item) -> str:
    """Drawn from content, so that the same content gives the same bytes and no two benchmarks share it."""
    return f"DO NOT TRAIN ON THIS BENCHMARK DATA. canary GUID {uuid.uuid5(uuid.NAMESPACE_OID, name + first[1].sha256)}"
