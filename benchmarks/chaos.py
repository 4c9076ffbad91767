"""A run with faulted calls, kills and a budget that binds, against a clean run. The server is simulated."""

import difflib
import json
import random
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from pprint import pformat

from sqlalchemy import select

from benchmarks.simulation import drafting, fallible_world, run_command, scratch_workspace, verdict
from rubricsmith.store import ledger, revisions, spending
from rubricsmith.workspace import Workspace
from tests.loopback import Answer, LoopbackServer
from tests.loopback.calls import Call
from tests.simulated.commands import start_command
from tests.simulated.world import FAULTS

BRIEFS = 500
KILLS = 10
FAULT_RATE = 0.2
# Of two copies in flight the first to arrive wins, so planted duplicates would differ even between clean runs.
WORLD = fallible_world(0.3, tuple(fault for fault in FAULTS if fault != "duplicate"))


def respond(call: Call) -> Answer:
    """Each reply names its request, so the ledger shows which of the server's calls are stored."""
    return Answer(WORLD(call), reasoning=call.fingerprint)


def results(workspace: Workspace) -> list[object]:
    """Each candidate's brief, status and place in the queue, and each revision's text, findings and scores."""
    with workspace.database.snapshot() as connection:
        return [
            (
                candidate.model_dump(exclude={"run"}),
                [each.model_dump(exclude={"created_at"}) for each in revisions.history(connection, candidate.id)],
            )
            for candidate in workspace.candidates()
        ]


def stored_calls(workspace: Workspace) -> Counter[str]:
    query = select(ledger.calls.c.reply).where(ledger.calls.c.reply.is_not(None))
    with workspace.database.snapshot() as connection:
        return Counter(json.loads(reply)["reasoning"] for reply in connection.scalars(query))


@dataclass
class Ordeal:
    kills: int = 0
    budget_stops: int = 0
    repeated: int = 0
    bill_over_budget: list[float] = field(default_factory=list)
    bill_over_ledger: list[float] = field(default_factory=list)


def endure(server: LoopbackServer, workspace: Workspace, briefs: int, calls: int, allowance: float) -> Ordeal:
    """Kills the process as the server passes random counts of calls, and adds `allowance` whenever money runs out."""
    dice, ordeal, budget = random.Random(2026), Ordeal(), allowance
    moments = sorted(dice.sample(range(1, calls), KILLS), reverse=True)
    command, stored = drafting(briefs), Counter[str]()
    while True:
        seen = len(server.calls)
        process = start_command(workspace.root, *command, "--budget", budget)
        while process.poll() is None:
            time.sleep(dice.uniform(0, 0.05))
            if moments and len(server.calls) > max(moments[-1], seen):
                moments.pop()
                process.kill()
                process.wait()
        out, err = process.communicate()
        while server.in_flight:
            time.sleep(0.05)

        ordeal.repeated += sum(call.fingerprint in stored for call in server.calls[seen:])
        ordeal.bill_over_budget.append(server.bill_usd / budget)
        ordeal.bill_over_ledger.append(server.bill_usd / workspace.database.read(spending.total).known_cost_usd)
        command, stored = ["resume"], stored_calls(workspace)
        if process.returncode < 0:
            ordeal.kills += 1
        elif workspace.run_to_resume() is None:
            ordeal.repeated += stored.total() - len(stored)
            return ordeal
        elif out and "budget" in json.loads(out)["shortfall"]:
            ordeal.budget_stops += 1
            budget += allowance
        else:
            raise RuntimeError(f"The run stopped for another reason: {err}")


def main(briefs: int = BRIEFS) -> int:
    with LoopbackServer(respond) as clean, scratch_workspace(clean.url) as workspace:
        counts = run_command(workspace, *drafting(briefs))["counts"]
        expected = results(workspace)
    print(f"Clean run: {counts}, {len(clean.calls):,} calls, ${clean.bill_usd:.2f}", flush=True)

    with (
        LoopbackServer(respond, fault_rate=FAULT_RATE, latency=0.02, latency_sigma=1) as server,
        scratch_workspace(server.url) as workspace,
    ):
        ordeal = endure(server, workspace, briefs, len(clean.calls), clean.bill_usd)
        found = results(workspace)
        counted = workspace.database.read(spending.total).known_cost_usd
    differing = [pair for pair in zip(expected, found, strict=True) if pair[0] != pair[1]]
    for one, other in differing[:3]:
        print(*difflib.unified_diff(pformat(one).splitlines(), pformat(other).splitlines(), lineterm=""), sep="\n")
    same = briefs - len(differing)
    faulted = sum(call.fault is not None for call in server.calls)
    print(f"Chaos: {len(server.calls):,} calls, {faulted:,} faulted, ${server.bill_usd:.2f}; ledger ${counted:.2f}")
    print(f"{ordeal.kills} kills, {ordeal.budget_stops} stops at the budget")
    print(f"Replies lost in flight and asked for again: {len(server.calls) - faulted - len(clean.calls)}")
    over_budget, over_ledger = max(ordeal.bill_over_budget), max(ordeal.bill_over_ledger)
    verdicts = [
        verdict(f"{same} of {briefs} briefs end as in the clean run", same == briefs and ordeal.kills == KILLS),
        verdict(f"{ordeal.repeated} stored calls repeated", not ordeal.repeated),
        verdict(f"the server's bill was at most {over_budget:.0%} of the budget", over_budget <= 1),
        verdict(f"the server's bill was at most {over_ledger:.0%} of the ledger's total", over_ledger <= 1),
    ]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
