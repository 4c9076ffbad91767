"""Judges measured against people: how well each agrees, and which of them to use."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from rubricsmith.domain.phrasing import counted
from rubricsmith.domain.records import Record
from rubricsmith.stats.agreement import FEWEST_ANSWERS, pearson
from rubricsmith.stats.comparisons import SIGNIFICANCE, paired_test
from rubricsmith.stats.matrices import Floats, Indices, divide, mean_present, number_or_none
from rubricsmith.stats.means import CONFIDENCE, estimate_means

PRECISION = 0.15
"""There are enough human scores when the interval of a correlation reaches no further than this either way."""
# A jury is as good as the best within the first gap, or within the second if a paired test cannot tell them apart.
_NO_GAP, _LARGEST_GAP = 0.02, 0.05
_JURY_FROM_BEST, _LARGEST_JURY = 8, 3
_WORST_SHOWN = 5


@dataclass(frozen=True)
class Ratings:
    """What judges and people gave the same answers. A column is one model's answer to one item."""

    items: Sequence[str]
    models: Sequence[str]
    judges: Mapping[str, Floats]
    people: Mapping[str, Floats]
    overlap: Floats | None = None
    """Each answer's chrF against its reference."""
    costs: Mapping[str, float | None] = field(default_factory=dict)
    """By judge, the dollars for one verdict."""


class Correlation(Record):
    """Pearson's, with its 95% interval."""

    pearson: float | None
    low: float | None
    high: float | None
    n: int


class Disagreement(Record):
    item: str
    model: str
    judge: float
    human: float


class JudgeAgreement(Correlation):
    name: str
    bias: float | None
    """Positive when the judge is more generous than people."""
    bias_low: float | None
    bias_high: float | None
    mean_distance: float | None
    cost_per_1000_usd: float | None
    worst: list[Disagreement]


class Jury(Correlation):
    judges: list[str]
    cost_per_1000_usd: float | None


class Calibration(Record):
    answers: int
    """Those with a human score."""
    people: list[str]
    judges: list[JudgeAgreement]
    """Best first."""
    ceiling: Correlation | None
    """One person against the mean of the others."""
    floor: Correlation | None
    """Word overlap with the reference against people."""
    enough: bool
    needed: int
    """About how many answers with a human score would be enough."""
    best: Jury | None
    recommended: Jury | None
    """The cheapest that is as good as `best`. None while there are not enough scores."""
    warnings: list[str]


class Improvement(Record):
    """One judge before and after a change, on the answers that it scored both times."""

    n: int
    pearson_before: float
    pearson_after: float
    distance_before: float
    distance_after: float
    is_real: bool
    """One measure got better beyond chance, and the other got no worse."""


def measure_improvement(before: Floats, after: Floats, human: Floats, items: Sequence[str]) -> Improvement:
    both = ~np.isnan(before + after)
    # Abstaining on the hard answers would pass for agreement.
    as_willing = np.isnan(after).mean() <= np.isnan(before).mean() + _LARGEST_GAP
    before, after, human = before[both], after[both], human[both]
    places = np.unique(np.asarray(items), return_inverse=True)[1][both]
    lead, error = _lead_in_correlation(after, before, human, places)
    distances = np.abs(np.array([before, after]) - human)
    (closer,), (p,) = paired_test(distances[:1] - distances[1:], sources=places) if both.any() else ([0.0], [1.0])
    correlates, is_closer = lead > 1.96 * error and closer >= 0, closer > 0 and p < SIGNIFICANCE and lead >= -_NO_GAP
    return Improvement(
        n=len(human),
        pearson_before=pearson(before, human) or 0,
        pearson_after=pearson(after, human) or 0,
        distance_before=np.nan_to_num(mean_present(distances[0])).item(),
        distance_after=np.nan_to_num(mean_present(distances[1])).item(),
        is_real=bool(as_willing and (correlates or is_closer)),
    )


