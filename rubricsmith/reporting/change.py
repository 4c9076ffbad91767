"""What moved since the previous release."""

import numpy as np

from rubricsmith.records import Record
from rubricsmith.releases.changes import compare
from rubricsmith.releases.release import Release
from rubricsmith.reporting.grid import Grid
from rubricsmith.stats.comparisons import Separability, compare_models, paired_test
from rubricsmith.stats.means import estimate_means


class Shift(Record):
    """One model, on the unchanged instances that it has a score for in both releases."""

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
    shifts: list[Shift]
    separability: Separability
    separability_unchanged: Separability
    """What today's scores tell apart without the added and edited instances."""
    separability_new: Separability
    """The same for those instances alone."""
    warnings: list[str]


def measure_change(previous: Release, before: Grid, release: Release, now: Grid) -> Change:
    changes = compare(previous, release)
    new = np.isin([instance.instance_id for instance in now.instances], changes.added + changes.edited)
    judged_alike = now
    warnings = []
    if shared := set(before.judges) & set(now.jury):
        before, judged_alike = (Grid(g.stored, by_capability=g.by_capability, jury=shared) for g in (before, now))
    shifts = _shifts(before, judged_alike)
    if shifts and _judged_differently(before, judged_alike, shifts):
        warnings.append(
            f"Scores from different judges are compared: {', '.join(before.jury)} in release {previous.version} and "
            f"{', '.join(judged_alike.jury)} in {release.version} did not score the same models. "
            "A change may be the judge's rather than the model's."
        )
    return Change(
        previous=previous.version,
        added=len(changes.added),
        edited=len(changes.edited),
        removed=len(changes.removed),
        unchanged=release.manifest.instances - len(changes.added) - len(changes.edited),
        shifts=shifts,
        separability=compare_models(now.scores, now.groups).separability,
        separability_unchanged=compare_models(now.scores[:, ~new], now.groups[~new]).separability,
        separability_new=compare_models(now.scores[:, new], now.groups[new]).separability,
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
            p = paired_test(pair[1:] - pair[:1], groups)[1][0] if n > 1 else None
            shifts.append(Shift(model=model, before=earlier, now=later, p=p, n=n))
    return sorted(shifts, key=lambda shift: -shift.now)


def _judged_differently(before: Grid, now: Grid, shifts: list[Shift]) -> bool:
    return any(before.judges_of(shift.model) != now.judges_of(shift.model) for shift in shifts)
