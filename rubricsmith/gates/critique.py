"""What a critic may find wrong with an instance, and what its word alone is worth."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, Literal, get_args

from pydantic import BaseModel, JsonValue, field_validator, model_validator

from rubricsmith.domain.findings import Finding, Replacement, Severity, fixed
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.domain.instances import Content
from rubricsmith.domain.languages import base_language
from rubricsmith.domain.phrasing import shortened
from rubricsmith.domain.tasks import Oddity, TaskSpec

Fault = Literal[
    "wrong_reference",
    "rubric_contradicts_reference",
    "unsolvable_input",
    "leftover_detail",
    "off_task",
    "rubric_overreach",
    "goes_out_of_date",
    "trivial",
    "unsupported_citation",
    "unnatural_language",
]
Part = Literal[
    "system_prompt",
    "history",
    "input",
    "follow_ups",
    "tools",
    "reference_answer",
    "score_rubric",
    "checklist",
    "verifiers",
]

ABOUT_TASK_FIT: set[Fault] = {"off_task", "trivial"}
_ONLY_FLAG: set[Fault] = {"trivial", "unsupported_citation", "unnatural_language"}
# These spoil an instance without putting any answer in the wrong place.
_NEED_NO_EFFECT: set[Fault] = {*_ONLY_FLAG, "off_task"}
_EXCUSED_BY: dict[Fault, set[Oddity]] = {
    "unsolvable_input": {"unanswerable", "ambiguous"},
    "goes_out_of_date": {"time_sensitive"},
}
_TELLING_QUOTE = 10
# What the prompt puts before a rubric's levels and a checklist's items.
_LABEL = re.compile(r"\b(?:Score [1-5]|Criteria|A fault): ?|\d+\. \[[-+][\d.]+\] ?")
_PARTS_BY_WORD = {
    "follow": "follow_ups",
    **dict.fromkeys(("history", "earlier"), "history"),
    "verifier": "verifiers",
    "tool": "tools",
    "checklist": "checklist",
    **dict.fromkeys(("rubric", "score", "criteria"), "score_rubric"),
    "reference": "reference_answer",
    "system": "system_prompt",
    "input": "input",
}


def _completed(fields: Any, **defaults: object) -> Any:
    """Providers want every field of a schema to be required, but replies to an earlier prompt lack some."""
    if not isinstance(fields, dict):
        return fields
    return defaults | {name: value for name, value in fields.items() if value is not None}


def part_named(name: object) -> object:
    """A server that cannot enforce the schema lets "rubric" through, which is no reason to ask again."""
    return next((part for word, part in _PARTS_BY_WORD.items() if word in str(name).casefold()), name)


class Observation(BaseModel):
    """A fault as either critic reports it."""

    kind: Fault
    field: Part
    quote: str
    explanation: str
    effect: Literal["right_answer_loses", "wrong_answer_gains", "none"]
    consequence: str

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, fields: Any) -> Any:
        return _completed(fields, effect="right_answer_loses", consequence="", trial_answer="", fix=[])

    _read_loosely = field_validator("field", mode="before")(part_named)

    @property
    def matters(self) -> bool:
        return self.effect != "none" or self.kind in _NEED_NO_EFFECT


class Change(BaseModel):
    old: str
    new: str


class Problem(Observation):
    trial_answer: str
    fix: list[Change]


class Critique(BaseModel):
    analysis: str
    reference_result: str
    attempt: Literal["same", "different", "not_comparable"]
    problems: list[Problem]

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, fields: Any) -> Any:
        return _completed(fields, reference_result="", attempt="not_comparable")

    @field_validator("reference_result", mode="before")
    @classmethod
    def _as_text(cls, result: object) -> object:
        return str(result) if isinstance(result, int | float) else result


def faults_to_seek(task: TaskSpec, gates: Gates, *, language: str, grounded: bool) -> list[Fault]:
    irrelevant = {fault for fault, oddities in _EXCUSED_BY.items() if oddities & set(task.intended)}
    if not gates.filter_too_easy:
        irrelevant.add("trivial")
    if not grounded:
        irrelevant.add("unsupported_citation")
    if base_language(language) == "en":
        irrelevant.add("unnatural_language")
    return [fault for fault in get_args(Fault) if fault not in irrelevant]


def suspicion(problem: Problem, content: Content, sought: list[Fault]) -> Finding:
    """One critic's word is a warning at most."""
    severity: Severity = "warning"
    remark = problem.consequence
    if problem.kind not in sought:
        severity, remark = "note", "(This is no fault in this task.)"
    elif not problem.matters:
        severity, remark = "note", "(It would change no score.)"
    elif not quotes(problem.quote, content):
        remark = "(The critic's quotation is not in the instance.)"
    return Finding(
        check=problem.kind,
        severity=severity,
        message=f"{problem.explanation} {remark}".strip(),
        quote=shortened(problem.quote),
        field=problem.field,
        fix=_fix(problem, content),
    )


def can_be_an_error(problem: Problem, content: Content, sought: list[Fault]) -> bool:
    """Only with words that are really in the instance."""
    is_fault = problem.kind in sought and problem.kind not in _ONLY_FLAG and problem.matters
    return is_fault and quotes(problem.quote, content)


def quotes(quote: str, content: Content) -> bool:
    fields = content.graded_fields()
    # Tools and verifiers are shown as JSON, and may be quoted so.
    return stands_in(quote, " ".join([*_strings(fields), json.dumps(fields, ensure_ascii=False)]))


def stands_in(quote: str, text: str) -> bool:
    parts, text = _quoted_parts(quote), _squeezed(text)
    return bool(parts) and all(part in text for part in parts)


def overlap(one: str, other: str) -> bool:
    """Whether one quotation holds the other, which is too long to stand there by chance."""
    pairs = (
        sorted((a.rstrip(".,;"), b.rstrip(".,;")), key=len) for a in _quoted_parts(one) for b in _quoted_parts(other)
    )
    return any(len(shorter) >= min(_TELLING_QUOTE, len(longer)) and shorter in longer for shorter, longer in pairs)


def _fix(problem: Problem, content: Content) -> tuple[Replacement, ...]:
    """Half a fix would leave the text at odds with itself, so it is all or nothing."""
    fix, texts = [], content.texts()
    for change in problem.fix:
        old, new = change.old, change.new
        if not any(old in text for text in texts.values()):
            old, new = _LABEL.sub("", old), _LABEL.sub("", new)
        holders = [name for name, text in texts.items() if old and old in text]
        holders = [name for name in holders if name.startswith(problem.field)] or holders
        if len(holders) != 1:
            return ()
        fix.append(Replacement(field=holders[0], old=old, new=new))
    try:
        return tuple(fix) if fix and fixed(content, fix) != content else ()
    except ValueError:
        return ()


def _strings(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _quoted_parts(quote: str) -> list[str]:
    return [part for part in _squeezed(_LABEL.sub("...", quote)).split("...") if part]


def _squeezed(text: str) -> str:
    """Without what models change when they quote: case, white space, quotation marks and emphasis."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"[\s\"'‘’“”`*]+", "", folded)
