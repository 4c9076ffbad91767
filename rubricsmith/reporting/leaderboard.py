"""How the models stand, overall and in parts, and the instances that fail to tell them apart."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from heapq import nlargest
from itertools import compress

import numpy as np
from pydantic import Field

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.records import Record
from rubricsmith.releases.manifest import Entry
from rubricsmith.reporting.grid import SCALE, Grid
from rubricsmith.stats import model_abilities
from rubricsmith.stats.comparisons import SIGNIFICANCE, PairedTests, Separability, holm
from rubricsmith.stats.matrices import mean_present
from rubricsmith.stats.means import Estimate, estimate_with_intervals

_MOST_TAGS = 500


class Standing(Estimate):
    """A ranked model's mean is on the instances that all ranked models share, and another's is on its own."""

    model: str
    identity: str
    best_rank: int | None
    worst_rank: int | None
    """With `best_rank`, the places that the paired tests leave open. None for a model with too few scores."""
    scored: int
    failed: int
    """Instances on which it gave no answer. Each scores 1."""
    abstained: int
    """Answers that the jury or the verifiers were asked about and did not score. They are in no mean."""
    drafted: int
    """Instances that this model wrote or revised."""
    filtered: int
    """Instances that it helped to pick, as a critic, a panel model or a judge."""


class Comparison(Record):
    a: str
    b: str
    difference: float
    """How far `a` leads `b` on the instances that both have a score for; never negative."""
    n: int
    p: float
    p_adjusted: float
    """By Holm's method, over every pair."""


class Breakdown(Record):
    """One capability, language or tag."""

    name: str
    instances: int
    scores: dict[str, Estimate]
    separability: Separability


def list_comparisons(grid: Grid, tests: PairedTests) -> list[Comparison]:
    comparisons = []
    for pair, adjusted in enumerate(holm(tests.p)):
        a, b, lead = grid.models[tests.first[pair]], grid.models[tests.second[pair]], tests.difference[pair]
        a, b = (a, b) if lead >= 0 else (b, a)
        shared, p = int(tests.shared[pair]), tests.p[pair]
        comparisons.append(Comparison(a=a, b=b, difference=abs(lead), n=shared, p=p, p_adjusted=adjusted))
    return comparisons


def rank_models(grid: Grid, comparisons: Sequence[Comparison], entries: Iterable[Entry]) -> list[Standing]:
    """Best first, and the unranked last."""
    scores, fits = grid.on_shared()
    ranked = set(compress(grid.models, fits))
    clear = [pair for pair in comparisons if pair.p_adjusted < SIGNIFICANCE and {pair.a, pair.b} <= ranked]
    wins, losses = Counter(pair.a for pair in clear), Counter(pair.b for pair in clear)
    drafted, filtered = _count_roles(grid, entries)
    abstained = np.sum((grid.asked[grid.seated].any(axis=0) | grid.verified) & np.isnan(grid.scores), axis=1)
    estimates = estimate_with_intervals(scores, SCALE, grid.groups, grid.sources)
    standings = [
        Standing(
            **dict(estimate),
            model=model,
            identity=grid.identities[model],
            best_rank=1 + losses[model] if model in ranked else None,
            worst_rank=len(ranked) - wins[model] if model in ranked else None,
            scored=int(np.sum(~np.isnan(grid.scores[row]))),
            failed=int(grid.failed[row].sum()),
            abstained=int(abstained[row]),
            drafted=drafted[model_id(grid.identities[model])],
            filtered=filtered[model_id(grid.identities[model])],
        )
        for row, (model, estimate) in enumerate(zip(grid.models, estimates, strict=True))
    ]
    return sorted(standings, key=lambda standing: (standing.best_rank is None, -(standing.mean or 0)))


