"""Which instances lack a version in a language or have one that is out of date, and the schedule that makes them."""

import asyncio
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rubricsmith.domain.arguments import comma_separated, parse_languages
from rubricsmith.domain.candidates import Candidate, Origin
from rubricsmith.domain.instances import Mode
from rubricsmith.domain.originals import LEFT_OUT
from rubricsmith.domain.phrasing import counted
from rubricsmith.errors import UserError
from rubricsmith.runs.engine import Setback
from rubricsmith.store import Connection, candidates, originals, revisions
from rubricsmith.store.originals import Version
from rubricsmith.workspace import Workspace
from rubricsmith_agents.drafting.backgrounds import source_of
from rubricsmith_agents.drafting.localizing import NOT_TRANSLATED
from rubricsmith_agents.orders import Localization, Quota
from rubricsmith_agents.runs.planning import with_backgrounds
from rubricsmith_agents.runs.results import Departure
from rubricsmith_agents.runs.schedules import INCOMPLETE_TO_GIVE_UP, reached_a_person

ATTEMPTS_EACH = 2
_SETTLED = ("ready", "flagged", "filtered", "approved", "rejected", "retired")


@dataclass
class _Slot:
    """One instance in one language."""

    source: Candidate
    language: str
    is_done: bool = False
    attempts_left: int = ATTEMPTS_EACH
    version: str | None = None
    """The candidate to finish, or to bring up to date."""

    @property
    def is_open(self) -> bool:
        return not self.is_done and bool(self.version or self.attempts_left > 0)


def localization_order(
    workspace: Workspace,
    names: str | Sequence[str],
    languages: str | Sequence[str],
    *,
    everything: bool,
    mode: Mode,
    retry: bool,
    exhaustive: bool,
) -> Localization:
    tags, listed = parse_languages(languages), comma_separated(names)
    if not tags:
        raise UserError("No language was given.", hint="Name one, as in --language ko.")
    if mode not in ("adapt", "translate"):
        raise UserError(f"There is no mode {mode!r}.", hint="Use adapt or translate.")
    if bool(listed) == everything:
        problem = "--all was given together with names." if everything else "Nothing to localize was named."
        raise UserError(problem, hint="Give capabilities, tasks or ids before --language, or else --all.")
    pairs = [(source, tag) for source in _sources(workspace, listed, tags) for tag in tags if tag != source.language]
    slots = workspace.database.read(partial(_slots, pairs=pairs, mode=mode, retry=retry))
    wanted = [slot for slot in slots if slot.is_open]
    quotas = [
        Quota(capability=s.capability, task=s.task, language=tag, wanted=1, target=1, source=source_of(s))
        for s, tag in ((slot.source, slot.language) for slot in wanted)
    ]
    order = with_backgrounds(workspace, quotas, max_attempts=ATTEMPTS_EACH * len(quotas), exhaustive=exhaustive)
    return Localization(
        **dict(order),
        mode=mode,
        retry=retry,
        existing=tuple(slot.version for slot in wanted if slot.version),
        given_up=sum(not (slot.is_open or slot.is_done) for slot in slots),
    )


def _sources(workspace: Workspace, names: Sequence[str], tags: Sequence[str]) -> list[Candidate]:
    """A version of a version drifts from the original, so it is made only for an instance that is named by its id."""
    with workspace.database.snapshot() as connection:
        approved = [
            (candidate, candidate.origin.kind != "localized" and not instance.localization)
            for candidate, instance in candidates.approved(connection, candidates.Filter())
        ]
    first_hand = [candidate for candidate, is_original in approved if is_original]
    by_id = {id: candidate for candidate, _ in approved for id in (candidate.id, candidate.instance_id)}
    chosen = [] if names else first_hand
    for name in names:
        if source := by_id.get(name):
            if list(tags) == [source.language]:
                raise UserError(f"{source.instance_id} is already in {source.language}.", hint="Name another language.")
            chosen.append(source)
        else:
            tasks = _tasks_named(workspace, name)
            chosen += [candidate for candidate in first_hand if (candidate.capability, candidate.task) in tasks]
    if not chosen:
        where = f" in {', '.join(names)}" if names else ""
        raise UserError(f"There is no approved instance{where} to localize.", hint="Import or approve some first.")
    return list({source.id: source for source in chosen}.values())


