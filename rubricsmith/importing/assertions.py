"""promptfoo's assertions as verifiers and checklist items."""

import re
from typing import Any

from rubricsmith.importing.cells import Cells, decoded, structure_of

COLUMN = "assert"
"""`__expected`, `__expected1` and so on are read as `assert`, `assert_1` and so on."""

_JUDGED = {
    **dict.fromkeys(("llm-rubric", "grade", "model-graded-closedqa", "g-eval"), "{}"),
    **dict.fromkeys(("factuality", "model-graded-factuality"), "Is the response factually consistent with this? {}"),
    "similar": "Does the response mean the same as this? {}",
}
_TEXTS = ("equals", "starts-with", "regex", *(i + "contains" + n for i in ("", "i") for n in ("", "-any", "-all")))
_OTHERS = (
    "javascript|fn|eval|python|ruby|file|webhook|latency|cost|perplexity(?:-score)?|levenshtein|bleu|gleu|meteor|"
    "rouge-n|classifier|moderation|guardrails|select-best|answer-relevance|word-count|finish-reason|"
    "(?:is|contains|context)-[a-z-]+"
)
_IN_A_CELL = re.compile(
    rf"((?:not-)?(?:{'|'.join([*_JUDGED, *_TEXTS])}|{_OTHERS}))(?:\([\d.]+\))?(?::(.*))?", re.DOTALL
)


def read_assertions(cells: Cells) -> tuple[list[Any], list[Any]]:
    """If one cannot be carried over, none is: the others alone would pass answers that the test fails."""
    columns = [name for name in cells if re.fullmatch(rf"{COLUMN}(_\d+)?", name)]
    if (prefixed := _IN_A_CELL.fullmatch(str(cells.peek("expected")))) and prefixed[2]:
        columns.append("expected")
    verifiers, checklist = [], []
    for assertion in (each for name in columns if cells.first(name) for each in _listed(cells.peek(name), name)):
        kind, value = str(assertion.get("type")).strip().casefold(), assertion.get("value")
        usable = not assertion.get("transform") and not re.match(r"file://|.*\{\{", str(value))
        if usable and kind in _JUDGED and isinstance(value, str):
            checklist.append({"question": _JUDGED[kind].format(value), "weight": assertion.get("weight") or 1})
        elif usable and (verifier := _verifier(kind, value)):
            verifiers.append(verifier)
        else:
            cells.notes.append(f"An assertion of type {kind[:40]} cannot be carried over, so it is kept in metadata")
            return [], []
    for name in columns:
        cells.take(name)
    return verifiers, checklist


def _listed(value: Any, column: str) -> list[dict[str, Any]]:
    given = decoded(value)
    if isinstance(given, list) and given and all(isinstance(each, dict) and "type" in each for each in given):
        return list(structure_of(given, column, list))
    if found := _IN_A_CELL.fullmatch(str(value).strip()):
        return [{"type": found[1], "value": found[2] and found[2].strip()}]
    return [{"type": "equals", "value": str(value)}]


def _verifier(kind: str, value: Any) -> dict[str, Any] | None:
    if kind == "is-json" and isinstance(schema := decoded(value) or {}, dict):
        return {"kind": "json_schema", "schema": schema}
    plain = kind.removeprefix("not-")
    if plain not in _TEXTS or value is None or isinstance(value, dict):
        return None
    if kind == "equals":
        return {"kind": "exact", "value": str(value)}
    several = value if isinstance(value, list) else str(value).split(",") if plain.endswith(("-any", "-all")) else []
    texts = [re.escape(str(text).strip()) for text in several] or [re.escape(str(value))]
    # Each is matched from the start of the answer, so that it can be negated.
    pattern = {
        "equals": rf"\s*{texts[0]}\s*\Z",
        "starts-with": texts[0],
        "regex": rf"[\s\S]*?(?:{value})",
    }.get(plain)
    if pattern is None and plain.endswith("-all"):
        pattern = "".join(rf"(?=[\s\S]*{text})" for text in texts)
    pattern = pattern or rf"[\s\S]*?(?:{'|'.join(texts)})"
    if kind in ("regex", "contains", "icontains"):
        pattern = str(value) if kind == "regex" else texts[0]
    else:
        pattern = rf"\A{pattern}" if kind == plain else rf"\A(?!{pattern})"
    return {"kind": "regex", "pattern": "(?i)" * plain.startswith("i") + pattern}
