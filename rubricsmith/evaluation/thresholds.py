"""`--fail-under` and `--baseline`: whether an evaluation is good enough for CI to pass.

An instance without a score counts as 1, for whatever reason it has none, so that no model gains by leaving one out.
"""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from rubricsmith.domain.instances import Instance
from rubricsmith.domain.phrasing import counted
from rubricsmith.evaluation.entrants import Entrant
from rubricsmith.evaluation.results import Evaluation
from rubricsmith.stats.comparisons import SIGNIFICANCE, holm, paired_test
from rubricsmith.stats.matrices import Floats
from rubricsmith.stats.means import estimate_means

_LOWEST = 1.0


@dataclass(frozen=True)
class Fall:
    id: str
    baseline: float
    score: float


@dataclass(frozen=True)
class Threshold:
    kind: Literal["fail_under", "baseline"]
    model: str
    passed: bool
    score: float
    limit: float
    """The score asked for, or the baseline's score on the same instances."""
    instances: int
    unscored: int
    """Instances that count as 1 for lack of a score."""
    p: float | None = None
    fell: list[Fall] = field(default_factory=list)
    """The largest drop first."""
    problem: str = ""
    """Why the test could not be trusted to find a drop, so that it fails."""


def check_thresholds(evaluation: Evaluation) -> list[Threshold]:
    plan, settings = evaluation.plan, evaluation.plan.settings
    tested = [entrant for entrant in plan.entrants if entrant is not plan.baseline]
    found = []
    for entrant in tested if settings.fail_under is not None else ():
        scores, unscored = _scores(evaluation, entrant, plan.instances)
        mean, limit = _mean(evaluation, scores, plan.instances), settings.fail_under or 0
        found.append(Threshold("fail_under", entrant.name, round(mean, 9) >= limit, mean, limit, len(scores), unscored))
    return found + (_against(evaluation, plan.baseline, tested) if plan.baseline else [])


def _against(evaluation: Evaluation, baseline: Entrant, tested: list[Entrant]) -> list[Threshold]:
    instances = baseline.instances
    before, lacking = _scores(evaluation, baseline, instances)
    after = [_scores(evaluation, entrant, instances) for entrant in tested]
    gaps = np.array([scores - before for scores, _ in after])
    leads, p = paired_test(gaps, _groups(evaluation, instances), evaluation.plan.draws(instances))

    def problem(entrant: Entrant, unscored: int) -> str:
        # A handful of 1s is too few for the test to notice.
        if left_out := len({one.id for one in instances} - {one.id for one in entrant.instances}):
            return f"It has no answer to {counted(left_out, 'instance')} that the baseline answered."
        return "Most instances have no score." * (2 * max(lacking, unscored) > len(instances))

    return [
        Threshold(
            "baseline",
            entrant.name,
            passed=bool(lead >= 0 or chance >= SIGNIFICANCE) and not problem(entrant, unscored),
            problem=problem(entrant, unscored),
            score=_mean(evaluation, scores, instances),
            limit=_mean(evaluation, before, instances),
            instances=len(instances),
            unscored=unscored,
            p=float(chance),
            fell=[
                Fall(instances[at].id, before[at], scores[at]) for at in np.argsort(gap, kind="stable") if gap[at] < 0
            ],
        )
        for entrant, (scores, unscored), gap, lead, chance in zip(tested, after, gaps, leads, holm(p), strict=True)
    ]


def _scores(evaluation: Evaluation, entrant: Entrant, instances: Sequence[Instance]) -> tuple[Floats, int]:
    given = defaultdict(list)
    for graded in evaluation.graded:
        if graded.entrant is entrant:
            given[graded.instance.id, graded.instance.input].append(graded.score)
    each = [given[instance.id, instance.input] for instance in instances]
    means = [statistics.fmean(score or _LOWEST for score in own or [None]) for own in each]
    return np.array(means), sum(not any(own) for own in each)


def _groups(evaluation: Evaluation, instances: Sequence[Instance]) -> list[str]:
    return [instance.capability * evaluation.plan.protocol.mean_of_capabilities for instance in instances]


def _mean(evaluation: Evaluation, scores: Floats, instances: Sequence[Instance]) -> float:
    return float(estimate_means(scores[None], _groups(evaluation, instances)).value[0])
