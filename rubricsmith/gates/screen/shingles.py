"""Text as hashes of overlapping runs of characters, which needs no spaces between words.

Stored anchors come from here, so raise `store.fingerprints.METHOD` whenever what they give for a text changes.
"""

import re
import unicodedata
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricsmith.gates.screen.report import excerpt

Hashes = NDArray[np.int64]
Mask = NDArray[np.bool_]

DASH = "–"

_PLANE = 0x10000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# Arabic, Hebrew and Syriac vowel marks, the Arabic stretching stroke, stress accents and emoji variation selectors.
_OPTIONAL_MARKS = (
    (0x0300, 0x0301), (0x0591, 0x05C7), (0x0610, 0x061A), (0x0640, 0x0640), (0x064B, 0x065F), (0x0670, 0x0670),
    (0x06D6, 0x06ED), (0x0730, 0x074A), (0xFE00, 0xFE0F),
)  # fmt: skip
_USUAL_SIGNS = dict(zip("−–×·⋅÷⁄", "--***//", strict=True))
_RAISED = re.compile("[⁰¹²³⁴-⁹⁻ⁿ]+")
# A pattern that starts with a character, and not with a condition, is searched for many times faster.
_DATE = re.compile(r"\d(?<!\w\d)(?:\d{3}([-/])\d\d?\1\d\d?|\d?([-/])\d\d?\2\d{4})\b")
_SIGN = re.compile("[-+*/%^=<>≤≥≠!&|(]")
# A number, a bracket or a one-letter variable, with or without a space between it and the operator.
_AFTER_OPERAND = r"(?: (?<=[\d)]) | (?<=[\d)]\ ) | (?<=(?<![A-Za-z'’])[A-Za-z]) | (?<=(?<![A-Za-z'’])[A-Za-z]\ ) )"
_BEFORE_OPERAND = r"(?= \ ? -? (?: [\d(] | [A-Za-z](?![A-Za-z]) ) )"
_OPERATOR = re.compile(
    rf"""
        (?P<dash> (?<=\d) - (?=\d) | (?<=[^\W\d]{{2}}\ ) - (?=\ \w) )
      | {_AFTER_OPERAND} (?: \*\* | // | [<>=!]= | [-+*/%^=<>≤≥≠] ) {_BEFORE_OPERAND}
      | (?<=\w\ ) (?: [-+*/<>=!]= | [+*/<>] | && | \|\| ) (?=\ \w)
      | (?<![0-9A-Za-z)-]) - (?= [$€£]? \.? \d | \( | [A-Za-z](?![A-Za-z]) )
      | (?<=\d) ! (?= \ ? [-+*/=?.] )
      | \( (?= \w+ \ ? [-+*/] \ ? \w+ \) )
    """,
    re.VERBOSE,
)


class Folded:
    """A text without its case, spacing, punctuation and optional vowel marks. Its `operators` are kept apart."""

    def __init__(self, text: str) -> None:
        self._written = text
        self.text = unicodedata.normalize("NFKC", text)
        points = np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), dtype="<u4")
        lower, widths = _tables()
        index = np.minimum(points, _PLANE)
        repeats = widths[index]
        # Morse code and the like consist of punctuation, which then has to count.
        if np.count_nonzero(repeats) * 10 < len(points):
            repeats = (points > ord(" ")).astype(np.uint8)
        self._places = np.repeat(np.arange(len(points)), repeats)
        self.points = np.where(points < _PLANE, lower[index], points)[self._places].astype(np.uint64)

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def whole(self) -> str:
        """Equal for texts that differ only in case, spacing and punctuation."""
        return self.points.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")

    @cached_property
    def operators(self) -> tuple[str, ...]:
        """The operators, signs and brackets of its formulas, in order. `DASH` may be a minus or only punctuation."""
        text = self._written
        if not text.isascii():
            text = unicodedata.normalize("NFKC", _RAISED.sub(r"^\g<0>", text))
            for rare, usual in _USUAL_SIGNS.items():
                text = text.replace(rare, usual)
        text, operators, end = _DATE.sub("", text), [], 0
        for sign in _SIGN.finditer(text):
            if sign.start() >= end and (found := _OPERATOR.match(text, sign.start())):
                operators.append(DASH if found["dash"] else found[0])
                end = found.end()
        return tuple(operators)

    def shingles(self, size: int) -> Hashes:
        """A hash of the `size` characters that start at each place. A shorter text is one shingle."""
        size = min(size, len(self))
        hashes = np.zeros(len(self) - size + 1, dtype=np.uint64)
        for offset in range(size):
            hashes += self.points[offset : offset + len(hashes)]
            hashes *= _MULTIPLIER
        hashes ^= hashes >> np.uint64(32)
        return (hashes * _MULTIPLIER).view(np.int64)

    def covered(self, found: Mask) -> Mask:
        """The characters that lie in a shingle marked in `found`."""
        size = len(self) - len(found) + 1
        if not size:
            return np.zeros(0, dtype=bool)
        margin = np.zeros(size - 1, dtype=bool)
        return of_each_window(np.logical_or, np.concatenate([margin, found, margin]), size)

    def quote(self, mask: Mask) -> str:
        """The longest stretch of marked characters, as it was written."""
        start, end = max(runs(mask), key=lambda run: run[1] - run[0], default=(0, 0))
        return excerpt(self.text, self._places[start], self._places[end - 1] + 1) if end else excerpt(self.text)


def of_each_window(pick: np.ufunc, values: NDArray[Any], window: int) -> NDArray[Any]:
    """`pick` may meet a value twice, as a minimum may. The reach doubles with each pass."""
    reach = 1
    while reach < window:
        step = min(reach, window - reach)
        values, reach = pick(values[:-step], values[step:]), reach + step
    return values


def runs(mask: Mask) -> list[tuple[int, int]]:
    """The start and end of each stretch of marked places."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def distinct(hashes: Hashes) -> Hashes:
    """Sorted, each once. `np.unique` is many times slower on hashes."""
    ordered = np.sort(hashes)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def among(hashes: Hashes, ordered: Hashes) -> Mask:
    """Which of `hashes` are in the sorted array `ordered`."""
    if not len(ordered):
        return np.zeros(len(hashes), dtype=bool)
    found: Mask = ordered.take(ordered.searchsorted(hashes), mode="clip") == hashes
    return found


def jaccard(first: Hashes, second: Hashes) -> float:
    """Of two arrays from `distinct`."""
    shared = int(np.count_nonzero(among(first, second)))
    return shared / max(len(first) + len(second) - shared, 1)


@cache
def _tables() -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """Each character's lower case, and how often it counts; the last entry stands for all higher planes."""
    characters = [chr(point) for point in range(_PLANE)]
    lower = np.array([ord(character.lower()[0]) for character in characters] + [0], dtype=np.uint32)
    widths = np.array([unicodedata.category(character)[0] not in "PZC" for character in characters] + [1], np.uint8)
    # A Chinese, Japanese or Korean character says as much as two letters or more.
    for first, last in ((0x3040, 0x9FFF), (0xAC00, 0xD7A3)):
        widths[first : last + 1] *= 2
    for first, last in _OPTIONAL_MARKS:
        widths[first : last + 1] = 0
    # Like the hyphen, star and slash that stand for them, these count only among the operators.
    widths[[ord(sign) for sign in _USUAL_SIGNS]] = 0
    # Writers leave the marks off an alef as freely.
    lower[[ord(alef) for alef in "آأإٱ"]] = ord("ا")
    # Persian is typed with Arabic's yeh and kaf as often as with its own.
    lower[[0x06CC, 0x06A9]] = 0x064A, 0x0643
    return lower, widths
