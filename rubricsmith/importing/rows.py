"""One row of a user's file as an instance, however its columns are laid out."""

import ast
import json
import math
import re
from collections.abc import Callable, Mapping, Sized
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from rubricsmith.domain.instances import Content, Instance, Rubric
from rubricsmith.domain.languages import parse_language
from rubricsmith.domain.licenses import parse_license
from rubricsmith.domain.records import explain, suggest
from rubricsmith.errors import UserError
from rubricsmith.files.spreadsheets import ESCAPED_COLUMN, unescape
from rubricsmith.files.tables import column_key
from rubricsmith.releases.manifest import Entry

MAX_NAME_CHARACTERS = 300
MAX_ITEMS = 1_000
"""In a list or an object within a row, such as a checklist."""
MAX_PYTHON_LITERAL = 100_000
"""Characters. Python's parser needs about 500 bytes for each."""
FIELDS = (*Instance.model_fields, *Rubric.model_fields, "source", "license")
UNMAPPED = "unmapped:"
"""Marks a column that `--map` has set aside, so that its name is no field's."""

_RUBRIC_NAMES = {"criteria": "criteria"} | {
    spelling.format(score): f"score{score}_description"
    for score in range(1, 6)
    for spelling in ("score{}_description", "score_{}_description", "score{}", "score_{}")
}
_ALIASES = {"rubric": "score_rubric", "licence": "license"} | {
    prefix + spelling: name for spelling, name in _RUBRIC_NAMES.items() for prefix in ("", "rubric_", "score_rubric_")
}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")

_language = lru_cache(maxsize=256)(parse_language)
_license = lru_cache(maxsize=256)(parse_license)


@dataclass(frozen=True)
class Incoming:
    """What a file says of one instance. None is what it leaves open."""

    place: str
    content: Content
    id: str | None
    capability: str | None
    task: str | None
    instance_idx: int | None
    language: str | None
    source: str | None
    license: str | None
    entry: Entry | None = None


def aliases_with(renames: Mapping[str, str]) -> dict[str, str]:
    """Field names by `column_key`. `renames` maps columns to fields, displacing one of that name, or to nothing."""
    chosen = {}
    for column, field in renames.items():
        name = _ALIASES.get(column_key(field), column_key(field)) if field else f"{UNMAPPED}{column_key(column)}"
        if field and name not in FIELDS:
            swapped = f"Did you mean --map {field}={column}?" if column_key(column) in FIELDS else ""
            raise UserError(f"--map names {field!r}, which is not a field.", hint=swapped or suggest(field, FIELDS))
        chosen[column_key(column)] = name
    usual = {name: name for name in FIELDS} | _ALIASES
    return {key: f"{UNMAPPED}{key}" if name in chosen.values() else name for key, name in usual.items()} | chosen


def by_field(fields: Mapping[str, Any], aliases: Mapping[str, str]) -> dict[str, Any]:
    """An object's values under the names that a table's columns would get."""
    named: dict[str, Any] = {}
    for key, value in fields.items():
        name = aliases.get(column_key(str(key)), column_key(str(key)))
        if name in named and name in FIELDS:
            raise ValueError(f"{name}: it is given twice")
        named[name] = value
    return named


def parse_row(place: str, fields: Mapping[str, Any], aliases: Mapping[str, str] | None, key: str | None) -> Incoming:
    """`aliases` is None for a table's row, whose columns have their names already and whose id is trimmed."""
    try:
        if aliases is None:
            named = unescape(fields) if fields.get(ESCAPED_COLUMN) else dict(fields)
            named["id"] = named.get("id", "").strip()
        else:
            named = by_field(fields, aliases)
        id = _name(named, "id") or _name({"id": key}, "id")
        return Incoming(
            place,
            _content(named, aliases or _ALIASES),
            id,
            _name(named, "capability"),
            _name(named, "task"),
            _index(named.get("instance_idx")),
            _parsed(named, "language", _language),
            _name(named, "source"),
            _parsed(named, "license", _license),
        )
    except ValueError as error:
        problem = explain(error) if isinstance(error, ValidationError) else f"{error}."
        raise UserError(f"{place}, field {problem}", hint="Fix it, or leave it out with --skip-invalid.") from error


