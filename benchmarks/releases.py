"""Imports and releases 10,000 and 100,000 simulated instances, and checks that time is linear and memory under 1 GB.

Each step is the real command in a process of its own. The baseline only loads the same file with `json.load` and
writes it out again as JSON Lines.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = (10_000, 100_000)
MOST_MEGABYTES = 1000
MOST_GROWTH = 1.3
"""Of the CPU time an instance takes, from the small size to the large, once start-up is taken off."""

_WORDS = (
    "the of and to in is that for with this are you which from have should response answer plan order each first "
    "harbour lantern orchard violin glacier saddle pepper marble falcon ribbon cellar meadow anchor café canyon"
)
_COMMAND = "from rubricsmith_tui.cli.app import main; main()"
_BASELINE = (
    "import json, sys; rows = json.load(open(sys.argv[1])).values(); "
    "open(sys.argv[2], 'w').writelines(json.dumps(row) + '\\n' for row in rows)"
)


def write_instances(path: Path, indices: range) -> None:
    """BiGGen's layout, at about its mean length, over 100 tasks. No language is stated, so each is guessed."""
    words, chance = _WORDS.split(), random.Random(indices.start)

    def text(count: int) -> str:
        return " ".join(chance.choices(words, k=count)).capitalize() + "."

    with path.open("w") as file:
        for number in indices:
            capability, task, index = f"capability{number % 10}", f"task{number % 100}", number // 100
            record = {
                "capability": capability,
                "task": task,
                "instance_idx": index,
                "system_prompt": text(50),
                "input": text(170),
                "reference_answer": text(180),
                "score_rubric": {"criteria": text(25)} | {f"score{n}_description": text(30) for n in range(1, 6)},
            }
            file.write(f'{"{" if number == indices.start else ","}"{capability}_{task}_{index}": {json.dumps(record)}')
        file.write("}")


def measure(code: str, *arguments: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(output.read().decode())
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def run(size: int) -> dict[str, tuple[float, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "rubricsmith.toml").write_text('[benchmark]\nname = "large"\nlicense = "MIT"\n')
        write_instances(source := folder / "all.json", range(size))
        write_instances(more := folder / "more.json", range(size, size + 1))
        figures = {"baseline": measure(_BASELINE, source, folder / "baseline.jsonl")}
        figures["import"] = measure(_COMMAND, "-C", folder, "import", source)
        figures["first release"] = measure(_COMMAND, "-C", folder, "release", "create")
        measure(_COMMAND, "-C", folder, "import", more)
        figures["next release"] = measure(_COMMAND, "-C", folder, "release", "create")
        with (folder / "releases/1.1.0/instances.jsonl").open("rb") as file:
            if (released := sum(1 for _ in file)) != size + 1:
                sys.exit(f"The release holds {released:,} instances, not {size + 1:,}.")
        print(f"{size:,} instances, {source.stat().st_size / 1e6:.1f} MB", flush=True)
        for step, (seconds, megabytes) in figures.items():
            print(f"  {step:14} {seconds:6.1f} s of CPU {megabytes:6.0f} MB", flush=True)
        return figures


def main() -> int:
    start_up, small, large = map(run, (100, *SIZES))
    missed = False
    for step in ("import", "first release", "next release"):
        each = [
            (figures[step][0] - start_up[step][0]) / (size - 100)
            for figures, size in zip((small, large), SIZES, strict=True)
        ]
        met = each[1] / each[0] <= MOST_GROWTH and large[step][1] < MOST_MEGABYTES
        missed |= not met
        print(f"{step}: {each[0] * 1e3:.2f} ms an instance, then {each[1] * 1e3:.2f} ms: {'met' if met else 'MISSED'}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
