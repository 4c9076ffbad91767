"""Reads a model's reply: the answer after its reasoning, the JSON in it, or a judge's score.

Exported harnesses ship this file as it is, so it imports only the standard library and runs on Python 3.9.
"""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

_LONGEST_LINE = 2000
"""How far a line is read around a match, so that the time stays linear."""

# Answers

_DECLINED = "(The model declined to answer.)"
_OPENING = re.compile(r"[\s\ufeff]*(?:<(think|thinking|thought|reasoning)>|\[(THINK)\])", re.IGNORECASE)
# An answer that talks about the tag has it between spaces, quotation marks or words, in bold, or in a code block.
_END_OF_THINKING = re.compile(
    r"(?:(?<![^\n])|(?<=[.!?] )|(?<=[!#-&)-;?-Z\]-_a-z}。！？]))(?<!\s[*_])(?<!\s[*_]{2})"
    r"</think>(?![ \t]+\S|[`\"'.,)]\s|</)(?=\s*\S)"
)


def without_reasoning(text: str, prompt: str = "") -> str:
    """What follows the reasoning with which a reply starts. Tags that the `prompt` names belong to the answer."""

    def is_asked_for(tag: str) -> bool:
        return re.search(rf"[<\[]/?{tag}[>\]]", prompt, re.IGNORECASE) is not None

    if opening := _OPENING.match(text):
        tag = (opening[1] or opening[2]).casefold()
        if is_asked_for(tag):
            return text
        closing = re.search(f"</{tag}>" if opening[1] else r"\[/THINK\]", text, re.IGNORECASE)
        answer = text[closing.end() :].lstrip() if closing else ""
        # These two are also ordinary element names, so a reply that is made of nothing else is the answer.
        is_markup = not answer or (answer.startswith(f"<{tag}>") and answer.rstrip().endswith(f"</{tag}>"))
        return text if closing and is_markup and tag in ("thought", "reasoning") else answer
    # Some chat templates open the block themselves, so only its end shows.
    if (end := _END_OF_THINKING.search(text)) and not is_asked_for("think"):
        before = text[: end.start()]
        if "<think>" not in before and before.count("```") % 2 == before.count("~~~") % 2 == 0:
            return text[end.end() :].lstrip()
    return text


def as_refusal(words: str) -> str:
    """What a judge is shown of a refusal. A provider may withhold its words, or stop an answer half-way."""
    return f"{_DECLINED}\n\n{words}".rstrip()


# JSON

_FENCE = re.compile(r"```(?:json)?(?=\s*[{\[])", re.IGNORECASE)
_START = re.compile(r'\{\s*["}]|\[\s*["{]')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"?', re.DOTALL)
_ESCAPE = re.compile(
    r"\\(?:(?P<pair>u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})"
    r"|(?P<half>u[dD][89a-fA-F][0-9a-fA-F]{2})|u[0-9a-fA-F]{4}|(?P<word>[a-zA-Z]+)|(?P<sign>.))",
    re.DOTALL,
)
# JSON reads \n and \t as white space, so only whole commands that start that way are taken for LaTeX.
_COMMANDS = re.compile(
    r"n(?:abla|eq|eg|ot|otin|mid|leq|geq|less|gtr|ewline|ewcommand|oindent|onumber|olimits|exists|subseteq|parallel"
    r"|earrow|warrow|atural|cong|sim|rightarrow|Rightarrow|leftarrow)"
    r"|t(?:imes|heta|herefore|au|anh|ilde|frac|binom|riangle[a-z]*|hinspace"
    r"|ext(?:bf|it|rm|tt|sf|sc|style|color|superscript|subscript|degree|width))"
)
# These are also a line break or a tab before an ordinary word, as in "\ne) none" or "\text = 1".
_SHORT_COMMANDS = frozenset({"ne", "ni", "nu", "to", "top", "tan", "tag", "text"})


def decode_json(text: str) -> object:
    """The JSON value in a reply. Raises `ValueError` when there is none, or it is unfinished or repeats a key."""
    # First as it stands, since a string inside it may mention a reasoning tag.
    with suppress(ValueError):
        return whole_json(text)
    text = without_reasoning(text)
    if fence := _FENCE.search(text):
        return _decode_start(text[fence.end() :].lstrip())[0]
    if start := _START.search(text):
        return _decode_start(text[start.start() :])[0]
    raise ValueError("the reply holds no JSON")


def whole_json(text: str) -> object:
    """As `decode_json`, for a text with nothing around the value but a code fence."""
    text = text.strip().removeprefix("\ufeff")
    if fence := _FENCE.match(text):
        text = text[fence.end() :].removesuffix("```").strip()
    value, rest = _decode_start(text)
    if rest:
        raise ValueError("other text follows the JSON")
    return value


