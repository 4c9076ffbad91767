"""One candidate's stored evidence, and the keys that it is filed under."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.hashing import digest

# These change which prompt a model gets or where its reply is cut, and never who answers.
_NOT_IN_A_KEY = ("max_tokens", "judge_style", "small")


class Key(NamedTuple):
    exact: str
    """A hash of the rendered request and of all that decides who answers it."""
    subject: str = ""
    """A hash of the same without the prompt's wording, which finds evidence made under an earlier prompt."""
    max_tokens: int | None = None

    def __str__(self) -> str:
        return f"{self.exact}/{self.subject}" if self.subject else self.exact

    @property
    def provisional(self) -> "Key":
        """For a reply that was cut off or unusable: raising `max_tokens` makes it stale."""
        return _provisional(self)


@lru_cache(maxsize=4096)
def _provisional(key: Key) -> Key:
    return Key(digest(key.exact, key.max_tokens), key.subject and digest(key.subject, key.max_tokens))


def answerer(model: ModelConfig) -> str:
    """A hash of all that decides who answers."""
    return digest({name: value for name, value in model.identity().items() if name not in _NOT_IN_A_KEY})


class Evidence:
    """JSON, for every revision of the candidate."""

    def __init__(self, rows: Mapping[str, str], *, retrying: bool = False) -> None:
        """With `retrying`, the provisional rows count as missing until they are got again."""
        self._to_retry: set[str] = set()
        self._exact: dict[str, str] = {}
        self._by_subject: dict[str, str] = {}
        self._unfiled: dict[str, str] = {}
        self.refiled: dict[str, tuple[Key, str]] = {}
        """Rows of format 1 that have been found, each with the key and the JSON to store in its place."""
        for row, data in rows.items():
            exact, _, subject = row.partition("/")
            self.add(Key(exact, subject), data)
            if not subject:
                self._unfiled[exact] = data
        if retrying:
            self._to_retry = set(self._exact)

    def add(self, key: Key, data: str) -> None:
        self._exact[key.exact] = data
        self._to_retry.discard(key.exact)
        if key.subject:
            self._by_subject[key.subject] = data

    def forget(self, key: Key) -> None:
        self._exact.pop(key.exact, None)

    def get(self, key: Key) -> str | None:
        if found := self._exact.get(key.exact):
            return found
        provisional = key.provisional.exact
        return None if provisional in self._to_retry else self._exact.get(provisional)

    def earlier(self, key: Key, format_1_keys: Iterable[str], convert: Callable[[str], str]) -> str | None:
        """What the same model said of the same text under another wording of the prompt."""
        if self._to_retry and key.provisional.exact in self._to_retry:
            return None
        if found := self._by_subject.get(key.subject) or self._by_subject.get(key.provisional.subject):
            return found
        for old, subject in zip(format_1_keys, (key.subject, key.provisional.subject), strict=False):
            if old in self._unfiled:
                new, data = self.refiled[old] = Key(old, subject), convert(self._unfiled.pop(old))
                self.add(new, data)
                return data
        return None
