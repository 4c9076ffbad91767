"""The free fidelity check on sound translations, and on the same with one fault planted.

The translations by people are the message catalogs of the installed software, which are read in place. It reads half of
the catalogs; `--development` reads the other half, on which the check was tuned.
"""

import argparse
import gettext
import random
import re
import sys
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from benchmarks.simulation import verdict
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.originals import Original
from rubricsmith.gates.screen.carried_over import check_carried_over
from tests.checks.subjects import make_subject
from tests.factories import make_content

LOCALES = ("ar", "bn", "de", "el", "he", "hi", "ja", "ko", "ru", "th", "zh_CN")
MARKERS = ("- ", "• ", "{}. ", "{}) ", "({}) ")
PROSE = re.compile(r"[A-Z][a-z]+ .{30,400}[.?]")
MESSAGES_A_PAIR, MOST_PAIRS = 6, 150
# For each fault, the check that has to find it.
FAULTS = {
    "changed number": "changed_number",
    "dropped requirement": "changed_list",
    "source's reference": "untranslated",
    "untranslated passage": "untranslated",
}


@dataclass(frozen=True)
class Pair:
    language: str
    lines: tuple[tuple[str, str], ...]
    """The request, line by line, in English and translated."""
    reference: tuple[str, str]

    def findings(self) -> list[Finding]:
        english, translated = (
            {"input": "\n".join(line[side] for line in self.lines), "reference_answer": self.reference[side]}
            for side in (0, 1)
        )
        original = Original(id="source", language="en", content=make_content(system_prompt="", **english))
        subject = make_subject(language=self.language, system_prompt="", localization="translate", **translated)
        return list(check_carried_over(original, subject))

    def with_line(self, number: int, text: str) -> "Pair":
        return replace(self, lines=(*self.lines[:number], (self.lines[number][0], text), *self.lines[number + 1 :]))


def messages_in(folder: Path, *, development: bool) -> list[tuple[str, str]]:
    found = {}
    for path in sorted(folder.glob("LC_MESSAGES/*.mo")):
        if zlib.crc32(path.name.encode()) % 2 == development:
            try:
                with path.open("rb") as file:
                    catalog = gettext.GNUTranslations(file)._catalog
            except (UnicodeError, IndexError):
                continue  # Python cannot read the header of a few old catalogs.
            # A message with plural forms has a tuple for its key.
            texts = ([" ".join(text.split()) for text in pair] for pair in catalog.items() if isinstance(pair[0], str))
            found |= {english: text for english, text in texts if PROSE.fullmatch(english) and english != text}
    return sorted(found.items())


def by_people(locales: Path, *, development: bool) -> Iterator[Pair]:
    """Six messages make a pair: two lines of prose, a list of three, and a reference. None is used twice."""
    for locale in LOCALES:
        dice, messages = random.Random(locale), messages_in(locales / locale, development=development)
        dice.shuffle(messages)
        # Few messages hold a number, so they are dealt out first.
        messages.sort(key=lambda message: not re.search(r"\d", message[0]))
        count = min(len(messages) // MESSAGES_A_PAIR, MOST_PAIRS)
        for first in range(count):
            opening, second, *items, reference = messages[first::count][:MESSAGES_A_PAIR]
            ours, theirs = dice.choice(MARKERS), dice.choice(MARKERS)
            listed = [(ours.format(n) + one, theirs.format(n) + other) for n, (one, other) in enumerate(items, 1)]
            yield Pair(locale.replace("_", "-"), (opening, second, *listed), reference)


def by_a_model() -> Iterator[Pair]:
    for texts in yaml.safe_load(Path(__file__).with_name("fidelity_pairs.yaml").read_text(encoding="utf-8")):
        english = texts.pop("en").splitlines()
        for language, text in texts.items():
            *lines, _, reference = zip(english, text.splitlines(), strict=True)
            yield Pair(language, tuple(lines), reference)


def planted(pair: Pair, dice: random.Random) -> Iterator[tuple[str, Pair]]:
    english, opening = pair.lines[0]
    if re.search(r"\d", english) and (digits := list(re.finditer(r"(?<![%(（])\d(?![$)）])", opening))):
        digit = dice.choice(digits)
        value = unicodedata.digit(digit[0])
        other = chr(ord(digit[0]) - value + dice.choice([n for n in range(1, 10) if n != value]))
        yield "changed number", pair.with_line(0, opening[: digit.start()] + other + opening[digit.end() :])
    if len(pair.lines) > 3:
        yield "dropped requirement", pair.with_line(len(pair.lines) - dice.randint(1, 3), "")
    else:
        yield "dropped requirement", pair.with_line(0, re.sub(r"[(（]?3[)）].*", "", opening))
    yield "source's reference", replace(pair, reference=(pair.reference[0],) * 2)
    number = dice.randrange(len(pair.lines))
    yield "untranslated passage", pair.with_line(number, pair.lines[number][0])


def measure(title: str, pairs: list[Pair], *, verbose: bool) -> bool:
    tried: defaultdict[str, Counter[str]] = defaultdict(Counter)
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    dice = random.Random(0)
    for pair in pairs:
        alarms = pair.findings()
        results = {"false alarm": bool(alarms)}
        if verbose and alarms:
            print("ALARM", pair.language, [(each.check, each.message, each.quote) for each in alarms], pair)
        for fault, faulty in planted(pair, dice):
            results[fault] = any(each.check == FAULTS[fault] and each not in alarms for each in faulty.findings())
            if verbose and not results[fault]:
                print("MISSED", fault, set(faulty.lines) - set(pair.lines) or faulty.reference)
        for row in (pair.language, "all"):
            tried[row].update(results.keys())
            found[row].update(name for name, result in results.items() if result)
    names = ("false alarm", *FAULTS)
    print(f"\n{title}\n{'':6}" + "".join(f"{name:>22}" for name in names))
    for row in sorted(tried, key=lambda row: (row == "all", row)):
        print(f"{row:6}" + "".join(f"{f'{found[row][name]}/{tried[row][name]}':>22}" for name in names))
    share = {name: found["all"][name] / tried["all"][name] for name in names}
    met = [verdict(f"false alarms under 2% ({share['false alarm']:.1%})", share["false alarm"] < 0.02)]
    met += [verdict(f"{fault} caught 90% of the time ({share[fault]:.1%})", share[fault] >= 0.9) for fault in FAULTS]
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locales", type=Path, default=Path("/usr/share/locale"))
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="print each false alarm and each miss")
    options = parser.parse_args()
    if not (people := list(by_people(options.locales, development=options.development))):
        sys.exit(f"{options.locales} holds no message catalogs for {', '.join(LOCALES)}.")
    sets = {"Translated by people": people, "Model-written": list(by_a_model())}
    met = [measure(title, pairs, verbose=options.verbose) for title, pairs in sets.items()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
