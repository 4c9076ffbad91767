"""The embedded checklist judge on answers of known quality: `python -m benchmarks.embedded_judge`.

The yes/no prompt was tuned on other texts than these.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from collections import Counter
from itertools import combinations
from pathlib import Path

from benchmarks.short_instances import EMBEDDED_CONFIG, short_instances
from rubricsmith.judging.judge import judge_answer
from rubricsmith.workspace import Workspace
from tests.factories import make_workspace

DESERVED = {"good": 5, "partial": 3, "bad": 1}
WITHOUT_CHECKLIST = 6
"""How many instances are also judged by their rubric's levels, which takes far longer."""


async def measure(workspace: Workspace) -> bool:
    cases = [(instance, answers) for instance, answers in short_instances() if answers]
    bare = [
        (instance.model_copy(update={"checklist": ()}), answers)
        for instance, answers in cases[:: len(cases) // WITHOUT_CHECKLIST]
    ]
    gaps = []
    async with workspace.gateway() as gateway:
        for title, chosen in (("by checklist", cases), ("by rubric level", bare)):
            started, calls = time.monotonic(), gateway.calls
            rows = [
                {
                    quality: (await judge_answer(gateway, workspace.prompts, "large", instance, answer)).score
                    for quality, answer in answers.items()
                }
                for instance, answers in chosen
            ]
            print(f"\n{title}: {gateway.calls - calls} calls in {time.monotonic() - started:.0f} s")
            gaps.append(summarise(rows))
    return gaps[0] >= 1.5


def summarise(rows: list[dict[str, float | None]]) -> float:
    """Prints the figures, and returns how far good answers scored above bad ones."""
    means = {}
    for quality in DESERVED:
        scores = [row[quality] for row in rows]
        means[quality] = statistics.fmean(score for score in scores if score is not None)
        print(f"  {quality:8} mean {means[quality]:.2f}  scores {dict(Counter(scores).most_common())}")
    exact = sum(row[quality] == deserved for row in rows for quality, deserved in DESERVED.items())
    pairs = [(row[a], row[b]) for row in rows for a, b in combinations(DESERVED, 2) if row[a] and row[b]]
    right, tied = sum(a > b for a, b in pairs), sum(a == b for a, b in pairs)
    print(f"  exactly right {exact}/{3 * len(rows)}; of {len(pairs)} pairs {right} in order, {tied} tied", flush=True)
    return means["good"] - means["bad"]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, make_workspace(Path(folder), EMBEDDED_CONFIG) as workspace:
        return 0 if asyncio.run(measure(workspace)) else 1


if __name__ == "__main__":
    sys.exit(main())
