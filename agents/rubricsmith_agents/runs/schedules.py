"""Which new candidates a run drafts next, and when it has enough."""

import asyncio
import random
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from rubricsmith.domain.candidates import REACHES_A_PERSON, Brief, Candidate, Origin, Source
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.runs.engine import Listed, Setback
from rubricsmith.store import Connection, candidates, revisions
from rubricsmith.workspace import Workspace
from rubricsmith_agents.drafting.backgrounds import example_pool, examples_for
from rubricsmith_agents.orders import Generation, Quota
from rubricsmith_agents.runs.search import Search, searches_for

DIFFICULTIES = ("medium", "hard", "expert")


def brief_number(task: TaskSpec, number: int) -> Brief:
    """No combination comes twice before all have come once, and neighbouring briefs differ on most axes."""
    shuffler = random.Random(task.name)
    axes = {name: shuffler.sample(values, len(values)) for name, values in task.axes.items() if values}
    picked, rest, shift = [], number, 0
    for values in (*axes.values(), DIFFICULTIES):
        # An odometer whose wheels are each turned on by the ones before it.
        rest, digit = divmod(rest, len(values))
        shift += digit
        picked.append(values[shift % len(values)])
    return Brief(number=number, difficulty=picked.pop(), axes=dict(zip(axes, picked, strict=True)))


# With this many unfinishable and none sound, a model is unfit for its role, and more drafts would be money lost.
INCOMPLETE_TO_GIVE_UP = 8
# A search starts with this many at once and grows as they finish, or every brief would be chosen before any result.
_FIRST_WAVE = 12


class Existing(Listed[str, Candidate]):
    """Candidates that have been drafted already, each once."""

    def __init__(self, ids: Sequence[str]) -> None:
        self.counts: Counter[str] = Counter()
        self._total = len(ids)
        super().__init__(ids, lambda candidate: self.counts.update([candidate.status]))

    @property
    def progress(self) -> tuple[int, int]:
        return self.counts.total(), self._total


@dataclass
class _Tally:
    quota: Quota
    pool: list[Candidate]
    attempts: int = 0
    sound: int = 0
    claimed: int = 0
    """Places held by candidates in flight, or interrupted: `resume` finishes those more cheaply than new ones."""
    unfinished: deque[str] = field(default_factory=deque)

    @property
    def urgency(self) -> tuple[bool, float]:
        """Least first: every quota gets what was asked for before any is oversampled, and none starves another."""
        return self.sound + self.claimed >= self.quota.wanted, self.attempts / self.quota.target


def quota_key(item: Quota | Candidate) -> tuple[str, str, str, str | None]:
    old = item.succeeds if isinstance(item, Quota) else item.origin.succeeds
    return item.capability, item.task, item.language, old.id if old else None


def reached_a_person(candidate: Candidate) -> bool:
    return candidate.status in (*REACHES_A_PERSON, "approved", "rejected", "retired")


def _add_without_private_examples(connection: Connection, new: Sequence[candidates.NewCandidate]) -> list[str]:
    """An instance may have been made private since the run chose its examples."""
    private = candidates.private_among(connection, {source.id for each in new for source in each.origin.examples})
    cleared = []
    for each in new:
        examples = tuple(source for source in each.origin.examples if source.id not in private)
        cleared.append(replace(each, origin=each.origin.model_copy(update={"examples": examples})))
    return candidates.add(connection, cleared)


