"""Recomputes the arithmetic that a reference writes out. A sum is wrong only if no fair reading makes it right."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, permutations, product
from typing import NamedTuple, get_args

from rubricsmith.checks import Subject
from rubricsmith.domain.findings import Finding, Replacement
from rubricsmith.gates.screen.equations import Equation, Percent, Reading, Token, equations, number, value
from rubricsmith.gates.screen.prose import CODE_BLOCK

_MOST_FINDINGS = 3
_ERRORS_ARE_INTENDED = {"flawed_input", "false_premise", "contradiction"}
_EQUALS = re.compile(r"[=＝≈]|approx|equals")
_NOT_ASSERTED = re.compile(
    r"(?i)\b(?:incorrect|wrong|mistake|erro(?:r\b|neous)|false|contradict|impossible|absurd|claim|invalid|fails?\b"
    r"|not (?:true|correct|right|hold|possible|valid|equal)|falsch|faux|fals[oa]|неверн|ошибк)|错误|誤り|틀[린렸]"
)
_ANOTHER_SYSTEM = re.compile(
    r"(?i)(?:\b|\\[pb])(?:mod(?:ulo|ular)?|binary|octal|hexadecimal|boolean|xor|base[- ]\d+)\b"
)
_ROUGHLY = re.compile(r"(?i)≈|approx|\b(?:about|around|roughly|nearly|nearest|round|estimat)")
# GSM8K's notes to its calculator: `<<48/2=24>>24`.
_NOTE = re.compile(r"<<(?P<sum>[^<>=]{1,200}=(?P<result>[^<>=]{1,40}))>>(?P<after>-?[\d.,]*\d(?![.,/:]?\d| \d/))?")
# Each unit's size, by what it measures.
_UNITS = (
    {"sec(ond)?": 1, "min(ute)?": 60, "h(ou)?r": 3600, "day": 86400, "week": 604800},
    {"day": 1, "month": 30, "year": 365},
    {"week": 1, "month": 4, "year": 52},
    {"month": 1, "year": 12, "decade": 120},
    {"mm|millimet(er|re)": 1, "cm|centimet(er|re)": 10, "m|met(er|re)": 1000, "km|kilomet(er|re)": 10**6},
    {"inch(e)?": 1, "f(oo|ee)?t": 12, "yard": 36, "mile": 63360},
    {"mg|milligram": 1, "g|gram": 1000, "kg|kilo(gram)?": 10**6, "ton(ne)?": 10**9},
    {"oz|ounce": 1, "lb|pound": 16, "ton": 32000},
    {"ml|millilit(er|re)": 1, "l|lit(er|re)": 1000},
    {"oz|ounce": 1, "cup": 8, "pint": 16, "quart": 32, "gallon": 128},
    {"kb": 1, "mb": 1000, "gb": 10**6, "tb": 10**9},
    {"kb": 1, "mb": 1024, "gb": 1024**2, "tb": 1024**3},
    {"cent|penn(y|ie)|pence": 1, "nickel": 5, "dime": 10, "dollar|euro|[$€£]": 100},
)
_SCALES = re.compile(
    r"(?i)\b(?:dozen|hundred|thousand|lakh|crore|mil\b|mill?i[oó]n|milliard|[bt]r?illion|juta|ribu|тыс|млн)"
)


class Slip(NamedTuple):
    start: int
    end: int
    actual: float
    result: Token | None
    """The number to correct, if the fault is plainly in it."""


def check_arithmetic(subject: Subject) -> Iterator[Finding]:
    if _ERRORS_ARE_INTENDED & set(subject.task.intended):
        return
    content = subject.content
    asked = "\n".join(text for name, text in content.texts().items() if name.endswith(("input", "system_prompt")))
    for field, text in content.texts().items():
        if not field.endswith("reference_answer") or not (found := list(islice(slips(text), _MOST_FINDINGS))):
            continue
        # A reference may quote the input's own mistake, or follow its made-up rules.
        if next(slips(asked), None) or _ANOTHER_SYSTEM.search(f"{asked}\n{text}"):
            continue
        for slip in found:
            actual = _written(slip.actual, slip.result.text if slip.result else "")
            yield Finding(
                check="arithmetic",
                severity="error",
                field=field,
                message=f"The left side comes to {actual}.",
                quote=text[slip.start : slip.end],
                fix=_fix(field, text, asked, slip.result, actual) if slip.result else (),
            )


def slips(text: str) -> Iterator[Slip]:
    """At most one in a line, since what follows from a slip is no second one."""
    prose = CODE_BLOCK.sub(lambda block: " " * len(block[0]), text)
    for line in re.finditer(r"[^\n]+", prose):
        if _EQUALS.search(line[0]) and not _NOT_ASSERTED.search(line[0]) and (slip := next(_slips_in(line[0]), None)):
            yield _moved(slip, line.start())


def _slips_in(line: str) -> Iterator[Slip]:
    notes, roughly = list(_NOTE.finditer(line)), bool(_ROUGHLY.search(line))
    for note in notes:
        for equation in equations(note["sum"]):
            if slip := _slip(equation, note["sum"], roughly):
                yield _moved(slip, note.start("sum"))
        if note["after"]:
            copied = f"1*({note['result']})={note['after']}"
            for equation in equations(copied):
                if slip := _slip(equation, copied, roughly):
                    result = Token("number", note["after"], *note.span("after"))
                    yield Slip(*note.span(), slip.actual, result)
    noted = {note.end() for note in notes}
    for equation in equations(line):
        if slip := _slip(equation, line, roughly):
            # The note has borne the result out, so the fault is on the left.
            yield slip._replace(result=None) if equation.right[0].start in noted else slip


def _slip(equation: Equation, line: str, roughly: bool) -> Slip | None:
    left, sign, right = equation
    figures = [token for token in left if token.kind != "word"]
    written = line[max(left[0].start - 1, 0) : right[-1].end]
    actual, results = value(left, Reading()), list(_results(right))
    if actual is None or not results or not _calculates(figures, results[0]) or _SCALES.search(written):
        return None
    factors = _conversions(written)
    if factors and any(token.kind in ("+", "-") for token in (*left, *right)) and _conversions(written, mixed=True):
        return None
    share = 0.05 if _ROUGHLY.search(sign.text) else _doubt(figures)
    readings = [Reading(*choice) for choice in product(".,", get_args(Percent), (False, True))]
    for reading, sum_, result in product(readings, _sums(left), results):
        for percent in {reading.percent, "share", "ignored"}:
            found, stated = value(sum_, reading), value(result, reading._replace(percent=percent))
            if found is None or stated is None:
                continue
            step = _last_place(result, stated, reading.point, coarse=roughly or not found.is_integer())
            for each in (found, *(found * factor for factor in factors)):
                if abs(each - stated) <= max(step * (1 - 1e-6), abs(each) * share, 1e-12):
                    return None
    stated_as = [token for token in results[-1] if token.kind != "word"]
    numbers = [token for token in stated_as if token.kind not in ("(", ")", "%")]
    if re.search(r"\d,\d{1,2}\b", written):
        actual = value(left, Reading(point=",")) or actual
    if stated_as[-1].kind == "%" and not any(
        token.text == "100" and after.kind != "%" for token, after in pairwise([*left, sign])
    ):
        actual *= 100
    return Slip(left[0].start, stated_as[-1].end, actual, numbers[0] if len(numbers) == 1 else None)


def _calculates(left: Sequence[Token], result: Sequence[Token]) -> bool:
    """ "15 gallons = 120 pints" and "2/3 = 40 pupils" say what something stands for."""
    kinds = [token.kind for token in left]
    if kinds == ["number", "/", "number"] and left[0].end + 1 == left[2].start:
        return not (value(left, Reading()) or 0) < 1 <= (value(result, Reading()) or 0)
    return kinds.count("number") > 1 or "root" in kinds


def _sums(left: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """In "Day 2 – 3 + 4" the dash is punctuation."""
    yield left
    figures = [token for token in left if token.kind != "word"]
    if len(figures) > 4 and figures[1].kind == "-" and (figures[1].text == "–" or left[1].kind == "word"):
        yield figures[2:]


def _results(right: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """Shortest first. In "3 * 2 = 6 + 4 = 10" the writer goes on from the 6."""
    ends = [n for n, token in enumerate(right) if n and token.kind in ("+", "-", "*", "/", "(", "word")]
    if value(right, Reading()) is not None:
        parts = (right[:end] for end in (*ends, len(right)) if right[end - 1].kind != "word")
        yield from (part for part in parts if value(part, Reading()) is not None)


def _last_place(result: Sequence[Token], stated: float, point: str, *, coarse: bool) -> float:
    """A result may be rounded up or down to its last digit, and a rough one to its last digit but zero."""
    numbers = [token for token in result if token.kind == "number"]
    size, places = number(numbers[0].text, point)
    if len(numbers) > 1 and not any(token.kind == "^" for token in result):
        return abs(stated) * _doubt(result)
    zeros = len(f"{size:.0f}") - len(f"{size:.0f}".rstrip("0")) if coarse and size and not places else 0
    return (10.0**zeros / 2 if zeros else 10.0**-places) * (abs(stated) / size if size else 1)


def _doubt(side: Sequence[Token]) -> float:
    """The share by which a value may be off, because figures such as 0.33 and 3.14 were rounded themselves."""
    doubt = 1e-12
    for token in side:
        if token.kind == "number" and re.search(r"[.,]\d+[1-46-9]$", token.text):
            size, places = number(token.text, ".")
            doubt += min(10.0**-places / size, 0.02) if places else 0
    return doubt * (10 if any(token.kind == "^" for token in side) else 1)


def _conversions(written: str, *, mixed: bool = False) -> set[float]:
    """What turns another unit into one that is named; with `mixed`, only between two that are both named."""
    factors = set()
    for sizes in _UNITS:
        named = {size for unit, size in sizes.items() if re.search(rf"(?i)(?<![a-z])(?:{unit})s?(?![a-z'’])", written)}
        for one, other in permutations(sizes.values(), 2):
            if other in named and (one in named or not (mixed or "[$€£]" in "".join(sizes))):
                factors.add(one / other)
    return factors


def _written(actual: float, like: str) -> str:
    """In the style of the number that it corrects."""
    comma = re.search(r",\d{1,2}$", like)
    places = len(re.split("[.,]", like)[-1]) if comma or "." in like else 0
    digits = f"{actual:{',' if ',' in like and not comma else ''}.{places}f}"
    if abs(float(digits.replace(",", "")) - actual) > abs(actual) * 1e-9 and not places:
        digits = f"{actual:.4g}" if abs(actual) < 100 else f"{actual:.2f}"
    return digits.replace(".", ",") if comma else digits


def _fix(field: str, text: str, asked: str, result: Token, actual: str) -> tuple[Replacement, ...]:
    """Later mentions of the wrong result go with it, unless that number also means something else."""
    alone = re.compile(rf"(?<![\d.,]){re.escape(result.text)}(?![.,]?\d)")
    before, rest = text[: result.start], text[result.start :]
    is_taken = alone.search(before) or alone.search(asked)
    mended = actual + rest[len(result.text) :] if is_taken else alone.sub(actual, rest)
    return (Replacement.between(field, text, before + mended),) if before + mended != text else ()


def _moved(slip: Slip, by: int) -> Slip:
    result = slip.result and slip.result._replace(start=slip.result.start + by, end=slip.result.end + by)
    return Slip(slip.start + by, slip.end + by, slip.actual, result)
