"""One row of a user's file as an instance, however its columns are laid out."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, get_args

from pydantic import ValidationError

from rubricsmith.domain.instances import Content, Draft, Instance, Mode, Rubric
from rubricsmith.domain.languages import parse_language
from rubricsmith.domain.licenses import parse_license
from rubricsmith.domain.records import explain, suggest
from rubricsmith.errors import UserError
from rubricsmith.files.spreadsheets import ESCAPED_COLUMN
from rubricsmith.files.tables import column_key, column_name
from rubricsmith.importing import assertions
from rubricsmith.importing.answer_keys import RUBRIC_NAMES, read_scoring
from rubricsmith.importing.cells import Cells, as_json, decoded, is_blank, not_text, text_of
from rubricsmith.importing.choices import Numbering
from rubricsmith.importing.feedback import is_written_for_a_test, looks_logged
from rubricsmith.importing.prompts import read_prompt
from rubricsmith.releases.manifest import Entry

MAX_NAME_CHARACTERS = 300
FIELDS = (*Instance.model_fields, *Rubric.model_fields, "source", "license")
MAPPABLE = (*FIELDS, "rubric", "messages", "choices", "answer", "answer_index", "answer_number", "context")
"""What `--map` can name: our fields, and the usual columns that have no field of their own."""
UNMAPPED = "unmapped:"
"""Marks a column that `--map` has set aside, so that its name is no field's."""
IDS = ("id", "question_id", "prompt_id", "unique_id", "uid", "uuid", "sample_id", "example_id", "task_id", "key")

