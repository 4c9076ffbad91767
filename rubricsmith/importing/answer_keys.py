"""How a row says that it is scored: a rubric, a checklist, verifiers, or an answer that can be checked."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from string import ascii_uppercase
from typing import Any

from rubricsmith.domain.instances import Rubric
from rubricsmith.domain.messages import ToolCall
from rubricsmith.files.tables import column_key
from rubricsmith.importing.assertions import read_assertions
from rubricsmith.importing.cells import Cells, decoded, is_blank, structure_of, text_of, without_nulls
from rubricsmith.importing.choices import Choices, Numbering, read_choices
from rubricsmith.importing.constraints import read_constraints
from rubricsmith.importing.prompts import Asked
from rubricsmith.scoring.portable.final_answers import boxed

RUBRIC_NAMES = {"criteria": "criteria"} | {
    spelling.format(score): f"score{score}_description"
    for score in range(1, 6)
    for spelling in ("score{}_description", "score_{}_description", "score{}", "score_{}")
}
# What a right answer must state, and then what is only an example of a good one.
_KEYS = (
    *("final_answer", "answer", "correct_answer", "gold_answer", "expected_answer", "answer_number", "ideal", "target"),
    *("ground_truth", "gold", "answers", "expected", "possible_answer"),
)
_EXAMPLES = (
    *("reference_answer", "solution", "reference", "references", "expected_output", "ideal_completion"),
    *("ideal_completions_data", "ideal_response", "reference_response", "best_answer", "output", "response"),
    *("completion", "targets"),
)
ANSWERS = (*_KEYS, *_EXAMPLES)
_MATCHED_EXACTLY = ("ideal", "target")
_CALLS = ("ground_truth", "possible_answer", "answers", "expected_tool_calls", "expected_tools", "tool_calls")
_CHECKLISTS = ("checklist", "rubrics", "rubric_items", "grading_criteria", "decomposed_questions")
_ITEM_TEXTS = ("question", "criterion", "criteria", "text", "description", "requirement")
_ITEM_WEIGHTS = ("weight", "points", "score")
_SHORT_ANSWER_WORDS = 25

_NUMBER = r"[-−]?\$?(?:\d{1,3}(?:,\d{3})+|0\d{0,2}|[1-9]\d*)(?:\.\d+)?(?:/\d+|[eE][-+]?\d{1,3})?"
_LAST_LINE = re.compile(rf"(?:^|\n)\s*(?:####|A:) *({_NUMBER})\s*\Z|#### *({_NUMBER})\s*\Z")
_WIDE = re.compile("[０-９．，－]+")
_LEVELS = re.compile(
    r"\s*\[?(.+?)\]?" + "".join(rf"\s*\n\s*Score {n}:\s*(.+?)" for n in range(1, 6)) + r"\s*", re.DOTALL
)


def read_scoring(cells: Cells, asked: Asked, numbering: Callable[[], Numbering]) -> dict[str, Any]:
    """The fields of a `Draft` that concern the answer. Options are added to the input of `asked`."""
    rubric, checklist = _rubric(cells)
    checklist += _checklist(cells)
    verifiers = [without_nulls(decoded(verifier)) for verifier in cells.structure("verifiers", list)]
    for more_verifiers, more_items in (read_assertions(cells), read_constraints(cells)):
        verifiers, checklist = verifiers + more_verifiers, checklist + more_items
    verifiers += _expected_calls(cells, asked)
    is_scored = bool(rubric or checklist or verifiers)
    reference = ""
    if choices := read_choices(cells):
        reference, chosen = _chosen(cells, asked, choices, numbering, is_scored)
        verifiers += chosen
    else:
        keys, column = _answer_key(cells) if not (is_scored or asked.follow_ups) else ([], "")
        reference = _reference(cells, asked) or next(iter(keys), "")
        if not (is_scored or asked.follow_ups):
            verifiers, checklist = _from_answer(asked.input, keys, column, reference)
            cells.is_bare_answer = True
    fields = {"reference_answer": reference, "score_rubric": rubric, "checklist": checklist, "verifiers": verifiers}
    return fields | ({"scoring": cells.text("scoring").strip().casefold()} if cells.first("scoring") else {})


def _rubric(cells: Cells) -> tuple[dict[str, str] | None, list[Any]]:
    """A `rubric` may also be a list of criteria, or one in words. Those make a checklist."""
    loose = decoded(cells.peek("rubric")) if cells.first("rubric") and not cells.first("score_rubric") else None
    if isinstance(loose, list):
        return None, _items(cells, "rubric")
    if isinstance(loose, str) and not loose.lstrip().startswith("{"):
        levels = _LEVELS.fullmatch(cells.text("rubric")) if len(loose) < 20_000 and loose.count("Score ") < 20 else None
        cells.take("rubric")
        return (dict(zip(Rubric.model_fields, levels.groups(), strict=True)), []) if levels else (None, [_item(loose)])
    nested = cells.structure("score_rubric" if loose is None else "rubric", dict)
    given = {RUBRIC_NAMES.get(column_key(str(key)), key): value for key, value in nested.items()}
    if not nested and isinstance(decoded(cells.peek("criteria")), list) and "score1_description" not in cells:
        return None, _items(cells, "criteria")
    flat = {name: cells.take(name) for name in Rubric.model_fields}
    texts = {name: text_of(flat[name] if is_blank(given.get(name)) else given[name], name) for name in flat}
    missing = [name for name, text in texts.items() if not text.strip()]
    if len(missing) == len(texts) and all(map(is_blank, given.values())):
        return None, []
    if not nested and "score1_description" not in cells and missing == list(texts)[1:]:
        return None, [_item(texts["criteria"])]
    if missing:
        raise ValueError(f"{missing[0]}: it is missing or empty, and a rubric needs its criteria and all five scores")
    return texts, []


def _checklist(cells: Cells) -> list[Any]:
    column = cells.first(*_CHECKLISTS)
    value = cells.peek(column)
    if isinstance(value, str) and not value.lstrip().startswith(("[", "{")):
        lines = (re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", line).strip() for line in cells.text(column).splitlines())
        return list(map(_item, structure_of([line for line in lines if line], column, list)))
    return _items(cells, column)


def _items(cells: Cells, column: str) -> list[Any]:
    items = []
    for given in map(without_nulls, cells.structure(column, list)):
        if not isinstance(given, dict):
            items.append(_item(given))
            continue
        text, weight = (next((key for key in keys if key in given), keys[0]) for keys in (_ITEM_TEXTS, _ITEM_WEIGHTS))
        cells.passed_over += [f"{column}.{key}" for key in given if key not in (text, weight, "tags")]
        items.append({"question": given.get(text), "weight": given.get(weight, 1), "tags": given.get("tags", ())})
    return items


def _item(question: object) -> dict[str, Any]:
    return {"question": question}


def _chosen(
    cells: Cells, asked: Asked, choices: Choices, numbering: Callable[[], Numbering], is_scored: bool
) -> tuple[str, list[Any]]:
    if choices.listed() not in asked.input:
        asked.input += f"\n\n{choices.listed()}"
    # Hidden test sets mark a missing answer with -1.
    if is_blank(choices.answer) or (str(choices.answer) == "-1" and "-1" not in choices.options):
        return "", []
    counting = numbering() if choices.is_numbered else "from 0"
    is_mmlu = "subject" in cells and choices.column == "answer" and isinstance(decoded(cells.peek("choices")), list)
    right = choices.right("from 0" if counting == "unclear" and is_mmlu else counting)
    if not right and not is_scored:
        raise ValueError(f"{choices.column}: {str(choices.answer)[:40]!r} is not among the options")
    if not right:
        return _reference(cells, asked), []
    cells.take(choices.column)
    reference = cells.text("reference_answer") or "\n".join(map(choices.option, right))
    return reference, [{"kind": "choice", "value": ", ".join(ascii_uppercase[place] for place in right)}]


def _answer_key(cells: Cells) -> tuple[list[str], str]:
    """The answers that are accepted, and their column."""
    column = cells.first(*_KEYS)
    value = cells.peek(column)
    listed = decoded(value)
    if column == "answers" or (column == "ideal" and isinstance(listed, list) and set(map(type, listed)) == {str}):
        value = listed
    if isinstance(value, dict):
        value = value.get("text") or [*filter(None, [value.get("value")]), *(value.get("aliases") or ())]
    accepted = value if isinstance(value, list) else [value]
    if not column or not accepted or any(isinstance(each, dict | list) or is_blank(each) for each in accepted):
        return [], ""
    cells.take(column)
    texts = ("Yes" if each is True else "No" if each is False else str(each) for each in accepted)
    return list(dict.fromkeys(texts)), column


def _reference(cells: Cells, asked: Asked) -> str:
    """A list has a reference for each turn. An object has one under a known key, or under a model's name."""
    if cells.first("reference_answer") and not isinstance(cells.peek("reference_answer"), list):
        return cells.text("reference_answer")
    for column in (name for name in (*_EXAMPLES, *_KEYS) if cells.first(name)):
        value = cells.peek(column)
        if asked.follow_ups or column in ("references", "ideal_completions_data"):
            value = decoded(value)
        if isinstance(value, dict):
            value = value.get("ideal_completion") or (next(iter(value.values())) if column == "references" else None)
        texts = value if isinstance(value, list) else [value]
        if not all(type(text) in (str, int, float) for text in texts) or not texts:
            continue
        if len(texts) <= 1 + len(asked.follow_ups) and not _holds_more(cells.peek(column)):
            cells.take(column)
        for follow_up, text in zip(asked.follow_ups, texts[1:], strict=False):
            follow_up.setdefault("reference_answer", str(text))
        return str(texts[0])
    return str(asked.reply.get("content", ""))


