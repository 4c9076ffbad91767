"""The `arithmetic` check on GSM8K's and BiGGen's references, as published and with one result altered."""

import json
import random
import re
import sys
import time
from pathlib import Path

from benchmarks.data import SHARED
from benchmarks.screen_data import biggen, subject_of
from rubricsmith.files.catalog import Catalog
from rubricsmith.gates.screen.arithmetic import check_arithmetic, slips

NOTE = re.compile(r"<<[^<>]*>>")
# A number that ends a sum, found without the check's own parser.
RESULT = re.compile(r"<<[^<>]*\d[-+*/][^<>]*=(?P<noted>[\d.]+)>>(?P<shown>[\d,.]*\d)")


def gsm8k():
    lines = (SHARED / "shapes" / "gsm8k_test.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line)["answer"] for line in lines]


def altered(reference, dice):
    """One result changed by 1, by 2 to 9, or by a tenth to a half; None if the reference has no sum."""
    if not (results := list(RESULT.finditer(reference))):
        return None
    result = dice.choice(results)
    right = float(result["noted"])
    change = dice.choice([1, dice.randint(2, 9), max(1, round(right * dice.uniform(0.1, 0.5)))])
    wrong = f"{right - change if change < right and dice.random() < 0.5 else right + change:.10g}"
    return f"{reference[: result.start('noted')]}{wrong}>>{wrong}{reference[result.end() :]}"


def measure(references, prepare=str):
    """The rows with a finding, and the share of altered references that get one more."""
    dice = random.Random(0)
    found = {row: list(slips(prepare(text))) for row, text in enumerate(references, 1)}
    changed = {row: text for row, reference in enumerate(references, 1) if (text := altered(reference, dice))}
    caught = sum(len(list(slips(prepare(text)))) > len(found[row]) for row, text in changed.items())
    return {row: each for row, each in found.items() if each}, caught, len(changed)


def main():
    references, met = gsm8k(), True
    for name, prepare in (("as published", str), ("without calculator notes", lambda text: NOTE.sub("", text))):
        found, caught, total = measure(references, prepare)
        print(f"GSM8K {name}: errors on {len(found)} of {len(references)}; {caught} of {total} altered results caught")
        for row, each in found.items():
            print(f"  row {row}: {[prepare(references[row - 1])[slip.start : slip.end] for slip in each]}")
        met &= len(found) <= 0.005 * len(references) and caught >= 0.9 * total
    catalog, instances, started = Catalog(Path(__file__).parent / "no_tasks"), biggen(), time.process_time()
    for instance in instances:
        for finding in check_arithmetic(subject_of(instance, catalog)):
            print(f"{instance.id}: {finding.quote!r} {finding.message}")
    print(f"BiGGen: {time.process_time() - started:.1f} s of CPU")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
