"""Runs one verifier on one answer."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

from . import quantities
from .final_answers import final_answer, is_choice, is_text
from .helper import Undecided, objection
from .sandbox import run_program
from .tool_calls import Call, objection_to_calls

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class Checked(NamedTuple):
    passed: bool | None
    """None is an abstention: the verifier crashed, or ran out of time or memory."""
    reason: str = ""
    """Why it did not pass."""


def verify(verifier: Mapping[str, Any], text: str, tool_calls: Sequence[Call] = ()) -> Checked:
    """`verifier` is as a release writes it. This blocks, and any thread may call it."""
    try:
        reason = _objection(verifier, text, tool_calls)
    except Undecided as error:
        return Checked(None, str(error))
    return Checked(not reason, reason)


def _objection(verifier: Mapping[str, Any], text: str, tool_calls: Sequence[Call]) -> str:
    kind = verifier["kind"]
    if kind in ("exact", "choice"):
        passed = (is_text if kind == "exact" else is_choice)(verifier["value"], text)
        return "" if passed else _wrong(final_answer(text), verifier["value"])
    if kind == "math":
        return _math(verifier["value"], text)
    if kind == "regex":
        return objection("regex", verifier["pattern"], text.strip())
    if kind == "json_schema":
        return _json_schema(verifier["schema"], text.strip())
    if kind == "tool_calls":
        return objection_to_calls(verifier["calls"], tool_calls)
    if kind == "python":
        return _python(verifier["code"], text)
    raise ValueError(f"unknown kind of verifier: {kind!r}")


def _math(expected: str, text: str) -> str:
    stated = quantities.stated(text, number=quantities.is_number(expected))
    if not stated:
        return "it gives no final answer"
    right = all(quantities.equals(expected, given, text) for given in stated)
    return "" if right else _wrong(" or ".join(stated), expected)


def _json_schema(schema: Mapping[str, Any], text: str) -> str:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"JSON has no {constant}")

    fenced = _FENCED.fullmatch(text)
    try:
        value = json.loads(fenced[1] if fenced else text, parse_constant=refuse)
        return objection("json_schema", schema, value)
    except (ValueError, RecursionError) as error:
        return f"it is not JSON ({error})"


def _python(code: str, text: str) -> str:
    # The name is one that the code's own variables will not replace.
    ran = run_program(f"{code}\n\nTrue if check(answer_to_check_) else False", {"answer_to_check_": text})
    if ran.failure:
        raise Undecided(ran.failure)
    return "" if ran.value else "check() returned false"


def _wrong(given: str, expected: str) -> str:
    return f"the final answer is {given[:100]!r}, not {expected[:100]!r}"
