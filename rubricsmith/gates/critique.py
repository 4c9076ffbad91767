"""What a critic may find wrong with an instance, and how far it is believed."""

import unicodedata
from typing import Literal, get_args

from pydantic import BaseModel, field_validator

from rubricsmith.domain.findings import Finding, Severity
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

_ONLY_FLAG: set[Fault] = {"trivial", "unsupported_citation", "unnatural_language"}
_EXCUSED_BY: dict[Fault, set[Oddity]] = {
    "unsolvable_input": {"unanswerable", "ambiguous", "contradiction", "false_premise"},
    "goes_out_of_date": {"time_sensitive"},
}
_FIELDS_BY_WORD = {
    "checklist": "checklist",
    **dict.fromkeys(("rubric", "score", "criteria"), "score_rubric"),
    "reference": "reference_answer",
    "system": "system_prompt",
    "input": "input",
}


class Problem(BaseModel):
    kind: Fault
    field: Literal["system_prompt", "input", "reference_answer", "score_rubric", "checklist"]
    quote: str
    explanation: str

    @field_validator("field", mode="before")
    @classmethod
    def _read_loosely(cls, name: object) -> object:
        """A server that cannot enforce the schema lets "rubric" through, which is no reason to ask again."""
        return next((field for word, field in _FIELDS_BY_WORD.items() if word in str(name).casefold()), name)


class Critique(BaseModel):
    analysis: str
    problems: list[Problem]


def faults_to_seek(task: TaskSpec, gates: Gates, *, language: str, grounded: bool) -> list[Fault]:
    irrelevant = {fault for fault, oddities in _EXCUSED_BY.items() if oddities & set(task.intended)}
    if not gates.filter_too_easy:
        irrelevant.add("trivial")
    if not grounded:
        irrelevant.add("unsupported_citation")
    if base_language(language) == "en":
        irrelevant.add("unnatural_language")
    return [fault for fault in get_args(Fault) if fault not in irrelevant]


def finding_from(problem: Problem, content: Content, sought: list[Fault]) -> Finding:
    """A critic can filter a candidate only with words that are really in it."""
    message = problem.explanation
    severity: Severity = "warning" if problem.kind in _ONLY_FLAG else "error"
    if problem.kind not in sought:
        severity, message = "note", f"{message} (This is no fault in this task.)"
    elif not _quotes(problem.quote, content):
        severity, message = "warning", f"{message} (The critic's quotation is not in the instance.)"
    return Finding(
        check=problem.kind, severity=severity, message=message, quote=shortened(problem.quote), field=problem.field
    )


def _quotes(quote: str, content: Content) -> bool:
    text = _squeezed(" ".join(content.texts().values()))
    parts = [part for part in _squeezed(quote).split("...") if part]
    return bool(parts) and all(part in text for part in parts)


def _squeezed(text: str) -> str:
    """Without what models change when they quote: case, white space, quotation marks and emphasis."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "".join(character for character in folded if not character.isspace() and character not in "\"'‘’“”`*")
