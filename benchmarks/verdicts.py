"""The verdict parser on real judge replies: `python -m benchmarks.verdicts`.

It gets the text alone, without the stop reason that tells the product when a reply was cut off.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.data import SHARED
from rubricsmith.scoring.replies import parse_verdict

DECOY = "prose_mention_marker_removed"


def outcomes(folder: Path) -> dict[str, Counter[str]]:
    """For each format of reply, how many were read `right`, read `wrong`, `abstained` on as allowed, or `missed`."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with (folder / "verdicts" / "verdicts.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            score = parse_verdict(row["text"]).score
            if score is None:
                outcome = "abstained" if row["score"] is None or row["format"] == DECOY else "missed"
            else:
                outcome = "right" if score == row["score"] else "wrong"
            counts[row["format"]][outcome] += 1
    return counts


def main() -> int:
    counts = outcomes(SHARED)
    for form, count in counts.items():
        print(f"{form:32}", *(f"{count[name]:3} {name}" for name in ("right", "abstained", "missed", "wrong")))
    return int(any(count["wrong"] or count["missed"] for count in counts.values()))


if __name__ == "__main__":
    sys.exit(main())
