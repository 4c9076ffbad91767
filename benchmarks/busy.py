"""How busy `generate` keeps its connections while work remains. The server is simulated."""

import asyncio
import random
import sys
import time
from collections import defaultdict

from sqlalchemy import func, select

from benchmarks.simulation import drafting, fallible_world, run_command, scratch_workspace, verdict
from rubricsmith.domain.folders import CONFIG_FILE
from rubricsmith.store.ledger import calls
from tests.loopback import LoopbackServer
from tests.loopback.calls import Call
from tests.simulated.setup import PRICE

_ONE_FOR_ALL = '[roles]\ndrafters = ["writer"]\ncritics = ["writer"]\npanel = ["writer"]\njudges = ["writer"]\n'
_LAST_CALLS = select(func.max(calls.c.created_at)).group_by(calls.c.candidate)


class SlowModels:
    """A responder with lognormal latency (σ 1), which notes when each model's connections are in use."""

    def __init__(self, median: float) -> None:
        self._median = median
        self._world, self._dice = fallible_world(0.3), random.Random(2026)
        self.spans: dict[str, list[tuple[float, float]]] = defaultdict(list)

    async def __call__(self, call: Call) -> str:
        await asyncio.sleep(self._median * self._dice.lognormvariate(0, 1))
        self.spans[call.model].append((call.received, time.time()))
        return self._world(call)


def measure(label: str, briefs: int, concurrency: int, latency: float, *, one_model: bool) -> bool:
    """The busiest model's share, from the run's first call until fewer candidates are left than it has connections."""
    models = SlowModels(latency)
    with (
        LoopbackServer(models) as server,
        scratch_workspace(server.url, settings=f"{PRICE}\nconcurrency = {concurrency}") as workspace,
    ):
        if one_model:
            config = workspace.root / CONFIG_FILE
            config.write_text(config.read_text().partition("[roles]")[0] + _ONE_FOR_ALL)
        run_command(workspace, *drafting(briefs), "--budget", 1000)
        last_calls = workspace.database.read(lambda connection: sorted(connection.scalars(_LAST_CALLS)))

    def busy_until(end: float) -> float:
        in_use = (sum(min(stop, end) - min(start, end) for start, stop in spans) for spans in models.spans.values())
        return max(in_use) / concurrency / (end - first)

    first, last = server.timeline[0][0], server.timeline[-1][0]
    busy = busy_until(last_calls[-concurrency])
    print(
        f"| {label} | {len(server.calls):,} | {last - first:.0f} s | {busy:.1%} | {busy_until(last):.1%} |", flush=True
    )
    return busy >= 0.9


def main() -> int:
    print("| Setting | Calls | Time | Busy while work remains | Over the whole run |\n|---|---|---|---|---|")
    met = [
        measure("One model in every role, 16 connections, 200 ms", 150, 16, 0.2, one_model=True),
        measure("One model in every role, 256 connections, 1 s", 1500, 256, 1, one_model=True),
        measure("Eight models, 4 connections each, 200 ms; the busiest", 300, 4, 0.2, one_model=False),
    ]
    return int(not verdict("the connections are at least 90% busy in each setting", all(met)))


if __name__ == "__main__":
    sys.exit(main())
