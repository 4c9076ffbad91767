"""Planted copies and light rewrites of BiGGen Bench instances, and false alarms on the real ones."""

import random
import re
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from benchmarks.screen_data import biggen, store, subject_of
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.gates.screen.duplicates import DuplicateIndex
from tests.factories import make_workspace

# There are only seven instances in each of Korean and Thai, so each is rewritten many times.
REWRITES = {"en": 1, "ko": 20, "th": 20}
# Thai has no spaces between words; four characters are about one word.
WORD = re.compile(r"[\u0e00-\u0e7f]{1,4}|[^\s\u0e00-\u0e7f]+")


def rewrite(text, vocabulary, rng):
    """Replaces a tenth of the words, and at least one, by other words of the language."""
    spans = [word.span() for word in WORD.finditer(text)]
    for start, end in sorted(rng.sample(spans, max(1, round(len(spans) / 10))), reverse=True):
        text = text[:start] + rng.choice(vocabulary) + text[end:]
    return text


def is_duplicate(index, subject):
    return any(finding.check == "duplicate" for finding in index.check(subject, Gates()).findings)


def plain_jaccard(first, second):
    one, other = ({text[start : start + 5] for start in range(len(text) - 4)} for text in (first, second))
    return len(one & other) / len(one | other)


def planted(workspace, subjects, kind):
    """The plants of one instance are revisions of one draft, so that they cannot be caught by matching each other."""
    rng, vocabulary = random.Random(0), defaultdict(list)
    for subject in subjects:
        vocabulary[subject.language] += WORD.findall(subject.content.input)
    index, counts = DuplicateIndex(workspace.database), Counter()
    for subject in subjects:
        for _ in range(REWRITES.get(subject.language, 0) if kind == "rewrite" else subject.language in REWRITES):
            original = subject.content.input
            text = rewrite(original, vocabulary[subject.language], rng) if kind == "rewrite" else original
            draft = replace(
                subject, id=f"plant of {subject.id}", content=subject.content.model_copy(update={"input": text})
            )
            counts[subject.language, "planted"] += 1
            counts[subject.language, "caught"] += is_duplicate(index, draft)
            counts[subject.language, "baseline"] += plain_jaccard(original, text) >= 0.8
    return counts


def main():
    instances, met = biggen(), True
    for kind in ("copy", "rewrite"):
        with tempfile.TemporaryDirectory() as folder, make_workspace(Path(folder)) as workspace:
            counts = planted(workspace, store(workspace, instances), kind)
        for language in REWRITES:
            total, caught, baseline = (counts[language, key] for key in ("planted", "caught", "baseline"))
            print(f"{kind:8}{language}: {caught} of {total} ({caught / total:.1%}); baseline {baseline / total:.1%}")
            met &= caught >= 0.95 * total
    for way in ("imported", "drafted one by one"):
        with tempfile.TemporaryDirectory() as folder, make_workspace(Path(folder)) as workspace:
            subjects = (
                store(workspace, instances)
                if way == "imported"
                else [subject_of(i, workspace.catalog) for i in instances]
            )
            index = DuplicateIndex(workspace.database)
            called = [
                instance.id
                for instance, subject in zip(instances, subjects, strict=True)
                if is_duplicate(index, subject)
            ]
        print(f"real instances called duplicates, {way}: {len(called)} ({len(called) / len(instances):.1%})", called)
        met &= way != "imported" or len(called) <= 0.01 * len(instances)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
