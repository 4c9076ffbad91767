"""What a check says about a candidate, what that rests on, and the change that it proposes."""

from collections.abc import Sequence
from typing import Any, Literal, Self, get_args

from pydantic import Field

from rubricsmith.domain.instances import Content
from rubricsmith.domain.records import Record

Severity = Literal["error", "warning", "note"]
Basis = Literal["proved", "confirmed", "suspected"]

BREACH, GUIDELINES_UNCHECKED = "guideline", "guidelines_unchecked"
LACK_OF_EVIDENCE = frozenset({"unchecked", "stale", "no_evidence", "target_gone", GUIDELINES_UNCHECKED})
"""Findings about the evidence, which say nothing of the text."""
NOT_ABOUT_THE_INSTANCE = LACK_OF_EVIDENCE | {"discrimination"}

# A right answer loses points; then a score means nothing; and last, the text is only blemished.
_MOST_HARMFUL_FIRST = (
    "wrong_reference",
    "reference_fails_verifier",
    "arithmetic",
    "rubric_contradicts_reference",
    "copied_rubric",
    "unsolvable_input",
    "panel_against_reference",
    "rubric_overreach",
    "leftover_detail",
    "latex_damage",
    "contamination",
    "duplicate",
)
_CONTEXT = 20


class Replacement(Record):
    """In one field, `old` stands exactly once, and `new` takes its place."""

    field: str
    """As named by `Content.texts`."""
    old: str
    new: str

    @classmethod
    def between(cls, field: str, before: str, after: str) -> Self:
        """What turns one text of the field into the other, with enough around it to be read."""
        head = _shared_start(before, after)
        tail = _shared_start(before[head:][::-1], after[head:][::-1])
        head, tail = max(head - _CONTEXT, 0), max(tail - _CONTEXT, 0)
        old, new = before[head : len(before) - tail], after[head : len(after) - tail]
        return cls(field=field, old=old, new=new) if _once(old, before) else cls(field=field, old=before, new=after)


def _usual_basis(finding: dict[str, Any]) -> Basis:
    """A check by code is sure of its errors, and warns of what only looks wrong."""
    return "proved" if finding.get("severity") == "error" else "suspected"


class Finding(Record):
    """An error fails a gate, a warning flags the candidate for a person, and a note only informs."""

    check: str
    severity: Severity
    message: str
    quote: str = ""
    """The evidence: the words, or the scores, that the finding rests on."""
    field: str = ""
    """The field at fault, as named by `Content.texts`, or `score_rubric` for the rubric as a whole."""
    basis: Basis = Field(default_factory=_usual_basis)
    """`proved` by code, `confirmed` by two models independently, or only `suspected`, which is never an error."""
    program: str = ""
    """The Python that shows it, if a critic wrote any."""
    fix: tuple[Replacement, ...] = ()
    """A proposed change, which only a person applies."""
    dismissed_by: str = ""
    """The reviewer who ruled that it is no fault, which makes it a note."""

    @property
    def as_evidence_allows(self) -> "Finding":
        """One model's opinion is a warning at most, whichever check raised it."""
        overstated = self.severity == "error" and self.basis == "suspected"
        return self.model_copy(update={"severity": "warning"}) if overstated else self

    @property
    def rank(self) -> tuple[int, bool, int, int]:
        """Sorts the most certain and most harmful first."""
        harms = _MOST_HARMFUL_FIRST
        return (
            get_args(Severity).index(self.severity),
            self.check in LACK_OF_EVIDENCE,
            get_args(Basis).index(self.basis),
            harms.index(self.check) if self.check in harms else len(harms),
        )


def fixed(content: Content, fix: Sequence[Replacement]) -> Content:
    """Raises `ValueError` if the fix does not fit this text, or would leave it invalid."""
    for change in fix:
        text = content.texts().get(change.field)
        if text is None or not _once(change.old, text):
            raise ValueError(f"the words to replace do not stand exactly once in {change.field}")
        content = _with_text(content, change.field.split("."), text.replace(change.old, change.new))
    return Content.model_validate_json(content.model_dump_json())


def _shared_start(one: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _once(part: str, text: str) -> bool:
    return 0 <= text.find(part) == text.rfind(part)


def _with_text(value: Any, path: Sequence[str], text: str) -> Any:
    if isinstance(value, str):
        return text
    name, *rest = path or [value.main_text]
    if isinstance(value, tuple):
        return tuple(_with_text(part, rest, text) if str(n) == name else part for n, part in enumerate(value))
    return value.model_copy(update={name: _with_text(getattr(value, name), rest, text)})
