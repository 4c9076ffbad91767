"""How well does a quarter of the items, chosen by a small panel, tell apart models that the panel never saw?"""

import sys
from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.data import SHARED
from rubricsmith.reporting.score_files import read_scores
from rubricsmith.stats import item_discrimination, select_items
from rubricsmith.stats.analysis import ScoreTable
from rubricsmith.stats.matrices import Floats, Indices, mean_present

UNSEEN = 40
Rule = Callable[[Floats, int], Indices]


def by_variance(scores: Floats, keep: int) -> Indices:
    return np.argsort(-scores.var(axis=0))[:keep]


def by_discrimination(scores: Floats, keep: int) -> Indices:
    return np.argsort(-item_discrimination(scores))[:keep]


def within_difficulty_thirds(scores: Floats, keep: int) -> Indices:
    """The best rule known before this one: the slope's t, with a prior of one degree of freedom, band by band."""
    ability, centred = scores.mean(axis=1) - scores.mean(), scores - scores.mean(axis=0)
    slope = ability @ centred / (ability @ ability)
    squares = np.sum((centred - np.outer(ability, slope)) ** 2, axis=0)
    merit = slope / np.sqrt(squares + squares.mean() / max(len(scores) - 2, 1) + 1e-9)
    place = np.zeros(len(merit))
    for band in np.array_split(np.argsort(scores.mean(axis=0), kind="stable"), 3):
        place[band[np.argsort(-merit[band])]] = np.arange(len(band))
    return np.lexsort((-merit, place))[:keep]


def measure(unseen: Floats, kept: Indices) -> tuple[float, float]:
    """The share of pairs with a paired |z| above 1.96, and Kendall's τ-b to the ranking on every item."""
    first, second = np.triu_indices(len(unseen), 1)
    means, covariance, full = unseen[:, kept].mean(axis=1), np.cov(unseen[:, kept]), unseen.mean(axis=1)
    gap = means[first] - means[second]
    variance = (covariance[first, first] + covariance[second, second] - 2 * covariance[first, second]) / len(kept)
    order, full_order = np.sign(gap.round(12)), np.sign((full[first] - full[second]).round(12))
    tau = order @ full_order / np.sqrt((order @ order) * (full_order @ full_order))
    return float(np.mean(gap**2 > 1.96**2 * variance)), float(tau)


def trial(scores: Floats, rules: list[Rule], splits: int, panel_size: int = 6, share: float = 0.25) -> Floats:
    """Splits × (a random choice, then each rule) × the two measures."""
    random = np.random.default_rng(2026)
    models, items = scores.shape
    bands, keep = np.array_split(np.argsort(scores.mean(axis=1)), panel_size), round(items * share)
    results = []
    for _ in range(splits):
        panel = [random.choice(band) for band in bands]
        unseen = scores[random.choice(np.setdiff1d(np.arange(models), panel), UNSEEN, replace=False)]
        choices = [random.choice(items, keep, replace=False), *(rule(scores[panel], keep) for rule in rules)]
        results.append([measure(unseen, kept) for kept in choices])
    return np.array(results)


def simulate(
    seed: int, *, levels: int = 5, slope: float = 1, spread: float = 1, dead: float = 0, skills: float = 0
) -> Floats:
    """200 models × 300 items from an item response model, in which `dead` items ignore ability."""
    random = np.random.default_rng(seed)
    slopes = slope * random.lognormal(0, 0.5, 300) * (random.random(300) >= dead)
    logits = slopes * random.normal(size=(200, 1)) - random.normal(0, spread, 300)
    logits += skills * random.normal(size=(200, 5))[:, random.integers(5, size=300)]
    scores: Floats = np.round((levels - 1) / (1 + np.exp(-logits - random.logistic(size=logits.shape))))
    return scores


def complete(scores: Floats) -> Floats:
    """Without the items that more than one model lacks, and then the models that lack any."""
    scores = scores[:, np.isnan(scores).sum(axis=0) <= 1]
    return scores[~np.isnan(scores).any(axis=1)]


