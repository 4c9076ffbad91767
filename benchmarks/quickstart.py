"""Five quickstarts in a row on the real small models, each in a new folder. Give a folder to keep the workspaces."""

import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.simulation import verdict
from rubricsmith.workspace import Workspace

_PROGRAM = "from rubricsmith_tui.cli.app import main; main()"


class Trial(NamedTuple):
    first: float
    seconds: float
    gigabytes: float
    ready: list[str]


def quickstart(folder: Path) -> Trial:
    """`first` is when a terminal would open the review screen."""
    start, first, peak = time.monotonic(), float("inf"), 0
    log = folder.with_suffix(".log")
    with log.open("w") as file:
        process = psutil.Popen([sys.executable, "-c", _PROGRAM, "quickstart", folder], stdout=file, stderr=file)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            if any(line.split()[1:2] in (["passed"], ["flagged"]) for line in log.read_text().splitlines()):
                first = min(first, time.monotonic() - start)
            time.sleep(0.25)
    seconds = time.monotonic() - start
    with Workspace(folder) as workspace:
        ready = [workspace.dossier(candidate.id).content.input for candidate in workspace.candidates("ready")]
        drafts = len(workspace.candidates())
    print(f"| {first:.0f} s | {seconds:.0f} s | {peak / 1e9:.1f} GB | {drafts} | {len(ready)} | {ready} |", flush=True)
    return Trial(first, seconds, peak / 1e9, ready)


def main() -> int:
    print("| Review can begin | Whole run | Peak memory | Drafts | Ready | Their inputs |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        trials = [quickstart(Path(sys.argv[1] if sys.argv[1:] else scratch) / f"run-{n}") for n in range(1, 6)]
    verdicts = [
        verdict("each run ends with a ready candidate", all(trial.ready for trial in trials)),
        verdict("each stays under 6 GB", all(trial.gigabytes < 6 for trial in trials)),
        verdict("review can begin within 2 minutes in each", all(trial.first <= 120 for trial in trials)),
        verdict("the median run takes under 5 minutes", statistics.median(trial.seconds for trial in trials) < 300),
    ]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