def _tasks_named(workspace: Workspace, name: str) -> set[tuple[str, str]]:
    try:
        return {(spec.capability, spec.task) for spec in workspace.catalog.select([name])}
    except UserError as no_task:
        try:
            found = workspace.candidate(name)
        except UserError:
            raise UserError(f"{no_task.message} Nor is it an id.", hint=no_task.hint) from None
    raise UserError(f"{found.id} is {found.status}.", hint="Only approved instances can be localized.")


def _slots(
    connection: Connection, pairs: Sequence[tuple[Candidate, str]], mode: Mode, retry: bool, run: str | None = None
) -> list[_Slot]:
    """With `retry`, only the failures of `run` itself use up attempts."""
    known: defaultdict[tuple[str, str], list[Version]] = defaultdict(list)
    for version in originals.versions(connection, {language for _, language in pairs}):
        made = version.history[-1].content.localization if version.history else None
        if mode in (version.candidate.origin.mode, made) or (
            mode == "adapt" and not (made or version.candidate.origin.mode)
        ):
            known[version.original, version.candidate.language].append(version)
    slots = [_Slot(source, language) for source, language in pairs]
    for slot in slots:
        for version in known[slot.source.id, slot.language]:
            candidate, is_current = version.candidate, _is_current(connection, version, slot.source)
            if candidate.status in ("filtered", "retired"):
                if is_current and (not retry or (run and candidate.run == run)):
                    is_final = candidate.status == "retired" or candidate.reason == LEFT_OUT
                    slot.attempts_left -= ATTEMPTS_EACH if is_final else 1
            elif candidate.status != "rejected":
                if is_current and not _is_unfinished(version):
                    slot.is_done = True
                else:
                    slot.version = candidate.id
    return slots


def _is_unfinished(version: Version) -> bool:
    candidate = version.candidate
    if candidate.status == "approved" and candidate.revision == candidate.approved_revision:
        return False
    return not version.history or version.history[-1].assessment.status in ("running", "incomplete")


def _is_current(connection: Connection, version: Version, source: Candidate) -> bool:
    """Whether it was made from the text that the benchmark holds."""

    def hash_of(number: int | None) -> str:
        return revisions.one(connection, source.id, number or source.revision).content.content_hash

    candidate, history = version.candidate, version.history
    link, approved = candidate.origin.localized_from, candidate.approved_revision
    # A reviewer who turned an update down has settled that edit of the original.
    is_restored = approved and history[-1].content == history[approved - 1].content
    seen = [each.content.source_hash for each in (history[(approved or 0) - 1 :] if is_restored else history[-1:])]
    if link and not (seen and all(seen)):
        seen.append(hash_of(link.revision))
    # An import that does not say which text it was made from is left alone.
    return not any(seen) or hash_of(source.approved_revision) in seen


def _slots_of(connection: Connection, run: str, order: Localization) -> list[_Slot]:
    pairs = [(candidates.get(connection, q.source.id), q.language) for q in order.quotas if q.source]
    return _slots(connection, [pair for pair in pairs if pair[0].status == "approved"], order.mode, order.retry, run)


def passed_over(order: Localization) -> list[str]:
    warning = (
        f"Passed over {counted(order.given_up, 'version')} left out, filtered or retired before. --retry tries again."
    )
    return [warning] if order.given_up else []


def still_missing(workspace: Workspace, run: str, order: Localization, stuck: str) -> str:
    """What was left out with a reason is no shortfall."""
    with workspace.database.snapshot() as connection:
        missing = sum(not slot.is_done for slot in _slots_of(connection, run, order))
        missing -= len(candidates.ids(connection, candidates.Filter(run=run, reason=LEFT_OUT)))
    advice = "`rubricsmith list --status filtered` shows why, and --retry tries again."
    if stuck:
        # `resume` would get the same stored replies, where a new run asks the drafter again.
        advice = f"{stuck} Run `rubricsmith localize` again to finish what is left."
    return f"{missing:,} of {len(order.quotas):,} did not reach review. {advice}" if missing > 0 else ""