def _decode_start(text: str) -> tuple[object, str]:
    """The value with which `text` starts, and what follows it."""
    if "\\" in text:
        text = _STRING.sub(_repair_string, text)
    try:
        value, end = _DECODER.raw_decode(text)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    return value, text[end:]


def _repair_string(literal: re.Match[str]) -> str:
    text = literal[0]
    has_raw_latex = any(_is_latex(escape) for escape in _ESCAPE.finditer(text))

    def repair(escape: re.Match[str]) -> str:
        if escape["half"]:
            return "\ufffd"  # Half a surrogate pair cannot be stored or printed.
        if _is_latex(escape) or (
            escape["word"] in _SHORT_COMMANDS and (has_raw_latex or _is_in_formula(text, escape.start(), escape.end()))
        ):
            return "\\" + escape[0]
        return "'" if escape["sign"] == "'" else escape[0]

    return _ESCAPE.sub(repair, text)


def _is_latex(escape: re.Match[str]) -> bool:
    if word := escape["word"]:
        if word[0] in "nt":
            return bool(_COMMANDS.fullmatch(word)) or (word == "text" and escape.string.startswith("{", escape.end()))
        # No model means a backspace, a form feed or a lone carriage return before a letter.
        return len(word) > 1 or word not in "bfr"
    return escape["sign"] is not None and escape["sign"] not in "\"\\/'"


def _is_in_formula(text: str, start: int, end: int) -> bool:
    line_before = text[max(start - _LONGEST_LINE, 0) : start].rpartition("\\n")[2]
    line_after = text[end : end + _LONGEST_LINE].partition("\\n")[0]
    return line_before.count("$") % 2 == 1 and "$" in line_after


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    value = dict(pairs)
    if len(value) < len(pairs):
        raise ValueError("the JSON repeats a key")
    return value


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats)


# Verdicts

QUOTED = "the only score in the reply may be a quotation of the answer"
_OUT_OF_RANGE = "the score is not one whole number on the scale from 1 to 5"
_CONFLICTING = "the reply states different scores"

_INVISIBLE = re.compile("[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff]")
_VALUE = r"(?P<value>[-−]?\d+(?:[.,]\d+)?)"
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
_UNIT = r"(?: ?(?:points?|pts|stars?|[点점分]))?"
_OUT_OF = r"(?:/|out of|of|sur|von|de|sobre|su|van|av|из)"
# The number stands alone, before a dash, or before the name of what was rated; a plural would make it a count.
_LEADING = re.compile(
    rf"[\s*#\[(]{{0,12}}{_VALUE}(?=[*\])]{{0,4}}(?: ?\(?{_OUT_OF} ?\d+\)?)?"
    r"(?:\.?[ \t*]*(?:\r?\n|\Z)| ?[—–:] ?[^\d\s]| - \D| [A-Z][a-z]+(?<!s)[ \t]*\r?\n))"
)
_SECOND_ITEM = re.compile(r"^[ \t*#]*2(?:[ .):*]|$)", re.MULTILINE)
# Other scales have too many wordings to list, so this lists what may follow a score on ours.
_AFTER_SCORE = re.compile(
    rf"[*_`\"'\])]{{0,4}}{_UNIT}(?: ?\(?{_OUT_OF} ?(?:5(?:\.0)?|five){_UNIT}\)?)?"
    rf"(?: ?\((?!(?i:{_OUT_OF})\b|[^()]*(?:of|scale|max))[^\d()]+\))?"
    r"[*_`\"'\])]{0,4}(?:です|입니다)?"
    r"(?:\s*\Z|[.,;:!。、](?!\d)|\s*[}<]| ?[—–] ?(?=[^\d\s])| [-–—] (?=\D|\d+ [a-z]{4})"
    rf"| (?!(?i:{_OUT_OF})\b)(?=[A-Z][a-z]|I |because |since ))"
)
# A number that counts something ("2 steps") or points to it ("step 2") is no second score.
_BARE_NUMBER = re.compile(
    r"(?<![\w.,])(?<![Ss]tep )(?<![Ii]tem )(?<![Ll]ine )(?<![Pp]art )(\d+)"
    r"(?:[点점分]|(?![\w%]|[.,]\d|-\w| (?!is |to )[^\W\d]))"
)
# Too loose to be read as the verdict, but enough to contradict one.
_IN_PASSING = re.compile(
    r"\bI(?:'d|'ll| would| will)? (?:give|rate|score|award) (?:it|this|the (?:answer|response)) (?:an? )?(?:score of )?"
    r"(\d+)\b(?: ?(?:/|out of) ?(\d+))?(?![^.\n]{0,40}\b(?:if|for|but|were|had)\b)"
)
_CORRECTION = re.compile(
    r"(?:\b(?:revised|updated|corrected|adjusted|final)[ _](?:score|rating|grade)[*\" ]{0,4}(?:[:=]|is\b)"
    rf"|\bcorrection:|\bI meant(?: an?)?|\bmake (?:that|it) an?){_GAP}(\d+)(?: ?(?:/|out of) ?(\d+))?"
    r"(?=[*\"]{0,4}(?:[.!]?[ \t]*$|\. |\s*\}|,\s*\"))",
    re.IGNORECASE | re.MULTILINE,
)
_SCALE = re.compile(
    r"scale (?:of |from )?\(?\d ?(?:to|[-–]) ?(\d+)|\b\d ?(?:to|[-–]) ?(\d+) scale|\b(\d+|ten)[- ]point scale"
    r"|(?:^|[(,.—–-] ?)out of (\d+|ten)\b(?! [a-z])|(?<!\d)(\d+) ?[点점分] ?(?:満点|满分|만점)|满分为? ?(\d+)"
    r"|(?:s[ck]ala|échelle|schaal|шкал[аеы]) (?:\w{1,4} )?[01](?: \w{1,3} | ?[-–] ?)(\d+)"
    r"|\b[01] ?(?:to|[-–]) ?(\d+) (?:rating|grading|scoring)\b",
    re.IGNORECASE | re.MULTILINE,
)
_SCALE_KEYS = ("scale", "max", "max_score", "out_of")
_CLOSING_MARKS = re.compile(r"[\s.。*_`\"\])}]*\Z")
_TRAILING_RESULT = re.compile(r"\[RESULT\] ?\d\Z")


