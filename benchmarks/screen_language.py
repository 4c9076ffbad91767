"""The language check on the BiGGen Bench: false alarms, and English passed off as another language."""

import random
import re
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.screen_data import LANGUAGES, biggen, subject_of
from rubricsmith.files.catalog import Catalog
from rubricsmith.gates.screen.language import check_language, guess_language, likelihoods

# Words, with the punctuation of prose and no more.
PROSE = re.compile(r"[A-Z][a-z']*(?:,? [A-Za-z][a-z'-]*)+[.?!]")


def alarms(subject):
    return [finding for finding in check_language(subject, "en") if finding.severity != "note"]


def english_sentences():
    """Every sentence of plain prose, 40 characters or longer, in the English instances that quote no other language."""
    return sorted(
        {
            sentence
            for instance in biggen()
            if instance.language == "en" and not re.search("_vs_(demo|instruction)", instance.task)
            for text in (instance.input, instance.reference_answer)
            for sentence in re.split(r"(?<=[.?!])\s+|\n", text)
            if len(sentence) >= 40 and PROSE.fullmatch(sentence)
        }
    )


def main():
    catalog = Catalog(Path("no workspace"))
    subjects = [subject_of(instance, catalog) for instance in biggen()]
    native = [subject for subject in subjects if subject.language != "en"]
    english = [subject for subject in subjects if subject.language == "en"]
    unexcused = [replace(subject, task=subject.task.model_copy(update={"intended": ()})) for subject in native]
    false_alarms = {}
    for name, group in {
        "multilingual": native,
        "multilingual, no oddity intended": unexcused,
        "English": english,
    }.items():
        false_alarms[name] = [subject.id for subject in group if alarms(subject)]
        print(f"alarms on {len(group)} instances ({name}): {len(false_alarms[name])} {false_alarms[name]}")

    sentences = english_sentences()
    short = [sentence for sentence in sentences if len(sentence) < 60]
    drafts = short + random.Random(0).sample(sorted(set(sentences) - set(short)), 1000)
    missed = [
        (subject.language, draft)
        for subject in unexcused[: len(LANGUAGES)]
        for draft in drafts
        if not any(
            (finding.field, finding.severity) == ("input", "error")
            for finding in alarms(
                replace(
                    subject,
                    content=subject.content.model_copy(
                        update={"input": draft, "reference_answer": "42", "system_prompt": ""}
                    ),
                )
            )
        )
    ]
    print(f"English sentences as the input: {len(missed)} missed of {len(drafts)} x {len(LANGUAGES)}", missed[:40])
    top = [max(odds := likelihoods(draft), key=odds.get) for draft in drafts]
    print(f"  baseline, the identifier's likeliest language: {sum(code != 'en' for code in top)} not called English")

    mixed = next(subject.task for subject in native if "mixed_languages" in subject.task.intended)
    for name, task in (("a plain task", unexcused[0].task), ("a task that mixes languages", mixed)):
        passed = [
            subject.id
            for index, subject in enumerate(english)
            if not any(
                f.severity == "error" for f in alarms(replace(subject, task=task, language=LANGUAGES[index % 10]))
            )
        ]
        print(f"whole English instances in {name}: {len(passed)} missed of {len(english)}", passed)

    for name, group in (("multilingual", native), ("English", english)):
        guesses = [(guess_language(subject.content), subject) for subject in group]
        wrong = [(guess, subject.id) for guess, subject in guesses if guess not in (None, subject.language)]
        unsure = sum(guess is None for guess, _ in guesses)
        print(f"guess_language, {len(group)} {name}: {unsure} unsure, {len(wrong)} wrong", wrong)
    return int(bool(missed) or len(false_alarms["multilingual"]) > 2)


if __name__ == "__main__":
    sys.exit(main())
