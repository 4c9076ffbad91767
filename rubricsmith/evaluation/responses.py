"""Reads a file of answers that were made elsewhere."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from rubricsmith.domain.conversations import AnyToolCall
from rubricsmith.domain.instances import Content, Instance
from rubricsmith.domain.messages import ToolCall
from rubricsmith.domain.phrasing import counted
from rubricsmith.domain.records import explain
from rubricsmith.errors import UserError
from rubricsmith.files.json_files import JsonRow, read_json
from rubricsmith.files.opening import extension
from rubricsmith.files.tables import column_key, read_rows
from rubricsmith.scoring.answers import Answer, read_answer

HUMAN_COLUMNS = ("human_score", "human_scores", "human_rating")
BLANKS = {"", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "\\n"}

_UNDETERMINED = "und"  # BCP 47 for a language that is not stated.
_MODEL_KEYS = ("response_model_name", "model", "model_name")
_PERSON_KEYS = ("reviewer", "rater", "annotator")
_SUFFIXES = re.compile(r"(\.(json|jsonl|ndjson|txt|csv|tsv|xlsx))?(\.gz)?\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Response:
    place: str
    id: str
    model: str
    file: str
    """The file's path, where nothing else names the model: two folders may each hold a `responses.jsonl`."""
    turns: tuple[tuple[str, tuple[ToolCall, ...]], ...]
    """The text and the calls of each, as the file has them."""
    instance: Instance | None
    """None when the record holds only an id and a response."""
    people: dict[str, float]
    """Human scores, by person."""

    def answer(self, content: Content) -> Answer:
        return Answer.of([read_answer(text, content, tool_calls=calls) for text, calls in self.turns])


def read_responses(path: Path, root: Path) -> list[Response]:
    """Every record of the file. If none names its model, the file's name does; `root` is the workspace's folder."""
    rows = [(row, _model_of(row)) for row in _records(path)]
    if not rows:
        raise UserError(f"{path} holds no responses.", hint="Check that it is the right file.")
    named = any(model for _, model in rows)
    file = "" if named else _place_of(path, root)
    spellings: dict[str, str] = {}
    responses = []
    for row, model in rows:
        if named and not model:
            raise UserError(f"{row.place} names no model, and other records do.", hint="Add `model` to it.")
        name = spellings.setdefault(model.casefold(), model or _SUFFIXES.sub("", path.name) or path.name)
        responses.append(_response(row, name, file))
    return responses


def _records(path: Path) -> Iterable[JsonRow]:
    if extension(path) not in (".csv", ".tsv", ".xlsx", ".xlsm"):
        return read_json(path)
    rows = read_rows(path, ("id", "response"), optional=("tool_calls", *_MODEL_KEYS, *HUMAN_COLUMNS, *_PERSON_KEYS))
    return (JsonRow(place=f"{path}, row {row.number}", key=None, fields=_of_cells(row.cells)) for row in rows)


def _of_cells(cells: dict[str, str]) -> dict[str, Any]:
    """A table holds text, so the instance comes from the release."""
    fields: dict[str, Any] = {name: cell for name, cell in cells.items() if name not in Instance.model_fields}
    with suppress(ValueError, RecursionError):  # What is not JSON is refused with the other faults of tool calls.
        fields["tool_calls"] = json.loads(cells.get("tool_calls", "").strip() or "[]")
    return fields | {"id": cells["id"].strip()}