def break_down(grid: Grid, labels: Sequence[str]) -> list[Breakdown]:
    """`labels` has one name for each instance."""
    parts = []
    for name in sorted(set(labels)):
        within = np.array(labels) == name
        scores, ranked = grid.on_shared(within)
        # In a column there is no place to say that a mean rests on other instances than its neighbours.
        scores[~ranked] = np.nan
        estimates = estimate_with_intervals(scores, SCALE, grid.groups[within], grid.sources[within])
        parts.append(
            Breakdown(
                name=name,
                instances=int((~np.isnan(scores)).any(axis=0).sum()),
                scores=dict(zip(grid.models, estimates, strict=True)),
                separability=grid.paired_tests(within).separability,
            )
        )
    return parts


def break_down_by_tag(grid: Grid) -> list[Breakdown]:
    """The commonest tag first. A model without a score for a tag has an empty estimate there."""
    tagged = defaultdict(list)
    for score in grid.stored:
        for tag, value in score.by_tag.items():
            tagged[tag].append(replace(score, score=value))
    sources = dict(zip((instance.instance_id for instance in grid.instances), grid.sources, strict=True))
    unscored = Estimate(mean=None, low=None, high=None, n=0)
    parts = []
    for tag in nlargest(_MOST_TAGS, sorted(tagged), key=lambda tag: len(tagged[tag])):
        own = Grid(tagged[tag], sources, by_capability=False, jury=grid.jury)
        for part in break_down(own, [tag] * len(own.instances)):
            parts.append(part.model_copy(update={"scores": dict.fromkeys(grid.models, unscored) | part.scores}))
    return parts


def _count_roles(grid: Grid, entries: Iterable[Entry]) -> tuple[Counter[str], Counter[str]]:
    graded = {instance.instance_id for instance in grid.instances}
    drafted, filtered = Counter[str](), Counter[str]()
    for roles in (entry.models for entry in entries if entry.id in graded):
        drafted.update({model_id(identity) for identity in roles.get("drafters", ())})
        filtered.update({model_id(identity) for role in roles if role != "drafters" for identity in roles[role]})
    return drafted, filtered


def model_id(identity: str) -> str:
    """A model is the same one whether it is served by another provider or comes in a responses file."""
    return identity.partition(":")[2].casefold()


class Suspect(Record):
    id: str
    capability: str
    task: str
    weakest: float
    """The mean score of the weakest third of the models."""
    strongest: float
    content_hash: str = Field(default="", exclude=True)

    def finding(self, kind: str, release: str | None) -> Finding:
        """`kind` is `inverted` or `saturated`."""
        scores = f"the weakest third of the models scored {self.weakest:.1f}, and the strongest {self.strongest:.1f}"
        what = scores if kind == "inverted" else "every model got the top score"
        return Finding(check=kind, severity="warning", message=f"In {release or 'the evaluation'}, {what}.")


def find_saturated(grid: Grid) -> list[Suspect]:
    """Those on which every model has the top score. One model is not enough to tell."""
    scores = grid.scores[~np.isnan(grid.scores).all(axis=1)]
    if len(scores) < 2:
        return []
    return [_suspect(grid, column, SCALE[1], SCALE[1]) for column in np.flatnonzero((scores == SCALE[1]).all(axis=0))]


def find_inverted(grid: Grid, margin: float) -> list[Suspect]:
    """Those on which the weakest third of the models leads the strongest by `margin`, worst first."""
    abilities = model_abilities(grid.scores)
    order = [model for model in np.argsort(abilities, kind="stable") if not np.isnan(abilities[model])]
    third = max(len(order) // 3, 1)
    if len(order) < 2 or np.isclose(abilities[order[0]], abilities[order[-1]]):
        return []
    weakest, strongest = (mean_present(grid.scores[models], axis=0) for models in (order[:third], order[-third:]))
    lead = (weakest - strongest).round(9)
    columns: Sequence[np.intp] = sorted(np.flatnonzero(lead >= margin), key=lambda column: -lead[column])
    return [_suspect(grid, column, weakest[column], strongest[column]) for column in columns]


def _suspect(grid: Grid, column: np.intp, weakest: float, strongest: float) -> Suspect:
    instance = grid.instances[column]
    place = {"id": instance.instance_id, "capability": instance.capability, "task": instance.task}
    return Suspect(**place, weakest=weakest, strongest=strongest, content_hash=instance.content_hash)
