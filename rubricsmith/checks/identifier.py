"""Which language a piece of prose is in."""

import re
import threading
from functools import cache
from typing import Any

import langcodes

from rubricsmith.checks.prose import sentences
from rubricsmith.instances import Content
from rubricsmith.languages import base_language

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


def group_of(tag: str) -> str:
    """The code under which `likelihoods` reports this language."""
    code = base_language(tag)
    return _GROUP.get(code) or _GROUP.get(macro := _macrolanguage(code), macro)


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
    telling = [word for word in words if word in _ENGLISH_WORDS]
    shared = sum(word in _SHARED_WORDS for word in words)
    foreign_letters = sum(len(word) for word in words if not word.isascii())
    return (
        len(telling) >= max(len(words) * 0.1, 1)
        and len(telling) + shared >= max(len(words) * 0.2, 2)
        and foreign_letters * 10 <= len(prose)
    )


def share_of_english_words(prose: str) -> float:
    """Of function words that only English has."""
    words = _WORD.findall(prose.lower())
    return sum(word in _ENGLISH_WORDS for word in words) / max(len(words), 1)


def guess_language(content: Content) -> str | None:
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
    return " ".join(sentences(text[:_LONGEST_SAMPLE]))[: _LONGEST_SAMPLE // 3]


def _macrolanguage(code: str) -> str:
    return langcodes.get(code).prefer_macrolanguage().language or code


def _identifier() -> Any:
    with _LOADING:
        return _load()


@cache
def _load() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
