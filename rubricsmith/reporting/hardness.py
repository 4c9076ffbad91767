"""Where each model loses points, and how far instances that were made hard for one model are hard for others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

import numpy as np

from rubricsmith.domain.candidates import Candidate
from rubricsmith.domain.instances import Instance
from rubricsmith.domain.languages import language_name
from rubricsmith.domain.phrasing import counted, shortened
from rubricsmith.domain.records import Record
from rubricsmith.domain.targets import DEFAULT_MAX_SCORE, Failure
from rubricsmith.releases.manifest import Entry
from rubricsmith.releases.release import Release
from rubricsmith.reporting.grid import SCALE, Grid
from rubricsmith.reporting.layout import Cell, Column, Section, Table, cells, columns, figure
from rubricsmith.reporting.leaderboard import model_id
from rubricsmith.stats.matrices import Floats
from rubricsmith.store import Connection, revisions

Kind = Literal["task", "axis", "language", "tag", "mistake", "topic"]

_FEWEST_INSTANCES, _SPOTS, _EXAMPLES = 3, 5, 3
_SMALLEST_GAP = 0.25
# A group this small gets half the credit for its gap, so that three unlucky instances do not top the list.
_HALF_CREDIT = 5
_MODELS_SHOWN = 12


class Example(Record):
    id: str
    score: float
    input: str = ""
    """How it starts. Empty for responses outside any release."""


class WeakSpot(Record):
    """A group of instances on which a model scores below its own mean."""

    model: str
    kind: Kind
    name: str
    n: int
    score: float
    elsewhere: float
    """The model's mean on all other instances."""
    other_models: float | None
    """Their mean on these instances."""
    examples: list[Example]


class CarryOver(Record):
    """One model on the instances that were made hard for `target`."""

    target: str
    model: str
    is_target: bool
    n: int
    score: float
    elsewhere: float | None
    """Its mean on the instances that were made hard for no model."""
    failed: float
    """The share on which it scores 3 or less."""
    carried_over: float | None
    """The same share among those that the target fails too. None unless the target was evaluated, and failed some."""


def find_weak_spots(
    connection: Connection, grid: Grid, release: Release | None, candidates: Sequence[Candidate]
) -> list[WeakSpot]:
    """Each model's weakest first."""
    ids = [score.instance_id for score in grid.instances]
    instances = {instance.id: instance for instance in release.select(ids)} if release and ids else {}
    made = {each.instance_id: each for each in candidates if each.instance_id in instances}
    groups: dict[tuple[Kind, str], list[int]] = defaultdict(list)
    for column, score in enumerate(grid.instances):
        place: list[tuple[Kind, str]] = [("task", f"{score.capability}/{score.task}")]
        place.append(("language", language_name(score.language)))
        if candidate := made.get(score.instance_id):
            place += _traits(instances[score.instance_id], candidate, _failures(connection, candidate))
        for group in dict.fromkeys(place):
            groups[group].append(column)
    # Groups that hold the same instances would say one thing twice.
    distinct = {tuple(held): group for group, held in reversed(groups.items()) if len(held) >= _FEWEST_INSTANCES}
    return [spot for row in range(len(grid.models)) for spot in _spots_of(grid, row, distinct, instances)]


def _failures(connection: Connection, candidate: Candidate) -> list[Failure]:
    if not (candidate.origin.aim and candidate.approved_revision):
        return []
    targets = revisions.one(connection, candidate.id, candidate.approved_revision).assessment.targets
    return [scores.failure for scores in targets.values() if scores.failure]


def _traits(instance: Instance, candidate: Candidate, failures: Iterable[Failure]) -> Iterator[tuple[Kind, str]]:
    axes = candidate.origin.brief.axes if candidate.origin.brief else {}
    yield from (("axis", f"{instance.task}, {axis.replace('_', ' ')}: {value}") for axis, value in axes.items())
    yield from (("tag", tag) for tag in instance.tags)
    for failure in failures:
        named: list[tuple[Kind, str]] = [("mistake", failure.kind), ("topic", failure.topic)]
        yield from ((kind, name.casefold()) for kind, name in named if name)