def departures(workspace: Workspace, run: str, order: Localization) -> dict[str, Any]:
    """The fields of a `RunResult` that only this kind of run has."""
    left_out, adapted = [], []
    with workspace.database.snapshot() as connection:
        existing = [candidates.get(connection, id) for id in order.existing]
        for candidate in (*candidates.matching(connection, candidates.Filter(run=run)), *existing):
            if not (link := candidate.origin.localized_from):
                continue
            place = partial(Departure, id=link.instance_id or link.id, language=candidate.language)
            if candidate.reason == LEFT_OUT:
                left_out.append(place(reason=revisions.latest_assessment(connection, candidate).findings[0].message))
            elif reached_a_person(candidate) and order.mode == "translate":
                history = revisions.history(connection, candidate.id)
                if history[-1].content.localization == "adapt":
                    notes = (each.note.partition(NOT_TRANSLATED)[2] for each in reversed(history))
                    adapted.append(place(reason=next(filter(None, notes), "")))
        done = [each for each in existing if _is_up_to_date(connection, each)]
    return {"left_out": left_out, "adapted": adapted, "updated": [each.instance_id or each.id for each in done]}


def _is_up_to_date(connection: Connection, candidate: Candidate) -> bool:
    history = revisions.history(connection, candidate.id)
    original = originals.original_of(connection, candidate, history[-1].content, latest=False) if history else None
    return bool(original and original.is_current) and history[-1].assessment.status not in ("running", "incomplete")


class Localizing:
    """It reads what is left to do when it starts, so a resumed run repeats nothing that a later run has done."""

    def __init__(self, workspace: Workspace, run: str, order: Localization) -> None:
        self._workspace, self._run, self._mode = workspace, run, order.mode
        self._prompts = workspace.prompts.fingerprints("draft", "revise")
        self.counts: Counter[str] = Counter()
        with workspace.database.snapshot() as connection:
            slots = _slots_of(connection, run, order)
            self.counts.update(candidates.count_by_status(connection, candidates.Filter(_SETTLED, run=run)))
        # What has been paid for in part goes first.
        self._waiting = deque(sorted((slot for slot in slots if slot.is_open), key=lambda slot: not slot.version))
        self._in_flight: dict[str, _Slot] = {}
        self._total = len(order.quotas)
        self._settled = self._total - len(self._waiting)
        self._drafters = list(workspace.config.labels("drafters").values())
        self._turn = self.counts.total()

    @property
    def progress(self) -> tuple[int, int]:
        return self._settled, self._total

    async def take(self, most: int) -> list[str]:
        if self.counts["incomplete"] == self.counts.total() >= INCOMPLETE_TO_GIVE_UP:
            return []
        slots = [self._waiting.popleft() for _ in range(min(most, len(self._waiting)))]
        new = [self._new_candidate(slot) for slot in slots if not slot.version]
        added = iter(await asyncio.to_thread(self._workspace.database.write, partial(_add, new=new)) if new else ())
        taken = {slot.version or next(added): slot for slot in slots}
        self._in_flight |= taken
        return list(taken)

    def record(self, result: Candidate, setback: Setback | None) -> None:
        slot = self._in_flight.pop(result.id)
        self.counts["incomplete" if setback else result.status] += 1
        if setback:
            return
        slot.version, slot.attempts_left = None, slot.attempts_left - 1
        if reached_a_person(result) or result.reason == LEFT_OUT or not slot.is_open:
            self._settled += 1
        else:
            self._waiting.append(slot)

    def _new_candidate(self, slot: _Slot) -> candidates.NewCandidate:
        source = slot.source
        self._turn += 1
        origin = Origin(
            kind="localized",
            localized_from=source_of(source),
            mode=self._mode,
            license=source.origin.license,
            passage=source.origin.passage,
            drafter=self._drafters[(self._turn - 1) % len(self._drafters)],
            prompts=self._prompts,
        )
        return candidates.NewCandidate(source.capability, source.task, slot.language, origin, self._run)


def _add(connection: Connection, new: Sequence[candidates.NewCandidate]) -> list[str]:
    """An original may have been made private since the run began."""
    links = [each.origin.localized_from.id for each in new if each.origin.localized_from]
    private = candidates.private_among(connection, links)
    return candidates.add(
        connection, [replace(each, private=id in private) for each, id in zip(new, links, strict=True)]
    )
