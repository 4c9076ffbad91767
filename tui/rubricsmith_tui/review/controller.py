"""What is in front of the reviewer: the queue and the open candidate. It reads on threads, and tells the screen."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from rich.text import Text

from rubricsmith import Workspace
from rubricsmith.domain import EVERYTHING, Candidate, Finding, Query, Queue
from rubricsmith.errors import UserError
from rubricsmith.review import Dossier, ReviewSession, Scorecard
from rubricsmith_tui.review import captions
from rubricsmith_tui.review.candidate_pages import CandidatePages
from rubricsmith_tui.review.jobs import Jobs
from rubricsmith_tui.review.screen import ReviewScreen
from rubricsmith_tui.review.turns import TurnTakingApp
from rubricsmith_tui.review.widgets.panes import Arrangement
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.findings import verdict_line
from rubricsmith_tui.views.parts import dotted
from rubricsmith_tui.views.summary import identity_line, objection_lines, standing_line

_ROWS_AT_A_TIME = 200
_ROWS_AHEAD = 30
# Long enough for the frame to be painted first.
_SETTLING_SECONDS = 0.06


class Controller:
    def __init__(
        self,
        app: TurnTakingApp,
        do: Callable[..., None],
        workspace: Workspace,
        session: ReviewSession,
        query: Query,
        *,
        blind: bool,
    ) -> None:
        self.workspace = workspace
        self.app, self.session, self.query, self.blind = app, session, query, blind
        self.screen = ReviewScreen(self._page_shown, do)
        self.jobs = Jobs(workspace)
        self.queue = Queue()
        self.limit = _ROWS_AT_A_TIME
        self._pages: CandidatePages | None = None
        self._next_pages: CandidatePages | None = None
        # By candidate, the fields of an edit that could not be saved.
        self.unsaved: dict[str, dict[str, str]] = {}
        # The last reason or note, and the candidates that it was about.
        self.said: tuple[str, list[Candidate]] | None = None
        # Whether models may be paid to check an edit; None until the reviewer has been asked.
        self.checks_edits: bool | None = None

    @property
    def dossier(self) -> Dossier | None:
        return self._pages.dossier if self._pages else None

    @property
    def scorecard(self) -> Scorecard:
        return self._pages.scorecard if self._pages else Scorecard()

    @property
    def id(self) -> str | None:
        return self.dossier.candidate.id if self.dossier else None

    @property
    def shown(self) -> Dossier:
        if self.dossier is None:
            raise UserError("No candidate is open.")
        return self.dossier

    @property
    def scoring_blind(self) -> bool:
        return self._pages is not None and self._pages.scoring_blind

    @property
    def faults(self) -> list[Finding]:
        return self._pages.faults if self._pages else []

    async def start_over(self, query: Query) -> None:
        self.query, self.limit = query, _ROWS_AT_A_TIME
        await self.read_queue()
        await self.open_or_clear(self.queue.after(None))

    async def read_queue(self) -> None:
        self.queue = await asyncio.to_thread(self.session.queue, self.query, self.limit)

    async def read_ahead(self, rows: int) -> None:
        """Makes sure that the queue is read this far past the open candidate."""
        wanted = (self.queue.position(self.id) or 0) + rows + _ROWS_AHEAD
        if len(self.queue.entries) < min(wanted, self.queue.total):
            self.limit = wanted + _ROWS_AT_A_TIME
            await self.read_queue()

    async def open(self, ids: Sequence[str], query: Query | None = None) -> bool:
        """Shows the first of `ids` that is free."""
        revising = {id for id, activity in self.jobs.activities.items() if activity == "revising"}
        dossier = await asyncio.to_thread(self.session.open, [i for i in ids if i not in revising], query or self.query)
        if dossier:
            await self.show(dossier)
        return dossier is not None

    async def open_or_clear(self, ids: Sequence[str]) -> None:
        if not await self.open(ids):
            await asyncio.to_thread(self.session.release)
            await self.show(None)

    async def move_on(self, *, skipped: bool = False) -> None:
        """From the candidate just dealt with to the next."""
        id = self.shown.candidate.id
        following = self.queue.after(id)
        self.queue = self.queue.updated(id, await asyncio.to_thread(self.session.entry, id, self.query))
        if skipped:
            self.queue = self.queue.with_last(id)
        if not await self.open(following):
            await self.read_queue()
            await self.open_or_clear([*self.queue.after(id), id])
        await self.read_ahead(0)

    async def reload(self) -> None:
        """Shows the open candidate as it is now."""
        if self.id:
            dossier = await asyncio.to_thread(self.workspace.dossier, self.id)
            self.queue = self.queue.updated(self.id, await asyncio.to_thread(self.session.entry, self.id, EVERYTHING))
            await self.show(dossier)

    async def call_off(self, id: str) -> None:
        """Stops, for good, what this session has models doing to a candidate."""
        if id in self.jobs.activities:
            await self.jobs.stop(id)
            await asyncio.to_thread(self.session.abandon_runs, id)

    async def refresh_evidence(self, id: str) -> None:
        """After a job on `id`. The text is never swapped under a reader, who may be about to decide on it."""
        if id == self.id:
            dossier = await asyncio.to_thread(self.workspace.dossier, id)
            if (dossier.candidate.revision, dossier.decisions) == (
                self.shown.candidate.revision,
                self.shown.decisions,
            ):
                await self.show(dossier)
        self.show_queue()

    async def refresh_captions(self) -> None:
        if self.dossier is None:
            await self.show(None)
        self.show_queue()

    async def catch_up(self, stale: Queue, fresh: Queue) -> None:
        """Takes a queue that was read in the background, unless the reviewer has changed it since."""
        if self.queue is not stale:
            return
        self.queue = fresh.keeping(self.id, stale)
        if self.dossier is None and await self.open([e.id for e in fresh.entries if not e.held]):
            await self.app.painted()
            self.app.drop_typed()
        elif self.dossier is None and fresh != stale:
            await self.show(None)
        elif self.queue != stale:
            self.show_queue()

    async def show(self, dossier: Dossier | None) -> None:
        pages = await asyncio.to_thread(self._pages_of, dossier) if dossier else None
        same = dossier is not None and dossier.candidate.id == self.id
        self._pages = pages
        nothing = Arrangement({"Review": partial(captions.nothing_open, self.query, self.queue, self.jobs.activities)})
        with self.app.batch_update():
            await self.screen.panes.show(*(pages and pages.arrangements) or (nothing, nothing), keep_place=same)
            self._show_summary()
            self.show_queue()
        self.app.run_worker(self._prepare_next(), group="next", exclusive=True)

    def show_queue(self) -> None:
        session, screen, jobs = self.session, self.screen, self.jobs.activities
        screen.queue.show(self.queue, self.id, jobs, blind=self.blind)
        screen.set_class(self.dossier is not None and not self.query.text, "-reading")
        if self.dossier:
            where = captions.position(self.query, self.queue, self.id, jobs, blind=self.blind)
            screen.place.show(identity_line(self.dossier), dotted(where, session.name))
        screen.top.show(
            captions.place(self.workspace.config.benchmark.name, self.query, self.queue, session.languages),
            captions.progress(session.name, session.done, jobs, blind=self.blind),
        )

    def tell(self, news: str, style: str = "", *, undoable: bool = False, teachable: bool = False) -> None:
        offers = ["n makes it a guideline"] * teachable + ["u undoes"] * undoable
        self.screen.news.show(plain(news, style), Text(" · ".join(offers), "dim"))

    def _show_summary(self) -> None:
        screen, dossier = self.screen, self.dossier
        screen.set_class(dossier is None, "-empty")
        if dossier is None:
            return
        screen.identity.show(identity_line(dossier))
        is_sound = dossier.assessment.status == "ready" and not dossier.objections
        screen.set_class(is_sound and not self.scoring_blind, "-sound")
        if self.scoring_blind:
            screen.standing.show(Text("The evidence is hidden.", "dim"))
            screen.verdict.show(captions.blind_prompt(self.scorecard))
            return
        screen.standing.show(standing_line(dossier))
        screen.verdict.show(next(iter(objection_lines(dossier)), verdict_line(dossier.assessment)))
        if dossier.assessment.gates.get("panel") in ("flagged", "failed"):
            self.session.blind.reveal(dossier.candidate.id)

    def _page_shown(self, title: str) -> None:
        if self._pages and title in self._pages.evidence:
            self.session.blind.reveal(self._pages.dossier.candidate.id)

    def _pages_of(self, dossier: Dossier) -> CandidatePages:
        pages, next_pages = CandidatePages(dossier, self.session.blind.scorecard(dossier), self.blind), self._next_pages
        return next_pages if next_pages and next_pages == pages else pages

    async def _prepare_next(self) -> None:
        """Lays the next candidate out while this one is being read. It is used only if nothing has changed by then."""
        await asyncio.sleep(_SETTLING_SECONDS)
        if following := self.queue.after(self.id):
            # Whatever is wrong with it is reported when it is opened.
            with suppress(UserError):
                dossier = await asyncio.to_thread(self.session.dossiers.read, following[0])
                pages = self._next_pages = await asyncio.to_thread(self._pages_of, dossier)
                if pages.arrangements:
                    await self.screen.panes.prepare(*pages.arrangements)
