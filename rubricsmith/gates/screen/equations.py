"""Finds the equations between numbers that a line of prose or LaTeX writes out, and evaluates their sides.

Whatever it does not understand is opaque, and an equation that touches something opaque is left out.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

Percent = Literal["share", "ignored", "of_the_total"]


class Token(NamedTuple):
    kind: str
    """An operator, a bracket or `=`; or `number`, `frac`, `root`, `word`, `stop` or `opaque`."""
    text: str
    start: int
    end: int


class Equation(NamedTuple):
    left: Sequence[Token]
    sign: Token
    right: Sequence[Token]
    """Both sides keep their words, which are taken for units."""


class Reading(NamedTuple):
    """One way to read what is written."""

    point: str = "."
    percent: Percent = "share"
    tight_fractions: bool = False
    """Whether `12 / 1/3` divides by a third."""


_VULGAR = {"½": 1 / 2, "⅓": 1 / 3, "⅔": 2 / 3, "¼": 1 / 4, "¾": 3 / 4, "⅕": 1 / 5, "⅛": 1 / 8}
_SYMBOLS = {
    **dict.fromkeys(("*", "×", "·", "⋅", "∗", "＊", r"\times", r"\cdot", r"\*"), "*"),
    **dict.fromkeys(("/", "÷", r"\div"), "/"),
    **dict.fromkeys("-−–－", "-"),
    **dict.fromkeys("+＋", "+"),
    **dict.fromkeys(("=", "＝", "≈", r"\approx"), "="),
    **dict.fromkeys(("%", "％", r"\%", "percent"), "%"),
    **dict.fromkeys("({[", "("),
    **dict.fromkeys(")}]", ")"),
    **dict.fromkeys((r"\frac", r"\dfrac", r"\tfrac"), "frac"),
    **dict.fromkeys((r"\sqrt", "√", "sqrt"), "root"),
    **dict.fromkeys((*',.;:?—"“”。，：；、', r"\(", r"\)", r"\[", r"\]", "\\\\"), "stop"),
    **dict.fromkeys((*"<>≤≥→⇒", r"\le", r"\leq", r"\ge", r"\geq", r"\Rightarrow", r"\implies"), "stop"),
    "^": "^",
}
_TOKEN = re.compile(
    rf"""(?P<power>(?<=[\d)])\*\*(?=[\d(])|(?<=[\d)]\ )\*\*(?=\ [\d(]))
    | (?P<skipped>\s+|<<[^<>]{{1,200}}>>|\*\*|\\?[$€£¥₹₩]|[&`°]|\\[,;!\ ]|\\(?:left|right|boxed|quad|mathbf)\b
        |(?<=[a-z]{{2}}|\ m)(?:\^\{{?[23]\}}?|[²³]))
    | (?P<stop>^\s*(?:[-*•]|\d{{1,2}}[.)])(?=\ )|(?<!\S)\|(?!\S)|[-=]>)
    | (?P<opaque>\d+(?::\d+)+|[<>!=+*/-]=+|==+|(?<=[\d)])!|\.\.\.|(?<=\d)e[-+]?\d+|[⁰⁴-₉])
    | (?P<number>\d{{1,3}}(?:(?:[\ \u00a0\u202f\u2009]|\\,)\d{{3}}(?![\d/])){{1,6}}(?:[.,]\d+)?
        |\d+(?:(?:[.,]|\{{,\}})\d+)*|(?<![\w.])\.\d+|[{"".join(_VULGAR)}])
    | \\(?:text|mathrm|mbox)\ ?\{{(?P<text>[^{{}}\d]{{0,60}})\}}
    | (?P<aside>\((?=[^()]{{0,80}}[^\W\d_]{{3}})[^()\d=\\]{{3,80}}\))
    | (?P<word>[^\W\d_²³]+(?:['’-][^\W\d_]+)*)
    | \\[A-Za-z]+ | \\. | .""",
    re.VERBOSE,
)
# Words that do arithmetic themselves, or put it in another system.
_OPAQUE_WORD = re.compile(
    r"(?i)plus|minus|divided|multiplied|over|squared|cubed|half|halves|twice|double|triple|thirds?|quarters?"
    r"|negative|root|mod|modulo|choose|factorial|pi|log|ln|exp|sin|cos|tan|abs|[ap]m|o['’]clock"
    r"|[十百千万萬亿億십백천만억조].*"
)
_SPELLED = {"plus": "+", "minus": "-", "times": "*", "equals": "="}
_OPENS_A_CLAUSE = re.compile(r"(?i)because|since|so|then|is|are|was|were|be|(?:that|it)['’]s|gives|makes|costs?|worth")
_SHORT_UNIT = re.compile(r"[kcm]?[mgl]|[kmgt]b|ft|lbs?|oz|hrs?|mins?|mph", re.IGNORECASE)
_OPERATORS = {"+", "-", "*", "/", "^"}
_ENDS_A_VALUE = {"number", ")", "%"}
_STARTS_A_VALUE = {"number", "(", "frac", "root"}
_LONGEST_UNIT = 7
_LONGEST_SIDE = 150


def equations(line: str) -> Iterator[Equation]:
    tokens = _tokens(line)
    for place, sign in enumerate(tokens):
        if sign.kind == "=":
            before, after = tokens[max(place - _LONGEST_SIDE, 0) : place], tokens[place + 1 : place + _LONGEST_SIDE]
            if (left := _left_side(before)) and (right := _right_side(after)):
                yield Equation(left, sign, right)


def evaluated(expression: str) -> float | None:
    """The value of a text that is one expression of numbers, such as `2\\sqrt{3}` or `16π`."""
    tokens = _tokens(re.sub(r"π|\\?pi\b", f"({math.pi})", expression)[:_LONGEST_SIDE])
    return None if len(expression) > 100 or any(token.kind == "word" for token in tokens) else value(tokens, Reading())


def _tokens(line: str) -> list[Token]:
    raw = []
    for match in _TOKEN.finditer(line):
        group, text = match.lastgroup or "", match["text"] or match[0]
        if group != "skipped":
            known = {"power": "^", "text": "word", "aside": "word"}.get(group, group)
            kind = known if group == "stop" else _SYMBOLS.get(text, known or "opaque")
            raw.append(Token(kind, text.strip(), *match.span()))
    edge = Token("stop", "", -1, -1)
    in_context = map(_in_context, [edge, *raw], raw, [*raw[1:], edge])
    return [token for token in in_context if token]


def _in_context(before: Token, token: Token, after: Token) -> Token | None:
    glued = before.kind == "number" and before.end == token.start
    if token.kind == "word":
        if token.text in ("x", "X") and after.kind in _STARTS_A_VALUE and not (glued and after.start > token.end + 1):
            return token._replace(kind="*")
        spelled = "*" if (before.kind, token.text) == ("%", "of") else _SPELLED.get(token.text)
        if spelled and before.kind in _ENDS_A_VALUE and after.kind in _STARTS_A_VALUE:
            return token._replace(kind=spelled)
        is_unit = _SHORT_UNIT.fullmatch(token.text) and not (glued and len(token.text) == 1)
        is_article = token.text in ("a", "A", "I") and after.kind == "word" and not glued
        is_variable = (glued or len(token.text) == 1) and token.text < "\u0400" and not (is_unit or is_article)
        is_function = after.kind == "(" and after.start == token.end
        if is_variable or is_function or _OPAQUE_WORD.fullmatch(token.text):
            return token._replace(kind="opaque")
    # "$12/vase" and "a 12-mile trail"
    is_tight = before.end == token.start and token.end == after.start
    if token.kind in ("/", "-") and after.kind == "word" and len(after.text) > 1:
        return None if is_tight or (token.kind == "/" and before.kind == "word") else token
    # In "6 : 2 = 3" a colon may divide.
    if token.text == ":" and before.kind == after.kind == "number" and before.end < token.start:
        return token._replace(kind="opaque")
    return token


def _left_side(tokens: Sequence[Token]) -> Sequence[Token]:
    start, depth = len(tokens), 0
    while start:
        token, following = tokens[start - 1], tokens[start].kind if start < len(tokens) else "="
        if token.kind == "word":
            words = _count_words(tokens[:start][::-1])
            owner = tokens[start - words - 1].kind if start > words else "stop"
            if following in _STARTS_A_VALUE or words > _LONGEST_UNIT or owner not in _ENDS_A_VALUE:
                break
            start -= words
        elif token.kind in ("stop", "opaque", "=") or (token.kind == "(" and not depth):
            break
        else:
            depth += (token.kind == ")") - (token.kind == "(")
            start -= 1
    side, earlier = tokens[start:], tokens[:start][::-1]
    words = _count_words(earlier)
    beyond = earlier[words].kind if words < len(earlier) else "stop"
    # The sum may have begun earlier, as in "half of 10 + 3" and "3 + the other 2 + 1".
    if beyond in _OPERATORS and words <= _LONGEST_UNIT:
        return ()
    is_clause = words and _OPENS_A_CLAUSE.fullmatch(earlier[0].text)
    if (beyond in (*_ENDS_A_VALUE, "opaque") and words <= 2 and not is_clause) or len(side) == _LONGEST_SIDE:
        return ()
    # In "the price - 3 + 4" the minus is no sign.
    return () if words and len(side) > 1 and side[0].kind == "-" and side[0].end < side[1].start else side


def _right_side(tokens: Sequence[Token]) -> Sequence[Token]:
    end, depth = 0, 0
    while end < len(tokens):
        token = tokens[end]
        if token.kind == "word":
            if not end or tokens[end - 1].kind not in _ENDS_A_VALUE:
                return ()
            words = _count_words(tokens[end:])
            end += words
            if words > _LONGEST_UNIT or end == len(tokens) or tokens[end].kind not in (*_OPERATORS, ")"):
                break
        elif token.kind == "opaque":
            return ()
        elif token.kind in ("stop", "=") or (token.kind == ")" and not depth):
            break
        else:
            depth += (token.kind == "(") - (token.kind == ")")
            end += 1
    return tokens[:end]


def _count_words(tokens: Sequence[Token]) -> int:
    return sum(1 for _ in takewhile(lambda token: token.kind == "word", tokens))


def number(text: str, point: str) -> tuple[float, int]:
    """Its value and its decimal places. `point` settles whether 1,234 and 1.234 are above a thousand."""
    if text in _VULGAR:
        return _VULGAR[text], 9
    text = re.sub(r"\s|\\,", "", text.replace("{,}", ","))
    for decimal in (point, ".,".replace(point, "")):
        group = ".,".replace(decimal, "")
        if found := re.fullmatch(
            rf"((?!0)\d{{1,3}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}|\d*)(?:[{decimal}](\d+))?", text
        ):
            return float(f"{found[1].replace(group, '')}.{found[2] or 0}"), len(found[2] or "")
    raise ValueError(f"{text} is a list or a date")


def value(side: Sequence[Token], reading: Reading) -> float | None:
    """None unless all of it is one expression with a real value."""
    parser = _Parser([token for token in side if token.kind != "word"], reading)
    try:
        result = parser.sum()
    except (ValueError, ArithmeticError):
        return None
    return result if parser.peek() == "" and math.isfinite(result) else None


class _Parser:
    def __init__(self, tokens: Sequence[Token], reading: Reading) -> None:
        self._tokens, self._reading, self._place = tokens, reading, 0

    def peek(self, ahead: int = 0) -> str:
        return self._tokens[self._place + ahead].kind if self._place + ahead < len(self._tokens) else ""

    def _take(self, *kinds: str) -> Token | None:
        if self.peek() not in kinds:
            return None
        self._place += 1
        return self._tokens[self._place - 1]

    def sum(self) -> float:
        total = self._product()
        while operator := self._take("+", "-"):
            is_rate = self._reading.percent == "of_the_total" and self.peek(1) == "%"
            term = self._product() * (total if is_rate else 1)
            total += term if operator.kind == "+" else -term
        return total

    def _product(self) -> float:
        product = self._signed()
        while True:
            if self._take("/"):
                product /= self._signed()
            elif self._take("*") or self.peek() in ("(", "root") or self._follows_a_bracket():
                product *= self._signed()
            else:
                return product

    def _follows_a_bracket(self) -> bool:
        return self.peek() in ("number", "frac") and self._tokens[self._place - 1].kind == ")"

    def _signed(self) -> float:
        if self._take("-"):
            return -self._signed()
        base = self._atom()
        if self._take("%") and self._reading.percent != "ignored":
            base /= 100
        return math.pow(base, self._signed()) if self._take("^") else base

    def _atom(self) -> float:
        if self._take("frac"):
            return self._bracketed() / self._bracketed()
        if self._take("root"):
            if self.peek() == "(" and self._tokens[self._place].text == "[":
                degree = self._bracketed()
                return math.pow(self._bracketed(), 1 / degree)
            return math.sqrt(self._atom())
        if self.peek() != "number":
            return self._bracketed()
        if self._reading.tight_fractions and self._at_a_fraction():
            return self._fraction()
        whole = self._number()
        if self._at_a_fraction():
            return whole + self._fraction()
        is_mixed = self.peek() == "frac" or (self.peek() == "number" and self._tokens[self._place].text in _VULGAR)
        return whole + self._atom() if is_mixed else whole

    def _at_a_fraction(self) -> bool:
        three = self._tokens[self._place : self._place + 3]
        return [token.kind for token in three] == ["number", "/", "number"] and three[0].end + 1 == three[2].start

    def _fraction(self) -> float:
        over = self._number()
        self._take("/")
        return over / self._number()

    def _number(self) -> float:
        self._place += 1
        return number(self._tokens[self._place - 1].text, self._reading.point)[0]

    def _bracketed(self) -> float:
        if self._take("("):
            inside = self.sum()
            if self._take(")"):
                return inside
        raise ValueError("no expression")
