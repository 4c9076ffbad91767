"""How long `audit --offline` takes, beside the last release. Give a number of copies to add a larger size.

The instances are BiGGen's, and copies of them with the words of each field shuffled.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from benchmarks.earlier import EARLIER, checkouts, run_python
from benchmarks.screen_data import biggen

_COMMAND = "from rubricsmith_tui.cli.app import main; main()"


def write_copies(path: Path, copies: int) -> None:
    chance = random.Random(0)

    def shuffled(text: str) -> str:
        return " ".join(chance.sample(words := text.split(" "), len(words)))

    with path.open("w") as file:
        for copy in range(copies):
            for instance in biggen():
                row = instance.model_dump()
                if copy:
                    index = instance.instance_idx + 100 * copy
                    row |= {"id": f"{instance.capability}_{instance.task}_{index}", "instance_idx": index}
                    row |= {name: shuffled(row[name]) for name in ("input", "reference_answer")}
                    row["score_rubric"] = {name: shuffled(text) for name, text in row["score_rubric"].items()}
                file.write(json.dumps(row) + "\n")


def audit(scratch: Path, name: str, checkout: Path, copies: int) -> float:
    workspace, source = scratch / f"{name}-{copies}", scratch / f"{copies}.jsonl"
    write_copies(source, copies)
    run_python(checkout, _COMMAND, "init", workspace)
    run_python(checkout, _COMMAND, "-C", workspace, "import", source)
    _, seconds, cpu = run_python(checkout, _COMMAND, "-C", workspace, "audit", "--offline")
    print(f"| {name} | {765 * copies:,} | {seconds:.0f} s | {cpu:.0f} s |", flush=True)
    return seconds


def main() -> int:
    print("| Version | Instances | Time | CPU |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        versions = checkouts(scratch := Path(folder))
        seconds = {name: audit(scratch, name, checkout, 10) for name, checkout in versions.items()}
        growth = [
            audit(scratch, "today", versions["today"], int(n)) / seconds["today"] / int(n) * 10 for n in sys.argv[1:]
        ]
    print(f"\n{seconds[EARLIER] / seconds['today']:.1f} times as fast; the target is 3.")
    return 0 if seconds[EARLIER] >= 3 * seconds["today"] and max(growth, default=1) <= 1.3 else 1


if __name__ == "__main__":
    sys.exit(main())