def _holds_more(value: object) -> bool:
    return isinstance(value, dict) and len(value) > 1


def _from_answer(question: str, keys: list[str], column: str, reference: str) -> tuple[list[Any], list[Any]]:
    """Verifiers or a checklist for a row that has only an answer. A long one needs a rubric first."""
    key = keys[0].strip() if len(keys) == 1 else ""
    # A year is a fact, and an answer names it among other dates.
    is_year = re.fullmatch(r"[12]\d{3}", key) and re.search(r"(?i)\b(what|which) year\b|^when\b", question)
    if (
        re.fullmatch(_NUMBER, number := unicodedata.normalize("NFKC", key) if _WIDE.fullmatch(key) else key)
        and not is_year
    ):
        return [{"kind": "math", "value": number.replace("$", "")}], []
    if (final := _final_number(key or reference)) is not None:
        return [{"kind": "math", "value": final}], []
    is_short = all(len(each.split()) <= _SHORT_ANSWER_WORDS and len(each) <= 200 for each in keys)
    if not keys or not is_short:
        return [], []
    if re.search(r"\\[a-z]{2,}|\w\^[\w{]", key) or (key and boxed(reference) == key):
        return [{"kind": "math", "value": key.strip("$")}], []
    if re.fullmatch(r"\(?[A-J]\)?", key):
        return [{"kind": "choice", "value": key.strip("()")}], []
    if key and column in _MATCHED_EXACTLY and len(key.split()) <= 3:
        return [{"kind": "exact", "value": key}], []
    # A fact can be worded in many ways, which only a judge can tell apart from a wrong one.
    accepted = " or ".join(f'"{each.strip()}"' for each in keys[:20])
    return [], [_item(f"Does the response give {accepted} as its answer, in any wording, and no conflicting answer?")]


