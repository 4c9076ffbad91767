"""CPU and memory of `generate` for 1,000 candidates and for ten times as many. The models are simulated."""

import json
import resource
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from statistics import fmean

import psutil

from benchmarks.simulation import drafting, fallible_world, scratch_workspace, verdict
from tests.loopback import LoopbackServer
from tests.simulated.commands import start_command

SMALL = 1000
# Every gate is on. One input, a panel of two, one judge and no prices keep the long run to minutes.
LEAN = {"toml": "[drafting]\ninput_drafts = 1", "panel": ("weak", "strong"), "judges": ("judge",), "settings": ""}
MOST_GROWTH_IN_MEMORY = 1.2


def measure(count: int) -> tuple[float, float]:
    """Seconds of CPU, and the peak of resident memory in megabytes."""
    with LoopbackServer(fallible_world(0.1)) as server, scratch_workspace(server.url, **LEAN) as workspace:
        before, peak = _cpu_of_children(), 0
        process = start_command(workspace.root, *drafting(count))
        while process.poll() is None:
            server.calls.clear()
            with suppress(psutil.NoSuchProcess, subprocess.TimeoutExpired):
                peak = max(peak, psutil.Process(process.pid).memory_info().rss)
                process.wait(0.1)
        out, err = process.communicate()
        if not out or sum((result := json.loads(out))["counts"].values()) != count or "incomplete" in result["counts"]:
            raise RuntimeError(err)
    cpu = _cpu_of_children() - before
    print(f"| {count:,} | {result['calls']:,} | {cpu:.1f} s | {peak / 1e6:.0f} MB | {result['counts']} |", flush=True)
    return cpu, peak / 1e6


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(small: int = SMALL) -> int:
    print("| Candidates | Calls | CPU | Peak memory | Statuses |\n|---|---|---|---|---|", flush=True)
    start_up, _ = measure(1)
    # A machine's speed drifts, so short runs repeat beside the long one. Its own process keeps its CPU apart.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        long_run = pool.submit(measure, 10 * small)
        short_runs = [measure(small)]
        while not long_run.done():
            short_runs.append(measure(small))
    # The last short run ended alone.
    cpu, memory = map(fmean, zip(*(short_runs[:-1] or short_runs), strict=True))
    more_cpu, more_memory = long_run.result()
    # Left in, start-up would flatter the ratio.
    times, growth = (more_cpu - start_up) / (cpu - start_up), more_memory / memory
    verdicts = [
        verdict(f"{times:.2f} times the CPU without start-up, of at most 11", times <= 11),
        verdict(f"{growth:.2f} times the memory, of at most {MOST_GROWTH_IN_MEMORY}", growth <= MOST_GROWTH_IN_MEMORY),
    ]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
