"""How alike two inputs are, once the template that they share with other instances is set aside.

A template and a drafter that repeats itself both put the same text in many inputs. They differ in the rest: instances
of a template each have a passage of their own, while repeats differ by scattered words. So only an input with a
passage of its own can show that the text it shares is a template.
"""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from rubricsmith.gates.screen.shingles import DASH, Folded, Hashes, Mask, among, distinct, jaccard

_SHINGLE = 5
# One changed word breaks most 5-grams of a text this short.
_SHORT = 50
_SHORT_SHINGLE = 3
_PHRASE = 8
# A passage is a window of this many characters, three quarters of which are in no known phrase.
_PASSAGE = 32
# What a draft must have of its own, since nobody has vouched for it: this share, or this many characters.
_OWN_SHARE = 1 / 3
_OWN_LENGTH = 100
# Below this, two texts share no template worth setting aside.
_UNRELATED = 0.2
# A text that holds less than this of what two others share has no more than stock phrases in common with them.
_SOME_OF_THE_TEMPLATE = 0.12
_LITTLE_ELSE = 0.8
_NUMBER = re.compile(r"\d+")
# Punctuation that is part of what is asked: 1.5, 50%, 5! and f'(2), and the name C#. In 1,000 the comma is not.
_NOTATION = re.compile(r"\d(?:\.|,(?!\d{3}))\d+|\d ?%|\d!(?= [a-z])|\b[a-z]['’′]+\(|\b[A-Ga-g]#")
_USUAL_NOTATION = str.maketrans(",’′", ".''", " ")


class Input(Folded):
    def __init__(self, text: str, *, vouched_for: bool = False) -> None:
        """A person vouches for a text by importing it, approving it or writing it into a task specification."""
        super().__init__(text)
        self.vouched_for = vouched_for
        self._held: WeakKeyDictionary[Input, tuple[Mask, Mask]] = WeakKeyDictionary()

    @cached_property
    def pieces(self) -> Hashes:
        return self.shingles(_SHINGLE)

    @cached_property
    def piece_set(self) -> Hashes:
        return distinct(self.pieces)

    @cached_property
    def _phrases(self) -> tuple[Hashes, NDArray[np.intp]]:
        """The distinct ones in order, and which of them starts at each place."""
        return np.unique(self.shingles(_PHRASE), return_inverse=True)

    def held_by(self, other: "Input") -> tuple[Mask, Mask]:
        """Which of its distinct phrases `other` has too, and the characters in them. A pair is compared only once."""
        if (held := self._held.get(other)) is None:
            phrases, places = self._phrases
            found = among(phrases, other._phrases[0])
            held = self._held[other] = found, self.covered(found[places])
        return held

    def outside(self, others: Sequence["Input"]) -> Mask:
        """The characters that are in no phrase of the others."""
        return ~reduce(np.logical_or, (self.held_by(other)[1] for other in others))

    def own_passages(self, others: Sequence["Input"]) -> Mask:
        """Those characters outside the others that form passages, and are not scattered words."""
        new = self.outside(others)
        return new & self.covered(_passage_starts(new))

    def shared_with(self, other: "Input") -> str:
        """The longest stretch that both hold."""
        return self.quote(self.held_by(other)[1])


def _passage_starts(new: Mask) -> Mask:
    window = min(_PASSAGE, len(new))
    totals = np.zeros(len(new) + 1, dtype=np.int32)
    new.cumsum(out=totals[1:])
    return totals[window:] - totals[:-window] >= math.ceil(window * 0.75) if window else new


def plain_similarity(first: Input, second: Input) -> float:
    if max(len(first), len(second)) < _SHORT:
        shared = jaccard(distinct(first.shingles(_SHORT_SHINGLE)), distinct(second.shingles(_SHORT_SHINGLE)))
    else:
        shared = jaccard(first.piece_set, second.piece_set)
    return 0.0 if shared >= _UNRELATED and are_other_sums(first, second) else shared


def are_other_sums(first: Folded, second: Folded) -> bool:
    """Whether an operator or a sign makes them two problems, however many words they share."""
    if first.whole == second.whole and _notation(first) != _notation(second):
        return True
    as_minus = [["-" if sign == DASH else sign for sign in text.operators] for text in (first, second)]
    as_punctuation = [[sign for sign in text.operators if sign != DASH] for text in (first, second)]
    if as_minus[0] == as_minus[1] or as_punctuation[0] == as_punctuation[1]:
        return False
    if max(len(first), len(second)) < _SHORT:
        return True
    # A rewrite of a long text may lose an operator along with other words, so there little else may differ.
    same_numbers = _NUMBER.findall(first.text) == _NUMBER.findall(second.text)
    return same_numbers and jaccard(*(distinct(text.shingles(_SHINGLE)) for text in (first, second))) >= _LITTLE_ELSE


def _notation(text: Folded) -> list[str]:
    return [found.casefold().translate(_USUAL_NOTATION) for found in _NOTATION.findall(text.text)]


def similarity(first: Input, second: Input, others: Iterable[Input]) -> float:
    """From 0 to 1: the Jaccard index of the character 5-grams outside any template that `others` show."""
    plain = plain_similarity(first, second)
    if not _UNRELATED <= plain < 1:
        return plain
    witnesses = [other for other in others if _shows_a_template(other, first, second)]
    if not witnesses:
        return plain
    own = first.own_passages(witnesses), second.own_passages(witnesses)
    if not (own[0].any() or own[1].any()):
        return plain
    # A rewrite adds noise all over the template, so what counts is how much of the cleaner text's own part it holds.
    held = max(
        _share_held(text, passages if passages.any() else text.outside(witnesses), holder)
        for text, passages, holder in zip((first, second), own, (second, first), strict=True)
    )
    return min(plain, held / (2 - held))


def _share_held(text: Input, own: Mask, holder: Input) -> float:
    pieces = distinct(text.pieces[own[: len(text.pieces)]])
    return int(np.count_nonzero(among(pieces, holder.piece_set))) / len(pieces) if len(pieces) else 1.0


def _shows_a_template(other: Input, first: Input, second: Input) -> bool:
    shared = first.held_by(second)[0]
    if np.count_nonzero(shared & first.held_by(other)[0]) < np.count_nonzero(shared) * _SOME_OF_THE_TEMPLATE:
        return False
    if other.vouched_for:
        return bool(_passage_starts(other.outside((first, second))).any())
    return bool(np.count_nonzero(other.own_passages((first, second))) >= min(len(other) * _OWN_SHARE, _OWN_LENGTH))
