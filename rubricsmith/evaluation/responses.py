"""Reads a file of answers that were made elsewhere."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rubricsmith.domain.instances import Instance
from rubricsmith.domain.records import explain
from rubricsmith.errors import UserError
from rubricsmith.files.json_files import JsonRow, read_json

_UNDETERMINED = "und"  # BCP 47 for a language that is not stated.
_MODEL_KEYS = ("response_model_name", "model", "model_name")
_SUFFIXES = re.compile(r"(\.(json|jsonl|ndjson|txt))?(\.gz)?\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Response:
    place: str
    id: str
    model: str
    file: str
    """The file's path, where nothing else names the model: two folders may each hold a `responses.jsonl`."""
    text: str
    instance: Instance | None
    """None when the record holds only an id and a response."""


def read_responses(path: Path, root: Path) -> list[Response]:
    """Every record of the file. If none names its model, the file's name does; `root` is the workspace's folder."""
    rows = [(row, _model_of(row)) for row in read_json(path)]
    if not rows:
        raise UserError(f"{path} holds no responses.", hint="Check that it is the right file.")
    named = any(model for _, model in rows)
    file = "" if named else _place_of(path, root)
    spellings: dict[str, str] = {}
    responses: dict[tuple[str, str], Response] = {}
    for row, model in rows:
        if named and not model:
            raise UserError(f"{row.place} names no model, and other records do.", hint="Add `model` to it.")
        name = spellings.setdefault(model.casefold(), model or _SUFFIXES.sub("", path.name) or path.name)
        response = _response(row, name, file)
        if responses.setdefault((response.id, name), response) is not response:
            raise UserError(f"{row.place} is a second response of {name} to {response.id}.", hint="Keep one.")
    return list(responses.values())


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
    for name in ("id", "response"):
        if not isinstance(fields.get(name), str):
            raise UserError(f"{row.place} has no text under `{name}`.", hint="Add it, or remove the record.")
    instance = None
    if "score_rubric" in fields:
        try:
            instance = Instance.model_validate({name: fields[name] for name in Instance.model_fields if name in fields})
        except ValidationError as error:
            raise UserError(f"{row.place}: {explain(error)}", hint="Fix that record.") from error
    return Response(row.place, fields["id"], model, file, fields["response"], instance)
