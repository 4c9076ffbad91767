"""The paraphrase check with a real embedding model, at several thresholds."""

import asyncio
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.screen_data import biggen, store
from benchmarks.screen_paraphrase_cases import CASES
from rubricsmith.checks import Subject
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.gates.screen.paraphrases import Paraphrases
from rubricsmith.gates.screen.screener import Screener
from tests.factories import make_content, make_workspace

MODEL = "Xenova/all-MiniLM-L6-v2"
CONFIG = f'[models.small]\nprovider = "embedded"\nmodel = "{MODEL}"\n[roles]\nembedder = "small"\n'
THRESHOLDS = (0.7, 0.75, 0.8, 0.85, 0.9)


async def measure(workspace):
    groups = {"BiGGen": store(workspace, biggen())}
    task = workspace.catalog.get("trial", "paraphrases")
    for column, name in enumerate(("originals", "paraphrases", "same subject")):
        groups[name] = [
            Subject(f"{name}{row}", task, "en", make_content((name, row), input=case[column]))
            for row, case in enumerate(CASES)
        ]
    screener, paraphrases = (
        Screener(workspace.config, workspace.root, workspace.database),
        Paraphrases(workspace.database, workspace.embedder(gateway=None)),
    )
    counts = Counter()
    for name, subjects in groups.items():
        for subject in subjects:
            counts[name, "words"] += any(f.check == "duplicate" for f in screener.screen(subject, Gates()).findings)
            for threshold in THRESHOLDS:
                for finding in await paraphrases.check(subject, Gates(paraphrase_similarity=threshold)):
                    counts[name, threshold, finding.severity] += 1
                    if name == "BiGGen" and threshold == Gates().paraphrase_similarity and finding.severity == "error":
                        print(workspace.candidate(subject.id).instance_id, finding.message)
    return groups, counts


def main():
    with tempfile.TemporaryDirectory() as folder, make_workspace(Path(folder), CONFIG) as workspace:
        groups, counts = asyncio.run(measure(workspace))
    for name in ("paraphrases", "same subject", "BiGGen"):
        cells = ", ".join(f"{threshold}: {counts[name, threshold, 'error']}" for threshold in THRESHOLDS)
        print(f"{name} ({len(groups[name])}): `duplicate` alone {counts[name, 'words']}; `paraphrase` at {cells}")
    default = Gates().paraphrase_similarity
    print(f"BiGGen inputs that the model could not read, at {default}: {counts['BiGGen', default, 'note']}")
    caught = counts["paraphrases", default, "error"] / len(CASES)
    return int(caught < 0.7 or counts["BiGGen", default, "error"] > 0.02 * len(groups["BiGGen"]))


if __name__ == "__main__":
    sys.exit(main())
