"""What the whole workflow saves over `--exhaustive`, as more drafts are faulty. The models are simulated."""

import sys

from benchmarks.simulation import drafting, fallible_world, run_command, scratch_workspace, verdict
from tests.loopback import LoopbackServer

BRIEFS = 100


def measure(faulty: float, *options: str) -> tuple[int, float, list[str]]:
    """The server's count of calls, its bill, and each brief's status."""
    with LoopbackServer(fallible_world(faulty)) as server, scratch_workspace(server.url) as workspace:
        run_command(workspace, *drafting(BRIEFS), *options)
        return len(server.calls), server.bill_usd, [candidate.status for candidate in workspace.candidates()]


def main() -> int:
    print("| Faulty drafts | Calls a draft | With `--exhaustive` | Calls saved | Cost saved | Same status |")
    print("|---|---|---|---|---|---|")
    savings = []
    for faulty in (0.1, 0.3, 0.6):
        calls, bill, statuses = measure(faulty)
        all_calls, full_bill, full_statuses = measure(faulty, "--exhaustive")
        same = sum(one == other for one, other in zip(statuses, full_statuses, strict=True)) / BRIEFS
        savings.append(1 - bill / full_bill)
        print(
            f"| {faulty:.0%} | {calls / BRIEFS:.1f} | {all_calls / BRIEFS:.1f} | {1 - calls / all_calls:.0%} "
            f"| {savings[-1]:.0%} | {same:.0%} |",
            flush=True,
        )
    return int(not verdict("the default costs less at every share", min(savings) > 0))


if __name__ == "__main__":
    sys.exit(main())
