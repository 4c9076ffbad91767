"""Whether a translation has its original's numbers, however each language writes them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from rubricsmith.scoring.portable.quantities import numerals, spelt_out

# The start of a word that multiplies the number before it. Longer ones come before those that they start with.
_SCALES = {
    10**12: "trillion|trilh|triliun|трлн|триллион|трильйон|تريليون|ट्रिलियन|ล้านล้าน|조|兆",
    10**9: "billion|bn\\b|miliar|milliard|milyar|mil millones|bilh|bilioni|mrd|млрд|миллиард|мільярд|مليار|بليون"
    "|میلیارد|מיליארד|अरब|बिलियन|বিলিয়ন|พันล้าน|tỷ|δισεκατομμύρι",
    10**7: "crore|करोड़|करोड|কোটি",
    10**6: "million|mill[oó]n|milh[ãõ]|milion|miljoen|milyon|mio\\b|juta|triệu|млн|миллион|мільйон|مليون|ملايين"
    "|میلیون|מיליון|मिलियन|মিলিয়ন|ล้าน|εκατομμύρι",
    10**5: "lakh|लाख|লাখ|লক্ষ|แสน",
    10**4: "หมื่น",
    10**3: "thousand|k\\b|mil\\b|mille\\b|tausend|ribu|nghìn|ngàn|bin\\b|тыс|тис|ألف|آلاف|هزار|אלף|हज़ार|हजार|হাজার|พัน",
}
_SCALE = re.compile("[ -]?(?:{})".format("|".join(f"({words})" for words in _SCALES.values())), re.IGNORECASE)
_AFTERNOON = re.compile(r"(?:[:.]\d\d)?(?: ?(?:-|–|to|and) ?\d\d?(?::\d\d)?)? ?(?:p\.?m\b)", re.IGNORECASE)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = re.compile(rf"\b({'|'.join(_MONTHS.title().split())})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b")
_BUDDHIST_ERA = 543


@dataclass(frozen=True)
class Number:
    text: str
    values: frozenset[Fraction]
    """All that it can mean: 1.500 is one and a half in English, and fifteen hundred in German."""
    unscaled: frozenset[Fraction] = frozenset()
    """What it means without the word after it, such as "million"; empty if it has none."""

    @property
    def is_often_spelt(self) -> bool:
        """A language may have a word for it, as for a dozen, a fortnight, half an hour or a hundred."""
        return any(value in (14, 15, 20, 24, 30, 100, 1000, 0.5) or value in range(13) for value in self.values)


def differences(original: str, translation: str) -> tuple[list[Number], list[Number]]:
    """The numbers that the translation has less often than the original, and those that it has more often."""
    lost, new = _unmatched(_numbers(original), _numbers(translation))
    # One of the two may have a word for "million" that is not listed here.
    lost, new = _unmatched(lost, new, scale_aside=True)
    # What is left may be a date, a time or a list: 05.03.2024, 9.30, 2,4,6.
    in_parts = _unmatched(_parts(lost), _parts(new))
    if sum(map(len, in_parts)) < len(_parts(lost)) + len(_parts(new)) and sum(map(len, in_parts)) < len(lost) + len(
        new
    ):
        lost, new = in_parts
    return _unmatched(lost, _words(translation))[0], _unmatched(new, _words(original))[0]


def appears_in(number: Number, text: str) -> bool:
    return any(number.values & other.values for other in _numbers(text))


def _numbers(text: str) -> list[Number]:
    found = []
    for written, values, rest in numerals(text):
        if scale := _SCALE.match(rest):
            factor = list(_SCALES)[(scale.lastindex or 1) - 1]
            found.append(Number(written + scale[0], frozenset(value * factor for value in values), values))
        elif written != "00":  # 9:00 is also 9 o'clock.
            found.append(Number(written, values | frozenset(_other_reckonings(values, rest))))
    return found


def _other_reckonings(values: Iterable[Fraction], rest: str) -> Iterator[Fraction]:
    for value in values:
        if value < 12 and _AFTERNOON.match(rest):
            yield value + 12
        if 12 < value <= 24 and re.match(r":\d\d", rest):
            yield value - 12
        if value.denominator == 1 and 1800 <= value <= 2100:
            yield value + _BUDDHIST_ERA


def _words(text: str) -> list[Number]:
    """Numbers that are written out, which another language may put in digits: "third", "March", 三."""
    months = [Fraction(_MONTHS.split().index(month.lower()) + 1) for month in _MONTH.findall(text)]
    return [Number("", frozenset({value})) for value in (*spelt_out(text), *months)]


def _parts(numbers: Iterable[Number]) -> list[Number]:
    return [
        part
        for number in numbers
        for part in (
            _numbers(re.sub("[., ]", ";", number.text))
            if not number.unscaled and re.search("[., ]", number.text)
            else [number]
        )
    ]


def _unmatched(
    ours: list[Number], theirs: list[Number], *, scale_aside: bool = False
) -> tuple[list[Number], list[Number]]:
    """What is left of each when equal numbers are paired off. The least ambiguous are paired first."""
    left = Counter(theirs)
    by_value: dict[tuple[Fraction, bool], list[Number]] = {}
    for number in sorted(left, key=lambda number: len(number.values)):
        for value in (scale_aside and number.unscaled) or number.values:
            by_value.setdefault((value, scale_aside and not number.unscaled), []).append(number)
    alone = []
    for number in sorted(ours, key=lambda number: len(number.values)):
        keys = [
            (value, scale_aside and bool(number.unscaled))
            for value in sorted((scale_aside and number.unscaled) or number.values)
        ]
        equal = [other for key in keys for other in by_value.get(key, ()) if left[other]]
        if equal:
            left[next((other for other in equal if other.text == number.text), equal[0])] -= 1
        else:
            alone.append(number)
    return alone, list(left.elements())
