"""Compares the calls that a model made with the expected ones, whose arguments list their allowed values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

Call = Mapping[str, Any]
"""`{name, arguments}`"""


def objection_to_calls(expected: Sequence[Call], made: Sequence[Call]) -> str:
    """Nothing, if the two pair off in some order."""
    if len(expected) != len(made):
        return f"the number of calls is {len(made)}, not {len(expected)}"
    objections = [[_objection(wanted, call) for call in made] for wanted in expected]
    partner: dict[int, int] = {}

    def pair(wanted: int, tried: set[int]) -> bool:
        """A call may fit several expected ones, so an earlier pair may have to give way."""
        for call, objection in enumerate(objections[wanted]):
            if not objection and call not in tried:
                tried.add(call)
                if call not in partner or pair(partner[call], tried):
                    partner[call] = wanted
                    return True
        return False

    unpaired = [wanted for wanted in range(len(expected)) if not pair(wanted, set())]
    if not unpaired:
        return ""
    spare = (call for call in range(len(made)) if call not in partner)
    return objections[unpaired[0]][min(spare, key=lambda call: made[call]["name"] != expected[unpaired[0]]["name"])]


def example_call(expected: Call) -> dict[str, Any]:
    """A call that passes: it has the first allowed value of each argument."""
    return {"name": expected["name"], "arguments": _example(expected.get("arguments", {}))}


def _example(allowed: Any) -> Any:
    if _lists_values(allowed):
        given = {name: [value for value in values if value != ""] for name, values in allowed.items()}
        return {name: _example(values[0]) for name, values in given.items() if values}
    return [_example(part) for part in allowed] if isinstance(allowed, list) else allowed


def _objection(expected: Call, call: Call) -> str:
    if call["name"] != expected["name"]:
        return f"it called {call['name']}, not {expected['name']}"
    if not isinstance(call["arguments"], dict):
        return f"the arguments of {call['name']} are not a JSON object"
    problem = _objection_to_arguments(expected.get("arguments", {}), call["arguments"])
    return problem and f"in {call['name']}, {problem}"


def _objection_to_arguments(allowed: Mapping[str, list[Any]], given: Mapping[str, Any]) -> str:
    for name, value in given.items():
        if name not in allowed:
            return f"{name} is not expected"
        if not any(_fits(option, value) for option in allowed[name]):
            return f"{name} must not be {repr(value)[:100]}"
    missing = (name for name, values in allowed.items() if name not in given and values and "" not in values)
    return next((f"{name} is missing" for name in missing), "")


def _lists_values(allowed: Any) -> bool:
    return isinstance(allowed, dict) and all(isinstance(values, list) for values in allowed.values())


def _fits(allowed: Any, value: Any) -> bool:
    if isinstance(allowed, dict) and isinstance(value, dict):
        # An object inside an argument may list its own allowed values, as BFCL's do.
        if _lists_values(allowed) and not _objection_to_arguments(allowed, value):
            return True
        return allowed.keys() == value.keys() and all(_fits(allowed[name], value[name]) for name in allowed)
    if isinstance(allowed, list) and isinstance(value, list):
        return len(allowed) == len(value) and all(map(_fits, allowed, value))
    if isinstance(allowed, str) and isinstance(value, str):
        return "".join(allowed.casefold().split()) == "".join(value.casefold().split())
    return bool(allowed == value) and isinstance(allowed, bool) == isinstance(value, bool)