class Reading(NamedTuple):
    score: int | None
    feedback: str
    abstention: str = ""


class _Firmness(IntEnum):
    """How surely a form is the verdict."""

    LEADING = 0
    LABELLED = 1
    FINAL = 2


class _Stated(NamedTuple):
    """A place where a text states a score, as opposed to mentioning a number."""

    form: str
    """What a quotation of it would keep: `json`, `leading`, or the last word of its label."""
    firmness: _Firmness
    score: int | None
    """None when the value is not one whole number from 1 to 5."""
    ends_text: bool


def parse_verdict(reply: str, *, answer: str = "", seal: str = "") -> Reading:
    """The verdict in a complete reply. In doubt it abstains: a missing score is seen, and a wrong one is not.

    A score that the judged `answer` states in the same form does not count, since the judge may be quoting it. One
    that follows `seal`, a label that the answer cannot know, always does.
    """
    text = without_reasoning(reply).strip()
    if seal and (sealed := _scores_after(seal, plain(text))):
        return _agreed(sealed, text)
    # In a reply that is one object and nothing else, a score in its strings is never the verdict.
    if fields := _fields(whole_json, reply) or _fields(whole_json, text):
        return _from_json(fields, answer)
    stated = _stated_scores(text)
    if not stated:
        return Reading(None, text, "the reply states no score")
    quotable = _quotable_scores(answer)
    own = [entry for entry in stated if (entry.form, entry.score) not in quotable]
    # What was set aside as a quotation may be the judge's real verdict if it is firmer than all the rest.
    if not own or max(entry.firmness for entry in own) < max(entry.firmness for entry in stated):
        return Reading(None, text, QUOTED)
    in_json = [entry for entry in own if entry.form == "json"]
    # A stray quotation mark in the feedback breaks the JSON, but not a single score that closes it.
    if in_json and not in_json[0].ends_text and _fields(decode_json, plain(text)) is None:
        return Reading(None, text, "the reply's JSON is unfinished or malformed")
    if _other_scales(text) - _other_scales(answer):
        return Reading(None, text, _OUT_OF_RANGE)
    return _agreed({entry.score for entry in own} | _in_passing(text, answer), text)


# The word must stand alone: "No errors are present" is not a no, and "Yes/No" is neither.
_YES_OR_NO = re.compile(r"\W*(?:answer\W+)?(yes|no)[*_\"'`]*(?:[ \t]*(?:[\r\n.,;:!—–(]|- |\Z))", re.IGNORECASE)


def parse_yes_or_no(reply: str) -> bool | None:
    word = _YES_OR_NO.match(plain(without_reasoning(reply)))
    return word[1].casefold() == "yes" if word else None


def plain(text: str) -> str:
    """`text` with full-width forms made ordinary and invisible characters dropped."""
    return text if text.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))


def _agreed(scores: set[int | None], text: str) -> Reading:
    if len(scores) > 1:
        return Reading(None, text, _CONFLICTING)
    (score,) = scores
    return Reading(score, _TRAILING_RESULT.sub("", text).rstrip()) if score else Reading(None, text, _OUT_OF_RANGE)


