"""Drives the review TUI as a person at a terminal does, and reads what is on its screen."""

import asyncio
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from rubricsmith.domain.queue import Query
from rubricsmith_tui.review.app import ReviewApp

SMALL, LARGE = (80, 24), (200, 60)
_PATIENCE = 30


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def open_id(self):
        return self.app.controller.id

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def notices(self):
        return " ".join(notice.message for notice in self.app._notifications)

    async def press(self, *keys):
        """All at once, as from a very fast typist."""
        for key in keys:
            self.app.post_message(events.Key(_character_to_key(key), key) if len(key) == 1 else events.Key(key, None))
        await self.rest()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.rest()

    async def click(self, text):
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line)
        await self.pilot.click(offset=(line.index(text), y))
        await self.rest()

    async def rest(self):
        delivered = asyncio.Event()
        if self.app.call_later(delivered.set):
            await self.until(
                lambda: self.app.return_code is not None or (delivered.is_set() and self.app.at_rest), 0.003
            )
        if self.app.return_code is None:
            await self.app.painted()

    async def until(self, condition, pause=0.05):
        async with asyncio.timeout(_PATIENCE):
            while not condition():  # noqa: ASYNC110
                await asyncio.sleep(pause)

    async def sees(self, text):
        await self.until(lambda: self.app.at_rest and text in self.text)


@asynccontextmanager
async def reviewing(workspace, reviewer="ada", *, size=SMALL, query=None, notifications=False, **options):
    session = workspace.review_session(reviewer)
    app = ReviewApp(workspace, session, query or Query(), **options)
    try:
        async with app.run_test(size=size, notifications=notifications) as pilot:
            driver = Driver(app, pilot)
            await driver.rest()
            yield driver
    finally:
        session.release()
        if app.failure:
            raise app.failure
