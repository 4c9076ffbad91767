"""How alike two inputs are, once the template that they share with other instances is set aside.

A template and a drafter that repeats itself both put the same text in many inputs. They differ in the rest: instances
of a template each have a passage of their own, while repeats differ by scattered words. So only an input with a
passage of its own can show that the text it shares is a template.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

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

    @cached_property
    def pieces(self) -> Hashes:
        return self.shingles(_SHINGLE)

    @cached_property
    def piece_set(self) -> Hashes:
        return distinct(self.pieces)

    @cached_property
    def phrases(self) -> Hashes:
        return self.shingles(_PHRASE)

    @cached_property
    def phrase_set(self) -> Hashes:
        return distinct(self.phrases)

    def outside(self, known: Hashes) -> Mask:
        """The characters that are in none of the sorted phrases `known`."""
        return ~self.covered(among(self.phrases, known))

    def own_passages(self, known: Hashes) -> Mask:
        """Those characters outside `known` that form passages, and are not scattered words."""
        new = self.outside(known)
        window = min(_PASSAGE, len(new))
        if not window:
            return new
        return new & self.covered(np.convolve(new, np.ones(window), "valid") >= window * 0.75)

    def shared_with(self, other: "Input") -> str:
        """The longest stretch that both hold."""
        return self.quote(self.covered(among(self.phrases, other.phrase_set)))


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
    both = _phrases_of([first, second])
    shared = first.phrase_set[among(first.phrase_set, second.phrase_set)]
    witnesses = [other for other in others if _shows_a_template(other, shared, both)]
    if not witnesses:
        return plain
    template = _phrases_of(witnesses)
    if not (first.own_passages(template).any() or second.own_passages(template).any()):
        return plain
    # A rewrite adds noise all over the template, so what counts is how much of the cleaner text's own part it holds.
    held = max(_share_held(first, second, template), _share_held(second, first, template))
    return min(plain, held / (2 - held))


def _share_held(text: Input, holder: Input, template: Hashes) -> float:
    own = text.own_passages(template)
    own = own if own.any() else text.outside(template)
    pieces = distinct(text.pieces[own[: len(text.pieces)]])
    return float(among(pieces, holder.piece_set).mean()) if len(pieces) else 1.0


def _shows_a_template(other: Input, shared: Hashes, both: Hashes) -> bool:
    if np.count_nonzero(among(shared, other.phrase_set)) < len(shared) * _SOME_OF_THE_TEMPLATE:
        return False
    needed = 1 if other.vouched_for else min(len(other) * _OWN_SHARE, _OWN_LENGTH)
    return bool(np.count_nonzero(other.own_passages(both)) >= needed)


def _phrases_of(texts: Sequence[Input]) -> Hashes:
    return np.sort(np.concatenate([text.phrase_set for text in texts]))
