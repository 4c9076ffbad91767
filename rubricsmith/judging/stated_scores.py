"""Finds the places where a text states a score, as opposed to mentioning a number."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum


class Firmness(IntEnum):
    """How surely a form is the verdict. A firmer one overrules the rest."""

    LEADING = 0
    LABELLED = 1
    FINAL = 2


@dataclass(frozen=True, slots=True)
class StatedScore:
    form: str
    """What a quotation of it would keep: `json`, `leading`, or the last word of its label."""
    firmness: Firmness
    score: int | None
    """None when the value is not one whole number from 1 to 5."""
    ends_text: bool


_INVISIBLE = re.compile("[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]")
_NUMBER = r"[-−]?\d++(?:[.,]\d++)?+"
_VALUE = (
    rf"(?P<value>{_NUMBER})[*\])]{{0,4}}"
    rf"(?P<range>(?:[-–~〜]| [-–~〜] (?=\d+(?! ?\w))| (?:or|to) )\d+)?+"
    r"(?: ?\(?(?:/|out of|of) ?(?P<scale>\d+)\)?)?+(?![\d%]|[a-z])"
)
_GAP = r"[\s*_`\"'(\[]{0,12}"
_LABEL = r"(?P<label>score|rating|grade|verdict|result)"
_JSON = re.compile(rf"[\"'](?P<label>score)\\?[\"']\s{{0,12}}:{_GAP}{_VALUE}", re.IGNORECASE)
_FINAL = (
    re.compile(rf"[\[【] ?(?P<label>result) ?[\]】]?[*:]{{0,5}}{_GAP}(?:score ?:?{_GAP})?{_VALUE}", re.IGNORECASE),
    re.compile(rf"\bfinal[ _]{_LABEL}[* ]{{0,4}}(?:[:=]|is\b:?){_GAP}{_VALUE}", re.IGNORECASE),
)
# After other words, as in "clarity score: 4", a label names a part and not the verdict.
_LABELLED = re.compile(
    rf"(?:^|(?<=[.!?。]))[ \t#*]{{0,12}}(?:overall |total )?(?!result){_LABEL}[* ]{{0,4}}[:=]{_GAP}{_VALUE}",
    re.IGNORECASE | re.MULTILINE,
)
_ANY_LABEL = re.compile(rf"{_LABEL}[\W_]{{0,24}}(?:is\W{{1,12}})?(?=(?:score\W{{0,12}})?(?P<value>\d))", re.IGNORECASE)
# The number stands alone, before a dash, or before the name of what was rated; a plural would make it a count.
_LEADING = re.compile(
    rf"[\s*#\[(]{{0,12}}{_VALUE}(?:\.?[ \t*]*(?:\r?\n|\Z)| ?[—–:] ?(?=[^\d\s])| - (?=\D)| [A-Z][a-z]+(?<!s)[ \t]*\r?\n)"
)
_SECOND_ITEM = re.compile(r"^[ \t*#]*2(?:[ .):*]|$)", re.MULTILINE)
_CLOSING_MARKS = re.compile(r"[\s.。*_`\])}]*\Z")


def plain(text: str) -> str:
    """`text` with full-width forms made ordinary and invisible characters dropped."""
    return text if text.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))


def stated_scores(text: str) -> list[StatedScore]:
    """Every score that `text` states, in order."""
    text = plain(text)
    found = [(match, "json", Firmness.FINAL) for match in _JSON.finditer(text)]
    found += [(match, match["label"], Firmness.FINAL) for pattern in _FINAL for match in pattern.finditer(text)]
    found += [(match, match["label"], Firmness.LABELLED) for match in _LABELLED.finditer(text)]
    leading = _LEADING.match(text)
    if leading and not (leading["value"] == "1" and _SECOND_ITEM.search(text, leading.end())):
        found.append((leading, "leading", Firmness.LEADING))
    return [
        StatedScore(form.casefold(), firmness, _score(match), bool(_CLOSING_MARKS.match(text, match.end())))
        for match, form, firmness in sorted(found, key=lambda entry: entry[0].end())
    ]


def quotable_scores(answer: str) -> set[tuple[str, int]]:
    """The form and score of everything in `answer` that could read as a verdict once a judge quotes a part of it."""
    answer = plain(answer)
    labelled = {(match["label"].casefold(), int(match["value"])) for match in _ANY_LABEL.finditer(answer)}
    return labelled | {(stated.form, stated.score) for stated in stated_scores(answer) if stated.score}


def score_after(label: str, text: str) -> int | None:
    """The score that follows the last `label` in `text`."""
    matches = list(re.finditer(rf"{re.escape(label)}[*:=\]]{{0,5}}{_GAP}{_VALUE}", plain(text), re.IGNORECASE))
    return _score(matches[-1]) if matches else None


def _score(match: re.Match[str]) -> int | None:
    if match["range"] or match["scale"] not in (None, "5"):
        return None
    value = float(match["value"].replace(",", ".").replace("−", "-"))
    return int(value) if value in (1, 2, 3, 4, 5) else None
