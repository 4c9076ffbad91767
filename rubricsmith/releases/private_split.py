"""Which instances are held back. Once private, always private; once public anywhere, never private."""

from collections.abc import Callable, Collection

from rubricsmith.hashing import digest
from rubricsmith.store import releases as store
from rubricsmith.store.database import Database


def settle_split(
    database: Database, share: float, asked: Collection[str], released: Callable[[], set[str]]
) -> set[str]:
    """Holds back the candidates `asked` for, `share` of the approved ones, and translations of private ones.

    `released` gives the instance ids in any public release. Returns those asked for that the public has seen.
    """
    with database.snapshot() as connection:
        places, public = store.places(connection), store.origins(connection, private=False)
        private = set(store.origins(connection, private=True))
    originals = {id: origin.localized_from.id for id, origin in public.items() if origin.localized_from}
    drawn = {place.candidate for place in places if place.approved and _draw(place.instance_id) < share}
    # A public draft echoes its examples, and a translation its original.
    echoed = {source.id for origin in public.values() for source in origin.examples} | {*originals, *originals.values()}
    chosen = {*drawn, *asked} - private - echoed
    while translations := {id for id, original in originals.items() if original in private} - private:
        private |= translations
        chosen |= translations
    if chosen:
        published = released()
        chosen -= {place.candidate for place in places if place.instance_id in published}
    if chosen:
        database.write(lambda connection: store.make_private(connection, chosen))
    return set(asked) - private - chosen


def _draw(instance_id: str) -> float:
    """A number from 0 to 1 that depends on the id alone, so that every clone draws alike."""
    return int(digest("private split", instance_id)[:8], 16) / 16**8
