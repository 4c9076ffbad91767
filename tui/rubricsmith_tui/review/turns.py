"""An app in which keys and actions take turns.

Textual delivers a key at once, even while the action of the last one still waits for the disk. Here a key waits until
that action has ended and its result is on the screen, or until the action asks a question. So a fast typist loses
nothing, and no key lands on a candidate or in a field that was not yet showing.
"""

import asyncio
import gc
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from typing import Any, Generic, TypeVar, cast

from textual import events
from textual.app import App
from textual.containers import Vertical
from textual.message_pump import MessagePump
from textual.screen import ModalScreen
from textual.widget import Widget

from rubricsmith.errors import UserError
from rubricsmith_tui.text import visible

Answer = TypeVar("Answer")

_QUICK_SECONDS = 0.15


class Dialog(ModalScreen[None], Generic[Answer]):
    """A whole screen, shown with `TurnTakingApp.ask`. None means that the person backed out."""

    def answer(self, value: Answer | None) -> None:
        cast("TurnTakingApp", self.app).take_answer(value)

    def action_cancel(self) -> None:
        self.answer(None)


class Question(Vertical, Generic[Answer]):
    """As a `Dialog`, but a box in the main screen's `#questions`, which comes and goes far faster than a screen."""

    def take_focus(self) -> None:
        self.screen.set_focus(next((each for each in self.walk_children(Widget) if each.focusable), self))

    def answer(self, value: Answer | None) -> None:
        cast("TurnTakingApp", self.app).take_answer(value)

    def action_cancel(self) -> None:
        self.answer(None)


class TurnTakingApp(App[None]):
    def __init__(self) -> None:
        super().__init__()
        self.question: Question[Any] | None = None
        self._answer: asyncio.Future[Any] | None = None
        # What ended the app, for its caller to report as any command's error; Textual would print a traceback.
        self.failure: Exception | None = None
        self._typed: deque[events.Key | events.Paste] = deque()
        self._delivering = False
        self._last_key = ""
        # The first turn is the start-up's, which `begin` ends.
        self._unfinished = 1
        self._turn = asyncio.Lock()
        self._changed = asyncio.Event()
        self._paint_held = ExitStack()

    @property
    def at_rest(self) -> bool:
        """Whether every key so far has had its effect, or has led to a question that is waiting for an answer."""
        return self._takes_keys and not self._typed and not self._delivering

    def begin(self, action: Callable[[], Awaitable[None]]) -> None:
        self.perform(action)
        self._unfinished -= 1
        self.run_worker(self._deliver_keys())

    def perform(self, action: Callable[[], Awaitable[None]]) -> None:
        """Runs `action` after those before it. A `UserError` from it is shown, and anything typed ahead is dropped."""
        self._unfinished += 1
        self.run_worker(self._take_turn(action))

    async def ask(self, asker: Dialog[Answer] | Question[Answer]) -> Answer | None:
        screen, focused = self.screen, self.screen.focused
        self._paint_held.close()
        if isinstance(asker, Question):
            self.question = asker
            screen.query("ToastRack").add_class("-aside")
            await screen.query_one("#questions").mount(asker)
            asker.take_focus()
        else:
            await self.push_screen(asker)
        await self.painted()
        self._answer = asyncio.get_running_loop().create_future()
        self._changed.set()
        answer: Answer | None = await self._answer
        if isinstance(asker, Question):
            self._hold_paint()
            self.question, asker.display = None, False
            screen.query("ToastRack").remove_class("-aside")
            screen.set_focus(focused)
            asker.remove()
        else:
            await self.pop_screen()
        return answer

    def take_answer(self, answer: object) -> None:
        if self._answer and not self._answer.done():
            self._answer.set_result(answer)

    async def painted(self) -> None:
        self._paint_held.close()
        done = asyncio.Event()
        if self.call_after_refresh(done.set):
            await done.wait()

    def drop_typed(self) -> int:
        """For when the screen has changed in a way that the typist could not foresee; returns how many keys."""
        dropped = len(self._typed)
        self._typed.clear()
        return dropped

    def take_repeats(self) -> int:
        """Takes the repeats of a key that is held down, so that its action can catch up in one go."""
        repeats = 0
        while self._typed and isinstance(self._typed[0], events.Key) and self._typed[0].key == self._last_key:
            self._typed.popleft()
            repeats += 1
        return repeats

    def complain(self, error: UserError, aside: str = "") -> None:
        self.notify(visible(f"{error} {aside}".strip()), severity="error", markup=False, timeout=8)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self._typed.append(event)
            self._changed.set()
        else:
            await super().on_event(event)

    @property
    def _takes_keys(self) -> bool:
        return not self._unfinished or bool(self._answer and not self._answer.done())

    def _hold_paint(self) -> None:
        """So that a question and the candidate beneath it go in one frame, unless the action is slow."""
        held = self._paint_held = ExitStack()
        held.callback(self.screen.check_idle)
        held.enter_context(self.batch_update())
        held.callback(asyncio.get_running_loop().call_later(_QUICK_SECONDS, held.close).cancel)

    async def _take_turn(self, action: Callable[[], Awaitable[None]]) -> None:
        async with self._turn:
            try:
                await action()
            except UserError as error:
                self.complain(error, "What you typed ahead was ignored." if self.drop_typed() else "")
            except OSError as error:
                self.drop_typed()
                self.complain(UserError(f"{error}."))
            except Exception as error:
                self.failure = error
                self.exit(return_code=1)
            await self.painted()
            if not self._typed:
                # Now, while the person reads, and not for 25 ms in the middle of a later key's work.
                gc.collect(1)
            self._unfinished -= 1
            self._changed.set()

    async def _deliver_keys(self) -> None:
        while True:
            while not (self._typed and self._takes_keys):
                self._changed.clear()
                await self._changed.wait()
            event, self._delivering = self._typed.popleft(), True
            self._last_key = event.key if isinstance(event, events.Key) else ""
            if self.question:
                # A click elsewhere may have taken it.
                self.question.take_focus()
            screen, route = self.screen, (self.focused or self.screen).ancestors_with_self
            await super().on_event(event)
            # A key that no priority binding took bubbles through these, each of which has a queue of its own.
            for node in route if event.is_forwarded else ():
                await _caught_up(node)
            if self.screen is not screen:
                await self.painted()
            self._delivering = False


async def _caught_up(node: MessagePump) -> None:
    reached = asyncio.get_running_loop().create_future()
    if node.is_running and node.call_later(reached.set_result, None):
        # A widget that is removed meanwhile never gets to it.
        endings = [] if isinstance(node, App) else [node.task]
        await asyncio.wait([reached, *endings], return_when=asyncio.FIRST_COMPLETED)
