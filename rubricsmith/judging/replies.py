"""Gets at what a model meant to say: past its reasoning, its code fences and its unescaped LaTeX."""

import json
import re
from contextlib import suppress

_TAGS = "think|thinking|thought|reasoning"
_OPENING = re.compile(rf"\s*(?:<(?:{_TAGS})>|\[THINK\])", re.IGNORECASE)
_CLOSING = re.compile(rf"</(?:{_TAGS})>|\[/THINK\]", re.IGNORECASE)
_FENCE = re.compile(r"```(?:json)?(?=\s*[{\[])", re.IGNORECASE)
_START = re.compile(r'\{\s*["}]|\[\s*["{]')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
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


def without_reasoning(text: str) -> str:
    """What follows a reasoning block. Some chat templates open the block themselves, so only its end shows."""
    if closing := _CLOSING.search(text):
        return text[closing.end() :].lstrip()
    return "" if _OPENING.match(text) else text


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
    line_before, line_after = text[:start].rpartition("\\n")[2], text[end:].partition("\\n")[0]
    return line_before.count("$") % 2 == 1 and "$" in line_after


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    value = dict(pairs)
    if len(value) < len(pairs):
        raise ValueError("the JSON repeats a key")
    return value


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats)
