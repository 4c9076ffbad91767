"""A reviewer's queue: which candidates they want to see, and the order in which they move through them."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, get_args

from rubricsmith.domain.candidates import Status
from rubricsmith.domain.instances import Content
from rubricsmith.domain.languages import parse_language
from rubricsmith.domain.records import suggest
from rubricsmith.errors import UserError

VIEWS = {
    "queue": "waiting for you",
    "skipped": "put off by you",
    "voted": "waiting for other reviewers",
    "disputed": "reviewers disagree",
    "all": "everything that has a draft",
}
STATUSES = (*VIEWS, *get_args(Status))


@dataclass(frozen=True)
class Query:
    """An empty field matches everything."""

    status: str = "queue"
    """A candidate's status, or one of `VIEWS`."""
    task: str = ""
    """A capability, a task, or `capability/task`."""
    language: str = ""
    text: str = ""
    """Words that must all occur in the instance, its ids, or its task's name."""

    def with_filter(self, name: str, value: str) -> Self:
        """`name` is `status`, `task` or `language`."""
        if name == "status":
            value = value.strip().casefold() or "queue"
            if value not in STATUSES:
                raise UserError(f"{value!r} is not a status.", hint=suggest(value, STATUSES))
        if name == "language" and value:
            try:
                value = parse_language(value)
            except ValueError as error:
                raise UserError(f"{error}.", hint="Give a code such as ko, or a name such as Korean.") from error
        return replace(self, **{name: value.strip()})

    def with_search(self, typed: str) -> Self:
        """Terms such as `status:flagged` set a filter, and the other words are searched for."""
        query, words = self, []
        for word in typed.split():
            name, colon, value = word.partition(":")
            if colon and name.casefold() in ("status", "task", "language"):
                query = query.with_filter(name.casefold(), value)
            else:
                words.append(word)
        return replace(query, text=" ".join(words))

    @cached_property
    def words(self) -> list[str]:
        return _folded(self.text).split()

    def finds(self, id: str, names: str, content: Content) -> bool:
        searched = _folded(" ".join([names, *content.texts().values()]))
        # An id is random, so a short word would be found in many by chance.
        return all(word in searched or (len(word) > 3 and id.startswith(word)) for word in self.words)

    def __str__(self) -> str:
        filters = {"status": self.status != "queue" and self.status, "task": self.task, "language": self.language}
        return " ".join([*(f"{name}:{value}" for name, value in filters.items() if value), self.text]).strip()


EVERYTHING = Query(status="all")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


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
