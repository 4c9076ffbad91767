"""Which language a text is in, and whether an instance is written in the one that it claims."""

import re
import threading
from collections.abc import Iterator
from functools import cache
from typing import Any

import langcodes

from rubricsmith.checks import Subject
from rubricsmith.domain.findings import Finding, Severity
from rubricsmith.domain.instances import Draft
from rubricsmith.domain.languages import base_language, language_name
from rubricsmith.gates.screen.prose import QUOTATION, opening, sentences
from rubricsmith.gates.screen.report import excerpt

# Common in English, and not words of the other widely written languages that share its alphabet.
_ENGLISH_WORDS = frozenset(
    """about after and any are been before between but by can could does each following from give had has have his
    how if into it its many more much must not only or our please should than that the their them then there these
    they this those through using were what when where which while who why with would write you your""".split()  # noqa: SIM905
)
# Short English words that other languages have too.
_SHARED_WORDS = frozenset("a all an as at be do for he her i in is me my no of on so to was we will".split())  # noqa: SIM905
# Neighbours that the identifier confuses. The first of each stands for all.
_KIN = (
    ("en", "pcm"),
    ("id", "ms", "jv", "ace"),
    ("zh", "yue", "wuu"),
    ("ar", "arz", "ary"),
    ("hr", "bs", "sr"),
    ("no", "nb", "nn", "da"),
    ("es", "an", "ext"),
    ("pt", "gl"),
    ("tl", "fil", "bcl"),
    ("zu", "xh"),
    ("st", "nso"),
    ("he", "hbo"),
    ("el", "grc"),
    ("uz", "uzs"),
)
_GROUP = {code: group[0] for group in _KIN for code in group}
_WORD = re.compile(r"[^\W\d_]+")
_NOT_A_LANGUAGE = "zxx"
_LONGEST_SAMPLE = 1500
_SHORTEST_GUESS = 30
_LOADING = threading.Lock()


@cache
def group_of(tag: str) -> str:
    """The code under which `likelihoods` reports this language."""
    code = base_language(tag)
    return _GROUP.get(code) or _GROUP.get(macro := _macrolanguage(code), macro)


@cache
def is_known(tag: str) -> bool:
    """Whether the identifier was trained on this language, in this script."""
    language = langcodes.get(tag)
    usual_script = langcodes.get(base_language(tag)).maximize().script
    romanised = language.script == "Latn" and usual_script != "Latn" and language.language != "sr"
    return not romanised and group_of(tag) in {_GROUP.get(label, label) for label in _identifier().labels}


def likelihoods(prose: str) -> dict[str, float]:
    """The probability of each group of languages."""
    groups: dict[str, float] = {}
    for code, probability in _identifier().rank(prose[:_LONGEST_SAMPLE]):
        group = _GROUP.get(code, code)
        groups[group] = groups.get(group, 0) + probability
    del groups[_NOT_A_LANGUAGE]
    return groups


def is_plainly_english(prose: str) -> bool:
    """Judged by function words alone. Most text is settled here, without loading the identifier."""
    words = _WORD.findall(prose.lower())
    telling, shared = (sum(map(known.__contains__, words)) for known in (_ENGLISH_WORDS, _SHARED_WORDS))
    foreign_letters = 0 if prose.isascii() else sum(len(word) for word in words if not word.isascii())
    return (
        telling >= max(len(words) * 0.1, 1)
        and telling + shared >= max(len(words) * 0.2, 2)
        and foreign_letters * 10 <= len(prose)
    )


def share_of_english_words(prose: str) -> float:
    """Of function words that only English has."""
    words = _WORD.findall(prose.lower())
    return sum(word in _ENGLISH_WORDS for word in words) / max(len(words), 1)


