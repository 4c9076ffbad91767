"""Runs a command, and ends it with all its children when stdin closes: even `kill -9` leaves no server on a GPU."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

_SECONDS_TO_STOP = 20


def _stop_when_stdin_closes(server: subprocess.Popen[bytes]) -> None:
    os.read(0, 1)
    server.terminate()
    with suppress(subprocess.TimeoutExpired):
        server.wait(_SECONDS_TO_STOP)
    server.kill()


if __name__ == "__main__":
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, process_group=0)
    threading.Thread(target=_stop_when_stdin_closes, args=[child], daemon=True).start()
    code = child.wait()
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)
    sys.exit(code)
