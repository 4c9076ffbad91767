"""The time of `rubricsmith --help`, beside that of `import openai`."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.simulation import verdict

ROUNDS = 15
COMMANDS = {
    "rubricsmith --help": [Path(sys.executable).with_name("rubricsmith"), "--help"],
    "import openai": [sys.executable, "-c", "import openai"],
}


def seconds(command: list[str | Path]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main() -> int:
    rounds = [[seconds(command) for command in COMMANDS.values()] for _ in range(ROUNDS)]
    ours, theirs = medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(COMMANDS, medians, strict=True):
        print(f"{name}: {median:.2f} s")
    return int(not verdict(f"{ours / theirs:.0%} of the time, of less than 50%", ours < theirs / 2))


if __name__ == "__main__":
    sys.exit(main())
