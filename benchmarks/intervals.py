"""Do the 95% intervals cover, and does the paired test keep to 5%? Simulated scores with a known true mean."""

import sys

import numpy as np
from numpy.typing import NDArray

from rubricsmith.stats.comparisons import SIGNIFICANCE, paired_test
from rubricsmith.stats.matrices import Floats
from rubricsmith.stats.means import bootstrap_intervals, estimate_means

LEVELS = np.arange(1.0, 6.0)
# The chance of each score from 1 to 5.
SHAPES = {
    "even": (0.2, 0.2, 0.2, 0.2, 0.2),
    "middling": (0.03, 0.2, 0.5, 0.22, 0.05),
    "strong": (0.03, 0.04, 0.08, 0.2, 0.65),
    "near the floor": (0.9, 0.06, 0.02, 0.01, 0.01),
    "all or nothing": (0.35, 0, 0, 0, 0.65),
}
# Instances in each capability.
DESIGNS = {
    "10 instances": (10,),
    "20 instances": (20,),
    "100 instances": (100,),
    "20 in 4 capabilities": (5, 5, 5, 5),
    "20 in 9 capabilities": (3, 3, 2, 2, 2, 2, 2, 2, 2),
    "20 as 12, 5, 2 and 1": (12, 5, 2, 1),
    "765 in 9 capabilities": (100, 100, 100, 100, 80, 70, 70, 75, 70),
}
BATCHES, BATCH = 8, 500
# Three standard errors of the simulation.
MARGIN = 3 * (0.95 * 0.05 / (BATCHES * BATCH)) ** 0.5


def simulate(
    shape: str, sizes: tuple[int, ...], trials: int, random: np.random.Generator
) -> tuple[Floats, NDArray[np.intp], float]:
    """Trials × instances, each instance's capability, and the true mean of the capability means."""
    # Tilting the odds makes capabilities differ, so that the plain mean is another quantity.
    tilts = np.linspace(-0.3, 0.3, len(sizes)) if len(sizes) > 1 else np.zeros(1)
    odds = np.array(SHAPES[shape]) * np.exp(np.outer(tilts, LEVELS))
    chances = odds / odds.sum(axis=1, keepdims=True)
    scores = np.hstack([random.choice(LEVELS, (trials, size), p=p) for size, p in zip(sizes, chances, strict=True)])
    return scores, np.repeat(np.arange(len(sizes)), sizes), float(np.mean(chances @ LEVELS))


def coverage(shape: str, sizes: tuple[int, ...], trials: int, seed: int) -> float:
    scores, groups, truth = simulate(shape, sizes, trials, np.random.default_rng([seed, 1]))
    low, high = bootstrap_intervals(estimate_means(scores, groups), (1, 5), seed).T
    return float(np.mean((low <= truth) & (truth <= high)))


def false_alarms(shape: str, sizes: tuple[int, ...], trials: int, seed: int) -> float:
    scores, groups, _ = simulate(shape, sizes, 2 * trials, np.random.default_rng([seed, 2]))
    _, p = paired_test(scores[:trials] - scores[trials:], groups)
    return float(np.mean(p < SIGNIFICANCE))


def main() -> int:
    print(f"Coverage of 95% intervals in {BATCHES * BATCH:,} simulated trials a cell\n")
    print(f"| Design | {' | '.join(SHAPES)} | False alarms of the paired test, at worst |")
    print("|---" * (len(SHAPES) + 2) + "|")
    met = True
    for design, sizes in DESIGNS.items():
        covered = [np.mean([coverage(shape, sizes, BATCH, seed) for seed in range(BATCHES)]) for shape in SHAPES]
        alarms = max(false_alarms(shape, sizes, BATCHES * BATCH, 0) for shape in SHAPES)
        print(f"| {design} | {' | '.join(f'{share:.1%}' for share in covered)} | {alarms:.1%} |")
        met = met and min(covered) >= 0.95 - MARGIN and alarms <= SIGNIFICANCE + MARGIN
    print(f"\nTarget: 95% and 5%, to within {MARGIN:.1%}: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
