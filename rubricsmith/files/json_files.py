"""Objects from JSON and JSON Lines files, one at a time."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from rubricsmith.errors import UserError
from rubricsmith.files.opening import (
    MAX_RECORD_CHARACTERS,
    bounded_lines,
    check_size,
    extension,
    open_text,
    reading,
    too_long,
)

MAX_DEPTH = 20
LINE_EXTENSIONS = (".jsonl", ".ndjson")

_MOST_SHARED = 50
_FENCE = re.compile(r"\s*```\w*\s*")
_SPACE = re.compile(r"\s*")
# Indented objects, one after another, as jq writes them.
_NEXT_OBJECT = re.compile(r"\n}\s*{")


class JsonRow(NamedTuple):
    place: str
    """The file and the line, for messages."""
    key: str | None
    """The object's key, where the file is an object of objects."""
    fields: dict[str, Any]


def read_json(path: Path, on_bad_row: Callable[[UserError], None] | None = None) -> Iterator[JsonRow]:
    """The objects of a list, of an object keyed by id, or on lines of their own; also gzipped.

    A row that is no object raises, unless `on_bad_row` takes the error. So does a broken line of JSON Lines.
    """
    with reading(path), open_text(path) as file:
        values = _lines(path, file) if _holds_lines(path) else _Document(path, file).values()
        for place, key, value in values:
            if isinstance(value, dict):
                yield JsonRow(place, key, value)
                continue
            hint = "The file must hold a list of objects, objects keyed by id, or one object a line."
            error = value if isinstance(value, UserError) else UserError(f"{place} is not an object.", hint=hint)
            if on_bad_row is None:
                raise error
            on_bad_row(error)


def check_depth(value: object, place: str) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [item.values() if isinstance(item, dict) else item for item in level if type(item) in (dict, list)]
        if not containers:
            return
        level = [child for container in containers for child in container]  # type: ignore[attr-defined]
    raise _too_deep(place)


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(f"the key {key[:80]!r} appears twice")
            seen.add(key)
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_twins)


def _holds_lines(path: Path) -> bool:
    """Either layout is found under either name, so the name decides only where the first lines leave doubt."""
    with open_text(path) as file:
        lines = filter(str.strip, iter(lambda: file.readline(MAX_RECORD_CHARACTERS), ""))
        first, second = next(lines, "").strip(), next(lines, "")
    try:
        value = json.loads(first)
    except (ValueError, RecursionError):
        return extension(path) in LINE_EXTENSIONS and not (first == "{" or first.startswith("["))
    if not isinstance(value, dict):
        return extension(path) in LINE_EXTENSIONS and bool(second)
    # A lone object is a row if it has more plain values than a collection of rows would.
    plain = sum(not isinstance(item, dict | list) for item in value.values())
    return bool(second) or extension(path) in LINE_EXTENSIONS or plain * 2 > len(value)


def _lines(path: Path, file: IO[str]) -> Iterator[tuple[str, None, object]]:
    for number, line in enumerate(bounded_lines(path, file), 1):
        if not line.strip() or _FENCE.fullmatch(line):
            continue
        place = f"{path}, line {number}"
        try:
            # Files that were joined end to end keep their byte-order marks.
            value = _DECODER.decode(line.lstrip("\ufeff").rstrip())
            check_depth(value, place)
        except RecursionError:
            raise _too_deep(place) from None
        except ValueError as error:
            value = _invalid(place, error, "Each line must be one whole object.")
        yield place, None, value


class _Document:
    """Steps through the outer list or object, and leaves each value in it to the standard decoder.

    Streaming parsers turn a lone surrogate into `?` and cannot name a line.
    """

    def __init__(self, path: Path, file: IO[str]) -> None:
        self._path, self._file = path, file
        self._text, self._position, self._line, self._read, self._ended = "", 0, 1, 0, False

    def values(self) -> Iterator[tuple[str, str | None, object]]:
        if not self._peek():
            raise UserError(f"{self._path} is empty.", hint="Export it again.")
        if self._peek() == "{" and _NEXT_OBJECT.search(self._text):
            while self._peek():
                yield self._place, None, self._value()
            return
        yield from self._members() if self._peek() == "{" else self._items()
        if self._peek():
            raise _invalid(self._place, "more follows its end", "Put the objects in a list, or each on one line.")

    def _members(self) -> Iterator[tuple[str, str | None, object]]:
        """Plain values ahead of a list, such as a canary or a system prompt, hold for each object in it."""
        ahead: dict[str, tuple[str, object]] = {}
        shared: dict[str, object] = {}
        for _ in self._entries("{", "}"):
            place, key = self._place, self._value()
            if not isinstance(key, str):
                raise _invalid(place, "expected a key in quotes")
            self._expect(":")
            if self._peek() == "[":
                shared |= {name: value for name, (_, value) in ahead.items() if name != "id"}
                ahead.clear()
                for at, _, item in self._items():
                    yield at, None, shared | item if isinstance(item, dict) else item
            elif isinstance(value := self._value(), dict) or len(ahead) >= _MOST_SHARED:
                yield f"{place} ({key[:80]})", key, value
            else:
                ahead[key] = f"{place} ({key[:80]})", value
        yield from ((place, key, value) for key, (place, value) in ahead.items())

    def _items(self) -> Iterator[tuple[str, None, object]]:
        for number, _ in enumerate(self._entries("[", "]"), 1):
            yield f"{self._place} (item {number})", None, self._value()

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._expect(",")
        self._expect(closing)

    def _value(self) -> object:
        self._peek()
        try:
            value, end = _DECODER.raw_decode(self._text, self._position)
        except RecursionError:
            raise _too_deep(self._place) from None
        except json.JSONDecodeError as error:
            ran_out = error.msg.startswith("Unterminated") or error.pos > self._position + MAX_RECORD_CHARACTERS
            if ran_out and not self._ended:
                raise too_long(self._place) from error
            self._advance(error.pos)
            raise _invalid(self._place, error) from error
        except ValueError as error:
            raise _invalid(self._place, error) from error
        if end - self._position > MAX_RECORD_CHARACTERS:
            raise too_long(self._place)
        check_depth(value, self._place)
        self._advance(end)
        return value

    def _expect(self, character: str) -> None:
        if (found := self._peek()) != character:
            raise _invalid(self._place, f"expected {character!r}, found {found!r}" if found else "it is cut off")
        self._position += 1

    def _peek(self) -> str:
        """The next character that is not white space, with a whole record in the buffer after it."""
        while True:
            self._advance(_SPACE.match(self._text, self._position).end())  # type: ignore[union-attr]
            if self._ended or len(self._text) - self._position > MAX_RECORD_CHARACTERS + 100:
                return self._text[self._position : self._position + 1]
            more = self._file.read(MAX_RECORD_CHARACTERS)
            self._text, self._position = self._text[self._position :] + more, 0
            self._read, self._ended = self._read + len(more), len(more) < MAX_RECORD_CHARACTERS
            check_size(self._path, self._read)

    def _advance(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    @property
    def _place(self) -> str:
        return f"{self._path}, line {self._line}"


def _invalid(place: str, cause: object, hint: str = "Fix it there.") -> UserError:
    if isinstance(cause, json.JSONDecodeError):
        cause = f"{cause.msg.removesuffix(' at')} at column {cause.colno}"
    return UserError(f"{place} is not valid JSON: {cause}.", hint=hint)


def _too_deep(place: str) -> UserError:
    return UserError(f"{place} is nested more than {MAX_DEPTH} levels deep.", hint="Flatten or remove it.")
