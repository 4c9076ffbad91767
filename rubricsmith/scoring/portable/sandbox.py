"""Runs Python that a model or a file supplied: without files, network or environment, and within limits."""

from __future__ import annotations

import atexit
import sys
import threading
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pydantic_monty import Monty

SECONDS = 2
MEGABYTES = 128
SANDBOX_LIMITS = (
    "The code runs in a subset of Python. It can import re, json, math, decimal, itertools, collections and "
    "statistics, but not fractions, string, heapq, operator or any installed package. `yield`, `del` and re.VERBOSE "
    f"are missing. It has no files, network or input, and gets {SECONDS} seconds and {MEGABYTES} MB."
)
"""For the prompt of a model that writes such code."""

_PRINTED_BYTES = 1_000_000
_starting = threading.Lock()


class Ran(NamedTuple):
    value: Any = None
    """Of the program's last expression."""
    printed: str = ""
    failure: str = ""
    """Why there is no result."""


def run_program(code: str, inputs: Mapping[str, Any] | None = None) -> Ran:
    """`inputs` become global variables. This blocks, and any thread may call it."""
    import pydantic_monty as monty

    printed = monty.CollectString(_PRINTED_BYTES)
    refused: list[bool] = []

    def refuse(*_: Any, **__: Any) -> Any:
        refused.append(True)
        return monty.NOT_HANDLED

    with _starting:
        pool = _pool()
    try:
        with pool.checkout(
            limits={"max_feed_duration_secs": SECONDS, "max_memory": MEGABYTES * 10**6, "max_total_sleep_secs": 0},
            os_policy={"random_start": {"seed": 0}},
        ) as session:
            value = session.feed_run(code, inputs=dict(inputs or {}), print_callback=printed, os=refuse)
    except monty.MontyCrashedError as error:
        return Ran(None, printed.output, "it ran out of time" if error.timed_out else "it crashed the sandbox")
    except (monty.MontyError, UnicodeError) as error:
        return Ran(None, printed.output, str(error)[:300] or type(error).__name__)
    if refused:
        # The code can catch the refusal, and its result then rests on something that it never saw.
        return Ran(None, printed.output, "it asked for a file, a module or the environment, which the sandbox lacks")
    return Ran(value, printed.output)


@cache
def _pool() -> Monty:
    from pydantic_monty import Monty

    # Where CPU time can be counted, a busy machine does not turn results into abstentions.
    pool = Monty(request_timeout=10 * SECONDS, execution_clock="cpu" if sys.platform == "linux" else "wall").__enter__()
    atexit.register(pool.__exit__, None, None, None)
    return pool
