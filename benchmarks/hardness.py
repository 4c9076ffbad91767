"""What search and hardening add to drafting and filtering, at equal cost. The models are simulated."""

import argparse
import sys
from statistics import fmean
from typing import NamedTuple

from benchmarks.simulation import TASK, run_command, scratch_workspace, verdict
from rubricsmith.domain.targets import DEFAULT_MAX_SCORE
from tests.loopback import LoopbackServer
from tests.simulated.hardness import TARGET, HardWorld

BUDGET_USD = 2.0
FILTERING, DEFAULT = "Drafting and filtering", "Search and hardening (the default)"
METHODS = {
    FILTERING: "[drafting]\nexploration = 1\n[gates]\nmax_hardenings = 0\n",
    "Search alone": "[gates]\nmax_hardenings = 0\n",
    "Hardening alone": "[drafting]\nexploration = 1\n",
    DEFAULT: "",
}


class Outcome(NamedTuple):
    spent: float
    attempts: int
    ready: int
    truly_hard: int
    broken: int
    reported: float
    true: float
    selected: float
    """The mean of the scores that chose the candidates."""
    values_used: int


def world_of(seed: int, recall: float) -> HardWorld:
    """The target is weak on one value in ten of three axes, and nothing tells the run which."""
    return HardWorld(
        seed=seed,
        load=-3.5,
        load_noise=1.0,
        weak_spots={TASK.axes[axis][(3 * seed + n) % 10]: 2.0 for n, axis in enumerate(("town", "shop", "vehicle"))},
        step=1.0,
        breakage=0.15,
        answer_noise=0.5,
        judge_noise=0.5,
        critic_recall=recall,
        critic_false_alarms=0.03,
        mend_rate=0.6,
    )


def measure(settings: str, world: HardWorld) -> Outcome:
    with LoopbackServer(world) as server, scratch_workspace(server.url, settings) as workspace:
        arguments = ["-n", 1000, "--oversample", 1, "--hard-for", TARGET, "--budget", BUDGET_USD]
        run = run_command(workspace, "generate", TASK.name, *arguments)
        drafted = workspace.candidates()
        kept = [workspace.dossier(each.id) for each in drafted if each.status in ("ready", "flagged")]
        texts = {each.candidate.id: each.content.model_dump_json() for each in kept}
        ready = [texts[each.candidate.id] for each in kept if each.candidate.status == "ready"]
        scored = [each.assessment.targets[TARGET] for each in kept]
        return Outcome(
            spent=server.bill_usd,
            attempts=len(drafted),
            ready=len(ready),
            truly_hard=sum(not world.fault_of(text) and world.true_score(text) <= DEFAULT_MAX_SCORE for text in ready),
            broken=sum(world.fault_of(text) is not None for text in ready),
            reported=run["target"]["confirmed_score"],
            true=fmean(world.true_score(text) for text in texts.values()),
            selected=fmean(score for each in scored for score in (each.first, *each.repeats)),
            values_used=len({place for each in kept for place in each.candidate.origin.brief.axes.items()}),
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--recall", type=float, default=0.85, help="how often a critic sees a wrong reference")
    options = parser.parse_args()
    print("| Method | Spent | Drafts | `ready` | Truly hard and sound | Broken | Reported score | True score ", end="")
    print(f"| Score that chose them | Axis values kept |\n{'|---' * 10}|")
    totals = {}
    for method, settings in METHODS.items():
        runs = [measure(settings, world_of(seed, options.recall)) for seed in options.seeds]
        totals[method] = mean = Outcome(*map(fmean, zip(*runs, strict=True)))
        print(
            f"| {method} | ${mean.spent:.2f} | {mean.attempts:.0f} | {mean.ready:.0f} "
            f"| {mean.truly_hard:.1f} ({', '.join(str(run.truly_hard) for run in runs)}) "
            f"| {mean.broken / mean.ready:.1%} | {mean.reported:.2f} | {mean.true:.2f} | {mean.selected:.2f} "
            f"| {mean.values_used:.0f} |",
            flush=True,
        )
    default, plain = totals[DEFAULT], totals[FILTERING]
    gain = (default.truly_hard / default.spent) / (plain.truly_hard / plain.spent)
    met = [
        verdict(f"at least twice as many truly hard, sound instances a dollar ({gain:.1f} times)", gain >= 2),
        verdict("at most 5% of `ready` ones are broken", default.broken <= 0.05 * default.ready),
        verdict("the reported score is within 0.2 of the true one", abs(default.reported - default.true) <= 0.2),
    ]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
