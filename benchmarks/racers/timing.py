"""Times one tool in the race. Each racer is a script that runs in its tool's own environment."""

import json
import sys
import time
from pathlib import Path

CONCURRENCY = 64


def race(prepare):
    """`prepare(url, records, folder)` gives a function that grades the records and returns their scores.

    A first call on one other record pays for imports and caches, so that start-up is not measured.
    """
    url, responses, folder = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    records = list(json.loads(responses.read_text(encoding="utf-8")).values())
    prepare(url, [records[0] | {"response": "A warm-up."}], folder / "warm-up")()
    grade = prepare(url, records, folder / "race")
    started, cpu = time.perf_counter(), time.process_time()
    scores = grade()
    figures = {"seconds": time.perf_counter() - started, "cpu": time.process_time() - cpu, "scores": scores}
    (folder / "figures.json").write_text(json.dumps(figures))


def rubric_text(record):
    return "\n".join(f"{name}: {text}" for name, text in record["score_rubric"].items())
