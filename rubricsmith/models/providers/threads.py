"""Runs blocking work off the event loop, on threads that Ctrl-C does not have to wait for."""

import asyncio
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class DaemonWorker:
    """One thread that takes jobs in order. Python joins an executor's threads at exit, however long they take."""

    def __init__(self, name: str) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        threading.Thread(target=self._work, name=name, daemon=True).start()

    async def run(self, job: Callable[[threading.Event], T]) -> T:
        """`job` is given an event that is set once nobody waits for its result."""
        abandoned = threading.Event()
        future: Future[T] = Future()
        self._jobs.put((lambda: job(abandoned), future))
        try:
            return await asyncio.wrap_future(future)
        finally:
            abandoned.set()

    def _work(self) -> None:
        while True:
            job, future = self._jobs.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
                except BaseException as panic:  # A Rust panic is no Exception, and must not end the thread.
                    future.set_exception(RuntimeError(str(panic)))
