"""Keeps the database level with `releases/`, where git may have put releases that it has never seen."""

import logging
from pathlib import Path

from rubricsmith.releases.versions import RELEASES_FOLDER, versions_in
from rubricsmith.store import releases as store
from rubricsmith.store.database import Database

_log = logging.getLogger("rubricsmith")


def catch_up(root: Path, database: Database, *, strict: bool = False) -> None:
    """Takes in each unknown release. A damaged one raises if `strict`, and otherwise waits until it is put right."""
    if not (versions := versions_in(root / RELEASES_FOLDER)):
        return
    known = database.read(store.known)
    for version in versions:
        if version in known:
            continue
        # Every command comes through here, and few have anything to take in.
        from rubricsmith.releases.adopting import adopt
        from rubricsmith.releases.manifest import DamagedRelease

        try:
            for conflict in adopt(database, root, version):
                _log.warning("Warning: %s", conflict)
        except DamagedRelease:
            if strict:
                raise
            _log.warning("Warning: release %s is damaged and was not taken in. See `release verify`.", version)
            return
