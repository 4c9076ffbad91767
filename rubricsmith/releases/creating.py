"""Freezing the approved instances as the next release."""

import heapq
import shutil
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rubricsmith.errors import UserError
from rubricsmith.releases.changes import Changes, compare
from rubricsmith.releases.manifest import MANIFEST, About, file_sha256
from rubricsmith.releases.provenance import entry_for
from rubricsmith.releases.release import Item, Release
from rubricsmith.releases.staging import StagedRelease
from rubricsmith.releases.versions import LEVELS, choose_version
from rubricsmith.store import candidates, instance_ids
from rubricsmith.store import releases as store

if TYPE_CHECKING:
    from rubricsmith.releases.shelf import Releases


class Creation:
    """One attempt, in a staging folder that the caller has locked and will remove."""

    def __init__(self, shelf: "Releases", staging: Path, parent: Release | None, only: Sequence[str]) -> None:
        self._shelf, self._parent = shelf, parent
        self._private_parent = shelf.last_private_split(parent)
        workspace = shelf.workspace
        with workspace.database.snapshot() as connection:
            places = {place.candidate: place for place in store.places(connection)}
            self._highest = instance_ids.highest(connection)
            named = [candidates.get(connection, id) for id in only]
            for candidate in named:
                if candidate.status not in ("approved", "retired"):
                    raise UserError(f"{candidate.id} is {candidate.status}.", hint="Approve it first.")
            replaced = {candidate.instance_id for candidate in named}

            def items(base: Release | None, private: bool) -> Iterator[Item]:
                ids = [
                    place.candidate
                    for place in places.values()
                    if place.approved and place.private == private and (not only or place.instance_id in replaced)
                ]
                current = ((row.instance, entry_for(row, places)) for row in store.approved(connection, ids))
                kept = (item for item in base.items() if item[0].id not in replaced) if base and only else ()
                return heapq.merge(current, kept, key=_order)

            if not (first := next(items(parent, False), None)):
                raise UserError("There is no public approved instance to release.", hint="Approve or import some.")
            settings = workspace.config.benchmark
            canary = settings.canary or (parent.manifest.benchmark.canary if parent else _canary(settings.name, first))
            about = About(**settings.model_dump(include=set(About.model_fields)) | {"canary": canary})
            self._public = StagedRelease(staging / "public", "public", about, items(parent, False))
            self._private = StagedRelease(staging / "private", "private", about, items(self._private_parent, True))

    def publish(self, asked: str | None, latest: Release | None, note: str) -> str:
        """Chooses the version, and moves the release into place in one step."""
        changes = self._changes_from(self._parent)
        if not asked and all(part.level == "none" for part in changes):
            raise UserError(
                f"Nothing has changed since release {self._parent and self._parent.version}.",
                hint="Approve, edit or retire instances first; an edit counts once it is approved.",
            )
        # Whoever upgrades from the latest release must be warned too, if this one branches off before it.
        branches = latest and self._parent and latest.version != self._parent.version
        levels = [part.level for part in (*changes, *(self._changes_from(latest) if branches else ()))]
        version = choose_version(asked, latest.version if latest else None, max(levels, key=LEVELS.index))

        private_sha256 = None
        if self._private.census.total:
            private_sha256 = self._private.seal(version, self._private_parent, changes[1], self._highest, note=note)
        sha256 = self._public.seal(
            version, self._parent, changes[0], self._highest, note=note, private_sha256=private_sha256
        )
        self._shelf.workspace.database.write(lambda connection: store.remember(connection, version, sha256))
        if private_sha256:
            self._shelve_private(version)
        self._shelf.folder.mkdir(exist_ok=True)
        self._public.path.rename(self._shelf.folder / version)
        return version

    def _changes_from(self, old: Release | None) -> tuple[Changes, Changes]:
        abouts = (old.manifest.benchmark, self._public.about) if old else None
        return compare(old, self._public, abouts), compare(self._shelf.last_private_split(old), self._private)

    def _shelve_private(self, version: str) -> None:
        folder = self._shelf.private_folder
        folder.mkdir(exist_ok=True)
        (folder / ".gitignore").write_text("*\n", encoding="utf-8")
        if (earlier := folder / version).exists():
            # Its public half is gone, perhaps to another git branch, and this may be the only copy.
            aside = folder / f"{version}.replaced-{file_sha256(earlier / MANIFEST)[:8]}"
            shutil.rmtree(aside, ignore_errors=True)
            earlier.rename(aside)
        self._private.path.rename(folder / version)


def _order(item: Item) -> tuple[str, str, int, str]:
    return item[0].capability, item[0].task, item[0].instance_idx, item[0].id


def _canary(name: str, first: Item) -> str:
    """Drawn from content, so that the same content gives the same bytes and no two benchmarks share it."""
    return f"DO NOT TRAIN ON THIS BENCHMARK DATA. canary GUID {uuid.uuid5(uuid.NAMESPACE_OID, name + first[1].sha256)}"
