"""A revision's content on its way into the database, and out of it."""

import json
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from rubricsmith.domain.instances import Content, Place
from rubricsmith.domain.records import explain
from rubricsmith.errors import UserError

_LOST = "[missing]"
_LONGEST_REMEMBERED = 30_000


def to_json(content: Content) -> str:
    """Validates it again, since `model_copy` and `model_construct` do not."""
    if not isinstance(content, Content):
        raise UserError(f"A {type(content).__name__} is not a Content.", hint="Nothing was changed.")
    try:
        fields = {name: value for name, value in vars(content).items() if name not in Place.model_fields}
        plain = Content.model_construct(**fields).model_dump(warnings=False)
        return Content.model_validate(fields | plain).model_dump_json()
    except ValueError as error:
        problem = explain(error) if isinstance(error, ValidationError) else "it is not valid Unicode."
        raise UserError(f"The content is not valid: {problem}", hint="Nothing was changed.") from error


def from_json(stored: str) -> Content:
    """Earlier versions stored edits unchecked. Such a revision is read with a marker in place of each invalid text."""
    try:
        return Content.model_validate_json(stored)
    except ValidationError:
        return _patched(json.loads(stored))


def from_json_again(stored: str) -> Content:
    """As `from_json`, for a reader that meets the same few texts many times."""
    return _remembered(stored) if len(stored) < _LONGEST_REMEMBERED else from_json(stored)


_remembered = lru_cache(maxsize=512)(from_json)


def is_valid(stored: str) -> bool:
    try:
        Content.model_validate_json(stored)
    except ValidationError:
        return False
    return True


def _patched(fields: dict[str, Any]) -> Content:
    """Each fault is mended in the gentlest way that works: the default, or else the marker, or else an empty part."""
    if fields.get("score_rubric"):
        fields.setdefault("scoring", "rubric")  # Or a lost rubric would hand the scoring to the checklist.
    while True:
        try:
            return Content.model_validate(fields)
        except ValidationError as error:
            fault = error.errors()[0]
        *path, name = fault["loc"]
        holder: Any = fields
        for step in path:
            holder = holder[step]
        if fault["type"] == "missing":
            holder[name] = _LOST
        elif holder[name] == _LOST and fault["type"] == "model_type":
            holder[name] = {}
        else:
            del holder[name]