def _spots_of(
    grid: Grid, row: int, groups: Mapping[tuple[int, ...], tuple[Kind, str]], instances: Mapping[str, Instance]
) -> Iterator[WeakSpot]:
    own = grid.scores[row]
    total, count = np.nansum(own), np.count_nonzero(~np.isnan(own))
    found = []
    for held, group in groups.items():
        scored = np.array(held)[~np.isnan(own[list(held)])]
        if _FEWEST_INSTANCES <= len(scored) < count:
            elsewhere = (total - own[scored].sum()) / (count - len(scored))
            if (gap := (elsewhere - own[scored].mean()) * len(scored) / (len(scored) + _HALF_CREDIT)) >= _SMALLEST_GAP:
                found.append((-gap, group, scored, elsewhere))
    for _, (kind, name), scored, elsewhere in sorted(found, key=lambda each: each[:2])[:_SPOTS]:
        worst = [column for column in scored[np.argsort(own[scored], kind="stable")] if own[column] < SCALE[1]]
        examples = {grid.instances[column].instance_id: own[column] for column in worst[:_EXAMPLES]}
        yield WeakSpot(
            model=grid.models[row],
            kind=kind,
            name=name,
            n=len(scored),
            score=own[scored].mean(),
            elsewhere=elsewhere,
            other_models=_mean(np.delete(grid.scores[:, scored], row, axis=0)),
            examples=[
                Example(
                    id=id,
                    score=score,
                    input=shortened(" ".join(instances[id].asked.split()), 80) if id in instances else "",
                )
                for id, score in examples.items()
            ],
        )


def measure_carry_over(grid: Grid, entries: Iterable[Entry]) -> list[CarryOver]:
    """For each target, itself first and then the others, from the lowest score up."""
    made_for = {entry.id: entry.models.get("targets", ()) for entry in entries}
    targets = [made_for.get(score.instance_id, ()) for score in grid.instances]
    ordinary = np.array([not each for each in targets], dtype=bool)
    found = []
    for target in sorted({label for each in targets for label in each}):
        scores = grid.scores[:, [target in each for each in targets]]
        is_target = [model_id(grid.identities[model]) == model_id(target) for model in grid.models]
        target_fails = (scores[is_target] <= DEFAULT_MAX_SCORE).any(axis=0)
        for row, model in enumerate(grid.models):
            if (score := _mean(scores[row])) is not None:
                fails = np.where(np.isnan(scores[row]), np.nan, scores[row] <= DEFAULT_MAX_SCORE)
                found.append(
                    CarryOver(
                        target=target,
                        model=model,
                        is_target=is_target[row],
                        n=int(np.count_nonzero(~np.isnan(fails))),
                        score=score,
                        elsewhere=_mean(grid.scores[row, ordinary]),
                        failed=np.nanmean(fails),
                        carried_over=None if is_target[row] else _mean(fails[target_fails]),
                    )
                )
    return sorted(found, key=lambda each: (each.target, not each.is_target, each.score))


def _mean(values: Floats) -> float | None:
    present = values[~np.isnan(values)]
    return float(present.mean()) if present.size else None


def lay_out_hardness(
    carry_over: Sequence[CarryOver], spots: Sequence[WeakSpot], ranked: Sequence[str]
) -> list[Section]:
    """`ranked` are the models, best first."""
    return [*([_carry_over(carry_over)] if carry_over else []), *([_weak_spots(spots, ranked)] if spots else [])]


def _carry_over(found: Sequence[CarryOver]) -> Section:
    rows = defaultdict(list)
    for each in found:
        ids = {"model": [each.model]}
        name = Cell(each.model, tags=["target"] * each.is_target, answers=ids)
        shares = figure(each.failed, ".0%"), figure(each.carried_over, ".0%")
        rows[each.target].append(
            [name, Cell(figure(each.score), strong=True), *cells(figure(each.elsewhere), *shares, f"{each.n:,}")]
        )
    headings = columns("Model", "Score", "Elsewhere", "Fails", "Carried over", "Instances")
    summary = (
        "These instances were kept because one model failed them, so they count against that model more than against "
        "others. To fail is to score 3 or less. Carried over is the share of the target's failures that a model fails "
        "too; it needs an evaluation of the target. Elsewhere is on the instances that were made hard for no model."
    )
    return Section("Made hard for a model", summary, [Table(headings, own, target) for target, own in rows.items()])


def _weak_spots(spots: Sequence[WeakSpot], ranked: Sequence[str]) -> Section:
    rows = defaultdict(list)
    for spot in spots:
        shown = {"model": [spot.model], "id": [example.id for example in spot.examples]}
        worst = spot.examples[0]
        rows[spot.model].append(
            [
                Cell(spot.name, spot.kind),
                Cell(figure(spot.score), strong=True),
                *cells(figure(spot.elsewhere), figure(spot.other_models), f"{spot.n:,}"),
                Cell(worst.id, worst.input, answers=shown),
            ]
        )
    headings = [*columns("Where", "Score", "Elsewhere", "Other models", "Instances"), Column("Example", numeric=False)]
    models = [model for model in ranked if model in rows]
    summary = (
        "The groups of instances on which each model falls furthest below its own mean. Many groups are compared, so "
        "a small one may be here by chance. `generate --hard-for MODEL` drafts more where a model loses points."
    )
    if len(models) > _MODELS_SHOWN:
        summary += f" The best {_MODELS_SHOWN} of {counted(len(models), 'model')} are shown; --json has them all."
    return Section("Weak spots", summary, [Table(headings, rows[model], model) for model in models[:_MODELS_SHOWN]])
