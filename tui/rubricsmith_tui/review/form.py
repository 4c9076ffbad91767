"""An instance as the texts of a form, and back. A field that was not touched keeps its exact characters."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import RootModel, ValidationError

from rubricsmith.domain import ChecklistItem, Content, suggest
from rubricsmith.errors import UserError
from rubricsmith.files import dump_yaml, parse_yaml
from rubricsmith_tui.text import visible

RUBRIC = {"criteria": "Criteria", **{f"score{score}_description": f"Score {score}" for score in range(1, 6)}}
PROSE = ("system_prompt", "input", "reference_answer")
OTHER = "other"
TITLES = {
    "system_prompt": "System prompt",
    "tools": "Tools",
    "history": "History",
    "input": "Input",
    "reference_answer": "Reference answer",
    "follow_ups": "Follow-ups",
    **RUBRIC,
    "checklist": "Checklist",
    "verifiers": "Verifiers",
    OTHER: "Other fields",
}
HINTS = {
    "tools": "YAML: name, description, parameters",
    "history": "YAML: role, content",
    "follow_ups": "YAML: input, reference_answer",
    "checklist": "a yes/no question a line; start it with [2], [-3] or [2; tag, tag]",
    "verifiers": "YAML, as in: - {kind: math, value: 18}",
    OTHER: "YAML: scoring, tags, metadata, or a field that has no box here",
}
_LISTS = ("tools", "history", "follow_ups", "verifiers")
_WEIGHTED = re.compile(r"(?:\[([-+−]?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)(?: *;([^\]]*))?\] +)?(.*)")


class FieldError(UserError):
    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


def texts_of(content: Content) -> dict[str, str]:
    """Tools, turns and the rubric have boxes only if the instance has them."""
    values = content.model_dump(mode="json")
    texts = {name: getattr(content, name) for name in PROSE} | dict(content.score_rubric or ())
    texts |= {"checklist": "\n".join(map(_line, content.checklist)), "verifiers": ""}
    texts |= {name: dump_yaml(values[name]) for name in _LISTS if name in values}
    others = {name: values[name] for name in _without_a_box(content) if name in values}
    texts[OTHER] = dump_yaml({"scoring": content.scoring} | others)
    return {name: visible(texts[name]) for name in TITLES if name in texts}


def with_changes(content: Content, changes: Mapping[str, str]) -> Content:
    """`changes` holds the form's text of each field that differs from `texts_of(content)`."""
    values: dict[str, Any] = content.model_dump(mode="json") | {"scoring": content.scoring}
    for name, text in changes.items():
        if name in PROSE:
            values[name] = _restored(text, getattr(content, name))
        elif name in RUBRIC:
            values["score_rubric"][name] = _restored(text, values["score_rubric"][name])
        elif name == "checklist":
            values[name] = _checklist(text, content)
        elif name == OTHER:
            others = _others(text, content, values)
            values = {key: value for key, value in values.items() if key not in _without_a_box(content)} | others
        else:
            values[name] = _yaml(name, _restored(text, dump_yaml(values.get(name)))) or []
    if content.score_rubric and not "".join(values["score_rubric"].values()).strip():
        del values["score_rubric"]
    try:
        return Content.model_validate(values)
    except ValidationError as error:
        raise _explained(error, content) from error


def box_for(field: str, content: Content) -> str:
    """The box that holds a field, given by its dotted name."""
    top, *inner = field.split(".")
    if top == "score_rubric" and content.score_rubric:
        return inner[0] if inner and inner[0] in RUBRIC else "criteria"
    return top if top in TITLES and top not in _without_a_box(content) else OTHER


def _without_a_box(content: Content) -> list[str]:
    absent = [name for name in ("tools", "history", "follow_ups", "score_rubric") if not getattr(content, name)]
    return [name for name in Content.model_fields if name in absent or name not in (*TITLES, "score_rubric")]


def _others(text: str, content: Content, before: Mapping[str, Any]) -> dict[str, Any]:
    names = _without_a_box(content)
    others = _yaml(OTHER, _restored(text, dump_yaml([before.get(name) for name in names])))
    if not isinstance(others, dict):
        raise FieldError(f"{TITLES[OTHER]} must be lines of `name: value`.", OTHER)
    if unknown := next((name for name in others if name not in names), None):
        raise FieldError(f"{TITLES[OTHER]} cannot hold {unknown!r}. {suggest(unknown, names)}", OTHER)
    return others


def _yaml(name: str, text: str) -> Any:
    try:
        return parse_yaml(text, RootModel[Any], name=TITLES[name]).root
    except UserError as error:
        raise FieldError(error.message, name) from error


def _explained(error: ValidationError, content: Content) -> FieldError:
    first = error.errors()[0]
    box = box_for(".".join(map(str, first["loc"])), content)
    problem = first["msg"].removeprefix("Value error, ").rstrip(".")
    if box in (*PROSE, *RUBRIC):
        return FieldError(f"{TITLES[box]} {problem}.", box)
    place = (f"item {part + 1}" if isinstance(part, int) else part for part in first["loc"] if part != box)
    return FieldError(f"{', '.join([TITLES[box], *place])}: {problem}{'' if problem.endswith('?') else '.'}", box)


def _line(item: ChecklistItem) -> str:
    question, tags = " ".join(item.question.splitlines()), f"; {', '.join(item.tags)}" if item.tags else ""
    return f"[{item.weight:g}{tags}] {question}" if item.weight != 1 or tags or question.startswith("[") else question


def _checklist(text: str, content: Content) -> list[object]:
    untouched = {visible(_line(item)).strip(): item for item in content.checklist}

    def read(line: re.Match[str]) -> object:
        weight = (line[1] or "1").replace(",", ".").replace("−", "-")
        tags = [tag.strip() for tag in (line[2] or "").split(",") if tag.strip()]
        return untouched.get(line[0]) or {"weight": weight, "tags": tags, "question": line[3]}

    return [read(line) for typed in text.split("\n") if typed.strip() and (line := _WEIGHTED.match(typed.strip()))]


def _restored(typed: str, original: str) -> str:
    """Turns the pictures of the original's control characters back into them, and keeps its line ends."""
    for character in set(original.replace("\r\n", "\n")):
        if (picture := visible(character)) not in original:
            typed = typed.replace(picture, character)
    return typed.replace("\n", "\r\n") if 0 < original.count("\r\n") == original.count("\n") else typed
