"""Each gate's catch rate and false alarms on planted faults. It tests the workflow's logic, not any real model."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from benchmarks.simulation import drafting, fallible_world, run_command, scratch_workspace, verdict
from rubricsmith.domain.candidates import Assessment
from rubricsmith.store import revisions
from tests.loopback import LoopbackServer
from tests.simulated.world import CRITIC_FAULTS, PANEL_FAULTS, PROBE_FAULTS, SCREEN_FAULTS

BRIEFS = 800
FAULTY = 0.68
# A revision, or a choice among inputs, would remove a planted fault before its gate is counted.
ONE_TRY = "[gates]\nmax_revisions = 0\n[drafting]\ninput_drafts = 1"
FAULTS_BY_GATE = {"screen": SCREEN_FAULTS, "verify": CRITIC_FAULTS, "probe": PROBE_FAULTS, "panel": PANEL_FAULTS}


def assess(briefs: int) -> dict[str | None, list[Assessment]]:
    """By planted fault, and under None for the sound drafts."""
    world, assessed = fallible_world(FAULTY), defaultdict(list)
    with LoopbackServer(world) as server, scratch_workspace(server.url, ONE_TRY) as workspace:
        run_command(workspace, *drafting(briefs))
        with workspace.database.snapshot() as connection:
            for candidate in workspace.candidates():
                draft = revisions.one(connection, candidate.id, 1)
                assessed[world.fault_of(draft.content.input)].append(draft.assessment)
    return assessed


def share(batch: Sequence[Assessment], gate: str, *results: str) -> float:
    return fmean(assessment.gates.get(gate) in results for assessment in batch)


def main(briefs: int = BRIEFS) -> int:
    assessed = assess(briefs)
    print("| Gate | Planted fault | Drafts | Named by its check | Filtered or flagged |\n|---|---|---|---|---|")
    for gate, faults in FAULTS_BY_GATE.items():
        for fault in faults:
            batch = assessed[fault]
            named = fmean(any(finding.check == fault for finding in each.faults) for each in batch)
            stopped = fmean(each.status in ("filtered", "flagged") for each in batch)
            print(f"| {gate} | `{fault}` | {len(batch)} | {named:.0%} | {stopped:.0%} |")

    print("\n| Gate | Its faults caught | Sound drafts seen | Filtered | Flagged |\n|---|---|---|---|---|")
    catch_rates, false_alarms = [], []
    for gate, faults in FAULTS_BY_GATE.items():
        planted = [each for fault in faults for each in assessed[fault] if gate in each.gates]
        sound = [each for each in assessed[None] if gate in each.gates]
        filtered, flagged = share(sound, gate, "failed"), share(sound, gate, "flagged")
        catch_rates.append(share(planted, gate, "failed", "flagged"))
        false_alarms.append(filtered + flagged)
        print(f"| {gate} | {catch_rates[-1]:.0%} of {len(planted)} | {len(sound)} | {filtered:.1%} | {flagged:.1%} |")
    print(f"\nSound drafts that are ready: {fmean(each.status == 'ready' for each in assessed[None]):.1%}")
    met = min(catch_rates) >= 0.7 and max(false_alarms) <= 0.1
    return int(not verdict("each gate catches 70% of its faults, and stops at most 10% of sound drafts", met))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
