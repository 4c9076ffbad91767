"""A real process on a pseudo-terminal."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time

REVIEW = (sys.executable, "-c", "from rubricsmith_tui.cli.app import main; main()", "review")


class Terminal:
    def __init__(self, *command, size=(80, 24), **variables):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES", "NO_COLOR")}
        environment = inherited | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | variables
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=slave, stdout=slave, stderr=slave, env=environment, start_new_session=True
        )
        os.close(slave)
        self.output = bytearray()
        self._looked_from = 0

    def type(self, keys):
        self._looked_from = len(self.output)
        os.write(self._master, keys.encode())

    def wait_for(self, text, patience=90):
        """Until `text` has been written since the last keys."""
        deadline = time.monotonic() + patience
        while text.encode() not in self.output[self._looked_from :]:
            if not self._read(deadline - time.monotonic()):
                raise TimeoutError(f"{text!r} never showed; the output ends with {self.output[-2000:]!r}")

    def idle(self, seconds):
        deadline = time.monotonic() + seconds
        while self._read(deadline - time.monotonic()):
            pass

    def _read(self, seconds):
        if seconds <= 0 or not select.select([self._master], [], [], seconds)[0]:
            return False
        try:
            chunk = os.read(self._master, 1 << 16)
        except OSError:
            return False
        self.output += chunk
        return bool(chunk)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)
