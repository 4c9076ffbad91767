"""The command line in a process of its own, which can be killed and measured."""

import os
import signal
import subprocess
import sys

PASSED_ON = ("PATH", "HOME", "TMPDIR", "PYTHONPATH")
_PROGRAM = "from rubricsmith_tui.cli.app import main; main()"


def bare_environment():
    """No key, endpoint or tracing setting of the caller's reaches the process."""
    return {name: os.environ[name] for name in PASSED_ON if name in os.environ}


def start_command(folder, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", _PROGRAM, "--json", "-C", folder, *map(str, arguments)],
        env=bare_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell makes its background jobs ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