def _content(named: Mapping[str, Any], aliases: Mapping[str, str]) -> Content:
    texts = {name: _required(named, name) for name in ("input", "reference_answer")}
    rubric = by_field(_structure(named, "score_rubric", dict), aliases)
    rubric |= {name: named[name] for name in Rubric.model_fields if name in named and _is_blank(rubric.get(name))}
    if not rubric:
        raise ValueError("score_rubric: it is missing; give it whole, or as criteria and score1_description to 5")
    checklist = _structure(named, "checklist", list)
    content = Content.model_validate(
        {
            "system_prompt": _text(named, "system_prompt"),
            **texts,
            "score_rubric": {name: _required(rubric, name) for name in Rubric.model_fields},
            "checklist": [{"question": item} if isinstance(item, str) else item for item in checklist],
        }
    )
    for name, text in content.texts().items():
        if not text.isascii() and _SURROGATE.search(text):
            raise ValueError(f"{name}: it holds half of a surrogate pair, which is not text")
    return content


def _is_blank(value: object) -> bool:
    # pandas writes NaN for an empty cell.
    return value is None or (isinstance(value, float) and math.isnan(value)) or value == ""


def _text(named: Mapping[str, Any], name: str) -> str:
    value = named.get(name)
    if _is_blank(value):
        return ""
    if type(value) not in (str, int):  # 1.10 would not survive being a number.
        raise ValueError(f"{name}: it must be text in quotes, not {json.dumps(value, default=str)[:40]}")
    return str(value)


def _required(named: Mapping[str, Any], name: str) -> str:
    if not (text := _text(named, name)).strip():
        raise ValueError(f"{name}: " + ("it is empty" if name in named else f"it is missing (see --map COLUMN={name})"))
    return text


def _name(named: Mapping[str, Any], name: str) -> str | None:
    text = _text(named, name)
    if len(text) > MAX_NAME_CHARACTERS or _CONTROL.search(text):
        raise ValueError(f"{name}: it must be one line of at most {MAX_NAME_CHARACTERS} printable characters")
    if not text.strip():
        return None
    return text if name == "id" else text.strip()


def _parsed(named: Mapping[str, Any], name: str, parse: Callable[[str], str]) -> str | None:
    text = _name(named, name)
    try:
        return parse(text) if text else None
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error


def _index(value: object) -> int | None:
    if _is_blank(value) or not str(value).strip():
        return None
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not (number.is_integer() and 0 <= number < 2**30):
        raise ValueError(f"instance_idx: {str(value)[:40]!r} is not a whole number from 0 to {2**30 - 1:,}")
    return int(number)


def _structure(named: Mapping[str, Any], name: str, kind: type) -> Any:
    """A nested value, which a table holds as JSON or, if pandas wrote it, as a Python literal."""
    value = named.get(name)
    if _is_blank(value) or (isinstance(value, str) and not value.strip()):
        return kind()
    for decode in (json.loads, ast.literal_eval):
        if decode is ast.literal_eval and isinstance(value, str) and len(value) > MAX_PYTHON_LITERAL:
            raise ValueError(f"{name}: it must be JSON if it is longer than {MAX_PYTHON_LITERAL:,} characters")
        try:
            value = decode(value.strip()) if isinstance(value, str) else value
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    if not isinstance(value, kind):
        raise ValueError(f"{name}: it must be a JSON {'object' if kind is dict else 'list'}")
    if isinstance(value, Sized) and len(value) > MAX_ITEMS:
        raise ValueError(f"{name}: it has more than {MAX_ITEMS:,} items")
    return value
