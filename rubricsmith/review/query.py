"""Which candidates a reviewer wants to see."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, get_args

from rubricsmith.candidates import Status
from rubricsmith.errors import UserError
from rubricsmith.instances import Content
from rubricsmith.languages import parse_language
from rubricsmith.records import suggest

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
