"""How often does `evaluate --baseline` fail a model that has not changed? Simulated scores, with abstentions."""

import sys
from pathlib import Path

import numpy as np

from rubricsmith.evaluation import Evaluation, EvaluationSettings, Plan, check_thresholds
from rubricsmith.evaluation.entrants import Entrant
from rubricsmith.evaluation.results import Graded
from rubricsmith.scoring.answers import Answer
from rubricsmith.scoring.jury import Verdict
from tests.factories import make_instance


def false_alarms(instances: int, trials: int, drop: float = 0) -> float:
    """The share of trials that fail, when the second run's true score is lower by `drop`."""
    random, items = np.random.default_rng(0), [make_instance(number) for number in range(instances)]
    old, new = (Entrant(name, name, name, "", name, items) for name in ("old", "new"))
    plan = Plan(EvaluationSettings(baseline="old"), None, [new, old], {}, {}, Path(), items, old)
    failures = 0
    for _ in range(trials):
        ease, evaluation = random.normal(3.6, 1, instances), Evaluation("", plan)
        for entrant, lost in ((old, 0), (new, drop)):
            for item, score in zip(items, np.clip(np.round(random.normal(ease - lost, 0.8)), 1, 5), strict=True):
                verdict = Verdict(score=None if random.random() < 0.03 else score)
                evaluation.graded.append(Graded(item, entrant, Answer(), {"judge": [verdict]}, {}))
        failures += not check_thresholds(evaluation)[0].passed
    return failures / trials


def main() -> int:
    print("| Instances | No change | A drop of 0.3 |\n|---|---|---|")
    unchanged = {size: false_alarms(size, 2_000) for size in (10, 30, 200)}
    for size, share in unchanged.items():
        print(f"| {size} | {share:.1%} | {false_alarms(size, 500, 0.3):.1%} |")
    return 0 if max(unchanged.values()) <= 0.05 else 1


if __name__ == "__main__":
    sys.exit(main())