_ALIASES = {
    "licence": "license",
    **{
        prefix + spelt: name
        for spelt, name in RUBRIC_NAMES.items()
        for prefix in ("", "rubric_", "score_rubric_", "orig_")
    },
    **{f"__expected{n}": f"{assertions.COLUMN}_{n}".rstrip("_") for n in ("", *range(1, 100))},
}
_TAG_LISTS = ("tags", "example_tags", "secondary_tags")
_TAG_VALUES = ("category", "subject", "primary_tag")
_METADATA = ("metadata", "additional_metadata")
_BOOKKEEPING = (ESCAPED_COLUMN, "canary", "grading", "")
_WRAPPERS = ("vars", "item", "inputs", "outputs", "reference_outputs")
# A file of results repeats each instance for each answer. The key tells such a file, and the rest are left out.
_RESULTS = {
    "response_model_name": ("response_model_name", "response", "feedback", "score", "eval_model_name"),
    "orig_instruction": ("orig_response", "orig_feedback", "orig_score", "instruction", "input", "output"),
}
_ORIGINALS = {"orig_instruction": "input", "orig_reference_answer": "reference_answer"}
_TOTAL = re.compile(r"\s*(grand |sub)?totals?:?\s*", re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")

_language = lru_cache(maxsize=256)(parse_language)
_license = lru_cache(maxsize=256)(parse_license)


@dataclass(frozen=True)
class Incoming:
    """What a file says of one instance. None is what it leaves open, and an empty name is a blank cell."""

    place: str
    content: Draft
    """A `Content` if it can be scored."""
    id: str | None
    capability: str | None
    task: str | None
    instance_idx: int | None
    language: str | None
    source: str | None
    license: str | None
    entry: Entry | None = None
    ignored: tuple[str, ...] = ()
    """The columns that play no part in asking or scoring."""
    notes: tuple[str, ...] = ()
    is_bare_answer: bool = False
    is_logged: bool = False
    is_written: bool = False
    """Whether someone gave it a reference or a way to score it, which a log does not have."""


def aliases_with(renames: Mapping[str, str]) -> dict[str, str]:
    """Field names by `column_key`. `renames` maps columns to fields, displacing one of that name, or to nothing."""
    chosen = {}
    for column, field in renames.items():
        name = column_name(field, _ALIASES) if field else f"{UNMAPPED}{column_key(column)}"
        if field and name not in MAPPABLE:
            swapped = f"Did you mean --map {field}={column}?" if column_key(column) in FIELDS else ""
            raise UserError(f"--map names {field!r}, which is not a field.", hint=swapped or suggest(field, MAPPABLE))
        chosen[column.casefold() if column.casefold() in _ALIASES else column_key(column)] = name
    usual = {name: name for name in MAPPABLE} | _ALIASES
    return {key: f"{UNMAPPED}{key}" if name in chosen.values() else name for key, name in usual.items()} | chosen


def by_field(place: str, fields: Mapping[str, Any], aliases: Mapping[str, str]) -> dict[str, Any]:
    """An object's values under the names that a table's columns would get. Some tools keep them one level down."""
    pairs = [
        pair
        for key, value in fields.items()
        for pair in (value.items() if key in _WRAPPERS and isinstance(value, dict) else [(key, value)])
    ]
    named: dict[str, Any] = {}
    for key, value in pairs:
        name = column_name(str(key), aliases) or str(key)
        if name in named and name in FIELDS:
            raise _bad(place, f"{name}: it is given twice.")
        named[f"{key}_{len(named)}" if name in named else name] = value
    return named


def id_of(named: Mapping[str, Any]) -> tuple[str, str]:
    """The column that names the row, and what it holds."""
    # In BiGGen's layout the other names have never counted, and `key` may also be an answer key.
    is_biggen = "reference_answer" in named and named.keys() & {"score_rubric", "rubric", "criteria"}
    names = IDS[:1] if is_biggen else [name for name in IDS if name != "key" or "instruction_id_list" in named]
    column = next((name for name in names if not is_blank(named.get(name))), "id")
    value = named.get(column)
    # pandas makes floats of a column of whole numbers that has a gap.
    return column, text_of(int(value) if isinstance(value, float) and value.is_integer() else value, column)


def parse_row(place: str, named: Mapping[str, Any], numbering: Callable[[], Numbering]) -> Incoming:
    named, left_out = _without_results(named)
    cells = Cells(named)
    try:
        id_column, id = id_of(named)
        cells.take(id_column)
        names = {name: _name(cells.text(name), name).strip() for name in ("capability", "task", "source")}
        labels = {
            "id": _name(id, "id") or None,
            **{name: names[name] if name in cells else None for name in ("capability", "task")},
            "source": names["source"] or None,
            "instance_idx": _index(cells.take("instance_idx")),
            "language": _parsed(cells, "language", _language),
            "license": _parsed(cells, "license", _license),
        }
        content, unused = _content(cells, numbering)
    except ValueError as error:
        raise _bad(place, explain(error) if isinstance(error, ValidationError) else f"{error}.") from error
    ignored = (*left_out, *unused, *cells.passed_over)
    labels |= {"is_bare_answer": cells.is_bare_answer, "is_logged": looks_logged(named, content)}
    labels["is_written"] = is_written_for_a_test(named, content)
    return Incoming(place, content, ignored=ignored, notes=tuple(cells.notes), **labels)  # type: ignore[arg-type]


def _bad(place: str, problem: str) -> UserError:
    return UserError(f"{place}, field {problem}", hint="Fix it, or leave it out with --skip-invalid.")


def _without_results(named: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    results = [name for marker, others in _RESULTS.items() if marker in named for name in others]
    left_out = [name for name in named if name in results or name.startswith(UNMAPPED)]
    kept = {name: value for name, value in named.items() if name not in left_out and name not in _BOOKKEEPING}
    for original, name in _ORIGINALS.items():
        if original in kept:
            kept[name] = kept.pop(original)
    return kept, [name.removeprefix(UNMAPPED) for name in left_out]


def _content(cells: Cells, numbering: Callable[[], Numbering]) -> tuple[Draft, list[str]]:
    """And the columns that went into its metadata."""
    asked = read_prompt(cells)
    if _TOTAL.fullmatch(asked.input):
        raise ValueError(f"input: {asked.input.strip()!r} looks like a spreadsheet's line of totals, and no question")
    fields = read_scoring(cells, asked, numbering)
    fields |= {name: value for name, value in vars(asked).items() if name != "reply"}
    fields |= {"source_id": _name(cells.text("source_id"), "source_id") or None, "tags": _tags(cells)}
    # Other data sets may have columns of these names, which then go into the metadata.
    if fields["source_id"] and cells.peek("localization") in get_args(Mode):
        fields |= {name: cells.text(name) or None for name in ("localization", "source_hash")}
    cells.refuse_media()
    if cells.first("files") and isinstance(decoded(cells.peek("files")), dict):
        raise not_text("files")
    metadata: dict[str, Any] = {}
    for column in _METADATA:
        if isinstance(decoded(cells.peek(column)), dict):
            metadata |= as_json(cells.structure(column, dict), column)
    unused = [name for name in cells if cells.first(name)]
    for name in unused:
        value = as_json(cells.take(name), name)
        metadata[name if metadata.get(name, value) == value else f"{name}_column"] = value
    draft = _validated(fields | {"metadata": metadata})
    for name, text in draft.texts().items():
        if not text.isascii() and _SURROGATE.search(text):
            raise ValueError(f"{name}: it holds half of a surrogate pair, which is not text")
    try:
        if draft.metadata or draft.tools or draft.verifiers or draft.tags or draft.history:
            draft.model_dump_json()
    except ValueError:
        raise ValueError("metadata: it, a tool or a verifier holds half of a surrogate pair") from None
    return draft, unused


def _validated(fields: dict[str, Any]) -> Draft:
    try:
        return Content.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        wanted = fault["loc"] == (fields.get("scoring"),) and not fields[fields["scoring"]]
        if not wanted and (fault["type"] != "missing" or len(fault["loc"]) > 1):
            raise
    return Draft.model_validate(fields)


def _tags(cells: Cells) -> list[str]:
    tags: list[str] = []
    for column in _TAG_LISTS:
        given = decoded(cells.peek(column))
        given = [tag.strip() for tag in re.split("[,;]", given)] if isinstance(given, str) else given
        if isinstance(given, list) and all(type(tag) in (str, int) for tag in given):
            cells.take(column)
            tags += [str(tag) for tag in given if str(tag).strip()]
    values = [name for name in _TAG_VALUES if cells.first(name) and isinstance(cells.peek(name), str)]
    return tags + [f"{name}:{cells.text(name).strip()}" for name in values]


def _name(text: str, name: str) -> str:
    if len(text) > MAX_NAME_CHARACTERS or _CONTROL.search(text):
        raise ValueError(f"{name}: it must be one line of at most {MAX_NAME_CHARACTERS} printable characters")
    return text if text.strip() else ""


def _parsed(cells: Cells, name: str, parse: Callable[[str], str]) -> str | None:
    text = _name(cells.text(name), name).strip()
    try:
        return parse(text) if text else None
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from error


def _index(value: object) -> int | None:
    if is_blank(value):
        return None
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not (number.is_integer() and 0 <= number < 2**30):
        raise ValueError(f"instance_idx: {str(value)[:40]!r} is not a whole number from 0 to {2**30 - 1:,}")
    return int(number)
