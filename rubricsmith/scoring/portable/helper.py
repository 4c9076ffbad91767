"""The checks that may never end: regular expressions, JSON Schemas and algebra.

No thread can be stopped in the middle of one, so they run in helper processes, whose program is this same file.
"""

from __future__ import annotations

import atexit
import faulthandler
import json
import os
import queue
import re
import subprocess
import sys
from contextlib import suppress
from typing import Any

SECONDS = 5
_MEMORY = 2 * 1024**3
_idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()


class Undecided(Exception):
    """The check crashed or ran out of time."""


def objection(check: str, *arguments: Any) -> str:
    """What one of `_CHECKS` has against an answer, or nothing. This blocks, and any thread may call it."""
    helper = _take()
    assert helper.stdin
    assert helper.stdout
    try:
        helper.stdin.write(json.dumps([check, arguments]).encode() + b"\n")
        helper.stdin.flush()
        reply = json.loads(helper.stdout.readline())
    except (OSError, ValueError):
        _end(helper)
        raise Undecided(f"it did not finish within {SECONDS} seconds") from None
    _idle.put(helper)
    if "error" in reply:
        raise Undecided(reply["error"])
    return str(reply["objection"])


def _take() -> subprocess.Popen[bytes]:
    with suppress(queue.Empty):
        while (helper := _idle.get_nowait()).poll() is not None:
            _end(helper)
        return helper
    # In a session of its own it misses Ctrl-C, which would otherwise read as an abstention.
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [sys.executable, __file__], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True
    )


def _end(helper: subprocess.Popen[bytes]) -> None:
    helper.kill()
    helper.communicate()


@atexit.register
def _end_all() -> None:
    while not _idle.empty():
        _end(_idle.get())


def _start_clock() -> None:
    """This watchdog needs neither the interpreter's lock nor signals, and works on if the parent has died."""
    faulthandler.dump_traceback_later(SECONDS, exit=True)


def _regex(pattern: str, text: str) -> str:
    _start_clock()
    return "" if re.search(pattern, text) else "the pattern does not match"


def _json_schema(schema: dict[str, Any], value: Any) -> str:
    from jsonschema.exceptions import best_match
    from jsonschema.validators import validator_for
    from referencing import Registry

    _start_clock()
    # Without a registry of its own, jsonschema would download whatever a `$ref` names.
    error = best_match(validator_for(schema)(schema, registry=Registry()).iter_errors(value))
    return f"at {error.json_path}, {error.message}"[:300] if error else ""


def _algebra(expected: str, given: str) -> str:
    from math_verify import LatexExtractionConfig, parse, verify

    _start_clock()
    # Its own time limits are off, since it reports running out as a wrong answer.
    gold, answer = (parse(f"${tex}$", [LatexExtractionConfig()], parsing_timeout=None) for tex in (expected, given))
    if not gold:
        raise ValueError(f"{expected!r} cannot be read as mathematics")
    same = verify(gold, answer, timeout_seconds=None) and not _differ_in_size(gold[0], answer[0])
    return "" if same else "they differ"


def _differ_in_size(gold: Any, answer: Any) -> bool:
    """math-verify rounds to six places, which makes all tiny numbers equal."""
    try:
        first, second = (complex(getattr(value, "rhs", value)) for value in (gold, answer))
    except (TypeError, ValueError, OverflowError):
        return False
    size = max(abs(first), abs(second))
    return size < 0.01 and abs(first - second) > 1e-4 * size


_CHECKS: dict[str, Any] = {"regex": _regex, "json_schema": _json_schema, "algebra": _algebra}


def _serve() -> None:
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever a library prints must stay out of the replies.
    for line in sys.stdin.buffer:
        check, arguments = json.loads(line)
        try:
            reply = {"objection": _CHECKS[check](*arguments)}
        except Exception as error:
            reply = {"error": f"{type(error).__name__}: {error}"[:300]}
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    _serve()
