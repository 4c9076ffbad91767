"""Keeps many candidates in flight until a run is done, out of money, or stopped."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from rubricsmith.candidates import Candidate
from rubricsmith_agents.schedules import Schedule
from rubricsmith_agents.worker import Crew, Finished

_TICK_SECONDS = 0.5
# This many failed calls in a row mean that the server is down, and more candidates would only fail too.
_FAILURES_TO_STOP = 10


@dataclass
class Runner:
    schedule: Schedule
    crew: Crew
    window: int
    """The most candidates in flight."""
    affordable: Callable[[int], Awaitable[int | None]]
    """Given how many have finished, how many the budget could still see through; None without a budget."""
    report: Callable[[Candidate | None], None]
    interruptions: dict[str, str] = field(default_factory=dict)
    """The latest message of each kind."""
    stuck: dict[str, str] = field(default_factory=dict)
    """By candidate, why trying again as things are would not help."""
    in_flight: dict[asyncio.Task[Finished], str] = field(default_factory=dict)
    _failures_in_a_row: int = 0
    _done_at_start: int = 0
    _started: float = field(default_factory=time.monotonic)

    async def run(self) -> None:
        ended: asyncio.Queue[asyncio.Task[Finished]] = asyncio.Queue()
        self._done_at_start = self.schedule.progress[0]
        try:
            while True:
                for id in await self._next():
                    task = asyncio.create_task(self.crew.work(id))
                    task.add_done_callback(ended.put_nowait)
                    self.in_flight[task] = id
                if not self.in_flight:
                    return
                await self._wait(ended)
        finally:
            for task in self.in_flight:
                task.cancel()
            await asyncio.gather(*self.in_flight, return_exceptions=True)

    @property
    def seconds_left(self) -> float | None:
        done, total = self.schedule.progress
        gained = done - self._done_at_start
        return (time.monotonic() - self._started) / gained * (total - done) if gained else None

    async def _next(self) -> list[str]:
        if "budget" in self.interruptions or self._failures_in_a_row >= _FAILURES_TO_STOP:
            return []
        window = self.window
        if (affordable := await self.affordable(self.schedule.counts.total())) is not None:
            # The last one alone finds out whether it fits.
            window = min(window, max(affordable, 1))
        room = window - len(self.in_flight)
        return await asyncio.to_thread(self.schedule.take, room) if room > 0 else []

    async def _wait(self, ended: asyncio.Queue[asyncio.Task[Finished]]) -> None:
        """Until at least one candidate ends."""
        while True:
            try:
                async with asyncio.timeout(_TICK_SECONDS):
                    tasks = [await ended.get()]
                break
            except TimeoutError:
                self.report(None)
        for task in [*tasks, *(ended.get_nowait() for _ in range(ended.qsize()))]:
            finished = task.result()
            del self.in_flight[task]
            self.schedule.record(finished)
            self._failures_in_a_row = self._failures_in_a_row + 1 if finished.interruption == "call_failed" else 0
            if finished.interruption:
                self.interruptions[finished.interruption] = finished.message
            elif finished.message:
                self.stuck[finished.candidate.id] = finished.message
            self.report(finished.candidate)