def _final_number(worked: str) -> str | None:
    if found := _LAST_LINE.search(worked[-200:]):
        return (found[1] or found[2]).replace("$", "")
    return (boxed(worked) or "").strip() or None


def _expected_calls(cells: Cells, asked: Asked) -> list[Any]:
    """Without tools to offer, no model could make them, so they are left for the metadata."""
    if not asked.tools:
        if calls := asked.reply.get("tool_calls"):
            cells.leave("tool_calls", calls)
        return []
    calls = asked.reply.get("tool_calls")
    for column in () if calls else (name for name in _CALLS if cells.first(name)):
        given = decoded(cells.peek(column))
        if isinstance(given, list) and all(isinstance(call, dict) for call in given):
            calls = cells.structure(column, list)
            break
    return [{"kind": "tool_calls", "calls": list(map(_expected_call, calls))}] if calls else []


def _expected_call(call: Any) -> Any:
    """`{NAME: {ARGUMENT: [allowed values]}}`, or one call as a model made it."""
    if not isinstance(call, dict):
        return call
    call = call["function"] if isinstance(call.get("function"), dict) else call
    if not isinstance(call.get("name"), str):
        name, allowed = next(iter(call.items()), ("", {}))
        return {"name": name, "arguments": allowed} if len(call) == 1 else call
    given: Any = next((call[key] for key in ("arguments", "input_parameters", "input", "args") if call.get(key)), {})
    arguments = ToolCall.read(call["name"], given).arguments
    if not isinstance(arguments, Mapping):
        raise ValueError(f"tool_calls: the arguments of {call['name'][:40]!r} are not a JSON object")
    return {"name": call["name"], "arguments": {name: [value] for name, value in arguments.items()}}
