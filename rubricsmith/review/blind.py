"""How well each judge agrees with the scores that people gave blind."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from rubricsmith.stats.agreement import Agreement, measure_agreement
from rubricsmith.store.blind_scores import BlindScore


def agreement_with_people(scores: Sequence[BlindScore]) -> dict[str, Agreement]:
    """By judge identity. An answer that several people scored counts once, at their mean."""
    by_answer = defaultdict(list)
    for score in scores:
        by_answer[score.candidate, score.revision, score.model].append(score)
    pairs = defaultdict(list)
    for given in by_answer.values():
        for judge, verdict in {judge: verdict for each in given for judge, verdict in each.judges.items()}.items():
            pairs[judge].append((verdict, fmean(each.score for each in given)))
    return {judge: measure_agreement(*np.array(pairs[judge]).T) for judge in sorted(pairs)}