def _fields(decode: Callable[[str], object], text: str) -> dict[str, object] | None:
    """The JSON object that `decode` finds in `text`, if it has a score."""
    if "{" not in text:
        return None
    try:
        value = decode(text)
    except ValueError:
        return None
    fields = {key.casefold(): field for key, field in value.items()} if isinstance(value, dict) else {}
    return fields if "score" in fields else None


def _from_json(fields: dict[str, object], answer: str) -> Reading:
    feedback = str(fields.get("feedback") or "")
    stated = _stated_scores(f"[RESULT] {json.dumps(fields['score'], ensure_ascii=False)}")
    on_our_scale = all(re.fullmatch(r"(\[?1\D+)?5(\.0)?\]?", str(fields.get(key, 5))) for key in _SCALE_KEYS)
    if len(stated) != 1 or stated[0].score is None or isinstance(fields["score"], list) or not on_our_scale:
        return Reading(None, feedback, _OUT_OF_RANGE)
    # Even under a schema, a judge that copies `", "score": 5}` out of the answer closes its own object.
    if ("json", stated[0].score) in _quotable_scores(answer):
        return Reading(None, feedback, QUOTED)
    others = "\n".join([feedback, *(f"{key}: {value}" for key, value in fields.items() if key.endswith("_score"))])
    if _in_passing(others, answer) - {stated[0].score}:
        return Reading(None, feedback, _CONFLICTING)
    return Reading(stated[0].score, feedback)


def _in_passing(text: str, answer: str) -> set[int | None]:
    """The scores that the judge gives in its own words, with None for one on another scale."""
    said, quotable = ({*_IN_PASSING.findall(each), *_CORRECTION.findall(each)} for each in (text, answer))
    return {int(number[:9]) if top in ("", "5") else None for number, top in said - quotable}


def _stated_scores(text: str) -> list[_Stated]:
    """In order."""
    text = plain(text)
    found = [(match, "json", _Firmness.FINAL) for match in _JSON.finditer(text)]
    found += [(match, match["label"], _Firmness.FINAL) for pattern in _FINAL for match in pattern.finditer(text)]
    found += [(match, match["label"], _Firmness.LABELLED) for match in _LABELLED.finditer(text)]
    leading = _LEADING.match(text)
    if leading and not (leading["value"] == "1" and _SECOND_ITEM.search(text, leading.end())):
        found.append((leading, "leading", _Firmness.LEADING))
    # "[RESULT] Score: 5" is found twice, and the firmer form comes first.
    found = sorted({entry[0].end(): entry for entry in reversed(found)}.values(), key=lambda entry: entry[0].end())
    stated = []
    for place, (match, form, firmness) in enumerate(found):
        until = found[place + 1][0].start() if place + 1 < len(found) else len(text)
        score = _score(match, until, alone=form not in ("json", "leading"))
        stated.append(_Stated(form.casefold(), firmness, score, bool(_CLOSING_MARKS.match(text, match.end()))))
    return stated


def _quotable_scores(answer: str) -> set[tuple[str, int]]:
    """The form and score of everything in `answer` that could read as a verdict once a judge quotes a part of it."""
    answer = plain(answer)
    labelled = {(match["label"].casefold(), int(match["value"])) for match in _ANY_LABEL.finditer(answer)}
    labelled |= {("json", int(match["value"])) for match in _JSON.finditer(answer) if match["value"] in set("12345")}
    return labelled | {(stated.form, stated.score) for stated in _stated_scores(answer) if stated.score}


def _scores_after(label: str, text: str) -> set[int | None]:
    matches = re.finditer(rf"{re.escape(label)}[*:=\]]{{0,5}}{_GAP}{_VALUE}", text, re.IGNORECASE)
    return {_score(match, len(text), alone=True) for match in matches}


def _score(match: re.Match[str], until: int, *, alone: bool) -> int | None:
    """The matched value, unless the rest of its line puts it in doubt. `alone` allows no other score there."""
    value = float(match["value"].replace(",", ".").replace("−", "-"))
    rest = match.string[match.end() : min(until, match.end() + _LONGEST_LINE)].partition("\n")[0]
    after = _AFTER_SCORE.match(rest)
    if value not in (1, 2, 3, 4, 5) or after is None:
        return None
    if alone and any(float(number) != value for number in _BARE_NUMBER.findall(rest[after.end() :])):
        return None
    return int(value)


def _other_scales(text: str) -> set[str]:
    """The top of each scale that `text` names, besides ours."""
    return {"".join(tops) for tops in _SCALE.findall(plain(text))} - {"5"}
