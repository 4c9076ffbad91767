"""The JSON that a capable drafter writes, and the fields of an instance that it stands for.

Both SDKs refuse a schema with free-form objects, so schemas and arguments travel as JSON inside a string.
"""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, create_model

from rubricsmith.domain.instances import Rubric
from rubricsmith.domain.records import Text

Fields = dict[str, Any]


class Call(BaseModel):
    name: str
    arguments: str


class Turn(BaseModel):
    role: Literal["user", "assistant", "tool"]
    content: str
    tool_calls: list[Call]


class Function(BaseModel):
    name: str
    description: str
    parameters: str


class LaterTurn(BaseModel):
    input: str
    reference_answer: str


class Question(BaseModel):
    question: str
    essential: bool


class Item(BaseModel):
    question: str
    points: int
    tag: str


class Check(BaseModel):
    kind: Literal["exact", "choice", "math", "regex", "json_schema", "tool_calls", "python"]
    value: str


_PARTS: dict[str, Fields] = {
    "plan": {"plan": str},
    "outcome": {"reason": str, "outcome": Literal["translated", "adapted", "left_out"]},
    "opening": {"system_prompt": str, "input": Text},
    "texts": {"system_prompt": str, "input": str, "reference_answer": str},
    "solved": dict.fromkeys(("mistake", "solution", "program"), str),
    "tools": {"tools": list[Function]},
    "history": {"history": list[Turn]},
    "follow_ups": {"follow_ups": list[Text]},
    "answered_follow_ups": {"follow_ups": list[LaterTurn]},
    "rubric": dict.fromkeys(Rubric.model_fields, str),
    "questions": {"checklist": list[Question]},
    "items": {"checklist": list[Item]},
    "reworded_items": {"checklist": list[str]},
    "verifiers": {"verifiers": list[Check]},
    "new_verifiers": {"verifiers": list[Check] | None},
}
_VALUE_KEYS = {"regex": "pattern", "python": "code", "json_schema": "schema", "tool_calls": "calls"}


@cache
def schema_of(name: str, *parts: str) -> type[BaseModel]:
    """A reply that has just these parts, so that a model spends no tokens on those that the instance lacks."""
    fields: Fields = {field: (kind, ...) for part in parts for field, kind in _PARTS[part].items()}
    return create_model(name, **fields)


def fields_in(reply: BaseModel) -> Fields:
    """What the reply fills in, as a `Draft` reads it. The rubric may be only a part of one."""
    written = dict(reply)
    fields = {name: text for name in _PARTS["texts"] if (text := written.get(name, "")).strip()}
    fields |= {
        "score_rubric": {name: text for name in Rubric.model_fields if (text := written.get(name, "").strip())},
        "tools": [
            dict(tool, parameters=_json(tool.parameters, "a tool's parameters")) for tool in written.get("tools", ())
        ],
        "history": _history(written.get("history", [])),
        "follow_ups": [
            {"input": turn} if isinstance(turn, str) else dict(turn) for turn in written.get("follow_ups", ())
        ],
        "checklist": [_item(item) for item in written.get("checklist", ())],
    }
    fields = {name: value for name, value in fields.items() if value}
    if written.get("verifiers") is not None:
        fields["verifiers"] = list(_verifiers(written["verifiers"]))
    return fields


def _history(turns: list[Turn]) -> list[Fields]:
    if turns and (turns[0].role != "user" or turns[-1].role == "user"):
        raise ValueError("its history must start with the user's turn, and must not end with one")
    return [turn.model_dump() for turn in turns]


def _item(item: Question | Item) -> Fields:
    if isinstance(item, Question):
        return {"question": item.question, "weight": 2 if item.essential else 1}
    return {"question": item.question, "weight": item.points, "tags": [item.tag.strip()] if item.tag.strip() else []}


def _verifiers(checks: Iterable[Check]) -> Iterable[Fields]:
    for check in checks:
        is_json = check.kind in ("json_schema", "tool_calls")
        value = _json(check.value, f"a {check.kind} verifier") if is_json else check.value
        yield {"kind": check.kind, _VALUE_KEYS.get(check.kind, "value"): value}


def _json(text: str, what: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{what} must be JSON: {error}") from None
