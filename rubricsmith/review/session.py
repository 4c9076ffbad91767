"""One person's sitting: their queue, the candidate that they hold, and what they can take back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from rubricsmith.config.settings import Config
from rubricsmith.domain.candidates import Candidate
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.instances import Content
from rubricsmith.domain.queue import Entry, Query, Queue
from rubricsmith.domain.votes import live
from rubricsmith.errors import ConflictError, UserError
from rubricsmith.gates.panel import PanelAnswer
from rubricsmith.review.blind import BlindScoring
from rubricsmith.review.deciding import Reviewer
from rubricsmith.review.dossier import Dossier, DossierReader
from rubricsmith.store import Connection, blind_scores, candidates, leases, review_queue, revisions, runs, undo_steps
from rubricsmith.store.database import Database
from rubricsmith.store.undo_steps import Action, Mark, Step

__all__ = ["Action", "ReviewSession"]

LARGEST_BULK = 5000


class ReviewSession:
    """Every method blocks, and what it changes is on disk when it returns."""

    def __init__(self, database: Database, config: Config, reviewer: Reviewer, dossiers: DossierReader) -> None:
        self._database, self._reviewer, self.dossiers = database, reviewer, dossiers
        self._drafters = {model.label for model in config.models.values()}
        self.name = reviewer.name
        listed = {name.casefold(): each.languages for name, each in config.reviewers.items()}
        self.languages = listed.get(self.name.casefold(), ())
        self.blind = BlindScoring(database, self.name)
        self.done: Counter[Action] = Counter()
        """What this session has done and not taken back."""
        self._reader = review_queue.Reader(self.name, self.languages)
        self._leases = leases.Holder(database)
        self._holder = self._leases.name

    def queue(self, query: Query, limit: int) -> Queue:
        with self._database.snapshot() as connection:
            queue = review_queue.read(connection, self._reader, query, limit)
            held = self._held(connection)
        return Queue(tuple(e._replace(held=held[e.id]) if e.id in held else e for e in queue.entries), queue.total)

    def entry(self, id: str, query: Query) -> Entry | None:
        """None if the candidate does not match."""
        return self._database.read(partial(review_queue.entry, reader=self._reader, query=query, id=id))

    def open(self, ids: Iterable[str], query: Query) -> Dossier | None:
        """Leases the first of `ids` that is free and still matches, in place of the one held; None changes nothing."""
        wanted = list(ids)
        self._leases.keep_renewing()

        def claim(connection: Connection) -> str | None:
            held = self._held(connection)
            for id in wanted:
                if id not in held and review_queue.entry(connection, self._reader, query, id):
                    leases.release(connection, self._holder)
                    leases.acquire(connection, f"review:{id}", self._holder)
                    return id
            return None

        claimed = self._database.write(claim) if wanted else None
        return self.dossiers.read(claimed) if claimed else None

    def first_to_score(self, ids: Iterable[str]) -> str | None:
        """The first that has an answer which this reviewer can still score blind."""
        return next((id for id in ids if self.blind.scorecard(self.dossiers.read(id)).remaining), None)

    def release(self) -> None:
        self._leases.let_go()

    def everything_in(self, query: Query) -> list[Candidate]:
        """What a bulk action applies to: all that match, but for those that others hold."""
        queue = self.queue(query, LARGEST_BULK)
        if queue.total > LARGEST_BULK:
            raise UserError(
                f"{queue.total:,} candidates match, and a bulk action takes at most {LARGEST_BULK:,}.",
                hint="Narrow the filter.",
            )
        with self._database.snapshot() as connection:
            return [candidates.get(connection, entry.id) for entry in queue.entries if not entry.held]

    def approve(self, seen: Sequence[Candidate], *, force: bool = False) -> list[Candidate]:
        return self._record("approval", seen, self._reviewer.approve(*seen, force=force))

    def reject(self, seen: Sequence[Candidate], reason: str) -> list[Candidate]:
        """Approved instances are retired instead."""
        if all(candidate.status == "approved" for candidate in seen):
            return self._record("retirement", seen, self._reviewer.retire(*seen, reason=reason))
        return self._record("rejection", seen, self._reviewer.reject(*seen, reason=reason))

    def skip(self, seen: Candidate) -> None:
        """Sends it to the end of this reviewer's queue, and of nobody else's."""
        earlier = self._database.write(partial(review_queue.skip, reviewer=self.name, id=seen.id))
        self._record("skip", [seen], [seen], earlier_skip=earlier)

    def score(self, seen: Dossier, answer: PanelAnswer, score: int) -> None:
        self._record("score", [seen.candidate], [seen.candidate], score=self.blind.score(seen, answer, score))

    def edit(self, seen: Dossier, content: Content) -> Candidate:
        return self._record("edit", [seen.candidate], [self._reviewer.edit(seen.candidate, content)])[0]

    def fix(self, seen: Dossier, finding: Finding) -> Candidate:
        return self._record("edit", [seen.candidate], [self._reviewer.fix(seen.candidate, finding)])[0]

    def dismiss(self, seen: Dossier, finding: Finding) -> Candidate:
        dismissed = self._reviewer.dismiss(seen.candidate, finding)
        return self._record("dismissal", [seen.candidate], [dismissed], finding=finding)[0]

    def turn_down_edit(self, seen: Dossier, reason: str) -> Candidate:
        return self._record("edit", [seen.candidate], self._reviewer.reject(seen.candidate, reason=reason))[0]

    def expect_revision(self, seen: Dossier) -> None:
        """Notes that a drafter was asked to revise, so that an undo brings the present text back."""
        self._database.read(partial(revisions.unmoved, seen=seen.candidate))
        self._record("revision", [seen.candidate], [seen.candidate])

    def abandon_runs(self, id: str) -> None:
        """Closes the stopped revisions and rechecks of one candidate, which `resume` would otherwise carry out."""

        def abandon(connection: Connection) -> None:
            for run in runs.listing(connection, unfinished=True):
                if run.command in ("revise", "recheck") and run.settings.get("ids") == [id]:
                    runs.finish(connection, run.id)

        self._database.write(abandon)

    def last_step(self) -> Step | None:
        return self._database.read(partial(undo_steps.last, reviewer=self.name))

    def undo(self, shown: Dossier | None) -> Step:
        """Takes back this reviewer's last step or, if there is none, their decision on the candidate shown.

        A step that can no longer be reversed is dropped too, or it would bar the way to those before it.
        """
        step = self._database.write(partial(undo_steps.pop, reviewer=self.name)) or _last_decision(shown)
        if step.session == self._holder:
            self.done -= Counter({step.action: len(step.after)})
        restored = dict(zip(step.before, map(Mark.of, self._reverse(step)), strict=True))
        self._database.write(partial(undo_steps.follow, reviewer=self.name, restored=restored))
        return step

    def _reverse(self, step: Step) -> list[Candidate]:
        with self._database.snapshot() as connection:
            # As the step left them, so that a change which someone else has made since is a conflict.
            after = [candidates.get(connection, mark.id).model_copy(update=mark._asdict()) for mark in step.after]
        first = step.before[0]
        if step.action == "skip":
            self._database.write(
                partial(review_queue.set_skip, reviewer=self.name, id=first.id, when=step.earlier_skip)
            )
            return after
        if step.finding:
            return [self._reviewer.dismiss(after[0], step.finding, undo=True)]
        if step.score:
            self._database.write(partial(blind_scores.remove, score=step.score))
            return after
        if step.action not in ("edit", "revision"):
            return self._reviewer.undo(*after)
        now = self.dossiers.read(first.id)
        earlier = now.revisions[first.revision - 1].content
        if step.action == "edit":
            return [self._restore(step, after[0], earlier)]
        authors = {revision.author for revision in now.revisions[first.revision :]}
        if now.candidate.last_decision != after[0].last_decision or authors - self._drafters - {self.name}:
            raise ConflictError(f"{first.id} was changed by someone else since.", hint="Edit it instead.")
        return [now.candidate if now.content == earlier else self._restore(step, now.candidate, earlier)]

    def _restore(self, step: Step, seen: Candidate, content: Content) -> Candidate:
        restored = self._reviewer.edit(seen, content, note="Undid the last change")
        return self._database.write(partial(revisions.settle, id=seen.id)) if step.was_settled else restored

    def _record(
        self, action: Action, seen: Sequence[Candidate], changed: list[Candidate], **details: Any
    ) -> list[Candidate]:
        before, after = (tuple(map(Mark.of, each)) for each in (seen, changed))
        settled = all(each.status == "approved" and not each.queued for each in seen)
        step = Step(action=action, before=before, after=after, session=self._holder, was_settled=settled, **details)
        self._database.write(partial(undo_steps.push, reviewer=self.name, step=step))
        self.done[action] += len(after)
        return changed

    def _held(self, connection: Connection) -> dict[str, str]:
        resources = (resource.partition(":") for resource in sorted(leases.held_by_others(connection, self._holder)))
        return {id: kind for kind, _, id in resources if kind in ("review", "work")}


def _last_decision(shown: Dossier | None) -> Step:
    """One that was made outside the review screen, as a step."""
    if shown is None or not (standing := live(shown.decisions)):
        raise UserError("There is nothing to undo.")
    names: dict[str, Action] = {"approve": "approval", "reject": "rejection", "retire": "retirement"}
    marks = (Mark.of(shown.candidate),)
    return Step(action=names[standing[-1].action], before=marks, after=marks, session="")
