"""Reads a BiGGen responses file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rubricsmith.errors import UserError
from rubricsmith.formats.json_files import JsonRow, read_json
from rubricsmith.instances import Instance
from rubricsmith.records import explain

_UNDETERMINED = "und"  # BCP 47 for a language that is not stated.


@dataclass(frozen=True)
class Response:
    place: str
    id: str
    model: str
    text: str
    instance: Instance | None
    """None when the record holds only an id and a response."""


def read_responses(path: Path) -> list[Response]:
    """Every record of the file; one without `response_model_name` is credited to the file's name."""
    responses: dict[tuple[str, str], Response] = {}
    for row in read_json(path):
        response = _response(row, path.name.partition(".")[0])
        if responses.setdefault((response.id, response.model), response) is not response:
            raise UserError(f"{row.place} is a second response of {response.model} to {response.id}.", hint="Keep one.")
    if not responses:
        raise UserError(f"{path} holds no responses.", hint="Check that it is the right file.")
    return list(responses.values())


def _response(row: JsonRow, default_model: str) -> Response:
    fields: dict[str, Any] = {"id": row.key, "language": _UNDETERMINED} | {
        name: value for name, value in row.fields.items() if value is not None
    }
    fields.setdefault("response_model_name", default_model)
    for name in ("id", "response", "response_model_name"):
        if not isinstance(fields.get(name), str):
            raise UserError(f"{row.place} has no text under `{name}`.", hint="Add it, or remove the record.")
    instance = None
    if "score_rubric" in fields:
        try:
            instance = Instance.model_validate({name: fields[name] for name in Instance.model_fields if name in fields})
        except ValidationError as error:
            raise UserError(f"{row.place}: {explain(error)}", hint="Fix that record.") from error
    return Response(row.place, fields["id"], fields["response_model_name"], fields["response"], instance)
