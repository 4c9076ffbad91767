"""The few hashes under which a candidate is filed, so that its near-copies can be looked up instead of searched for.

They are stored, so what these functions return for a given text must never change.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rubricsmith.checks.levels import plain_levels
from rubricsmith.checks.shingles import Folded, distinct
from rubricsmith.hashing import digest
from rubricsmith.instances import Rubric
from rubricsmith.languages import base_language

_LENGTH = 12
_WINDOW = 24
_FEWEST = 16
_MOST = 1000


def input_anchors(text: Folded) -> list[int]:
    """The lowest hash of every window (winnowing), so that even one sentence inside a long template has some."""
    hashes = text.shingles(_LENGTH)
    lowest = sliding_window_view(hashes, min(_WINDOW, len(hashes))).min(axis=1)
    chosen = distinct(np.concatenate([lowest, distinct(hashes)[:_FEWEST]]))[:_MOST]
    # An exact copy is found even if it is all stock phrases.
    return [*chosen.tolist(), _anchor(text.whole)]


def rubric_anchors(rubric: Rubric, language: str) -> list[int]:
    """Two rubrics share one of these when level 5 and three of the others are the same."""
    levels = plain_levels(rubric)
    return [_anchor(base_language(language), skip, levels[:skip] + levels[skip + 1 :]) for skip in range(4)]


def _anchor(*parts: object) -> int:
    return int(digest(*parts)[:15], 16)
