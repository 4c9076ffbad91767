"""The helper process that runs embedded models, one call at a time.

In this process, mistralrs would freeze the screen while it loads, since it holds Python's lock, and would abort the
interpreter if Ctrl-C came in the middle of a reply.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from functools import partial

from rubricsmith.models.messages import Reply
from rubricsmith.models.providers import mistral_engine
from rubricsmith.models.providers.engine_jobs import STILL_WANTED, Job, Weights
from rubricsmith.models.providers.threads import DaemonWorker


class EngineDied(Exception):
    """The helper process ended; the next order starts another."""


class EngineProcess:
    def __init__(self) -> None:
        self.loaded: set[Weights] = set()
        self._worker = DaemonWorker("embedded-models")
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._stop)

    async def load(self, weights: Weights) -> None:
        await self._worker.run(partial(self._load, weights))

    async def answer(self, job: Job) -> Reply:
        reply = await self._worker.run(partial(self._order, job))
        assert isinstance(reply, Reply)
        return reply

    def _load(self, weights: Weights, abandoned: threading.Event) -> None:
        if weights not in self.loaded:
            self._order(weights, abandoned)
            self.loaded.add(weights)

    def _order(self, order: Weights | Job, abandoned: threading.Event) -> object:
        if isinstance(order, Job) and order.weights not in self.loaded:
            raise EngineDied
        outcome = self._exchange(order)
        while outcome == STILL_WANTED:
            outcome = self._exchange(not abandoned.is_set())
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _exchange(self, message: object) -> object:
        process = self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", mistral_engine.__name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if "RUST_LOG" in os.environ else subprocess.DEVNULL,
        )
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(pickle.dumps(message))
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self._stop()
            raise EngineDied from None

    def _stop(self) -> None:
        process, self._process, self.loaded = self._process, None, set()
        if process:
            process.kill()
            process.wait()