def _people(place: str, fields: dict[str, Any]) -> dict[str, float]:
    """`human_score` is one score, a list of them, or an object of them by person. So is `human_score_2` and so on."""
    person = next((str(fields[key]).strip() for key in _PERSON_KEYS if fields.get(key)), "")
    people = {}
    for key, given in fields.items():
        if (column := column_key(key)) not in HUMAN_COLUMNS and not column.startswith("human_score_"):
            continue
        if isinstance(given, list):
            given = {f"{column}_{number}": score for number, score in enumerate(given, 1)}
        for name, score in (given if isinstance(given, dict) else {person or column: given}).items():
            text = unicodedata.normalize("NFKC", str(score)).strip().casefold()
            if text in BLANKS:
                continue
            if not re.fullmatch(r"\d([.,]\d+)?(e[+-]?0+)?", text) or not 1 <= float(text.replace(",", ".")) <= 5:
                problem = f"{place}: the {key} {str(score)[:40]!r} is not a score from 1 to 5."
                raise UserError(problem, hint="Bring it to that scale, or leave it blank.")
            people[name.casefold()] = float(text.replace(",", "."))
    return people


def _place_of(path: Path, root: Path) -> str:
    """Relative where it can be, so that it survives moving the project and puts no home folder in a report."""
    path = path.resolve()
    return Path(os.path.relpath(path, root) if path.drive == root.drive else path).as_posix()


def _model_of(row: JsonRow) -> str:
    given = {key: row.fields[key] for key in _MODEL_KEYS if row.fields.get(key) is not None}
    for key, value in given.items():
        if not isinstance(value, str | int):
            raise UserError(f"{row.place} has no text under `{key}`.", hint="Give the model's name there.")
    names = {name.casefold(): name for value in given.values() if (name := str(value).strip())}
    if len(names) > 1:
        raise UserError(f"{row.place} names different models under {' and '.join(given)}.", hint="Keep one key.")
    return next(iter(names.values()), "")


def _response(row: JsonRow, model: str, file: str) -> Response:
    fields: dict[str, Any] = {"id": row.key, "language": _UNDETERMINED} | {
        name: value for name, value in row.fields.items() if value is not None
    }
    if type(fields["id"]) is int:
        fields["id"] = str(fields["id"])
    if not isinstance(fields["id"], str):
        raise UserError(f"{row.place} has no text under `id`.", hint="Add it, or remove the record.")
    instance = None
    if "score_rubric" in fields or {"input", "scoring"} <= fields.keys():
        # Files from other tools use these names for things of their own.
        own = {
            "metadata",
            "source_id",
            "localization",
            "source_hash",
            *["tags"] * (not isinstance(fields.get("tags"), list)),
        }
        try:
            instance = Instance.model_validate({n: fields[n] for n in (Instance.model_fields.keys() - own) & {*fields}})
        except ValidationError as error:
            raise UserError(f"{row.place}: {explain(error)}", hint="Fix that record.") from error
    return Response(
        row.place, fields["id"], model, file, _turns(row.place, fields), instance, _people(row.place, fields)
    )


def _turns(place: str, fields: dict[str, Any]) -> tuple[tuple[str, tuple[ToolCall, ...]], ...]:
    """`response` is a text, or one for each turn. `tool_calls` is the last turn's calls, or a list for each turn."""
    calls = fields.get("tool_calls", [])
    texts = fields.get("response", "" if "tool_calls" in fields else None)
    texts = ["" if text is None else text for text in texts] if isinstance(texts, list) else [texts]
    if not texts or not all(isinstance(text, str) for text in texts):
        raise UserError(
            f"{place} has no text under `response`.", hint="Give a text, or a list with one text for each turn."
        )
    if not (isinstance(calls, list) and calls and all(isinstance(own, list | None) for own in calls)):
        calls = [[]] * (len(texts) - 1) + [calls]
    hint = 'Write tool_calls as [{"name": "f", "arguments": {"x": 1}}], or as one such list for each turn.'
    if len(calls) != len(texts):
        raise UserError(f"{place} has {counted(len(texts), 'turn')}, and tool calls for {len(calls)}.", hint=hint)
    try:
        return tuple(zip(texts, (_calls().validate_python(own or []) for own in calls), strict=True))
    except ValidationError as error:
        raise UserError(f"{place}, under tool_calls: {explain(error)}", hint=hint) from error


@cache
def _calls() -> TypeAdapter[tuple[ToolCall, ...]]:
    return TypeAdapter(tuple[AnyToolCall, ...])
