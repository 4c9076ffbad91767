"""Personal data caught, the sampling of a large log, and how `coverage --like` tells sets apart.

Name a part to run only it: `personal_data`, `sampling` or `likeness`.
"""

import asyncio
import json
import random
import resource
import string
import sys
import tempfile
import time
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path
from statistics import median

import numpy as np
import phonenumbers
from stdnum import iban, luhn

from benchmarks.screen_data import biggen
from benchmarks.screen_paraphrases import CONFIG, MODEL
from rubricsmith.gates.screen.embeddings import LONGEST_TEXT, embed_locally
from rubricsmith.gates.screen.personal_data import find_personal_data
from rubricsmith.importing.stand_ins import StandIns
from rubricsmith.stats.topics import overlap, word_vectors
from tests.factories import make_workspace

DICE = random.Random(0)
REGIONS = ("US", "GB", "DE", "FR", "ES", "IN", "KR", "JP", "CN", "BR", "MX", "NG", "AU", "SE", "PL", "SG")
LABELS = {
    "e-mail": "My address is",
    "phone, international": "Call me on",
    "phone, national": "Call me on",
    "card": "My card is",
    "IBAN": "My IBAN is",
    "account": "My account number is",
    "key, known issuer": "The API key is",
    "key, other": "The API key is",
}


def random_text(alphabet, length):
    return "".join(DICE.choices(alphabet, k=length))


def made_up(kind):
    digits, mixed = string.digits, string.ascii_letters + string.digits
    if kind == "e-mail":
        return f"{random_text(string.ascii_lowercase, 5)}{DICE.choice('._+')}{random_text(digits, 2)}@mail.test"
    if kind.startswith("phone"):
        number = phonenumbers.example_number_for_type(DICE.choice(REGIONS), phonenumbers.PhoneNumberType.MOBILE)
        number.national_number = number.national_number // 1000 * 1000 + DICE.randrange(1000)
        forms = phonenumbers.PhoneNumberFormat
        return phonenumbers.format_number(number, forms.NATIONAL if kind.endswith(" national") else forms.INTERNATIONAL)
    if kind == "card":
        card = (start := DICE.choice("45") + random_text(digits, 14)) + luhn.calc_check_digit(start)
        return DICE.choice(["", " ", "-"]).join(card[n : n + 4] for n in range(0, 16, 4))
    if kind == "IBAN":
        account = random_text(digits, 18)
        return iban.format(f"DE{iban.calc_check_digits(f'DE00{account}')}{account}", DICE.choice(["", " "]))
    if kind == "account":
        return DICE.choice("123456789") + random_text(digits, DICE.randint(7, 11))
    return DICE.choice(["sk-", "ghp_", "hf_", "xoxb-"]) * kind.endswith("issuer") + random_text(mixed, 36)


def personal_data():
    inputs = [instance.input for instance in biggen()]
    flagged = {
        each.id: Counter(value.kind for value in found)
        for each in biggen()
        if (found := find_personal_data(each.input))
    }
    print(f"{len(flagged)} of {len(inputs)} inputs flagged", *flagged.items(), sep="\n  ")
    caught = Counter()
    for kind, label in LABELS.items():
        for words in (label, "Here it is:"):
            for _ in range(200):
                value = made_up(kind)
                text = f"{DICE.choice(inputs)[:300]} {words} {value}. Thanks."
                caught[kind, words] += value[-6:] not in StandIns().scrubbed(text)[-60:]
        print(f"{kind}: {caught[kind, label] / 200:.1%} when named, {caught[kind, 'Here it is:'] / 200:.1%} when bare")
    return all(caught[pair] >= 198 for pair in LABELS.items())


def sampling():
    with tempfile.TemporaryDirectory() as folder, make_workspace(Path(folder, "bench"), CONFIG) as workspace:
        with (path := Path(folder, "log.jsonl")).open("w") as log:
            for number in range(100_000):
                each = DICE.choice(biggen())
                turns = {
                    "user": f"{each.input} (Case {number}, {made_up('e-mail')})",
                    "assistant": each.reference_answer,
                }
                messages = [{"role": role, "content": text} for role, text in turns.items()]
                print(json.dumps({"messages": messages, "feedback": "down" if number % 50 == 0 else None}), file=log)
        started, cpu = time.monotonic(), time.process_time()
        _, report = asyncio.run(workspace.sample_logs(workspace.gateway(), [path], 100))
        seconds, peak = time.monotonic() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{path.stat().st_size / 1e6:.0f} MB in {seconds:.0f} s ({time.process_time() - cpu:.0f} s of CPU)")
        print(f"{peak:.2f} GB at the peak; {report!r}")
    return seconds < 300 and peak < 2


def likeness():
    instances = [instance for instance in biggen() if instance.language == "en"]
    texts = [instance.input[:LONGEST_TEXT] for instance in instances]
    embedded = np.array(embed_locally(MODEL, Path(), texts), "f4")
    capabilities, tasks = defaultdict(list), defaultdict(list)
    for index, instance in enumerate(instances):
        capabilities[instance.capability].append(index)
        tasks[instance.capability, instance.task].append(index)
    passed = True
    for name, vectors_of in (
        (MODEL, embedded.__getitem__),
        ("words", lambda own: word_vectors([texts[n] for n in own])),
    ):

        def compared(first, second, vectors_of=vectors_of):
            vectors = vectors_of([*first, *second])
            return overlap(vectors[: len(first)], vectors[len(first) :])

        shuffled = [random.Random(0).sample(own, len(own)) for own in capabilities.values()]
        halves = [compared(own[::2], own[1::2]) for own in shuffled]
        within, between = (
            [h.score for h in halves],
            [compared(a[::2], b[::2]).score for a, b in combinations(shuffled, 2)],
        )
        print(name, f"best {median(h.best for h in halves):.2f}")
        for label, scores in (("halves", within), ("two capabilities", between)):
            print(
                f"  {label}: median {median(scores):.2f}, from {min(scores):.2f} to {max(scores):.2f}, n={len(scores)}"
            )
        print(f"  topics named as missing between halves: {sum(len(h.lacking) for h in halves)}")

        def names(removed, material, benchmark):
            found = compared(material, [index for index in benchmark if index not in removed])
            shares = (np.isin([material[n] for n in topic if n < len(material)], removed) for topic in found.lacking)
            return any(share.mean() > 0.5 for share in shares)

        everything = random.Random(0).sample(range(len(texts)), len(texts))
        wide = [names(own, everything[::2], everything[1::2]) for own in capabilities.values()]
        narrow = [names(own, capabilities[key[0]], capabilities[key[0]]) for key, own in tasks.items()]
        print(f"  a removed capability named in {sum(wide)} of {len(wide)}, a task in {sum(narrow)} of {len(narrow)}")
        passed &= median(within) > median(between) + 0.5
    return passed


if __name__ == "__main__":
    parts = {part.__name__: part for part in (personal_data, sampling, likeness)}
    met = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(not all(met))
