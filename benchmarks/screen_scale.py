"""Checking one draft as the register grows to 100,000 inputs, beside comparing it with each of them.

The inputs are simulated: a word-bigram chain over the BiGGen Bench's English inputs, at their lengths. They share far
more phrases than real inputs do, and one in five starts with a template.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import psutil

from benchmarks.screen_data import biggen
from benchmarks.screen_duplicates import rewrite
from rubricsmith.checks import Subject
from rubricsmith.domain.candidates import UNCHECKED, Origin
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.gates.screen.duplicates import DuplicateIndex
from rubricsmith.gates.screen.similarity import Input, plain_similarity
from rubricsmith.store import candidates
from tests.factories import make_content, make_workspace

DRAFTS = 200
BASELINE_SAMPLE = 1000


class Writer:
    def __init__(self):
        inputs = [instance.input.split() for instance in biggen() if instance.language == "en"]
        self.words = [word for words in inputs for word in words]
        self.lengths = [len(words) for words in inputs if len(words) >= 15]
        followers = defaultdict(set)
        for word, follower in pairwise(self.words):
            followers[word].add(follower)
        self.followers = {word: sorted(after) for word, after in followers.items() if len(after) > 1}

    def text(self, seed):
        rng = random.Random(seed)
        words = [self.text(f"template {rng.randrange(20)}")] if isinstance(seed, int) and seed % 5 == 0 else [""]
        for _ in range(rng.choice(self.lengths)):
            words.append(rng.choice(self.followers.get(words[-1], self.words)))
        return " ".join(words).strip()


def grow(workspace, writer, start, end):
    for first in range(start, end, 1000):
        contents = [make_content(seed, input=writer.text(seed)) for seed in range(first, min(first + 1000, end))]
        new = [
            candidates.NewCandidate("trial", "scale", "en", Origin(kind="imported"), content=c, assessment=UNCHECKED)
            for c in contents
        ]
        workspace.database.write(lambda connection, new=new: candidates.add(connection, new))


def measure(index, task, writer, size):
    """Half of the drafts are new, and half are light rewrites of registered inputs."""
    rng, wall, cpu, called = random.Random(size), [], [], [0, 0]
    for number in range(DRAFTS):
        id, is_rewrite = f"draft {size} {number}", number % 2
        text = rewrite(writer.text(rng.randrange(size)), writer.words, rng) if is_rewrite else writer.text(id)
        subject = Subject(id, task, "en", make_content(id, input=text))
        started, cpu_started = time.perf_counter(), time.process_time()
        findings = index.check(subject, Gates()).findings
        wall.append((time.perf_counter() - started) * 1000)
        cpu.append((time.process_time() - cpu_started) * 1000)
        called[is_rewrite] += any(finding.check == "duplicate" for finding in findings)
    slow = statistics.quantiles(wall, n=20)[-1]
    print(
        f"{size:7,} registered: median {statistics.median(wall):.1f} ms, 95th percentile {slow:.1f} ms, "
        f"CPU {statistics.median(cpu):.1f} and {statistics.quantiles(cpu, n=20)[-1]:.1f} ms, "
        f"memory {psutil.Process().memory_info().rss / 1e6:.0f} MB; "
        f"called duplicates: {called[1]} of {DRAFTS // 2} rewrites, {called[0]} of {DRAFTS // 2} new",
        flush=True,
    )
    return slow < 50 and called[1] >= 0.95 * DRAFTS / 2


def baseline(writer, size):
    inputs = [Input(writer.text(seed)) for seed in range(BASELINE_SAMPLE)]
    held = sum(text.piece_set.nbytes for text in inputs) / BASELINE_SAMPLE
    started = time.process_time()
    for draft in inputs[:20]:
        for other in inputs:
            plain_similarity(draft, other)
    each = (time.process_time() - started) / 20 / BASELINE_SAMPLE
    print(
        f"baseline, every pair in memory, scaled to {size:,}: {each * size * 1000:,.0f} ms, {held * size / 1e6:,.0f} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1000, 10_000, 100_000])
    sizes, writer = parser.parse_args().sizes, Writer()
    with tempfile.TemporaryDirectory() as folder, make_workspace(Path(folder)) as workspace:
        index, task = DuplicateIndex(workspace.database), workspace.catalog.get("trial", "scale")
        for start, size in pairwise([0, *sizes]):
            grow(workspace, writer, start, size)
            started = time.process_time()
            index.similarity(task, "This makes the index catch up.")
            print(f"registering: {(time.process_time() - started) / (size - start) * 1000:.1f} ms of CPU an input")
            met = measure(index, task, writer, size)
        started = time.perf_counter()
        DuplicateIndex(workspace.database).similarity(task, "The first look-up of a new process.")
        print(f"first look-up after a restart: {(time.perf_counter() - started) * 1000:.0f} ms")
    baseline(writer, sizes[-1])
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
