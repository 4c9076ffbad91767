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

import psutil

from rubricsmith.domain.messages import Reply
from rubricsmith.models.providers import mistral_engine
from rubricsmith.models.providers.engine_jobs import STILL_WANTED, Job, Weights
from rubricsmith.models.providers.threads import DaemonWorker

# On a CPU, mistralrs remembers every prompt for good, at about 100 MB each for a model of 1.7 billion parameters.
# Only a new process gets that memory back.
MOST_GROWTH_BYTES = 4e9
# Models that fit in this much are quick to load again, so they are kept to it.
SMALL_MODELS_BYTES = 5.6e9
LEAST_GROWTH_BYTES = 0.5e9
ROOM_TO_WORK_BYTES = 1.2e9


class EngineDied(Exception):
    """The helper process ended; the next order starts another."""


class CannotLoad(Exception):
    """With mistralrs's own words."""


def _footprint(weights: Weights) -> float:
    """At most: the files stay mapped, and their weights are copied and then laid out again for the processor."""
    return 3.5 * sum(file.stat().st_size for file in weights.quantised or weights.folder.glob("*.safetensors"))


class EngineProcess:
    def __init__(self) -> None:
        self.used: set[Weights] = set()
        self._worker = DaemonWorker("embedded-models")
        self._process: subprocess.Popen[bytes] | None = None
        self._held: set[Weights] = set()
        self._growth = 0
        atexit.register(self._stop)

    async def answer(self, job: Job) -> Reply:
        """Jobs are done in the order of asking, whichever models are loaded."""
        self.used.add(job.weights)
        return await self._worker.run(partial(self._answer, job))

    def _answer(self, job: Job, abandoned: threading.Event) -> Reply:
        if self._is_too_large(job.weights):
            self._stop()
        if is_new := job.weights not in self._held:
            try:
                self._order(job.weights, abandoned)
            except ValueError as error:
                raise CannotLoad(error) from None
            self._held.add(job.weights)
        before = self._memory()
        reply = self._order(job, abandoned)
        assert isinstance(reply, Reply)
        # A model's first call may page its weights in, which a new process would only do again.
        self._growth += 0 if is_new else self._memory() - before
        return reply

    def _is_too_large(self, wanted: Weights) -> bool:
        if self._growth > min(MOST_GROWTH_BYTES, psutil.virtual_memory().available):
            return True
        if not self._held or sum(map(_footprint, self.used.copy())) > SMALL_MODELS_BYTES:
            return False
        if wanted in self._held:
            return self._growth >= LEAST_GROWTH_BYTES and self._memory() > SMALL_MODELS_BYTES
        # Dropping the others now is cheaper than loading this one twice.
        return self._memory() + _footprint(wanted) + ROOM_TO_WORK_BYTES > SMALL_MODELS_BYTES

    def _memory(self) -> int:
        assert self._process
        try:
            return psutil.Process(self._process.pid).memory_info().rss
        except psutil.NoSuchProcess:
            return 0  # The next exchange reports it.

    def _order(self, order: Weights | Job, abandoned: threading.Event) -> object:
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
        process, self._process, self._held, self._growth = self._process, None, set(), 0
        if process:
            process.kill()
            process.wait()
