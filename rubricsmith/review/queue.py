"""A reviewer's queue as it was last read, and the order in which they move through it."""

from dataclasses import dataclass
from typing import NamedTuple


class Entry(NamedTuple):
    id: str
    status: str
    capability: str
    task: str
    language: str
    title: str
    reason: str | None
    queued: bool
    disputed: bool
    skipped: bool
    held: str = ""
    """`review` while another reviewer has it open, and `work` while models work on it."""


@dataclass(frozen=True)
class Queue:
    entries: tuple[Entry, ...] = ()
    """The most useful first, and skipped ones last. A long queue is read only as far as it is needed."""
    total: int = 0

    def position(self, id: str | None) -> int | None:
        return next((index for index, entry in enumerate(self.entries) if entry.id == id), None)

    def beside(self, id: str | None, steps: int) -> list[str]:
        """Where a move of `steps` rows may end, best first: past rows that are held, or else short of them."""
        here = self.position(id)
        if here is None:
            return [entry.id for entry in self.entries]
        ahead = self.entries[here + 1 :] if steps > 0 else self.entries[:here][::-1]
        return [entry.id for entry in (*ahead[abs(steps) - 1 :], *reversed(ahead[: abs(steps) - 1]))]

    def after(self, id: str | None) -> list[str]:
        """What to open after a decision, best first: on down the queue, round to its top, and then the skipped."""
        here = self.position(id)
        others = self.entries if here is None else self.entries[here + 1 :] + self.entries[:here]
        return [entry.id for entry in sorted(others, key=lambda entry: entry.skipped)]

    def updated(self, id: str, fresh: Entry | None) -> "Queue":
        """With one candidate read again; None means that it has left the queue."""
        kept = [new for entry in self.entries if (new := fresh if entry.id == id else entry)]
        return Queue(tuple(kept), self.total - len(self.entries) + len(kept))

    def with_last(self, id: str) -> "Queue":
        others = tuple(entry for entry in self.entries if entry.id != id)
        if len(self.entries) < self.total:
            return Queue(others, self.total)
        return Queue(others + tuple(entry for entry in self.entries if entry.id == id), self.total)

    def keeping(self, id: str | None, earlier: "Queue") -> "Queue":
        """With the open candidate in its earlier place, if it has left the queue while someone reads it."""
        place = earlier.position(id)
        if place is None or self.position(id) is not None:
            return self
        entries = (*self.entries[:place], earlier.entries[place], *self.entries[place:])
        return Queue(entries, self.total + 1)
