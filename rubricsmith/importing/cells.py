"""The values of one row, by column. Each reader takes the ones that it understands, and the rest is left over."""

import ast
import json
import math
import re
from collections.abc import Iterator, Mapping, Sized
from typing import Any

MAX_ITEMS = 1_000
"""In a list or an object within a row, such as a checklist."""
MAX_PYTHON_LITERAL = 100_000
"""Characters. Python's parser needs about 500 bytes for each."""

_MEDIA_COLUMN = re.compile(
    r"((input|decoded|question)_)?(image|img|picture|photo|audio|video|attachment)s?"
    r"(_?(\d+|urls?|paths?|files?|base64|data|bytes))?"
)
_MEDIA_TEXT = re.compile(r"data:(image|audio|video)/|\S+\.(png|jpe?g|gif|webp|wav|mp3|flac|ogg|mp4)\Z", re.IGNORECASE)


class Cells:
    """A reader raises `ValueError` as `column: what is wrong`."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values
        self._left = dict(values)
        self.notes: list[str] = []
        """What the user should know of how the row was read."""
        self.is_bare_answer = False
        """Whether its verifiers or checklist were made from its answer, for want of anything else."""
        self.passed_over: list[str] = []
        """Keys inside its values that were left out."""

    def __contains__(self, name: str) -> bool:
        """Whether the row has this column, blank or not."""
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        """The columns that are left."""
        return iter(list(self._left))

    def peek(self, name: str) -> Any:
        return self._values.get(name)

    def first(self, *names: str) -> str:
        """The first of these columns that is left and holds anything, or else the empty text."""
        for name in names:
            if name in self._left and not is_blank(self._left[name]):
                return name
        return ""

    def take(self, name: str) -> Any:
        return self._left.pop(name, None)

    def text(self, name: str) -> str:
        return text_of(self.take(name), name)

    def structure(self, name: str, kind: type) -> Any:
        return structure_of(self.take(name), name, kind)

    def leave(self, name: str, value: Any) -> None:
        self._left[name] = value

    def refuse_media(self) -> None:
        for name, value in self._left.items():
            named = (
                _MEDIA_COLUMN.fullmatch(name) and isinstance(value, str | list | dict) and not is_blank(decoded(value))
            )
            if named or (isinstance(value, str) and _MEDIA_TEXT.match(value)):
                raise not_text(name, f"Use --map {name}= if the question can be answered without it")


def not_text(name: str, advice: str = "Only text can be imported") -> ValueError:
    return ValueError(f"{name}: it holds an image, audio or another file, which an instance cannot. {advice}")


def is_blank(value: object) -> bool:
    # pandas writes NaN for an empty cell.
    if isinstance(value, str):
        return not value.strip()
    return value is None or value == [] or value == {} or (isinstance(value, float) and math.isnan(value))


def text_of(value: object, name: str) -> str:
    if not isinstance(value, str) and is_blank(value):
        return ""
    if type(value) not in (str, int):  # 1.10 would not survive being a number.
        raise ValueError(f"{name}: it must be text in quotes, not {json.dumps(value, default=str)[:40]}")
    return str(value)


def decoded(value: Any) -> Any:
    """A table holds a nested value as JSON or, if pandas wrote it, as a Python literal. Other text stays as it is."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")):
        return value
    for decode in (json.loads, _python_literal)[: 1 + (len(value) <= MAX_PYTHON_LITERAL)]:
        try:
            return decode(value.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return value


def _python_literal(text: str) -> Any:
    """NumPy prints an array without commas, and Python would read its texts as one."""
    source = text
    if "'" in text and re.search(r"""['"}]\s+['"{]""", text):
        token = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\})(\s+(?=['"{]))?"""
        source = re.sub(token, lambda found: found[1] + ", " * bool(found[2]), text)
    return ast.literal_eval(source)


def structure_of(value: Any, name: str, kind: type) -> Any:
    if is_blank(value):
        return kind()
    value = decoded(value)
    if isinstance(value, str) and len(value) > MAX_PYTHON_LITERAL:
        raise ValueError(f"{name}: it must be JSON if it is longer than {MAX_PYTHON_LITERAL:,} characters")
    if not isinstance(value, kind):
        raise ValueError(f"{name}: it must be a JSON {'object' if kind is dict else 'list'}")
    if isinstance(value, Sized) and len(value) > MAX_ITEMS:
        raise ValueError(f"{name}: it has more than {MAX_ITEMS:,} items")
    return value


def without_nulls(value: Any) -> Any:
    """Parquet gives each object of a column the keys of all the others."""
    return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


def as_json(value: Any, name: str, depth: int = 0) -> Any:
    """A value that is kept as metadata. Parquet also has dates and decimals, which become text."""
    if isinstance(value, bytes):
        raise not_text(name)
    if depth > 20:
        raise ValueError(f"{name}: it is nested too deeply")
    if isinstance(value, dict):
        return {str(key): as_json(item, name, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item, name, depth + 1) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)
