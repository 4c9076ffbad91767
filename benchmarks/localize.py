"""Prices and translates the whole BiGGen Bench into two languages against the simulated server, then runs again."""

import argparse
import sys
import time
from collections import Counter

from benchmarks.data import SHARED
from benchmarks.simulation import run_command, scratch_workspace, verdict
from tests.loopback.process import ServerProcess
from tests.simulated.world import World

LANGUAGES = ("ko", "th")
# The simulated translator writes made-up words, which belong to no language.
SETTINGS = '[gates]\nignore = ["language"]\n'
world = World()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["--all"], help="capabilities or tasks, in place of all")
    parser.add_argument("--verify-only", action="store_true", help="leave out the probes and the panel")
    options = parser.parse_args()
    command = ["localize", *options.names, "--language", ",".join(LANGUAGES), "--mode", "translate"]
    settings = SETTINGS + "probe = false\npanel = false\n" * options.verify_only
    with ServerProcess("benchmarks.localize:world") as server, scratch_workspace(server.url, settings) as workspace:
        workspace.import_instances(SHARED / "biggen" / "sample_responses.json")
        priced = run_command(workspace, *command, "--dry-run")
        print(f"dry run: {priced}", flush=True)
        met = [verdict("the dry run makes no call", not server.stats()["calls"])]

        started = time.monotonic()
        first = run_command(workspace, *command)
        stats = server.stats()
        print(f"run: {len(stats['calls']):,} calls, ${stats['bill_usd']:.2f}, {time.monotonic() - started:.0f} s")
        versions = [each for each in workspace.candidates() if each.origin.localized_from]
        latest = {(each.origin.localized_from.id, each.language): each for each in versions}
        print(f"{len(latest):,} versions in {len(versions):,} attempts", first["shortfall"])
        print(Counter((each.status, each.reason) for each in latest.values()))
        settled = all(each.status in ("ready", "flagged", "filtered") for each in versions)
        met.append(verdict("every candidate is decided", bool(versions) and settled))

        started = time.monotonic()
        second = run_command(workspace, *command)
        print(f"second run: {time.monotonic() - started:.0f} s", second["warnings"])
        met.append(verdict("a second run makes no call", len(server.stats()["calls"]) == len(stats["calls"])))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
