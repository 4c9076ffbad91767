"""What moved since the previous release."""

from collections.abc import Sequence

import numpy as np

from rubricsmith.domain.records import Record
from rubricsmith.releases.changes import compare
from rubricsmith.releases.release import Release
from rubricsmith.reporting.grid import Grid
from rubricsmith.stats.comparisons import Separability, paired_test
from rubricsmith.stats.means import estimate_means
from rubricsmith.store.scores import StoredScore


class Shift(Record):
    """One model, on the unchanged instances that were judged alike in both releases."""

    model: str
    before: float
    now: float
    p: float | None
    n: int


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
        separability=now.paired_tests().separability,
        separability_unchanged=now.paired_tests(~new).separability,
        separability_new=now.paired_tests(new).separability,
        warnings=warnings,
    )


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