def guess_language(content: Draft) -> str | None:
    """The language that an instance is written in, or `None` when its text leaves doubt."""
    if is_plainly_english(asked := _sample(content.input)):
        return "en"
    prompt, answered = _sample(content.system_prompt), _sample(content.reference_answer)
    # An English system prompt is common in any language. With an English answer too, the input is English or a source.
    if is_plainly_english(answered) and (is_plainly_english(prompt) or not prompt):
        return "en" if likelihoods(asked)["en"] >= 0.9 else None
    prose = " ".join(part for part in (prompt, asked, answered) if not is_plainly_english(part))
    if len(prose.encode()) < _SHORTEST_GUESS:
        return None
    code, confidence = _identifier().classify(prose)
    sure = code != _NOT_A_LANGUAGE and confidence >= 0.6 and likelihoods(prose)[group_of(code)] >= 0.9
    if not sure or any(map(is_plainly_english, sentences(content.input)[:1])):
        return None
    return "en" if group_of(code) == "en" else langcodes.standardize_tag(code)


def _sample(text: str) -> str:
    """A third of what the identifier reads, so that no field outweighs the others."""
    return opening(text[:_LONGEST_SAMPLE], _LONGEST_SAMPLE // 3)


def _macrolanguage(code: str) -> str:
    return langcodes.get(code).prefer_macrolanguage().language or code


def _identifier() -> Any:
    with _LOADING:
        return _load()


@cache
def _load() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


_SHORTEST_ENGLISH = 18
_SHORTEST_SENTENCE = 30
_SHORTEST_OTHER = 60
_MOST_SENTENCES = 60
_BETWEEN_NAMES = 0.4
_GLANCE = 600
_NAME = re.compile(r" [A-ZÀ-Þ]\w+")
_LATIN = r"A-Za-z\xc0-\u024f\u1e00-\u1eff"
# A lone Greek letter is mathematics.
_FOREIGN_SCRIPT = re.compile(rf"[^\W\d_{_LATIN}\xaa-\xbe\u0370-\u03ff\u2070-\u218f]|[\u0370-\u03ff]{{3}}")
_SLIPPED_SHARE = 0.6
_PURE_SHARE = 0.9


def check_language(subject: Subject, rubric_language: str) -> Iterator[Finding]:
    content, language = subject.content, subject.language
    mixed = "mixed_languages" in subject.task.intended
    if group_of(language) == "en":
        if not mixed:
            yield from _check_english(subject)
    elif mixed:
        yield from _check_mixed(subject)
    else:
        for field, text in _spoken(content).items():
            yield from _check_field(field, text, language, "error")
        if content.system_prompt != subject.task.system_prompt:
            yield from _check_field("system_prompt", content.system_prompt, language, "warning")
    if group_of(language) != "en" and not is_known(language):
        message = f"The language check does not know {language_name(language)}, so it looked only for English."
        yield Finding(check="language", severity="note", field="input", message=message, quote=excerpt(content.input))
    scorer = "checklist" if content.scoring == "checklist" else "score_rubric"
    rubric = "\n".join(text for field, text in content.texts().items() if field.startswith(scorer))
    wanted = language if rubric_language == "same" else rubric_language
    # An English rubric names the expected answer in the instance's own script.
    if not (
        group_of(wanted) == "en" and is_plainly_english(rubric.encode("ascii", "ignore").decode()[:_LONGEST_SAMPLE])
    ):
        yield from _check_field(scorer, QUOTATION.sub(" ", rubric), wanted, "warning")


def _spoken(content: Draft) -> dict[str, str]:
    """Every turn and reference. A tool's results are data."""
    data = {f"history.{number}" for number, turn in enumerate(content.history) if turn.role == "tool"}
    return {
        field: text
        for field, text in content.texts().items()
        if field.startswith(("history", "input", "reference_answer", "follow_ups")) and field not in data
    }


def _check_english(subject: Subject) -> Iterator[Finding]:
    """English instances quote and translate other languages freely, so a foreign field alone only warns."""
    texts = _spoken(subject.content)
    findings = [each for field, text in texts.items() for each in _check_field(field, text, subject.language, "error")]
    if {"input", "reference_answer"} <= {finding.field for finding in findings}:
        yield from findings
        return
    for finding in findings:
        if not any(map(is_plainly_english, sentences(texts[finding.field]))):
            yield finding.model_copy(update={"severity": "warning"})


def _check_mixed(subject: Subject) -> Iterator[Finding]:
    content = subject.content
    prose = sentences(content.asked)[:_MOST_SENTENCES] + sentences(content.reference_answer)[:_MOST_SENTENCES]
    if len(" ".join(prose)) < _SHORTEST_ENGLISH:
        return
    share, evidence = _english_share(prose, subject.language)
    if share >= _PURE_SHARE and not any(_has_foreign_words(sentence, subject.language) for sentence in prose):
        message = f"The input and the reference are all English, with no {language_name(subject.language)}."
        yield Finding(check="language", severity="error", field="input", message=message, quote=excerpt(evidence))


def _has_foreign_words(sentence: str, language: str) -> bool:
    """Whether a sentence is in `language` or holds a phrase of it, as a request for a translation does."""
    if not _is_latin(language):
        return bool(_FOREIGN_SCRIPT.search(sentence))
    if is_known(language) and len(sentence) >= _SHORTEST_SENTENCE and not _is_english(sentence, language):
        return likelihoods(sentence)[group_of(language)] > 0.5
    quoted = " ".join(QUOTATION.findall(sentence))
    if len(quoted) < _SHORTEST_ENGLISH / 2 or not is_known(language):
        return False
    odds = likelihoods(quoted)
    return odds[group_of(language)] > 5 * odds["en"]


def _check_field(field: str, text: str, language: str, severity: Severity) -> Iterator[Finding]:
    if group_of(language) == "en" and is_plainly_english(text[:_GLANCE]):
        return
    prose = sentences(text)[:_MOST_SENTENCES]
    found, evidence = None, " ".join(prose)
    if group_of(language) != "en":
        # Words in quotation marks may be in any language, unless there are no others.
        unquoted = sentences(QUOTATION.sub(" ", text))[:_MOST_SENTENCES]
        long_enough = len(evidence) >= _SHORTEST_ENGLISH
        prose = unquoted or prose
        share, english = _english_share(prose, language)
        found, evidence = ("en", english) if long_enough and share >= _SLIPPED_SHARE else (None, " ".join(prose))
    found = found or _other_language(evidence, language)
    if found:
        message = f"The text is in {language_name(found)}, and should be in {language_name(language)}."
        yield Finding(check="language", severity=severity, field=field, message=message, quote=excerpt(evidence))


def _other_language(prose: str, language: str) -> str | None:
    if len(prose.encode()) < _SHORTEST_OTHER or (group_of(language) == "en" and is_plainly_english(prose)):
        return None
    if not is_known(language):
        return None
    odds = likelihoods(prose)
    likeliest = max(odds, key=odds.__getitem__)
    return likeliest if odds[likeliest] > 0.9 and odds[group_of(language)] < 0.01 else None


def _english_share(prose: list[str], language: str) -> tuple[float, str]:
    """The share of the prose that is English rather than `language`, and its longest English sentence."""
    whole = " ".join(prose)
    if not whole:
        return 0, ""
    # A fragment is too short to judge alone, and goes the way of the whole.
    fragments_are_english = _is_english(whole, language)
    english = [
        sentence
        for sentence in prose
        if (_is_english(sentence, language) if len(sentence.encode()) >= _SHORTEST_SENTENCE else fragments_are_english)
    ]
    # Counting bytes gives a Korean or Chinese character its due beside a letter.
    return len(" ".join(english).encode()) / len(whole.encode()), max(english, key=len, default="")


def _is_english(sentence: str, language: str) -> bool:
    if is_plainly_english(sentence):
        return True
    if len(_FOREIGN_SCRIPT.findall(sentence)) * 10 > len(sentence):
        return False
    # Names can outweigh the few English words around them.
    if share_of_english_words(_NAME.sub("", sentence)) >= _BETWEEN_NAMES:
        return True
    odds = likelihoods(sentence)
    if not _is_latin(language):
        return odds["en"] * 20 > max(odds.values())
    rival = odds[group_of(language)] if is_known(language) else 1 - odds["en"]
    return odds["en"] > rival and odds["en"] * 20 > max(odds.values())


@cache
def _is_latin(language: str) -> bool:
    return langcodes.get(language).maximize().script == "Latn"
