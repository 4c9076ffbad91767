"""Revisions and rechecks, each on a thread and an event loop of its own, so that none can stall the screen."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from rubricsmith import Workspace

Work = Callable[[], Awaitable[object]]

DRAFTING = "drafting"
_AT_ONCE = 4


@dataclass(frozen=True)
class _Job:
    activity: str
    stop: threading.Event
    result: Future[None]


class Jobs:
    def __init__(self, workspace: Workspace) -> None:
        # Embedded models take one call at a time.
        embedded = any(model.provider == "embedded" for model in workspace.config.models.values())
        self._threads = ThreadPoolExecutor(1 if embedded else _AT_ONCE, "review-job")
        self._jobs: dict[str, _Job] = {}

    @property
    def activities(self) -> dict[str, str]:
        """By candidate."""
        return {id: job.activity for id, job in self._jobs.items() if not job.result.done()}

    def start(self, id: str, activity: str, work: Work) -> Awaitable[None]:
        stop = threading.Event()
        self._jobs[id] = _Job(activity, stop, self._threads.submit(lambda: asyncio.run(_run(work, stop))))
        return asyncio.wrap_future(self._jobs[id].result)

    async def stop(self, *ids: str) -> None:
        """Returns once they have let go of their candidates. Calls that were paid for stay in the ledger."""
        jobs = [self._jobs[id] for id in ids if id in self._jobs]
        for job in jobs:
            job.stop.set()
            job.result.cancel()
        await asyncio.gather(*(asyncio.wrap_future(job.result) for job in jobs), return_exceptions=True)

    def close(self) -> None:
        for job in self._jobs.values():
            job.stop.set()
        self._threads.shutdown(cancel_futures=True)


async def _run(work: Work, stop: threading.Event) -> None:
    task = asyncio.ensure_future(work())
    while not task.done() and not stop.is_set():
        await asyncio.wait([task], timeout=0.05)
    task.cancel()
    await task
