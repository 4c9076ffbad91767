"""One person's sitting: their queue, the candidate that they hold, and what they can take back."""

from collections.abc import Iterable, Sequence
from functools import partial

from rubricsmith.candidates import Candidate
from rubricsmith.dossier import Dossier, DossierReader
from rubricsmith.errors import ConflictError, UserError
from rubricsmith.instances import Content
from rubricsmith.review.query import Query
from rubricsmith.review.queue import Entry, Queue
from rubricsmith.review.scorecards import BlindScoring
from rubricsmith.review.undo import Action, Step, Steps
from rubricsmith.standing import live
from rubricsmith.store import Connection, candidates, leases, review_queue, revisions, runs, skips
from rubricsmith.workspace import Workspace

LARGEST_BULK = 5000


class ReviewSession:
    """Every method blocks, and what it changes is on disk when it returns."""

    def __init__(self, workspace: Workspace, reviewer: str | None = None) -> None:
        self.workspace = workspace
        self._reviewer = workspace.reviewer(reviewer)
        self.name = self._reviewer.name
        listed = {name.casefold(): each.languages for name, each in workspace.config.reviewers.items()}
        self.languages = listed.get(self.name.casefold(), ())
        self.dossiers = DossierReader(workspace)
        self.steps = Steps()
        self.blind = BlindScoring(workspace.database, self.name, self.steps)
        self._reader = review_queue.Reader(self.name, self.languages)
        self._holder = leases.new_holder()

    def queue(self, query: Query, limit: int) -> Queue:
        with self.workspace.database.snapshot() as connection:
            queue = review_queue.read(connection, self._reader, query, limit)
            held = self._held(connection)
        return Queue(tuple(e._replace(held=held[e.id]) if e.id in held else e for e in queue.entries), queue.total)

    def entry(self, id: str, query: Query) -> Entry | None:
        """None if the candidate does not match."""
        return self.workspace.database.read(partial(review_queue.entry, reader=self._reader, query=query, id=id))

    def open(self, ids: Iterable[str], query: Query) -> Dossier | None:
        """Leases the first of `ids` that is free and still matches, in place of the one held; None changes nothing."""
        wanted = list(ids)

        def claim(connection: Connection) -> str | None:
            held = self._held(connection)
            for id in wanted:
                if id not in held and review_queue.entry(connection, self._reader, query, id):
                    leases.release(connection, self._holder)
                    leases.acquire(connection, f"review:{id}", self._holder)
                    return id
            return None

        claimed = self.workspace.database.write(claim) if wanted else None
        return self.dossiers.read(claimed) if claimed else None

    def first_to_score(self, ids: Iterable[str]) -> str | None:
        """The first that has an answer which this reviewer can still score blind."""
        return next((id for id in ids if self.blind.scorecard(self.workspace.dossier(id)).remaining), None)

    def renew(self) -> None:
        """To be called well within `leases.LEASE_SECONDS`."""
        self.workspace.database.write(partial(leases.renew, holder=self._holder))

    def release(self) -> None:
        self.workspace.database.write(partial(leases.release, holder=self._holder))

    def everything_in(self, query: Query) -> list[Candidate]:
        """What a bulk action applies to: all that match, but for those that others hold."""
        queue = self.queue(query, LARGEST_BULK)
        if queue.total > LARGEST_BULK:
            raise UserError(
                f"{queue.total:,} candidates match, and a bulk action takes at most {LARGEST_BULK:,}.",
                hint="Narrow the filter.",
            )
        with self.workspace.database.snapshot() as connection:
            return [candidates.get(connection, entry.id) for entry in queue.entries if not entry.held]

    def approve(self, seen: Sequence[Candidate], *, force: bool = False) -> list[Candidate]:
        return self._decided("approval", seen, self._reviewer.approve(*seen, force=force))

    def reject(self, seen: Sequence[Candidate], reason: str) -> list[Candidate]:
        """Approved instances are retired instead."""
        if all(candidate.status == "approved" for candidate in seen):
            return self._decided("retirement", seen, self._reviewer.retire(*seen, reason=reason))
        return self._decided("rejection", seen, self._reviewer.reject(*seen, reason=reason))

    def skip(self, seen: Candidate) -> None:
        """Sends it to the end of this reviewer's queue, and of nobody else's."""
        database = self.workspace.database
        earlier = database.write(partial(skips.add, reviewer=self.name, id=seen.id))

        def put_back(after: Sequence[Candidate]) -> Sequence[Candidate]:
            database.write(partial(skips.put, reviewer=self.name, id=seen.id, when=earlier))
            return after

        self.steps.add(Step("skip", [seen], [seen], put_back))

    def edit(self, seen: Dossier, content: Content) -> Candidate:
        return self._rewritten(seen, self._reviewer.edit(seen.candidate, content))

    def turn_down_edit(self, seen: Dossier, reason: str) -> Candidate:
        return self._rewritten(seen, *self._reviewer.reject(seen.candidate, reason=reason))

    def expect_revision(self, seen: Dossier) -> None:
        """Notes that a drafter was asked to revise, so that an undo brings the present text back."""
        drafters = {model.label for model in self.workspace.config.models.values()}
        earlier = seen.revisions[-1]
        self.workspace.database.read(partial(revisions.unmoved, seen=seen.candidate))

        def restore(after: Sequence[Candidate]) -> Sequence[Candidate]:
            now = self.workspace.dossier(seen.candidate.id)
            authors = {revision.author for revision in now.revisions[earlier.number :]}
            if now.candidate.last_decision != after[0].last_decision or authors - drafters - {self.name}:
                raise ConflictError(f"{now.candidate.id} was changed by someone else since.", hint="Edit it instead.")
            unchanged = now.content == earlier.content
            return [now.candidate if unchanged else self._reviewer.edit(now.candidate, earlier.content)]

        self.steps.add(Step("revision", [seen.candidate], [seen.candidate], restore))

    def abandon_runs(self, id: str) -> None:
        """Closes the stopped revisions and rechecks of one candidate, which `resume` would otherwise carry out."""

        def abandon(connection: Connection) -> None:
            for run in runs.listing(connection, unfinished=True):
                if run.command in ("revise", "recheck") and run.settings.get("ids") == [id]:
                    runs.finish(connection, run.id)

        self.workspace.database.write(abandon)

    def undo(self, shown: Dossier | None) -> Step:
        """Takes back this session's last step or, if there is none, an earlier decision on the candidate shown."""
        if self.steps.last is None:
            standing = live(shown.decisions) if shown else []
            if shown is None or not standing:
                raise UserError("There is nothing to undo.")
            names: dict[str, Action] = {"approve": "approval", "reject": "rejection", "retire": "retirement"}
            self._decided(names[standing[-1].action], [shown.candidate], [shown.candidate])
        return self.steps.take_back()

    def _rewritten(self, seen: Dossier, edited: Candidate) -> Candidate:
        earlier = seen.revisions[-1].content
        self.steps.add(Step("edit", [seen.candidate], [edited], lambda now: [self._reviewer.edit(now[0], earlier)]))
        return edited

    def _decided(self, action: Action, seen: Sequence[Candidate], decided: list[Candidate]) -> list[Candidate]:
        self.steps.add(Step(action, seen, decided, lambda after: self._reviewer.undo(*after)))
        return decided

    def _held(self, connection: Connection) -> dict[str, str]:
        resources = (resource.partition(":") for resource in sorted(leases.held_by_others(connection, self._holder)))
        return {id: kind for kind, _, id in resources if kind in ("review", "work")}
