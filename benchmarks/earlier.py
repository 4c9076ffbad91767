"""The last release's code beside today's, for benchmarks that compare the two."""

import io
import os
import resource
import subprocess
import sys
import tarfile
import time
from pathlib import Path

EARLIER = "194fbfc"
ROOT = Path(__file__).parents[1]


def checkouts(scratch: Path) -> dict[str, Path]:
    """By name. The earlier one is unpacked from git, and runs on today's libraries."""
    archive = subprocess.run(["git", "archive", EARLIER], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(scratch / EARLIER, filter="data")
    return {EARLIER: scratch / EARLIER, "today": ROOT}


def run_python(checkout: Path, code: str, *arguments: object) -> tuple[str, float, float]:
    """What it printed, the seconds that it took, and its seconds of CPU."""
    path = os.pathsep.join(str(checkout / folder) for folder in (".", "agents", "tui"))
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, cwd=checkout, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)
    if done.returncode not in (0, 1) or not done.stdout:
        raise RuntimeError(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout, time.perf_counter() - start, sum(after[:2]) - sum(before[:2])
