"""Which instances are held back. Privacy follows the text: to its edits, its copies and what is made from it.

Once private, always private. Only what a public release holds can no longer be held back.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Content, Draft
from rubricsmith.releases.manifest import PRIVATE_CREDIT, Entry
from rubricsmith.releases.release import Release
from rubricsmith.store import Connection
from rubricsmith.store import releases as store
from rubricsmith.store.database import Database

_Link = tuple[str, str]


@dataclass
class Split:
    """What must be held back, and what cannot be. Candidates are given by id."""

    still_public: set[str] = field(default_factory=set)
    """Asked to be private, and released already."""
    exposed: set[str] = field(default_factory=set)
    """Private, though a copy of them was released."""
    leaking: set[str] = field(default_factory=set)
    """Released, and since edited to hold private text."""
    newly_private: set[str] = field(default_factory=set)


def find_split(
    database: Database, share: float, asked: Collection[str], public: Sequence[Release], private: Sequence[Release]
) -> Split:
    """It is to hold back the candidates `asked` for, `share` of the approved ones, and all related to private text."""
    with database.snapshot() as connection:
        members = {member.id: member for member in store.members(connection)}
        marked = {m.id for m in members.values() if m.private or (m.origin.source or "").endswith(PRIVATE_CREDIT)}
        if not (share or asked or marked or any(release.manifest.private_sha256 for release in public)):
            return Split()
        survey = _Survey(connection, members, public, private)
        suspects = survey.like_missing_splits()
        links = survey.copies() + survey.lineage
        seeds = {*marked, *asked, *suspects, *survey.only_on_disk} - survey.released
        held_back = _related(seeds | survey.draw(share, links), links, survey.released)
        crossing = _crossing(links, survey.released, held_back)
        return Split(
            still_public=set(asked) & survey.released,
            exposed={secret for _, secret in crossing if secret in members},
            leaking=survey.edited_into(crossing, held_back),
            newly_private={id for id in held_back if id in members and not members[id].private},
        )


class _Survey:
    """The workspace's text, beside what its releases have made public and kept private."""

    def __init__(
        self,
        connection: Connection,
        members: Mapping[str, store.Member],
        public: Sequence[Release],
        private: Sequence[Release],
    ) -> None:
        self._connection, self._members, self._public = connection, members, public
        self._private = {split.sha256: split for split in private}
        self._published: dict[str, tuple[Release, Entry]] = {
            entry.id: (release, entry) for release in public for entry in release.entries()
        }
        self.released = {m.id for m in members.values() if m.instance_id in self._published and not m.private}
        originals = ((m.id, m.origin.localized_from) for m in members.values())
        self.lineage = [(id, original.id) for id, original in originals if original]
        """Each localized or hardened candidate, with its original."""
        named = {entry.id: f"private/{entry.id}" for split in private for entry in split.entries()}
        named |= {name: m.id for m in members.values() for name in (m.id, m.instance_id) if name}
        given = ((m.id, m.origin.given.source_id or "") for m in members.values() if m.origin.given)
        sources = (*store.source_ids(connection), *given)
        self.lineage += [(id, named[source]) for id, source in sources if named.get(source, id) != id]
        self._lots: dict[str, float] = {}

    @cached_property
    def only_on_disk(self) -> dict[str, list[Content]]:
        """Private instances that the database lacks, as when `private/` was copied into a clone late."""
        known = {m.instance_id for m in self._members.values() if m.private}
        found = defaultdict(list)
        for split in self._private.values():
            for instance in split.select([entry.id for entry in split.entries() if entry.id not in known]):
                found[f"private/{instance.id}"].append(instance.content)
        return dict(found)

    def copies(self, instead: Mapping[str, Content] | None = None) -> list[_Link]:
        from rubricsmith.releases.copies import copies, spelling  # It brings NumPy.

        def texts() -> Iterator[tuple[str, Sequence[Draft]]]:
            drafted = set()
            for id, versions in store.texts(self._connection):
                if instead and id in instead:
                    yield id, [instead[id]]
                elif id in self.released:
                    yield id, [versions[(self._members[id].approved_revision or 0) - 1]]
                else:
                    # From the first text, so that neither a clone's ids nor an edit draw another lot.
                    self._lots[id] = int(digest("private split", spelling(versions[0].input))[:8], 16) / 16**8
                    yield id, versions
                drafted.add(id)
            yield from (
                (m.id, [m.origin.given]) for m in self._members.values() if m.origin.given and m.id not in drafted
            )
            yield from self.only_on_disk.items()

        return copies(texts(), len(self._members))

    def draw(self, share: float, links: Sequence[_Link]) -> set[str]:
        """Leaves out what is not worth holding back, since a public instance copies it or a public draft echoes it."""
        examples = {source.id for m in self._members.values() if not m.private for source in m.origin.examples}
        derived = {id for id, _ in self.lineage}
        echoed = _related(examples | self.released, links, ()) | derived
        return {id for id, lot in self._lots.items() if lot < share and self._members[id].approved} - echoed

    def edited_into(self, crossing: Collection[_Link], held_back: Collection[str]) -> set[str]:
        """The released instances that are like a private one now, and were not when they were released."""
        wanted = defaultdict[Release, dict[str, str]](dict)
        for member in (self._members[id] for id, _ in crossing):
            if member.approved and member.instance_id:
                wanted[self._published[member.instance_id][0]][member.instance_id] = member.id
        as_released = {ids[i.id]: i.content for release, ids in wanted.items() for i in release.select(list(ids))}
        if not as_released:
            return set()
        before = _crossing(self.copies(as_released) + self.lineage, self.released, held_back)
        return as_released.keys() & {id for id, _ in crossing} - {id for id, _ in before}

    def like_missing_splits(self) -> set[str]:
        """Where a clone lacks a private split: the imports that look like its rows.

        A release shows which indices its tasks gave out, so a task with a gap may have private instances.
        """
        missing = [r for r in self._public if (sha256 := r.manifest.private_sha256) and sha256 not in self._private]
        if not missing:
            return set()
        released = [self._members[id] for id in self.released]
        highest = {(task.capability, task.task): task.highest_index for task in missing[-1].manifest.tasks}
        # What was released since has higher indices, and fills no gap.
        counts = Counter(m.task for m in released if (m.instance_idx or 0) <= highest.get(m.task, -1))
        gapped = {task for task, index in highest.items() if counts[task] <= index}
        sources = {member.origin.source for member in released if member.origin.kind == "imported"}
        return {
            m.id
            for m in self._members.values()
            if m.origin.kind == "imported" and m.task in gapped and m.id not in self.released
            if m.origin.source in sources or (m.instance_idx is not None and m.instance_idx <= highest[m.task])
        }


def _related(seeds: Iterable[str], links: Iterable[_Link], barred: Collection[str]) -> set[str]:
    """The seeds, and all that links lead to from them without passing through `barred`."""
    neighbours = defaultdict(list)
    for first, second in links:
        neighbours[first].append(second)
        neighbours[second].append(first)
    reached = set(seeds)
    waiting = list(reached)
    while waiting:
        new = {id for id in neighbours.pop(waiting.pop(), ()) if id not in reached and id not in barred}
        reached |= new
        waiting += new
    return reached


def _crossing(links: Iterable[_Link], public: Collection[str], private: Collection[str]) -> set[_Link]:
    """The links between the two, each with its public end first."""
    return {(one, other) for link in links for one, other in (link, link[::-1]) if one in public and other in private}
