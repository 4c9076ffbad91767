"""What moved since the previous release."""

from collections.abc import Sequence

import numpy as np

from rubricsmith.domain.records import Record
from rubricsmith.releases.changes import compare
from rubricsmith.releases.release import Release
from rubricsmith.reporting.grid import Grid
from rubricsmith.stats.comparisons import Separability, paired_test
from rubricsmith.stats.matrices import number_or_none
from rubricsmith.stats.means import estimate_means
from rubricsmith.store.scores import StoredScore


class Shift(Record):
    """One model, on the unchanged instances that were judged alike in both releases."""

    model: str
    before: float
    now: float
    p: float | None
    n: int


class Linked(Record):
    """A model that was evaluated on either release. Only `shared` compares with other models' from the other one."""

    model: str
    shared: float
    before: float | None
    now: float | None


class Change(Record):
    previous: str
    added: int
    edited: int
    removed: int
    unchanged: int
    scored_unchanged: int
    scored_new: int
    """Of the added and edited instances, those that have scores."""
    shifts: list[Shift]
    linked: list[Linked]
    linked_instances: int
    separability: Separability
    separability_unchanged: Separability
    """What today's scores tell apart without the added and edited instances."""
    separability_new: Separability
    """The same for those instances alone."""
    warnings: list[str]


def measure_change(previous: Release, earlier: Sequence[StoredScore], release: Release, now: Grid) -> Change:
    changes = compare(previous, release)
    new = np.isin([instance.instance_id for instance in now.instances], changes.added + changes.edited)
    later = [score for score in now.stored if score.judge in now.jury or score.by_verifiers]
    sources = dict(zip((instance.instance_id for instance in now.instances), now.sources, strict=True))
    both = set(map(_judging, earlier)) & set(map(_judging, later))
    before, after = (
        Grid([one for one in stored if _judging(one) in both], sources, by_capability=now.by_capability, jury=now.jury)
        for stored in (earlier, later)
    )
    shifts = _shifts(before, after)
    whole = Grid(earlier, sources, by_capability=now.by_capability, jury=now.jury)
    linked, linked_instances = _linked(whole, now, sources)
    answered_twice = {_judging(score)[:3] for score in earlier} & {_judging(score)[:3] for score in later}
    warnings = []
    if unlike := sorted({model for model, *_ in answered_twice - {judging[:3] for judging in both}}):
        warnings.append(
            f"Scores in release {previous.version} come from another judging set-up and are not compared: "
            f"{', '.join(unlike)}. Evaluate with --release {previous.version} to compare them."
        )
    return Change(
        previous=previous.version,
        added=len(changes.added),
        edited=len(changes.edited),
        removed=len(changes.removed),
        unchanged=release.manifest.instances - len(changes.added) - len(changes.edited),
        scored_unchanged=now.count_scored(~new),
        scored_new=now.count_scored(new),
        shifts=shifts,
        linked=linked,
        linked_instances=linked_instances,
        separability=now.paired_tests().separability,
        separability_unchanged=now.paired_tests(~new).separability,
        separability_new=now.paired_tests(new).separability,
        warnings=warnings,
    )


def _linked(before: Grid, now: Grid, sources: dict[str, str]) -> tuple[list[Linked], int]:
    """Every model that was judged alike on the instances that the releases share, and how many those are."""
    shared = before.columns.keys() & now.columns.keys()
    stored = [score for score in before.stored if score.model not in now.models] + now.stored
    stored = [score for score in stored if (score.instance_id, score.content_hash) in shared]
    both = Grid(stored, sources, by_capability=now.by_capability, jury=now.jury)
    if not both.stored:
        return [], 0
    scores, ranked = both.on_shared()
    on_each = [
        dict(zip(grid.models, estimate_means(grid.on_shared()[0], grid.groups).value, strict=True))
        for grid in (before, now)
    ]
    linked = []
    for model, mean, fits in zip(both.models, estimate_means(scores, both.groups).value, ranked, strict=True):
        if fits and not np.isnan(mean):
            earlier, later = (number_or_none(means.get(model, np.nan)) for means in on_each)
            linked.append(Linked(model=model, shared=mean, before=earlier, now=later))
    return sorted(linked, key=lambda each: -each.shared), int((~np.isnan(scores[ranked])).any(axis=0).sum())


def _shifts(before: Grid, now: Grid) -> list[Shift]:
    unchanged = [key for key in now.columns if key in before.columns]
    old_columns, new_columns = ([grid.columns[key] for key in unchanged] for grid in (before, now))
    shifts = []
    for model in sorted(set(before.models) & set(now.models)):
        pair = np.array(
            [before.scores[before.models.index(model), old_columns], now.scores[now.models.index(model), new_columns]]
        )
        both = ~np.isnan(pair).any(axis=0)
        if n := int(both.sum()):
            pair, groups = pair[:, both], now.groups[new_columns][both]
            earlier, later = estimate_means(pair, groups).value
            p = paired_test(pair[1:] - pair[:1], groups, now.sources[new_columns][both])[1][0] if n > 1 else None
            shifts.append(Shift(model=model, before=earlier, now=later, p=p, n=n))
    return sorted(shifts, key=lambda shift: -shift.now)


def _judging(score: StoredScore) -> tuple[str, ...]:
    return score.model, score.instance_id, score.content_hash, score.judge, score.judge_setup