def calibrate(ratings: Ratings) -> Calibration:
    people = np.array(list(ratings.people.values()))
    human = mean_present(people, axis=0)
    items = np.unique(np.asarray(ratings.items), return_inverse=True)[1]
    judges = [_agreement(ratings, name, human, items) for name in ratings.judges]
    # A judge that met only a few of the answers could lead by luck.
    fewest = min(FEWEST_ANSWERS, max((judge.n for judge in judges), default=0) / 2)
    judges.sort(key=lambda judge: (judge.pearson is None, judge.n < fewest, -(judge.pearson or 0), judge.name))
    enough, needed = _enough(judges[0]) if judges else (False, _needed_at(0.5))
    measured = [judge.name for judge in judges if judge.pearson is not None and judge.n >= FEWEST_ANSWERS]
    best, cheapest = _choose_juries(ratings, measured[:_JURY_FROM_BEST], human, items) if enough else (None, None)
    floor = None if ratings.overlap is None else correlate(ratings.overlap, human, items)
    return Calibration(
        answers=int(np.sum(~np.isnan(human))),
        people=list(ratings.people),
        judges=judges,
        ceiling=_among_people(people, items),
        floor=floor,
        enough=enough,
        needed=needed,
        best=best,
        recommended=cheapest if cheapest and (cheapest.low or 0) > 0 else None,
        warnings=list(_warnings(judges, floor, None if enough else needed)),
    )


def correlate(first: Floats, second: Floats, items: Indices) -> Correlation:
    """On the answers that both scored. Answers to one item count as one draw."""
    both = ~np.isnan(first) & ~np.isnan(second)
    n = int(both.sum())
    # Any two points lie on a line.
    value = pearson(first[both], second[both]) if n > 2 else None
    if value is None or n < 4 or len(np.unique(items[both])) < 2:
        return Correlation(pearson=value, low=None, high=None, n=n)
    left_out = _fisher(_without_each(first[both], second[both], items[both]))
    reach = _t(len(left_out)) * max(_jackknife_error(left_out), 1 / math.sqrt(n - 3))
    low, high = np.tanh(_fisher(np.array(value)) + np.array([-reach, reach]))
    return Correlation(pearson=value, low=min(low, value), high=max(high, value), n=n)


def _lead_in_correlation(first: Floats, second: Floats, human: Floats, items: Indices) -> tuple[float, float]:
    """How much better `first` correlates with people than `second` on the same answers, and its standard error."""
    all_three = ~np.isnan(first + second + human)
    first, second, human, items = first[all_three], second[all_three], human[all_three], items[all_three]
    if len(np.unique(items)) < 3:
        return 0.0, math.inf
    lead = (pearson(first, human) or 0) - (pearson(second, human) or 0)
    return lead, _jackknife_error(_without_each(first, human, items) - _without_each(second, human, items))


def _without_each(first: Floats, second: Floats, items: Indices) -> Floats:
    """The correlation with each item left out in turn, and 0 where one side is then constant."""
    x, y = first - first.mean(), second - second.mean()
    places = np.unique(items, return_inverse=True)[1]
    sums = np.array([np.bincount(places, term) for term in (np.ones(len(x)), x, y, x * x, y * y, x * y)])
    n, sx, sy, sxx, syy, sxy = sums.sum(axis=1, keepdims=True) - sums
    spread = np.maximum((sxx - sx * sx / n).round(12), 0) * np.maximum((syy - sy * sy / n).round(12), 0)
    return divide(sxy - sx * sy / n, np.sqrt(spread), 0)


def _fisher(correlations: Floats) -> Floats:
    return np.arctanh(np.clip(correlations, -0.9999, 0.9999))


def _jackknife_error(left_out: Floats) -> float:
    return math.sqrt((len(left_out) - 1) * left_out.var())


def _t(draws: int) -> float:
    from scipy.special import stdtrit  # It would slow the start of every report.

    return float(stdtrit(max(draws - 1, 1), (1 + CONFIDENCE) / 2))


def _agreement(ratings: Ratings, name: str, human: Floats, items: Indices) -> JudgeAgreement:
    verdicts = ratings.judges[name]
    gaps = verdicts - human
    both = np.flatnonzero(~np.isnan(gaps))
    bias = reach = math.nan
    if len(both):
        means = estimate_means(gaps[None, both], sources=items[both])
        bias = float(means.value[0])
        if means.effective_size[0] > 1:
            reach = _t(int(means.freedom[0]) + 1) * float(np.linalg.norm(means.influence))
    worst = both[np.argsort(-np.abs(gaps[both]), kind="stable")[:_WORST_SHOWN]]
    return JudgeAgreement(
        **dict(correlate(verdicts, human, items)),
        name=name,
        bias=number_or_none(bias),
        bias_low=number_or_none(bias - reach),
        bias_high=number_or_none(bias + reach),
        mean_distance=number_or_none(mean_present(np.abs(gaps))),
        cost_per_1000_usd=_cost(ratings, [name]),
        worst=[
            Disagreement(item=ratings.items[at], model=ratings.models[at], judge=verdicts[at], human=human[at])
            for at in worst
            if gaps[at]
        ],
    )


def _cost(ratings: Ratings, jury: Sequence[str]) -> float | None:
    known = [cost for name in jury if (cost := ratings.costs.get(name)) is not None]
    return 1000 * sum(known) if len(known) == len(jury) else None


