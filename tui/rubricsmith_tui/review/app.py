"""The application: it joins the commands to the controller, and keeps the queue fresh."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any

from textual.app import SystemCommand
from textual.screen import Screen
from textual.theme import Theme

from rubricsmith import Workspace
from rubricsmith.domain import Query, language_name
from rubricsmith.errors import ConflictError, StorageError, UserError
from rubricsmith.models import DaemonWorker
from rubricsmith.review import ReviewSession
from rubricsmith_tui.review import keys, themes
from rubricsmith_tui.review.actions import browsing, deciding, editing, teaching
from rubricsmith_tui.review.cell_widths import count_spacing_marks
from rubricsmith_tui.review.controller import Controller
from rubricsmith_tui.review.jobs import DRAFTING, Work
from rubricsmith_tui.review.turns import TurnTakingApp

_ACTIONS: dict[str, Callable[..., Awaitable[None]]] = {
    action.__name__: action
    for action in (
        *(deciding.approve, deciding.reject, deciding.skip, deciding.undo, deciding.score),
        *(deciding.approve_all, deciding.reject_all),
        *(editing.edit, editing.edit_outside, editing.revise, editing.recheck, editing.apply_fix, editing.dismiss),
        teaching.add_guideline,
        *(browsing.move, browsing.pick, browsing.search, browsing.filter, browsing.clear_query),
        *(browsing.toggle_blind, browsing.dashboard, browsing.help, browsing.quit),
    )
}
_NEED_A_DRAFT = {"approve", "edit", "edit_outside", "revise", "recheck"}
POLL_SECONDS = 1.0
_SETTINGS_SECONDS = 0.6


class ReviewApp(TurnTakingApp):
    CSS_PATH = "review.tcss"
    TITLE = "rubricsmith review"

    def __init__(
        self,
        workspace: Workspace,
        session: ReviewSession,
        query: Query,
        *,
        blind: bool = False,
        theme: str = "",
        drafting: Work | None = None,
    ) -> None:
        """`drafting` makes more candidates, until it ends or the reviewer quits."""
        super().__init__()
        self._drafting = drafting
        count_spacing_marks()
        self.controller = Controller(self, self.action_do, workspace, session, query, blind=blind)
        self.register_theme(themes.FORGE)
        self.theme = self._chosen_theme = theme if theme in self.available_themes else themes.FORGE.name
        self._match_ansi_colours()

    def get_default_screen(self) -> Screen[None]:
        return self.controller.screen

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._theme_changed)
        self.begin(self._open)
        self.run_worker(self._poll())
        if self._drafting:
            self.run_worker(self._draft(self._drafting))

    async def on_unmount(self) -> None:
        await asyncio.to_thread(self.controller.jobs.close)

    def action_do(self, action: str, *arguments: Any) -> None:
        self.perform(partial(self._do, action, *arguments))

    async def action_quit(self) -> None:
        self.action_do("quit")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.question:
            return False
        return action not in ("command_palette", "quit") or self.screen is self.controller.screen

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for each in keys.COMMANDS:
            yield SystemCommand(each.name, f"{each.shown_as} · {each.help}", partial(self.run_action, each.action))

    async def _do(self, action: str, *arguments: Any) -> None:
        if action in _NEED_A_DRAFT and not self.controller.shown.candidate.revision:
            raise UserError("This row is unfinished.", hint="r discards it, and `import --complete` drafts the rest.")
        try:
            await _ACTIONS[action](self.controller, *arguments)
        except ConflictError:
            await self.controller.reload()
            raise

    async def _open(self) -> None:
        workspace, notices = self.controller.workspace, list[str]()
        applying = asyncio.ensure_future(
            DaemonWorker("settings").run(lambda _: workspace.apply_settings(notices.append))
        )
        await self.painted()
        # Changed settings are applied to every open candidate, which takes minutes where there are thousands.
        await asyncio.wait([applying], timeout=_SETTINGS_SECONDS)
        self.run_worker(self._await_settings(applying, notices))
        await self.controller.start_over(self.controller.query)
        # The names of languages are slow to load, which is better done while the first candidate is being read.
        languages = {entry.language for entry in self.controller.queue.entries}
        self.run_worker(lambda: list(map(language_name, languages)), thread=True)

    async def _await_settings(self, applying: asyncio.Future[int], notices: list[str]) -> None:
        if slow := not applying.done():
            self.controller.tell("Bringing statuses up to date with the settings; you can review meanwhile.", "dim")
        try:
            await applying
        except UserError as error:
            self.complain(error)
        else:
            if notices:
                self.controller.tell(" ".join(notices), "yellow")
            elif slow:
                self.controller.tell("Every status is up to date.", "dim")

    async def _draft(self, work: Work) -> None:
        (failure,) = await asyncio.gather(self.controller.jobs.start("", DRAFTING, work), return_exceptions=True)
        if isinstance(failure, Exception):
            self.complain(UserError(f"Drafting failed: {failure}"))
        self.perform(self.controller.refresh_captions)

    async def _poll(self) -> None:
        """Brings in what other processes have done."""
        controller, pause = self.controller, POLL_SECONDS
        while True:
            await asyncio.sleep(pause)
            started, stale = time.monotonic(), controller.queue
            try:
                queue = await asyncio.to_thread(controller.session.queue, controller.query, controller.limit)
            except StorageError as error:
                controller.tell(error.message, "red")
            else:
                # While the app closes, there is no screen at all.
                if self.at_rest and self.screen_stack == [controller.screen]:
                    self.perform(partial(controller.catch_up, stale, queue))
            # However slow a search is, repeating it takes a small share of the time.
            pause = max(POLL_SECONDS, 20 * (time.monotonic() - started))

    async def _theme_changed(self, theme: Theme) -> None:
        self._match_ansi_colours()
        if theme.name != self._chosen_theme:
            self._chosen_theme = theme.name
            await asyncio.to_thread(themes.remember_theme, theme.name)

    def _match_ansi_colours(self) -> None:
        if not self.current_theme.ansi:
            self.ansi_theme_dark = self.ansi_theme_light = themes.ansi_colours(self.current_theme)
