"""Moves a task's briefs towards the places where its targets lose points, without giving up the others."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import prod
from statistics import fmean, median
from typing import NamedTuple

from rubricsmith.config.settings import Config
from rubricsmith.domain.candidates import REACHES_A_PERSON, Assessment, Brief, Candidate
from rubricsmith.domain.targets import TARGET_PASSED, Aim
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.evaluation.history import scores_of
from rubricsmith.store import Connection, candidates, revisions, scores
from rubricsmith_agents.orders import Generation

_MOST_REMEMBERED = 2000
# How many observations the task's average is worth to an axis value that has few of its own.
_PRIOR_WEIGHT = 4
_LARGEST_SHARE = 0.5
# One combination of axis values may have this many times its even share of the briefs.
_MOST_REUSE = 3
_DRAWS = 8
_WORTH_AFTER_A_REWRITE = 0.6
_WORTH_OF_A_SLIP = 0.5
_SOUND = (*REACHES_A_PERSON, "approved", "retired")


class Lead(NamedTuple):
    """Where to draft next."""

    brief: Brief
    aim: Aim
    examples: list[Candidate]


class Search:
    """Thompson sampling on each axis of one task. It learns from earlier runs, panels, evaluations and its own run.

    `evaluated` has the best score of any target on each instance, by instance id.
    """

    def __init__(self, task: TaskSpec, aim: Aim, exploration: float, evaluated: Mapping[str, float]) -> None:
        self._task, self._aim, self._exploration, self._evaluated = task, aim, exploration, evaluated
        self._gains: dict[tuple[str, str], list[float]] = defaultdict(list)
        self._all_gains: list[float] = []
        self._failures: Counter[str] = Counter()
        self._hard: set[str] = set()
        self._drafted: list[dict[str, str]] = []
        self._tried: Counter[tuple[str, str]] = Counter()

    def catch_up(self, connection: Connection, run: str) -> None:
        where = candidates.Filter(capability=self._task.capability, task=self._task.task)
        for row, assessment in revisions.assessed(connection, where, _MOST_REMEMBERED):
            candidate = candidates.from_row(row)
            self.learn(candidate, assessment)
            if brief := candidate.origin.brief:
                self._tried.update(brief.axes.items())
                self._drafted += [brief.axes] * (candidate.run == run)

    def learn(self, candidate: Candidate, assessment: Assessment) -> None:
        gain = self._gain(candidate, assessment)
        if gain is None:
            return
        self._all_gains.append(gain)
        for place in candidate.origin.brief.axes.items() if candidate.origin.brief else ():
            self._gains[place].append(gain)
        if gain and not candidate.private:
            score = self._evaluated.get(candidate.instance_id or "")
            if (
                score <= self._aim.max_score
                if score is not None
                else assessment.targets and candidate.status != "filtered"
            ):
                self._hard.add(candidate.id)
            for target in assessment.targets.values():
                if (failure := target.failure) and failure.kind and target.label in self._aim.targets.values():
                    self._failures[f"Kind of mistake: {failure.kind}. Subject: {failure.topic or 'any'}."] += 1

    def lead(self, usual: Brief, pool: list[Candidate]) -> Lead:
        """`usual` is the brief that a run without a target would take, and `pool` its examples."""
        dice, turn = random.Random(f"{self._task.name} {usual.number}"), len(self._drafted)
        explores = int((turn + 1) * self._exploration) > int(turn * self._exploration)
        if explores or not any(self._all_gains):
            axes, aim = self._least_tried(usual), self._aim
        else:
            axes = self._promising(dice)
            aim = self._aim.model_copy(update={"weak_spot": self._weak_spot(dice)})
            pool = [example for example in pool if example.id in self._hard] or pool
        self._drafted.append(axes)
        self._tried.update(axes.items())
        return Lead(Brief(number=usual.number, difficulty="expert", axes=axes), aim, pool)

    def _gain(self, candidate: Candidate, assessment: Assessment) -> float | None:
        """From 0 to 1: how well drafting there paid. Points that were lost to a broken instance count for nothing."""
        labels, aim = set(self._aim.targets.values()), candidate.origin.aim
        if aim and labels <= set(aim.targets.values()):
            if candidate.status in ("running", "incomplete"):
                return None
            is_hard = candidate.status in ("ready", "approved", "retired") or candidate.reason == "discrimination"
            # A failure that did not recur is a lead too, and cannot have come from a wrong reference.
            slipped = candidate.reason == TARGET_PASSED and all(each.repeats for each in assessment.targets.values())
            return (is_hard or slipped * _WORTH_OF_A_SLIP) * _WORTH_AFTER_A_REWRITE ** (candidate.revision - 1)
        score = self._evaluated.get(candidate.instance_id or "")
        if score is None and labels <= assessment.panel_scores.keys():
            score = max(median(assessment.panel_scores[label]) for label in labels)
        if score is None or (candidate.status not in _SOUND and score < 5):
            return None
        return (5 - score) / 4

    def _least_tried(self, usual: Brief) -> dict[str, str]:
        return {
            axis: min(self._task.axes[axis], key=lambda value: (self._tried[axis, value], value != its_own))
            for axis, its_own in usual.axes.items()
        }

    def _promising(self, dice: random.Random) -> dict[str, str]:
        """A combination that this run has not overused, if a few draws find one."""
        average = min(max(fmean(self._all_gains), 0.05), 0.95)

        def draw(axis: str, value: str) -> float:
            gains = self._gains[axis, value]
            won, lost = sum(gains), len(gains) - sum(gains)
            return dice.betavariate(won + _PRIOR_WEIGHT * average, lost + _PRIOR_WEIGHT * (1 - average))

        open_values = {axis: self._with_room(axis, values) for axis, values in self._task.axes.items() if values}
        draws = [
            {axis: max(values, key=lambda value: draw(axis, value)) for axis, values in open_values.items()}
            for _ in range(_DRAWS)
        ]
        even_share = len(self._drafted) / prod(len(values) for values in self._task.axes.values() if values)
        return min(draws, key=lambda axes: max(self._drafted.count(axes), _MOST_REUSE * even_share))

    def _with_room(self, axis: str, values: Iterable[str]) -> list[str]:
        used = Counter(axes.get(axis) for axes in self._drafted)
        return [value for value in values if used[value] <= _LARGEST_SHARE * len(self._drafted)] or list(values)

    def _weak_spot(self, dice: random.Random) -> str:
        """The root keeps one common mistake from crowding out the rest."""
        kinds = sorted(self._failures)
        return dice.choices(kinds, [self._failures[kind] ** 0.5 for kind in kinds])[0] if kinds else ""


def searches_for(connection: Connection, config: Config, run: str, order: Generation) -> dict[str, Search]:
    """By task, for those that have a target and draft from briefs."""
    aims = {quota.task_name: quota.aim for quota in order.quotas if quota.aim and not quota.succeeds}
    stored = scores.listing(connection) if aims else []
    names = {name for aim in aims.values() for name in aim.targets}
    by_content = {name: scores_of(name, config.models[name], stored) for name in names}
    latest = {score.instance_id: score.content_hash for score in stored}
    searches = {}
    for task, aim in aims.items():
        rows = [by_content[name] for name in aim.targets]
        known = ((id, [row[content] for row in rows if content in row]) for id, content in latest.items())
        evaluated = {id: max(given) for id, given in known if given}
        searches[task] = Search(order.backgrounds[task].spec, aim, order.drafting.exploration, evaluated)
        searches[task].catch_up(connection, run)
    return searches
