"""How many errors get past the second critic when both raise false alarms. Simulated: it tests the gate's logic."""

import sys
from statistics import fmean

from benchmarks.simulation import drafting, run_command, scratch_workspace, verdict
from tests.loopback import LoopbackServer
from tests.simulated.world import CRITIC_FAULTS, World

BRIEFS = 400
VERIFY_ONLY = "[gates]\nmax_revisions = 0\nprobe = false\npanel = false\n[drafting]\ninput_drafts = 1"


def measure(briefs: int, recall: float) -> tuple[float, float]:
    """The shares of sound drafts that get an error, and of planted faults that are named as one."""
    faults = dict.fromkeys(CRITIC_FAULTS, 0.4 / len(CRITIC_FAULTS))
    world = World(faults=faults, critic_false_alarms=0.5, critic_recall=recall, judge_noise=0.5)
    with LoopbackServer(world) as server, scratch_workspace(server.url, VERIFY_ONLY) as workspace:
        run_command(workspace, *drafting(briefs))
        dossiers = [workspace.dossier(candidate.id) for candidate in workspace.candidates()]
    drafts = [(world.fault_of(each.content.input), each.assessment.faults) for each in dossiers if each.content]
    sound = [findings for fault, findings in drafts if fault is None]
    errors = fmean(any(each.severity == "error" for each in findings) for findings in sound)
    named = [any((f.check, f.severity) == (fault, "error") for f in findings) for fault, findings in drafts if fault]
    alarmed = fmean(map(bool, sound))
    print(f"| {recall:.0%} | {len(sound)} | {alarmed:.0%} | {errors:.1%} | {len(named)} | {fmean(named):.0%} |")
    return errors, fmean(named)


def main(briefs: int = BRIEFS) -> int:
    print("| Each critic's recall | Sound drafts | With a finding | With an error | Planted faults | Named as errors |")
    print("|---|---|---|---|---|---|")
    errors, caught = measure(briefs, recall=1)
    measure(briefs, recall=0.85)
    return int(not verdict("errors on at most 10% of sound drafts and 90% of faults", errors <= 0.1 and caught >= 0.9))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