def _among_people(people: Floats, items: Indices) -> Correlation | None:
    counts = np.sum(~np.isnan(people), axis=0)
    shared = counts > 1
    if not shared.any():
        return None
    others = divide(np.nansum(people, axis=0) - people, counts - 1)[:, shared]
    own = people[:, shared]
    # Pooling two people would count every answer twice, and read a difference in leniency as disagreement.
    if len(people) == 2:
        return correlate(own[0], own[1], items[shared])
    pooled = correlate(own.ravel(), others.ravel(), np.tile(items[shared], len(people)))
    return pooled.model_copy(update={"n": int(shared.sum())})


def _enough(leader: JudgeAgreement) -> tuple[bool, int]:
    if leader.n < FEWEST_ANSWERS or leader.low is None or leader.high is None:
        # So few scores say little about the correlation, so plan for a middling one.
        return False, _needed_at(0.5)
    reach = (leader.high - leader.low) / 2
    return reach <= PRECISION, max(FEWEST_ANSWERS, math.ceil(leader.n * (reach / PRECISION) ** 2 / 10) * 10)


def _needed_at(correlation: float) -> int:
    return math.ceil(((1.96 * (1 - correlation**2) / PRECISION) ** 2 + 3) / 10) * 10


def _choose_juries(ratings: Ratings, names: list[str], human: Floats, items: Indices) -> tuple[Jury, Jury]:
    """The best jury, and the cheapest that is as good. A jury's score is its median, as in `evaluate`."""
    # Juries are compared on the same answers, so a judge sits out if it would leave too few of them.
    shared = ~np.isnan(human + ratings.judges[names[0]])
    seated: list[str] = []
    fewest = max(FEWEST_ANSWERS, shared.sum() / 2)
    for name in names:
        if (also := shared & ~np.isnan(ratings.judges[name])).sum() >= fewest:
            seated, shared = [*seated, name], also
    human, items = human[shared], items[shared]
    scores = {
        jury: np.median([ratings.judges[name][shared] for name in jury], axis=0)
        for size in range(1, _LARGEST_JURY + 1)
        for jury in combinations(seated, size)
    }
    agreement = {jury: pearson(given, human) or 0 for jury, given in scores.items()}
    best = max(scores, key=lambda jury: (round(agreement[jury], 9), -len(jury)))

    def as_good(jury: tuple[str, ...]) -> bool:
        gap, error = _lead_in_correlation(scores[best], scores[jury], human, items)
        return gap <= _NO_GAP or gap <= min(_LARGEST_GAP, 1.645 * error)

    def price(jury: tuple[str, ...]) -> tuple[int, float, int, float]:
        # An unknown price never counts as nothing.
        costs = [ratings.costs.get(name) for name in jury]
        return costs.count(None), sum(filter(None, costs)), len(jury), -agreement[jury]

    def described(jury: tuple[str, ...]) -> Jury:
        found = correlate(scores[jury], human, items)
        return Jury(**dict(found), judges=list(jury), cost_per_1000_usd=_cost(ratings, jury))

    return described(best), described(next(filter(as_good, sorted(scores, key=price))))


def _warnings(judges: list[JudgeAgreement], floor: Correlation | None, needed: int | None) -> Iterator[str]:
    if not judges:
        return
    if people := [judge.name for judge in judges if "human" in judge.name.casefold()]:
        yield f"Counted as judges: {', '.join(people)}. If they are people, name them with --human too."
    leader = judges[0]
    if leader.pearson is None and leader.n >= FEWEST_ANSWERS:
        yield "No correlation can be measured, because the people or the judges gave every answer the same score."
    elif needed:
        yield (
            f"Too few human scores to tell how good the judges are: {counted(leader.n, 'answer')}. "
            f"About {needed:,} would measure a correlation to within {PRECISION}."
        )
    elif few := [f"{judge.name} ({judge.n})" for judge in judges if judge.n < FEWEST_ANSWERS]:
        yield f"Too few scores to tell for: {', '.join(few)}. Each needs at least {FEWEST_ANSWERS}."
    if not needed and any(FEWEST_ANSWERS <= judge.n < 0.9 * max(other.n for other in judges) for judge in judges):
        yield "The judges did not all score the same answers, so their order is rough."
    if not needed and (leader.low or 0) <= 0:
        yield "No judge agrees with people beyond chance."
    elif not needed and floor and (floor.pearson or 0) >= (leader.pearson or 0):
        yield "No judge agrees with people better than word overlap with the reference does."
