"""Which instances are held back. Once private, always private; once public anywhere, never private."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from rubricsmith.hashing import digest
from rubricsmith.store import releases as store

if TYPE_CHECKING:
    from rubricsmith.store.database import Database


def settle_split(database: "Database", share: float, released: Callable[[], set[str]]) -> None:
    """Holds back `share` of the approved instances that nothing public has shown, and translations of private ones.

    `released` gives the ids in any public release.
    """
    places, drafts = database.read(lambda connection: (store.places(connection), dict(store.public_drafts(connection))))
    private = {place.candidate for place in places if place.private}
    shown = {source.id for origin in drafts.values() for source in (*origin.examples, origin.localized_from) if source}
    originals = {id: origin.localized_from.id for id, origin in drafts.items() if origin.localized_from}
    chosen = {
        place.candidate
        for place in places
        if place.approved and not place.private and _draw(place.instance_id) < share
        if place.candidate not in shown and place.candidate not in originals
    }
    while translations := {id for id, original in originals.items() if original in private} - private:
        private |= translations
        chosen |= translations
    if chosen:
        public = released()
        chosen -= {place.candidate for place in places if place.instance_id in public}
    if chosen:
        database.write(lambda connection: store.make_private(connection, chosen))


def _draw(instance_id: str) -> float:
    """A number from 0 to 1 that depends on the id alone, so that every clone draws alike."""
    return int(digest("private split", instance_id)[:8], 16) / 16**8
