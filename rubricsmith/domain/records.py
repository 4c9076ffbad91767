"""The base of every value that is read from a user's file or kept in the database."""

import difflib
import re
from collections.abc import Iterable
from functools import partial
from operator import eq
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator


def _require_text(value: str) -> str:
    if not value.strip():
        raise ValueError("must not be empty")
    return value


Text = Annotated[str, AfterValidator(_require_text)]

NOT_PROSE = "not prose"
"""Marks a field that `texts` leaves out, since nobody reads it as language."""
NOT_GRADED = "not graded"
"""Marks a field that neither a model under test nor a scorer is shown."""


class Record(BaseModel):
    """An immutable value that refuses keys it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)


class Versioned(Record):
    """A record that is hashed or released. A field at its default is not written, so adding one changes no hash."""

    always_written: ClassVar[frozenset[str]] = frozenset()
    """The fields that format 1 wrote even at their defaults. Never add to it."""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        for name, field in cls.model_fields.items():
            is_written = field.is_required() or name in cls.always_written
            field.exclude_if = None if is_written else partial(eq, field.get_default(call_default_factory=True))


class Settings(Record):
    """A record that people type by hand, so an unknown key is probably a misspelling."""

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, data: Any) -> Any:
        if isinstance(data, dict):
            for key in data:
                if key not in cls.model_fields:
                    raise ValueError(f"unknown key {key!r}. {suggest(str(key), cls.model_fields)}")
        return data


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists a few."""
    names = sorted(known)
    if nearest := difflib.get_close_matches(word, names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    if not names:
        return "None is defined."
    return f"Known: {', '.join(names[:24])}{', …' if len(names) > 24 else ''}."


def explain(error: ValidationError) -> str:
    """The first problem as `place: what is wrong.`, without the value, which might be a secret."""
    first = error.errors(include_input=False)[0]
    # pydantic also names the member of a union that it tried, as `function-after[...]` or `tuple[...]`.
    place = ".".join(str(part) for part in first["loc"] if not re.fullmatch(r"[a-z-]+\[.*\]", str(part)))
    problem = first["msg"].removeprefix("Value error, ")
    return (f"{place}: " if place else "") + problem + ("" if problem.endswith((".", "?")) else ".")
