"""One `Worker` in a process that Ray starts, and starts again elsewhere if its node is lost."""

import asyncio
import secrets
import socket
import sys
import tempfile
from collections.abc import Awaitable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from rubricsmith.domain.candidates import Candidate
from rubricsmith.errors import UserError
from rubricsmith.runs.engine import Finished
from rubricsmith.store.runs import Run
from rubricsmith.workspace import Workspace
from rubricsmith_agents.cluster.workspace_copy import WorkspaceCopy
from rubricsmith_agents.worker import Worker, open_worker

# The thread that holds the database's write lock waits this long for the GIL after each statement; the default is 5 ms.
_SWITCH_SECONDS = 0.0002


@dataclass(frozen=True)
class Assignment:
    version: str
    copy: WorkspaceCopy
    run: Run
    models: list[str]
    workers: int


Reference = tuple[Awaitable[Assignment]]
"""Goes with each call, since Ray warns against large arguments to an actor that restarts. Outside a tuple, Ray would
unpack the files for every call."""


@dataclass(frozen=True)
class Status:
    process: str
    """Changes when Ray restarts the actor, whose figures then start from zero."""
    steps: Mapping[str, int]
    spent: tuple[int, float | None]
    notices: list[str]


class Actor:
    """Keeps nothing that matters: what it has done is in the database.

    `holder` is the same after a restart, so the leases of a lost process pass at once to the one that replaces it.
    """

    def __init__(self, holder: str) -> None:
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._holder = holder
        self._process = secrets.token_hex(8)
        self._stack = AsyncExitStack()
        self._opening: asyncio.Task[Worker] | None = None
        self._working: set[asyncio.Task[Finished[Candidate]]] = set()
        self._notices: list[str] = []
        self._halted = False

    async def status(self, assignment: Reference) -> Status:
        worker = await self._worker(assignment)
        notices = [self._notices.pop(0) for _ in range(len(self._notices))]
        return Status(self._process, worker.steps, worker.spent, notices)

    async def work(self, assignment: Reference, id: str) -> tuple[Finished[Candidate], Status]:
        worker = await self._worker(assignment)
        if self._halted:
            raise asyncio.CancelledError
        task = asyncio.create_task(worker.work(id))
        self._working.add(task)
        task.add_done_callback(self._working.discard)
        return await task, await self.status(assignment)

    async def halt(self) -> None:
        """Returns once no candidate is being worked on."""
        if not self._halted:
            self._halted = True
            for task in self._working:
                task.cancel()
        if self._working:
            await asyncio.wait(self._working)

    async def close(self, interrupted: bool) -> None:
        """Calls that are being paid for finish and are stored first, unless `interrupted`."""
        await self.halt()
        error = asyncio.CancelledError() if interrupted else None
        await self._stack.__aexit__(type(error) if error else None, error, None)

    async def _worker(self, assignment: Reference) -> Worker:
        # Ray runs `__init__` outside the event loop, and after a restart any call may come first.
        self._opening = self._opening or asyncio.create_task(self._open(assignment))
        return await asyncio.shield(self._opening)

    async def _open(self, reference: Reference) -> Worker:
        assignment, stack = await reference[0], self._stack
        try:
            if (installed := version("rubricsmith")) != assignment.version:
                raise UserError(f"It has rubricsmith {installed}.", hint=f"Install {assignment.version} there.")
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rubricsmith-")))
            workspace = stack.enter_context(Workspace(assignment.copy.unpack(folder)))
            await asyncio.to_thread(getattr, workspace, "screener")
            worker = await stack.enter_async_context(
                open_worker(
                    workspace, assignment.run, self._notices.append, share=assignment.workers, holder=self._holder
                )
            )
            await worker.gateway.preflight(assignment.models)
        except UserError as error:
            raise type(error)(f"On node {socket.gethostname()}: {error.message}", hint=error.hint) from error
        return worker
