"""Compares the number or expression that a text ends on with the expected one.

math-verify does the algebra. It misreads digits of other scripts, emphasis and `1e6`, so the final answer is found
here, and two plain numbers are compared here too.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from .final_answers import announced, ascii_digits, boxed, in_bold, lines_from_last
from .helper import objection

_SIGNS = str.maketrans("−–﹣－＋．／％＝＄٫٬٪\u00a0\u2009\u202f", "----+./%=$.,%   ", "\u200b\u200e\u200f\u061c")
_SCALES = {"thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7, "billion": 10**9, "trillion": 10**12}
_SMALL_UNITS = {"十": 10, "百": 100, "千": 1000, "십": 10, "백": 100, "천": 1000}
_LARGE_UNITS = {"万": 10**4, "萬": 10**4, "만": 10**4, "亿": 10**8, "億": 10**8, "억": 10**8}
_HAN_DIGITS = str.maketrans("零〇一二两兩三四五六七八九", "0012223456789")
_UNITS = "".join(_SMALL_UNITS | _LARGE_UNITS)
# 千克 and 千米 are the kilogram and the kilometre.
_WITH_UNITS = re.compile(rf"(?<![\d.,])(?:\d[\d.,]{{0,12}}[{_UNITS}]{{1,2}}(?![克米瓦])(?: (?=\d))?){{1,8}}\d{{0,4}}")
_HAN_DIGIT = "零〇一二两兩三四五六七八九"
_HAN_NUMBER = re.compile(
    f"([{_HAN_DIGIT}十][{_HAN_DIGIT}十百千万萬亿億]{{0,20}})(?:[点點]([{_HAN_DIGIT}]{{1,20}}))?(?![共起定些样般])"
)
_MINUS_WORD = re.compile(
    rf"(?:[负負]|マイナス|마이너스|سالب|\bnegative|(?:(?<=is )|(?<=st )|(?<=: ))minus|(?<== )(?:minus|[-−]))"
    rf" ?(?=[\d{_HAN_DIGIT}十])"
)
_ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_SPELT = {word: value for value, word in enumerate(f"{_ONES} seventeen eighteen nineteen".split())} | dict(
    zip(("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"), range(20, 100, 10), strict=True)
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_COUNTING_WORDS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)} | {
    **dict.fromkeys(("once", "single", "per", "daily", "weekly", "monthly", "annual"), 1),
    **dict.fromkeys(("twice", "double", "both", "pair", "couple", "half"), 2),
    **{"triple": 3, "quarter": 4, "decade": 10, "dozen": 12, "noon": 12, "midnight": 12, "hundred": 100},
    **{"binary": 2, "octal": 8, "decimal": 10, "hexadecimal": 16, "hex": 16},
}

_DIGITS = r"\d{1,3}(?: \d{3}(?!\d)){1,9}(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"
_NUMBER = (
    r"(?P<minus>(?<![0-9A-Za-z)}-])-[$€£¥₹]?)?"
    rf"(?:(?:(?P<whole>\d+) )?(?P<over>\d+) ?/ ?(?P<under>0*[1-9]\d*)(?![.,]?\d)|(?P<digits>{_DIGITS}))"
    rf"(?:[eE](?P<power>[-+]?\d{{1,3}})(?!\d))?(?: (?P<scale>(?i:{'|'.join(_SCALES)}))\b)?(?P<percent> ?%| percent\b)?"
)
_PLAIN = re.compile(_NUMBER)
_TERM = r"(?:{}|-?\\[a-zA-Z]+|-?[√π]|-?sqrt\([\d.]+\))".format(re.sub(r"\?P<\w+>", "?:", _NUMBER))
# Two prices in a line are no formula: its dollar signs hug it, and no digit follows the second.
_FORMULA = re.compile(
    r"\$\$(.+?)\$\$|\\\[(.+?)\\\]|\\\((.+?)\\\)|(?<!\\)\$(?=\S)((?:[^$]|\\\$)+?)(?<=[^\s\\])\$(?![\d<])"
)
_QUANTITY = re.compile(
    rf"{_FORMULA.pattern}|(?<![A-Za-z^_\d])"
    rf"({_TERM}(?:(?: ?[-+*/^×·÷x] ?|(?<=\d):| (?=\\)|(?<=[a-z]) )?{_TERM}|\^?[{{}}])*)"
)
# The other small letters are units after a number, as in 2m, 2g and 2h.
_VARIABLE = r"(?:[xyz]{2,3}|abc?|(?!a [a-z]|a-[a-z]{2})[abeiknqrxyzαβθλφ]|X)(?![A-Za-zÀ-ɏͰ-Ͽ'’.]\w|[A-Za-zÀ-ɏͰ-Ͽ])"
_ALGEBRA_AFTER = re.compile(
    rf"(?!x (?:as|the|more|less|\w+er)\b)(?:[xyz]\b|{_VARIABLE})"  # "2x faster" is twice as fast.
    rf"| [xyzn](?= ?[-+/^] ?[\d(]|[.,;)。，]|$)"
    rf"|(?: ?[-+*/^×·÷] ?\(?|\()(?:-?\d+ ?[-+]? ?)?{_VARIABLE}(?![.-]\w)"
)
_ALGEBRA_BEFORE = re.compile(
    r"(?:\d|(?<![A-Za-zÀ-ɏ'’/.]))(?:[a-zαβθλφ](?:\^\{?\d+\}?)?\)? ?[+*/^×·÷<>≤≥≠] ?[({]?"
    r"|(?:[xyz]{2}|[abnxyz])(?:\^\{?\d+\}?)?\)? ?- ?|(?:sin|cos|tan|log|ln|exp)\()$"
)
_ENDS_IN_A_VARIABLE = re.compile(rf"[\d}}] ?{_VARIABLE}\s*$")
_UNIT_WORD = re.compile(
    r"(?<=\d) (?!dozen|hundred|squared|cubed|factorial|halves|thirds|\w+ths\b(?<!months))[a-z]{4,}$"
)
_UNIT_POWER = re.compile(r"(?<=[a-z]m)\^\{?[23]\}?|(?<=[ \d]m)\^\{?[23]\}?|(?<=ft|in)\^\{?[23]\}?")
_DECORATION = re.compile(
    r"\\[,!;: ]|\\(?=%)|\\?[$€£¥₹]|\^\{?\\circ\}?|°|\\(?:text|mathrm|mbox) ?\{[^{}\d]*\}(?:\^\d)?\s*$"
)
_WORDS = re.compile(
    r"(?<![\\A-Za-z{])(?!(?:sqrt|sin|cos|tan|log|exp)\b)(?:[A-Za-z]{3,}|(?:is|of|to|so|So|be|we|We|it|It)\b)"
    r"|[^\W\dA-Za-z_\u0370-\u03ff]+|[。，：]|[:.](?!\S)"
)
# English, and the scripts of South and East Asia.
_DECIMAL_POINT = re.compile(r"\b(?:the|and|answer|she|it|they|are)\b|[\u0900-\u0e7f\u3040-\ud7af]", re.IGNORECASE)


def stated(text: str, *, number: bool) -> list[str]:
    """The final number or expression. There are several if the text hedges with "or", and none if it gives none."""
    text = _normalised(text)
    if (box := boxed(text)) is not None:
        return [box]
    find = _numbers_in if number else _expressions_in
    lines = [(line, True) for line in announced(text)] + [(line, False) for line in lines_from_last(text)[:50]]
    for line, is_announced in lines:
        bold = [found for part in in_bold(line) if (found := find(part, is_announced))]
        opens_plainly = is_announced and re.match(r"[$€£¥₹]?-?\d[^=]*$", line)
        if len(bold) == 1 and not opens_plainly:
            return bold[0]
        if found := find(re.sub(r"(?<=[\d)a-z])\*\*(?=\d)", "^", line).replace("**", ""), is_announced):
            return found
    return []


def is_number(expected: str) -> bool:
    return _plain(_normalised(expected)) is not None


def equals(expected: str, given: str, text: str) -> bool:
    """`given` is what `stated` found in `text`."""
    expected = _normalised(expected).strip()
    expected = boxed(expected) or expected
    gold = _plain(expected)
    last = re.split(r"=|≈|\\approx", given)[-1] if gold else given
    answer = _plain(last) or _plain(_UNIT_WORD.sub("", last))
    # math-verify would drop the x of 2x, as it does a unit.
    if gold and not answer and _ENDS_IN_A_VARIABLE.search(given):
        return False
    if not (gold and answer):
        return "".join(expected.split()) == "".join(given.split()) or not objection(
            "algebra", _as_latex(expected), _as_latex(given)
        )
    wanted, values = _value(gold), [_value(answer)]
    # Many languages write a thousand as 1.000, and an eighth as 0,125.
    if re.search(r"[^\W\d_]{3}", text) and not _DECIMAL_POINT.search(text):
        values.append(_value(answer, point=","))
    if wanted is None:
        return False
    known = [value for value in values if value is not None]
    if bool(gold["percent"]) != bool(answer["percent"]):
        known += [value / 100 if answer["percent"] else value * 100 for value in known]
    # A decimal can only come near a third.
    rounded = bool(gold["over"]) != bool(answer["over"])
    slack = min(Fraction(1, 2 * 10**6), abs(wanted) / 10**4) if rounded else Fraction(0)
    return any(abs(value - wanted) <= slack or _is_float_noise(value, wanted) for value in known)


def numerals(text: str) -> Iterator[tuple[str, frozenset[Fraction], str]]:
    """Each number in digits, without its sign: how it is written, all that it can mean, and the text just after it."""
    text = ascii_digits(unicodedata.normalize("NFKC", re.sub("[²³¼-¾⅐-⅞]", r" \g<0>", text.replace("，", "、"))))
    text = re.sub(r"(?<=\d)['’](?=\d{3}(?!\d))", "", text.translate(_SIGNS).replace("{,}", ",").replace("\\,", " "))
    for found in re.finditer(rf"({_WITH_UNITS.pattern})|{_DIGITS}", text):
        written, values = found[0].strip(), set()
        # In Korean, 3만 is also "only 3".
        if len(written) < 100 and (plain := _PLAIN.fullmatch(written.removesuffix("만"))):
            values = {_value(plain), _value(plain, point=",")}
        if found[1]:
            values.add(Fraction(_sum_of_units(written)))
        yield written, frozenset(value for value in values if value is not None), text[found.end() : found.end() + 24]


def spelt_out(text: str) -> Iterator[Fraction]:
    """The values of Chinese numerals and of English words for numbers, alone and as they combine."""
    for number in re.findall(f"[{_HAN_DIGIT}十百千万萬亿億]{{1,20}}", text):
        yield Fraction(_sum_of_units(number)) or Fraction(_LARGE_UNITS.get(number, 0))
    before = 0
    for word in re.findall(r"[a-z]+|[^\sa-z-]", text.casefold()):
        value = _SPELT.get(word) or _COUNTING_WORDS.get(word) or _SCALES.get(word, 0)
        if value and before:
            yield Fraction(before := before * value if value >= 100 else before + value)
        else:
            before = value
        if value:
            yield Fraction(value)


def _is_float_noise(value: Fraction, wanted: Fraction) -> bool:
    return max(value.denominator, wanted.denominator) > 10**9 and abs(value - wanted) <= abs(wanted) / 10**14


def _normalised(text: str) -> str:
    text = re.sub(r"<<[^<>\n]{1,200}>>", "", text).replace("{,}", ",")  # GSM8K's notes to its calculator
    text = re.sub(r"^A:(?= ?[-$]?\d)", "Answer:", text, flags=re.MULTILINE)
    text = re.sub(r"(?<=\d)['’](?=\d{3}(?!\d))", "", _MINUS_WORD.sub("-", text))
    if not text.isascii():
        text = re.sub("⁻?[⁰¹²³⁴-⁹]+", lambda power: f"^{{{unicodedata.normalize('NFKC', power[0])}}}", text)
        text = re.sub("[¼-¾⅐-⅞]", lambda part: " " + unicodedata.normalize("NFKC", part[0]).replace("⁄", "/"), text)
        text = re.sub(r"(?<=\d)，(?=\d{3}(?!\d))", ",", ascii_digits(text).translate(_SIGNS))
        text = _WITH_UNITS.sub(lambda number: _sum_of_units(number[0]), text)
    return _UNIT_POWER.sub("", text)


def _sum_of_units(number: str) -> str:
    """`3万5千` and `三万五千` are 35000."""
    total = group = digit = Fraction(0)
    for part in re.findall(rf"\d+(?:\.\d+)?|[{_UNITS}]", number.replace(",", "").translate(_HAN_DIGITS)):
        if part in _SMALL_UNITS:
            group, digit = group + (digit or 1) * _SMALL_UNITS[part], Fraction(0)
        elif part in _LARGE_UNITS:
            total, group, digit = total + (group + digit) * _LARGE_UNITS[part], Fraction(0), Fraction(0)
        else:
            digit = Fraction(part)
    return str(total + group + digit)


def _in_digits(line: str) -> str:
    """Chinese numerals, and an English number below a hundred that stands alone."""
    words = re.split("[- ]", line.casefold().strip("*. "))
    values = [_SPELT.get(word, -1) for word in words]
    if min(values) >= 0 and (len(values) == 1 or (len(values) == 2 and values[1] < 10 and values[0] >= 20)):
        return str(sum(values))
    return _HAN_NUMBER.sub(lambda n: _sum_of_units(n[1]) + (f".{n[2].translate(_HAN_DIGITS)}" if n[2] else ""), line)


def _numbers_in(line: str, is_announced: bool) -> list[str]:
    if not re.search(r"\d", line):
        line = _in_digits(line)
    line = re.sub(
        r"(?<!\d)(\d{1,20}|百) ?分之 ?([\d.]+)", lambda p: f"{p[2]}%" if p[1] == "百" else f"{p[2]}/{p[1]}", line
    )
    line = re.sub(r"\bnot [$€£]?-?\d[\d.,]*", "", line.replace("\\$", "").replace("\\%", "%"))
    for part in (re.sub(r"(?<=\s)\([^()]*\)", "", line), line):  # An aside counts only if there is nothing else.
        found = [match for match in _QUANTITY.finditer(part) if re.search(r"\d|π|\\pi", match[0])]
        if not found:
            continue
        gaps = [part[one.end() : other.start()] for one, other in pairwise(found)]
        place = len(found) - 1
        if is_announced and not re.search(r"[^\W\d]{2}", re.sub("about|approximately", "", part[: found[0].start()])):
            # In "18 dollars over 7 days" the answer comes first, and in "9 eggs * 2 = 18" after the sign.
            clause = re.split(r"[.,;] | because | since ", part[found[0].start() :])[0]
            sign = found[0].start() + max(clause.rfind("="), clause.rfind("≈"), 0)
            place = next((n for n, match in enumerate(found) if match.end() > sign), 0)
        hedges = [n for n in (place - 1, place) if 0 <= n < len(gaps) and re.fullmatch(r",? or \$?| ?或者? ?", gaps[n])]
        return [_with_its_variables(found[n]) for n in sorted({place, *hedges, *(n + 1 for n in hedges)})]
    return []


def _with_its_variables(quantity: re.Match[str]) -> str:
    """The 2 in `2x` or `x + 2` is only part of an expression, whereas that in `2m` is the answer."""
    if _FORMULA.fullmatch(quantity[0]):
        return _inside(quantity)
    before = _ALGEBRA_BEFORE.search(quantity.string, max(quantity.start() - 20, 0), quantity.start())
    after = _ALGEBRA_AFTER.match(quantity.string, quantity.end())
    return f"{before[0] if before else ''}{_inside(quantity)}{after[0] if after else ''}"


def _expressions_in(line: str, is_announced: bool) -> list[str]:
    if formulas := list(_FORMULA.finditer(line)):
        # "$x = 1$ and $x = 2$" is one answer in two parts.
        groups = [[formulas[0]]]
        for formula in formulas[1:]:
            if re.fullmatch(r",? ?(?:and|or)? ?", line[groups[-1][-1].end() : formula.start()]):
                groups[-1].append(formula)
            else:
                groups.append([formula])
        return [", ".join(map(_inside, groups[0 if is_announced else -1]))]
    pieces = [piece.strip(" ,") for piece in _WORDS.split(re.sub(r",? (?:and|or) ", ", ", line))]
    pieces = [piece for piece in pieces if re.search(r"[\d\\π∞+^=]" if len(pieces) > 2 else r"[\w∞]", piece)]
    return pieces[:1] if is_announced else pieces[-1:]


def _inside(match: re.Match[str]) -> str:
    return next(group for group in match.groups() if group).strip()


def _plain(quantity: str) -> re.Match[str] | None:
    quantity = re.sub(r"\\(?:text|textbf|mathbf) ?\{([^{}]*(?:\d|illion)[^{}]*)\}", r"\1", quantity)
    quantity = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r" \1/\2", _DECORATION.sub("", quantity))
    quantity = " ".join(quantity.split()).replace("- ", "-").removeprefix("+").removesuffix(".")
    return _PLAIN.fullmatch(quantity) if len(quantity) < 1000 else None


def _value(number: re.Match[str], point: str = ".") -> Fraction | None:
    """`point` settles whether 1.234 and 1,234 are above a thousand. None is a list or a date, such as 1,2,3."""
    if number["over"]:
        value = int(number["whole"] or 0) + Fraction(int(number["over"]), int(number["under"]))
    else:
        digits = number["digits"].replace(" ", "")
        for decimal in (point, "," if point == "." else "."):
            group = "," if decimal == "." else "."
            if re.fullmatch(
                rf"(?:[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}|\d*)(?:[{decimal}]\d+)?", digits
            ):
                value = Fraction(digits.replace(group, "").replace(decimal, "."))
                break
        else:
            return None
    value *= Fraction(10) ** int(number["power"] or 0) * _SCALES.get((number["scale"] or "").lower(), 1)
    return -value if number["minus"] else value


def _as_latex(expression: str) -> str:
    if (number := _plain(expression)) and number["digits"] and not number["percent"]:
        value = _value(number)
        if value is not None:
            return str(value) if value.denominator == 1 else _decimal(value)
    if formula := _FORMULA.fullmatch(expression):
        expression = _inside(formula)
    expression = re.sub(
        r"(?:√|(?<!\\)sqrt)(?:\(([^()]*)\)|(\d+|[a-z]))", r"\\sqrt{\1\2}", expression.replace("**", "^")
    )
    expression = re.sub(r"\^(-?\d+)", r"^{\1}", re.sub(r"(?<=\d) ?x ?(?=10\^)", "×", expression))
    expression = re.sub(r"(?<![\\a-z])(pi|sin|cos|tan|log|ln|exp)\b", r"\\\1", expression)
    for sign, command in {"π": r"\pi ", "×": r"\times ", "·": r"\cdot ", "÷": r"\div ", "∞": r"\infty "}.items():
        expression = expression.replace(sign, command)
    return expression


def _decimal(value: Fraction) -> str:
    return format(Decimal(value.numerator) / value.denominator, "f")
