"""The CPU that `generate` uses for each call, beside the last release. Each version meets its own simulated server."""

import sys
import tempfile
from pathlib import Path

from benchmarks.earlier import EARLIER, checkouts, run_python

# A run of one candidate is taken off as start-up.
_MEASURE = """
import asyncio, random, resource
from benchmarks.simulation import PRICE, drafting, fallible_world, run_command, scratch_workspace
from tests.loopback import LoopbackServer
from tests.simulated import commands

commands.PASSED_ON += ("PYTHONPATH",)
world, dice = fallible_world(0.3), random.Random(0)

async def slowly(call):
    await asyncio.sleep(0.05 * dice.lognormvariate(0, 1))
    return world(call)

def measure(briefs):
    settings = PRICE + "\\nconcurrency = 64"
    with LoopbackServer(slowly) as server, scratch_workspace(server.url, settings=settings) as bench:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        run_command(bench, *drafting(briefs), "--budget", 1000)
        return len(server.calls), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

(few, start_up), (calls, cpu) = measure(1), measure(200)
print(calls - few, cpu - start_up)
"""


def main() -> int:
    print("| Version | Calls | CPU a call | CPU a candidate |\n|---|---|---|---|")
    each = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, checkout in checkouts(Path(scratch)).items():
            calls, cpu = map(float, run_python(checkout, _MEASURE)[0].split())
            each[name] = 1000 * cpu / calls
            print(f"| {name} | {calls:,.0f} | {each[name]:.1f} ms | {1000 * cpu / 199:.0f} ms |", flush=True)
    return 0 if each["today"] <= max(3, each[EARLIER] / 2) else 1


if __name__ == "__main__":
    sys.exit(main())
