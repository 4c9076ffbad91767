"""Does the corrected mean's interval cover the human mean, and how much narrower is it than people's scores alone?"""

import sys

import numpy as np
from scipy.special import stdtrit

from benchmarks.data import SHARED
from rubricsmith.reporting import read_ratings
from rubricsmith.stats import corrected_mean
from rubricsmith.stats.matrices import Floats

ANSWERS, DRAWS = 1_000, 2_000
WIDEST = {"gpt-4": 0.7, "prometheus": 1.05}


def trial(judge: Floats, human: Floats, scored: int, draws: int) -> tuple[float, float]:
    """The share of intervals that cover the human mean, and their width over that of a t interval on people alone."""
    random = np.random.default_rng(0)
    covered = width = alone = 0.0
    for _ in range(draws):
        drawn = random.integers(len(human), size=ANSWERS)
        given = np.where(np.arange(ANSWERS) < scored, human[drawn], np.nan)
        _, low, high = corrected_mean(judge[drawn], given)
        covered += low <= human.mean() <= high
        width += high - low
        alone += 2 * stdtrit(scored - 1, 0.975) * given[:scored].std(ddof=1) / np.sqrt(scored)
    return covered / draws, width / alone


def simulated() -> dict[str, tuple[Floats, Floats]]:
    random = np.random.default_rng(1)
    passed = (random.random(5_000) < 0.8).astype(float)
    high = random.choice([1.0, 2, 3, 4, 5], 5_000, p=[0.03, 0.03, 0.05, 0.14, 0.75])
    return {
        "simulated pass or fail, 8% wrong": (np.where(random.random(5_000) < 0.92, passed, 1 - passed), passed),
        "simulated, mostly 5s": (np.clip(np.round(high + random.normal(0.2, 0.6, 5_000)), 1, 5), high),
        "simulated, mostly 5s, judge at chance": (random.permutation(high), high),
    }


def main() -> int:
    elitr = read_ratings(SHARED / "elitr" / "scores.csv", ["gold-human"])
    pairs = {name: (elitr.judges[name], elitr.people["gold-human"]) for name in WIDEST} | simulated()
    print("| Judge | 20 human scores | 50 | 150 |\n|---|---|---|---|")
    met = True
    for name, (judge, human) in pairs.items():
        found = {scored: trial(judge, human, scored, DRAWS) for scored in (20, 50, 150)}
        print(f"| {name} | {' | '.join(f'{covered:.1%}, {width:.2f}' for covered, width in found.values())} |")
        met = met and (name not in WIDEST or (found[50][0] >= 0.93 and found[50][1] <= WIDEST[name]))
    print(f"\nTarget on ELITR at 50: 93%, and widths of at most {WIDEST}: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
