"""Keeps the database level with `releases/`, where git may have put releases that it has never seen."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from rubricsmith.domain.candidates import UNCHECKED, Origin
from rubricsmith.domain.folders import PRIVATE_FOLDER, RELEASES_FOLDER
from rubricsmith.domain.instances import Instance
from rubricsmith.files.outputs import hide_folder_from_git
from rubricsmith.releases.changes import compare
from rubricsmith.releases.manifest import MANIFEST, DamagedRelease, Entry, instance_sha256
from rubricsmith.releases.release import Item, Release, private_split_of, require_intact
from rubricsmith.releases.versions import parse_version, versions_in
from rubricsmith.store import Connection, candidates, imports, instance_ids, revisions
from rubricsmith.store import releases as store
from rubricsmith.store.candidates import NewCandidate
from rubricsmith.store.database import Database
from rubricsmith.store.imports import Arrival

_log = logging.getLogger("rubricsmith")
_LACKING = "+without-private"
"""Ends a second entry among the known releases, for one whose private split was not here when it was taken in."""


def catch_up(root: Path, database: Database, *, strict: bool = False) -> None:
    """Takes in each unknown release. A damaged one raises if `strict`, and otherwise waits until it is put right."""
    if any((root / PRIVATE_FOLDER).glob(f"*/{MANIFEST}")):
        # A split that was copied into a clone may have come without the `.gitignore` beside it.
        with suppress(OSError):
            hide_folder_from_git(root / PRIVATE_FOLDER)
    if not (versions := versions_in(root / RELEASES_FOLDER)):
        return
    if strict:
        _notice_unloaded_splits(database, root, versions)
    known = database.read(store.known)
    for version in versions:
        if version in known and version + _LACKING not in known:
            continue
        try:
            for conflict in (_adopt_late_split if version in known else adopt)(database, root, version):
                _log.warning("Warning: %s", conflict)
        except DamagedRelease:
            if strict:
                raise
            _log.warning("Warning: release %s is damaged and was not taken in. See `release verify`.", version)
            return


def adopt(database: Database, root: Path, version: str) -> list[str]:
    """All or nothing. Returns a sentence for each place where the release and work done here collided."""
    release = Release(root / RELEASES_FOLDER / version)
    # Even if the rest is damaged, its ids must not be given out again.
    highest = {(task.capability, task.task): task.highest_index for task in release.manifest.tasks}
    database.write(lambda connection: instance_ids.reserve(connection, highest))
    if release.version != version:
        raise DamagedRelease(f"{release.path} holds release {release.version}.")
    require_intact(release)
    split = _split_of(root, release)

    def replay(connection: Connection) -> list[str]:
        known = store.known(connection)
        if version in known:
            return []
        conflicts = _Replay(connection, release, set(known)).run()
        if split:
            conflicts += _replay_split(connection, split)
        elif release.manifest.private_sha256:
            store.remember(connection, version + _LACKING, release.manifest.private_sha256)
        store.remember(connection, version, release.sha256)
        return conflicts

    return database.write(replay)


def _notice_unloaded_splits(database: Database, root: Path, versions: list[str]) -> None:
    """Earlier versions took a release in without its private split, and kept no record of that."""
    known = database.read(store.known)
    on_disk = [v for v in reversed(versions) if v in known and (root / PRIVATE_FOLDER / v / MANIFEST).exists()]
    here = {place.instance_id for place in database.read(store.places)} if on_disk else set()
    for version in on_disk:
        if not (split := _split_of(root, Release(root / RELEASES_FOLDER / version))):
            continue
        if any(entry.id not in here for entry in split.entries()):
            database.write(partial(store.remember, version=version + _LACKING, sha256=split.sha256))
        elif split.manifest.parent:
            return  # What the older ones have beyond this was retired.


def _adopt_late_split(database: Database, root: Path, version: str) -> list[str]:
    """Takes in a private split that was copied here after its release, or the next release would drop it."""
    if not (root / PRIVATE_FOLDER / version).exists() or database.read_only:
        return []
    if not (split := _split_of(root, Release(root / RELEASES_FOLDER / version))):
        return []
    return database.write(lambda c: _replay_split(c, split) if version + _LACKING in store.known(c) else [])


def _split_of(root: Path, release: Release) -> Release | None:
    split = private_split_of(root, release)
    if split is None or split.sha256 != release.manifest.private_sha256:
        return None
    require_intact(split)
    return split


def _replay_split(connection: Connection, split: Release) -> list[str]:
    known = store.known(connection)
    lacking = {name.removesuffix(_LACKING) for name in known if name.endswith(_LACKING)}
    conflicts = _Replay(connection, split, known.keys() - lacking).run()
    # An older split that came even later would bring back what this one has edited or retired.
    for version in lacking:
        if parse_version(version) <= parse_version(split.version):
            store.forget(connection, version + _LACKING)
    return conflicts


class _Replay:
    def __init__(self, connection: Connection, release: Release, known: set[str]) -> None:
        self._connection, self._release = connection, release
        self._private = release.manifest.split == "private"
        self._conflicts: list[str] = []
        self._places = {place.instance_id: place for place in store.places(connection)}
        folder = release.path.parent
        earlier = [Release(folder / version) for version in versions_in(folder) if version in known]
        released = {entry.sha256: entry.id for other in earlier for entry in other.entries()}
        self._released, self._released_ids = set(released), set(released.values())
        parent = release.manifest.parent
        self._parent = next((other for other in earlier if parent and other.version == parent.version), None)

    def run(self) -> list[str]:
        changes = compare(self._parent, self._release)
        changed = {*changes.added, *changes.edited, *changes.provenance}
        imports.add(self._connection, self._arrivals(item for item in self._release.items() if item[0].id in changed))
        for id in changes.removed:
            if (place := self._places.get(id)) and place.approved:
                imports.retire(self._connection, place.candidate)
        return self._conflicts

    def _arrivals(self, items: Iterator[Item]) -> Iterator[Arrival]:
        for instance, entry in items:
            if instance.id in self._places and not self._make_way(instance, entry):
                continue
            new = NewCandidate(
                instance.capability,
                instance.task,
                instance.language,
                _origin(entry),
                content=instance.content,
                assessment=UNCHECKED,
                ruling="approved",
                instance_id=instance.id,
                instance_idx=instance.instance_idx,
                private=self._private,
            )
            yield Arrival(new, entry.model_dump_json())

    def _make_way(self, instance: Instance, entry: Entry) -> bool:
        """Reconciles an id that the database has. Returns whether it was freed for the released instance."""
        candidate, version = self._places[instance.id].candidate, self._release.version
        local = instance_sha256(imports.held_instance(self._connection, candidate))
        if local == entry.sha256 or local in self._released:
            ours = candidates.get(self._connection, candidate)
            if local != entry.sha256 and revisions.has_pending_edit(self._connection, ours):
                self._conflicts.append(
                    f"Release {version} changed {instance.id}; the edit here stays as revision {ours.revision}."
                )
            history = entry.model_dump_json()
            imports.follow(self._connection, candidate, instance.content, entry.license, history, private=self._private)
            return False
        if instance.id in self._released_ids:
            self._conflicts.append(
                f"{instance.id} was changed both here and in release {version}; this workspace keeps its own text."
            )
            return False
        new_id = imports.renumber(self._connection, candidate)
        self._conflicts.append(f"Release {version} took the id {instance.id}, so the one here is now {new_id}.")
        return True


def _origin(entry: Entry) -> Origin:
    drafters = entry.models.get("drafters", ()) if entry.origin != "imported" else ()
    return Origin(kind=entry.origin, source=entry.source, license=entry.license, drafter=next(iter(drafters), None))
