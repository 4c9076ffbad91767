"""The embedded checklist judge on answers of known quality.

Run `python -m benchmarks.embedded_judge [--without-checklists] [--smollm3]`. The prompt was tuned on other texts.
"""

import asyncio
import statistics
import sys
import tempfile
from collections import Counter
from itertools import combinations
from pathlib import Path

from benchmarks.short_instances import EMBEDDED_CONFIG, short_instances
from rubricsmith.evaluation.doctor import LEAST_GAP
from rubricsmith.scoring.judge import judge_answer
from rubricsmith.workspace import Workspace
from tests.factories import make_workspace

DESERVED = {"good": 5, "partial": 3, "bad": 1}


async def measure(workspace: Workspace, without_checklists: bool) -> bool:
    cases = [(instance, answers) for instance, answers in short_instances() if answers]
    if without_checklists:
        # Each verdict then reads the whole rubric, so one instance from each capability has to do.
        cases = [(instance.model_copy(update={"checklist": ()}), answers) for instance, answers in cases[::4]]
    async with workspace.gateway() as gateway:
        rows = [
            {
                quality: (await judge_answer(gateway, workspace.prompts, "large", instance, answer)).score
                for quality, answer in answers.items()
            }
            for instance, answers in cases
        ]
    return summarise(rows) >= LEAST_GAP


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
    config = (
        EMBEDDED_CONFIG.replace("SmolLM2-1.7B-Instruct", "SmolLM3-3B") if "--smollm3" in sys.argv else EMBEDDED_CONFIG
    )
    with tempfile.TemporaryDirectory() as folder, make_workspace(Path(folder), config) as workspace:
        return 0 if asyncio.run(measure(workspace, "--without-checklists" in sys.argv)) else 1


if __name__ == "__main__":
    sys.exit(main())
