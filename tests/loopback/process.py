"""The server in a process of its own, so that a benchmark does not count its CPU."""

import json
import subprocess
import sys
import urllib.request
from pathlib import Path


class ServerProcess:
    """`responder` is `module:function`; `settings` are `seed` and the attributes of LoopbackServer."""

    def __init__(self, responder, **settings):
        self._command = [sys.executable, "-m", "tests.loopback", responder, json.dumps(settings)]

    def __enter__(self):
        checkout = Path(__file__).parents[2]
        self._process = subprocess.Popen(
            self._command, cwd=checkout, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.root_url = self._process.stdout.readline().strip()
        if not self.root_url:
            raise RuntimeError("The loopback server did not start.")
        self.url = f"{self.root_url}/v1"
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.communicate()

    def stats(self):
        """`calls` (model, fingerprint, fault and received of each), `bill_usd` and `timeline`."""
        with urllib.request.urlopen(f"{self.root_url}/stats") as response:
            return json.load(response)