class Drafted:
    """New candidates, until every quota has its target of sound ones or the attempts run out."""

    def __init__(self, workspace: Workspace, run: str, order: Generation) -> None:
        self._workspace, self._run, self._order = workspace, run, order
        self.counts: Counter[str] = Counter()
        self._attempts = self._sound = 0
        self._target = sum(quota.target for quota in order.quotas)
        hardening = ["harden"] * any(quota.aim for quota in order.quotas)
        self._prompts = workspace.prompts.fingerprints("plan", "draft", "revise", *hardening)
        self._searches: dict[str, Search] = {}
        self._news: list[Candidate] = []
        workspace.database.read(self._catch_up)

    @property
    def progress(self) -> tuple[int, int]:
        return self._sound, self._target

    async def take(self, most: int) -> list[str]:
        return await asyncio.to_thread(self._take, most)

    def _take(self, most: int) -> list[str]:
        resumed: list[str] = []
        new: list[candidates.NewCandidate] = []
        if self._news:
            self._workspace.database.read(self._learn)
        while len(resumed) + len(new) < most:
            hopeless = not self._sound and self.counts["incomplete"] >= INCOMPLETE_TO_GIVE_UP
            may_draft = self._attempts < self._order.max_attempts and not hopeless
            short = [
                t
                for t in self._tallies.values()
                if t.sound + t.claimed < t.quota.target and ((may_draft and self._has_room(t)) or t.unfinished)
            ]
            if not short:
                break
            tally = min(short, key=lambda tally: (not tally.unfinished, tally.urgency))
            tally.claimed += 1
            if tally.unfinished:
                resumed.append(tally.unfinished.popleft())
            else:
                new.append(self._new_candidate(tally))
                tally.attempts += 1
                self._attempts += 1
        return resumed + (
            self._workspace.database.write(partial(_add_without_private_examples, new=new)) if new else []
        )

    def record(self, result: Candidate, setback: Setback | None) -> None:
        tally = self._tallies[quota_key(result)]
        if not (setback and setback.is_passing) or reached_a_person(result):
            tally.claimed -= 1
        self._count(tally, result)
        if tally.quota.task_name in self._searches:
            self._news.append(result)

    def _has_room(self, tally: _Tally) -> bool:
        searching = tally.quota.task_name in self._searches and self._order.drafting.exploration < 1
        return not searching or tally.claimed < max(_FIRST_WAVE, (tally.attempts - tally.claimed) // 2)

    def _learn(self, connection: Connection) -> None:
        while self._news:
            candidate = self._news.pop()
            search = self._searches[f"{candidate.capability}/{candidate.task}"]
            search.learn(candidate, revisions.latest_assessment(connection, candidate))

    def _catch_up(self, connection: Connection) -> None:
        self._tallies = {
            quota_key(q): _Tally(q, [] if q.succeeds else example_pool(connection, q.capability, q.task, q.language))
            for q in self._order.quotas
        }
        self._searches = searches_for(connection, self._workspace.config, self._run, self._order)
        drafted = candidates.matching(connection, candidates.Filter(run=self._run))
        # Those that a kill caught in flight go first, or they could stay `running` once their quota is full.
        for candidate in sorted(drafted, key=lambda candidate: candidate.status != "running"):
            tally = self._tallies[quota_key(candidate)]
            tally.attempts += 1
            self._attempts += 1
            if candidate.status in ("running", "incomplete"):
                tally.unfinished.append(candidate.id)
            else:
                self._count(tally, candidate)

    def _count(self, tally: _Tally, candidate: Candidate) -> None:
        self.counts[candidate.status] += 1
        if reached_a_person(candidate) or candidate.reason == "discrimination":
            tally.sound += 1
            self._sound += 1

    def _new_candidate(self, tally: _Tally) -> candidates.NewCandidate:
        order, quota, config = self._order, tally.quota, self._workspace.config
        brief = brief_number(order.backgrounds[quota.task_name].spec, quota.first_brief + tally.attempts)
        drafters = config.role("drafters")
        # Turning by quota as well gives each drafter work when every quota needs only one attempt.
        drafter = config.labels("drafters")[drafters[(order.quotas.index(quota) + tally.attempts) % len(drafters)]]
        if quota.succeeds:
            return self._successor(quota, quota.succeeds, drafter)
        aim, pool = quota.aim, tally.pool
        if search := self._searches.get(quota.task_name):
            brief, aim, pool = search.lead(brief, pool)
        passages = order.passages_by_task.get(quota.task_name, order.passages)
        of_the_task = sum(t.attempts for t in self._tallies.values() if t.quota.task_name == quota.task_name)
        origin = Origin(
            kind="drafted",
            brief=brief,
            aim=aim,
            examples=examples_for(brief, pool, order.drafting.examples),
            passage=passages[of_the_task % len(passages)] if passages else None,
            like=order.like[self._attempts % len(order.like)] if order.like else "",
            drafter=drafter,
            prompts=self._prompts,
        )
        return candidates.NewCandidate(quota.capability, quota.task, quota.language, origin, self._run)

    def _successor(self, quota: Quota, source: Source, drafter: str) -> candidates.NewCandidate:
        old = self._workspace.candidate(source.id)
        origin = Origin(
            kind="drafted",
            brief=Brief(number=0, difficulty="expert", axes=old.origin.brief.axes if old.origin.brief else {}),
            aim=quota.aim,
            succeeds=source,
            license=source.license,
            passage=old.origin.passage,
            drafter=drafter,
            prompts=self._prompts,
        )
        place = quota.capability, quota.task, quota.language
        return candidates.NewCandidate(*place, origin, self._run, private=old.private)