def other_matrices(by_judge: Floats, items: list[str]) -> Iterator[tuple[str, Floats, int, float]]:
    averaged = mean_present(by_judge, axis=0)
    shaberi = complete(averaged)
    for size in (2, 3, 12):
        yield f"shaberi, panel of {size}", shaberi, size, 0.25
    yield "shaberi, keeping two thirds", shaberi, 6, 2 / 3
    for number, scores in enumerate(by_judge, 1):
        yield f"shaberi, judge {number} where it scored", np.where(np.isnan(scores), averaged, scores), 6, 0.25
    for part in ("elyza", "tengu"):
        yield f"shaberi, {part} items", averaged[:, np.char.startswith(items, part)], 6, 0.25
    yield "shaberi, the stronger half of models", shaberi[np.argsort(shaberi.mean(axis=1))[186:]], 6, 0.25
    yield "shaberi, as pass or fail", (shaberi > 0.75).astype(np.float64), 6, 0.25
    yield "simulated, 1-5", simulate(1), 6, 0.25
    yield "simulated, pass or fail", simulate(2, levels=2), 6, 0.25
    yield "simulated, a quarter of items dead", simulate(3, dead=0.25), 6, 0.25
    yield "simulated, five further skills", simulate(4, skills=0.6), 6, 0.25
    yield "simulated, floors and ceilings", simulate(5, slope=1.5, spread=3), 6, 0.25


def across_judges(table: ScoreTable) -> tuple[float, float]:
    """elitr has too few models to hold any out, so GPT-4's scores choose and the human raters' scores measure."""
    chooser, people = (table.scores[table.judges.index(judge)] for judge in ("gpt-4", "gold-human"))
    random, keep = np.random.default_rng(2026), round(len(table.items) / 4)
    at_random = [measure(people, random.choice(len(table.items), keep, replace=False))[0] for _ in range(1000)]
    return float(np.mean(at_random)), measure(people, select_items(chooser, keep))[0]


def main() -> int:
    table = read_scores(SHARED / "shaberi" / "scores.csv.gz")
    shaberi = complete(mean_present(table.scores, axis=0))
    rules: list[Rule] = [by_variance, by_discrimination, within_difficulty_thirds, select_items]
    results = trial(shaberi, rules, 1000)
    print(f"shaberi: {len(shaberi)} models × {shaberi.shape[1]} items, panel of 6, 1,000 splits\n")
    print("| Rule | Pairs separated | Kendall τ |\n|---|---|---|")
    for name, (separated, tau) in zip(
        ["random", *(rule.__name__ for rule in rules)], results.mean(axis=0), strict=True
    ):
        print(f"| {name} | {separated:.1%} | {tau:.3f} |")
    gains = results[:, -1] - results[:, 0]
    (gain, tau_gain), (error, tau_error) = gains.mean(axis=0), gains.std(axis=0) / np.sqrt(len(gains))
    met = gain >= 0.05 and tau_gain >= -0.005
    print(f"\nOver random: {100 * gain:+.1f} ± {100 * error:.1f} points, τ {tau_gain:+.3f} ± {tau_error:.3f}")
    print(f"Target: +5 points, τ -0.005: {'met' if met else 'MISSED'}\n\nGains over random, 300 splits each\n")
    print("| Matrix | Within thirds: points | τ | select_items: points | τ |\n|---|---|---|---|---|")
    for name, scores, panel_size, share in other_matrices(table.scores, table.items):
        means = trial(complete(scores), rules[2:], 300, panel_size, share).mean(axis=0)
        print(
            f"| {name} | " + " | ".join(f"{100 * more:+.1f} | {tau:+.3f}" for more, tau in means[1:] - means[0]) + " |"
        )
    at_random, chosen = across_judges(read_scores(SHARED / "elitr" / "scores.csv"))
    print(f"\nelitr, pairs separated: {at_random:.0%} at random, {chosen:.0%} when chosen")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
