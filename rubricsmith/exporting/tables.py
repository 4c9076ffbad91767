"""A release as rows, in JSON Lines, CSV or Parquet. Each imports back as the same instances."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from rubricsmith.domain.instances import Instance, Rubric
from rubricsmith.files.spreadsheets import escape
from rubricsmith.releases.manifest import LATER_FIELDS, PRIVATE_CREDIT, Entry, instance_fields, json_line
from rubricsmith.releases.release import Release

Row = dict[str, Any]

_FIRST_COLUMNS = ("id", "capability", "task", "instance_idx", "system_prompt", "input", "reference_answer")
_LAST_COLUMNS = ("source", "license", "canary")
_PARQUET_BATCH = 2_000
_TYPES_GUESSED_FROM = 2_000_000
"""Characters. `datasets` reads 10 MB, and a character can take four bytes."""
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:]+Z?)?")


def row_of(release: Release, instance: Instance, entry: Entry) -> Row:
    about = release.manifest.benchmark
    source = entry.source or about.name
    if release.manifest.split == "private":
        source = source.removesuffix(PRIVATE_CREDIT) + PRIVATE_CREDIT
    credit = {"source": source, "license": entry.license_under(about.license), "canary": about.canary}
    return dict.fromkeys(_FIRST_COLUMNS, "") | instance_fields(instance) | credit


def rows_of(release: Release) -> Iterator[Row]:
    return (row_of(release, *item) for item in release.items())


def write_jsonl(path: Path, rows: Callable[[], Iterator[Row]]) -> None:
    """`datasets` guesses the types from the start of a file, so a late row that shows a new one is moved there."""
    types, early, size = _Types(), set(), 0
    for number, row in enumerate(rows()):
        if size <= _TYPES_GUESSED_FROM:
            size += len(json_line(row))
        if sum(types.learn((name,), value) for name, value in row.items()) and size > _TYPES_GUESSED_FROM:
            early.add(number)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for moved in (True, False)[not early :]:
            file.writelines(json_line(row) for number, row in enumerate(rows()) if (number in early) == moved)


class _Types:
    """The types found so far at each place in a row. Once objects differ in their keys, any JSON is taken there."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, ...], set[object]] = {}

    def learn(self, place: tuple[str, ...], value: object) -> bool:
        """Whether it shows anything new."""
        is_new = place not in self._found
        found = self._found.setdefault(place, set())
        if value is None or (len(found) > 1 and any(isinstance(kind, frozenset) for kind in found)):
            return is_new
        is_date = isinstance(value, str) and _DATE.fullmatch(value)
        kind = frozenset(value) if isinstance(value, dict) else "date" if is_date else type(value)
        is_new = kind not in found
        found.add(kind)
        inside = (
            value.items()
            if isinstance(value, dict)
            else [("", item) for item in value]
            if isinstance(value, list)
            else ()
        )
        return bool(sum(self.learn((*place, name), item) for name, item in inside)) or is_new


def write_csv(path: Path, release: Release) -> None:
    columns = (*_FIRST_COLUMNS, *Rubric.model_fields, "language", "checklist", *_later_columns(release), *_LAST_COLUMNS)
    flat = ({"scoring": "rubric"} | row | row.get("score_rubric", {}) for row in rows_of(release))
    write_cells(path, ({name: _cell(row.get(name)) for name in columns} for row in flat))


def write_cells(path: Path, rows: Iterable[dict[str, str]]) -> None:
    # Excel reads UTF-8 only after a byte-order mark. Rows end in LF so that a CRLF in a cell is seen to be the text's.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
        for number, cells in enumerate(map(escape, rows)):
            writer.writerows([cells.values()] if number else [cells.keys(), cells.values()])


def _cell(value: object) -> str:
    if isinstance(value, list | dict):
        return _json(value) if value else ""
    return "" if value is None else str(value)


def write_parquet(path: Path, release: Release) -> None:
    """Under one stated schema. What has no fixed keys, such as a verifier or a tool's parameters, is JSON text."""
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    text, texts = pa.string(), pa.list_(pa.string())

    def records(**fields: Any) -> Any:
        return pa.list_(pa.struct(fields))

    item_tags = {"tags": texts} if release.manifest.format_version > 1 else {}
    types = {
        "instance_idx": pa.int64(),
        "score_rubric": pa.struct(dict.fromkeys(Rubric.model_fields, text)),
        "checklist": records(question=text, weight=pa.float64(), **item_tags),
        "history": records(role=text, content=text, tool_calls=records(name=text, arguments=text)),
        "follow_ups": records(input=text, reference_answer=text),
        "tools": records(name=text, description=text, parameters=text),
        "verifiers": texts,
        "tags": texts,
    }
    columns = (*_FIRST_COLUMNS, "score_rubric", "language", "checklist", *_later_columns(release), *_LAST_COLUMNS)
    schema = pa.schema({name: types.get(name, text) for name in columns})
    remaining = map(_with_json_as_text, rows_of(release))
    with ParquetWriter(path, schema) as writer:
        while batch := list(islice(remaining, _PARQUET_BATCH)):
            writer.write_table(pa.Table.from_pylist(batch, schema))


def _with_json_as_text(row: Row) -> Row:
    for call in (call for message in row.get("history", ()) for call in message.get("tool_calls", ())):
        call["arguments"] = call["arguments"] if isinstance(call["arguments"], str) else _json(call["arguments"])
    return (
        {"history": [], "follow_ups": [], "scoring": "rubric", "tags": []}
        | row
        | {
            "tools": [tool | {"parameters": _json(tool["parameters"])} for tool in row.get("tools", ())],
            "verifiers": list(map(_json, row.get("verifiers", ()))),
            "metadata": _json(row.get("metadata", {})),
        }
    )


def _later_columns(release: Release) -> list[str]:
    instances = release.instances() if release.manifest.format_version > 1 else ()
    used = {name for instance in instances for name in instance.model_dump()}
    return [name for name in LATER_FIELDS if name in used]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
