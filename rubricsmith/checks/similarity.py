"""How alike two inputs are, once the template that they share with other instances is set aside.

A template and a drafter that repeats itself both put the same text in many inputs. They differ in the rest: instances
of a template each have a passage of their own, while repeats differ by scattered words. So only an input with a
passage of its own can show that the text it shares is a template.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from rubricsmith.checks.shingles import Folded, Hashes, Mask, among, distinct, jaccard

_SHINGLE = 5
_PHRASE = 8
# A passage is a window of this many characters, three quarters of which are in no known phrase.
_PASSAGE = 32
# What a draft must have of its own, since nobody has vouched for it: this share, or this many characters.
_OWN_SHARE = 1 / 3
_OWN_LENGTH = 200
# Below this, two texts share no template worth setting aside.
_UNRELATED = 0.12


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

    def own_passages(self, known: Hashes) -> Mask:
        """The characters of passages that the sorted phrases `known` do not hold."""
        new = ~self.covered(among(self.phrases, known))
        window = min(_PASSAGE, len(new))
        if not window:
            return new
        return new & self.covered(np.convolve(new, np.ones(window), "valid") >= window * 0.75)

    def shared_with(self, other: "Input") -> str:
        """The longest stretch that both hold."""
        return self.quote(self.covered(among(self.phrases, other.phrase_set)))


def plain_similarity(first: Input, second: Input) -> float:
    return jaccard(first.piece_set, second.piece_set)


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
    own = [distinct(text.pieces[text.own_passages(template)[: len(text.pieces)]]) for text in (first, second)]
    return jaccard(*own) if any(len(pieces) for pieces in own) else plain


def _shows_a_template(other: Input, shared: Hashes, both: Hashes) -> bool:
    if np.count_nonzero(among(shared, other.phrase_set)) < len(shared) * _UNRELATED:
        return False
    needed = 1 if other.vouched_for else min(len(other) * _OWN_SHARE, _OWN_LENGTH)
    return bool(np.count_nonzero(other.own_passages(both)) >= needed)


def _phrases_of(texts: Sequence[Input]) -> Hashes:
    return np.sort(np.concatenate([text.phrase_set for text in texts]))
