"""All of a workspace's releases."""

from __future__ import annotations

import builtins
import logging
import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from rubricsmith.config.settings import Config
from rubricsmith.domain.folders import PRIVATE_FOLDER, RELEASES_FOLDER, STATE_FOLDER
from rubricsmith.domain.instances import Content
from rubricsmith.domain.phrasing import counted
from rubricsmith.errors import UserError
from rubricsmith.files.catalog import Catalog
from rubricsmith.releases.adopting import catch_up
from rubricsmith.releases.changes import Changes, compare
from rubricsmith.releases.creating import Creation, Preview
from rubricsmith.releases.manifest import MANIFEST, DamagedRelease
from rubricsmith.releases.private_split import Split, find_split
from rubricsmith.releases.release import Erratum, Release, file_errata, private_split_of, problems_in, require_intact
from rubricsmith.releases.remarks import refuse_telling
from rubricsmith.releases.versions import parse_version, versions_in
from rubricsmith.store import candidates
from rubricsmith.store import releases as store
from rubricsmith.store.database import Database

RELEASE_LOCK = "release.lock"

_log = logging.getLogger("rubricsmith")


class Releases:
    """Wherever a version is taken, `latest` or None means the highest."""

    def __init__(self, root: Path, database: Database, config: Config, catalog: Catalog) -> None:
        self._root, self._database, self._config, self._catalog = root, database, config, catalog
        self.folder, self.private_folder = root / RELEASES_FOLDER, root / PRIVATE_FOLDER

    def list(self) -> builtins.list[Release]:
        """Oldest first."""
        return [Release(self.folder / version) for version in versions_in(self.folder)]

    def latest(self) -> Release | None:
        return self.get() if versions_in(self.folder) else None

    def get(self, version: str | None = None, *, private: bool = False) -> Release:
        """The public release, or with `private` its private split alone."""
        release = Release(self._path(version))
        if not private:
            return release
        if release.manifest.private_sha256 is None:
            raise UserError(f"Release {release.version} has no private split.", hint="See `private_share`.")
        if split := private_split_of(self._root, release):
            return split
        raise UserError(
            f"The private split of {release.version} is not in {self.private_folder}.",
            hint="It is kept out of git; copy that folder from the workspace that made the release.",
        )

    def verified(self, version: str | None = None, *, private: bool = False) -> Release:
        """As `get`, but raises unless the release is as it was made."""
        require_intact(self.get(version), self.verify(version))
        return self.get(version, private=private)

    def create(
        self, version: str | None = None, *, parent: str | None = None, only: Sequence[str] = (), note: str = ""
    ) -> Release:
        """Freezes the approved instances or, with `only`, just those instances' changes on top of `parent`."""
        return self.get(self.make(version, parent=parent, only=only, note=note).version)

    def make(
        self,
        version: str | None = None,
        *,
        parent: str | None = None,
        only: Sequence[str] = (),
        note: str = "",
        dry_run: bool = False,
    ) -> Preview:
        """As `create`, with what its maker should know. A dry run leaves no release, and makes nothing private."""
        if parent and not only:
            raise UserError("A release from an earlier one must name its changes.", hint="Add --only ID.")
        with self._staging() as staging:
            if version and (self.folder / str(parse_version(version))).exists():
                raise UserError(f"Release {version} already exists.", hint="Leave the version out to get the next one.")
            latest = self.verified() if only or versions_in(self.folder) else None
            split = self._find_split() if dry_run else self._settle()
            self._refuse_leaks(split, only)
            refuse_telling(self._database, note, "note", split.newly_private)
            base = self.verified(parent) if parent else latest
            creation = Creation(self._root, self._database, self._config, staging, base, only, split.newly_private)
            sealed = creation.seal(version, latest, note, self._catalog)
            if not dry_run:
                creation.publish(sealed)
        if split.exposed:
            exposed = counted(len(split.exposed), "private instance")
            _log.warning("Warning: an earlier public release holds a copy or a translation of %s.", exposed)
        return replace(sealed, warnings=[*sealed.warnings, *self._reminders(sealed, None if only else latest)])

    @contextmanager
    def _staging(self) -> Iterator[Path]:
        self._database.require_writable()
        staging = self._root / STATE_FOLDER / "staging"
        with FileLock(staging.with_name(RELEASE_LOCK)):
            catch_up(self._root, self._database, strict=True)
            shutil.rmtree(staging, ignore_errors=True)
            try:
                yield staging
            finally:
                shutil.rmtree(staging, ignore_errors=True)

    def diff(self, old: str, new: str | None = None, *, private: bool = False) -> Changes:
        """Without `new`, against what the workspace would release now."""
        before = self.verified(old, private=private)
        if new is not None:
            after = self.verified(new, private=private)
            return compare(before, after, (before.manifest.benchmark, after.manifest.benchmark))
        with self._staging() as staging:
            held_back = self._find_split().newly_private
            creation = Creation(self._root, self._database, self._config, staging, self.get(), (), held_back)
            changes = creation.changes_from(self.get(old))[private]
            return replace(changes, known_edits=list(changes.edits()))

    def verify(self, version: str | None = None) -> builtins.list[str]:
        """A sentence for each sign of tampering; none if the release is as it was made."""
        path = self._path(version)
        try:
            release = Release(path)
            problems = problems_in(release)
            if (self.private_folder / path.name).exists() and release.manifest.private_sha256:
                split = Release(self.private_folder / path.name)
                other = ["the folder is from another release of this version; move it aside."] * (
                    split.sha256 != release.manifest.private_sha256
                )
                problems += [f"In the private split, {problem}" for problem in problems_in(split) or other]
        except DamagedRelease as error:
            return [error.message]
        if release.version != path.name:
            problems.append(f"Its folder was renamed: it is release {release.version}.")
        # Files that agree with each other may all have been rewritten, so hashes kept elsewhere are asked too.
        for witness, sha256 in self._witnesses(path.name):
            if sha256 != release.sha256:
                problems.append(f"{MANIFEST} is not the one that {witness} recorded.")
        return problems

    def accept(self, version: str) -> None:
        """Takes a whole release in place of the one of that version that this workspace knew."""
        release = self.get(version)
        require_intact(release)
        self._database.write(lambda connection: store.forget(connection, release.version))
        catch_up(self._root, self._database, strict=True)

    def add_errata(self, version: str, ids: Sequence[str], note: str) -> Release:
        """Files `note` against each instance, or the whole release, beside the split that it returns."""
        if not note.strip():
            raise UserError("An erratum needs a note.", hint="Say what is wrong with --note.")
        release = self.get(version)
        parts = [release, *filter(None, [private_split_of(self._root, release)])]
        found = {entry.id: (part, entry.sha256) for part in parts for entry in part.entries() if entry.id in ids}
        for id in ids:
            if id not in found:
                raise UserError(f"Release {release.version} has no instance {id!r}.", hint="Give an instance's id.")
        if len({part for part, _ in found.values()}) > 1:
            raise UserError("One note cannot cover public and private instances.", hint="File them separately.")
        part = found[ids[0]][0] if ids else release
        if part is release:
            refuse_telling(self._database, note, "note")
        errata = [Erratum(version=release.version, id=id, sha256=found[id][1], note=note) for id in ids]
        file_errata(part.path.parent, errata or [Erratum(version=release.version, note=note)])
        return part

    def _reminders(self, sealed: Preview, before: Release | None) -> builtins.list[str]:
        """What the maker of a new release should know, and the public need not."""
        reminders = []
        if waiting := self._database.read(store.approved_but_queued):
            reminders.append(
                f"An edit or an audit's finding awaits review on {counted(len(waiting), 'approved instance')} "
                f"({_some(waiting)}); releases hold the last approved text."
            )
        if before and (pairs := self._database.read(store.approved_beside_their_successors)):
            # Whoever has released the two together has chosen to keep both.
            splits = filter(None, (before, private_split_of(self._root, before)))
            released = {entry.id for split in splits for entry in split.entries()}
            if kept := [old for old, successor in pairs if successor not in released]:
                reminders.append(
                    f"Still in the benchmark beside a harder successor: {_some(kept)}. "
                    "`rubricsmith retire` takes an instance out of the next release."
                )
        if not sealed.private and any(
            other.manifest.private_sha256 and not private_split_of(self._root, other) for other in self.list()
        ):
            reminders.append(
                f"An earlier release has a private split that is not in {self.private_folder}, so this one has none, "
                "and its text was not compared with that split's."
            )
        return reminders

    def settle_private_split(self, asked: Collection[str] = ()) -> set[str]:
        """Holds back all that must be, as is needed before examples are picked. Returns those `asked` for in vain."""
        return self._settle(asked).still_public

    def _settle(self, asked: Collection[str] = ()) -> Split:
        split = self._find_split(asked)
        if split.newly_private:
            self._database.write(lambda connection: store.make_private(connection, split.newly_private))
        return split

    def _find_split(self, asked: Collection[str] = ()) -> Split:
        share = self._config.benchmark.private_share
        return find_split(self._database, share, asked, self.list(), self._private_splits())

    def _private_splits(self) -> builtins.list[Release]:
        return [Release(path.parent) for path in sorted(self.private_folder.glob(f"*/{MANIFEST}"))]

    def private_texts(self) -> Iterator[Content]:
        """All that is held back, released or not. A released one is an `Instance`."""
        yield from self._database.read(lambda connection: builtins.list(store.private_contents(connection)))
        for split in self._private_splits():
            yield from split.instances()

    def _refuse_leaks(self, split: Split, only: Sequence[str]) -> None:
        if not split.leaking:
            return
        with self._database.snapshot() as connection:
            named = {candidates.get(connection, id).id for id in only}
            places = [place for place in store.places(connection) if place.approved]
        leaking = split.leaking & named if only else split.leaking
        if ids := [place.instance_id for place in places if place.candidate in leaking]:
            raise UserError(
                f"Private text was edited into {_some(ids)}, which the public release holds.",
                hint="Take that text out and approve the edit, or retire the instance.",
            )

    def _witnesses(self, version: str) -> builtins.list[tuple[str, str]]:
        known = self._database.read(store.known)
        witnesses = [("this workspace", known[version])] if version in known else []
        for other in versions_in(self.folder):
            try:
                parent = Release(self.folder / other).manifest.parent
            except UserError:
                continue
            if parent and parent.version == version:
                witnesses.append((f"release {other}", parent.sha256))
        return witnesses

    def _path(self, version: str | None) -> Path:
        versions = versions_in(self.folder)
        if not versions:
            raise UserError("There is no release yet.", hint="Run `rubricsmith release create`.")
        name = versions[-1] if version in (None, "latest") else str(parse_version(str(version)))
        if name not in versions:
            raise UserError(f"There is no release {name}.", hint=f"Releases: {', '.join(versions[-10:])}.")
        return self.folder / name


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:5]) + ", …" * (len(ids) > 5)
