"""Replaces the personal data in a log by stand-ins, the same value always by the same one."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rubricsmith.gates.screen.personal_data import Found, Kind, find_personal_data, stand_in

_NUMBER = re.compile(r"(?<![\d+(])[+(]*\d(?:[ ().-]{0,2}\d){5,}")
_WORD = re.compile(r"""[^\s"'`,;:=()<>]{5,}[^\s"'`,;:=()<>.?]""")
# A phone number may be written once with its country code and once without.
_LAST_DIGITS = 9


class StandIns:
    """Which value became which is held in memory only."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[Kind, str]] = {}
        self.counts: Counter[str] = Counter()
        """How many different values of each kind were replaced."""

    def scrubbed(self, value: Any) -> Any:
        """A copy of any JSON value. What is recognised anywhere in it is also replaced where it stands bare."""
        found: dict[str, list[Found]] = {}
        for label, text in _texts(value, ""):
            if label + text not in found:
                found[label + text] = spans = find_personal_data(label + text)
                for kind, start, end in spans:
                    self._stand_in(kind, (label + text)[start:end])
        return self._copy(value, "", found)

    def _stand_in(self, kind: Kind, value: str) -> str:
        if (key := _key(value, kind)) not in self._known:
            self.counts[kind] += 1
            self._known[key] = kind, stand_in(kind, self.counts[kind])
        return self._known[key][1]

    def _copy(self, value: Any, label: str, found: dict[str, list[Found]]) -> Any:
        if isinstance(value, dict):
            return {self._copy(key, "", found): self._copy(item, _label(key), found) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._copy(item, label, found) for item in value]
        if type(value) not in (str, int):
            return value
        text, pieces, position = f"{label}{value}", [], len(label)
        for kind, start, end in found[text]:
            if end > position:
                pieces += [self._without_known(text[position:start]), self._stand_in(kind, text[start:end])]
                position = end
        scrubbed = "".join(pieces) + self._without_known(text[position:])
        return value if scrubbed == str(value) else scrubbed

    def _without_known(self, text: str) -> str:
        def replaced(match: re.Match[str]) -> str:
            keys = (_key(match[0], kind) for kind in (("phone", "account") if match.re is _NUMBER else ("key",)))
            return next((self._known[key][1] for key in keys if key in self._known), match[0])

        return _NUMBER.sub(replaced, _WORD.sub(replaced, text)) if self._known else text


def _key(value: str, kind: Kind) -> str:
    if kind in ("key", "email", "ip_address"):
        return value if kind == "key" else value.casefold()
    plain = re.sub(r"\W", "", value).upper()
    return plain[-_LAST_DIGITS:] if kind == "phone" else plain


def _label(key: str) -> str:
    """In a tool's arguments, only the name says that a number is an account's."""
    return key.replace("_", " ") + ": "


def _texts(value: Any, label: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield "", key
            yield from _texts(item, _label(key))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item, label)
    elif type(value) in (str, int):
        yield label, str(value)
