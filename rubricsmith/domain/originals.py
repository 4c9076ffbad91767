"""The instance that another was localized from, and the terms that carry over from it."""

import re
from collections.abc import Mapping, Sequence
from unicodedata import normalize

from pydantic import Field

from rubricsmith.domain.instances import Content, Draft
from rubricsmith.domain.records import Record

LEFT_OUT = "left_out"
"""The reason of a candidate whose original cannot be carried over."""

Terms = dict[str, tuple[str, ...]]
"""For each term, the ways to write it in the new language."""


class Original(Record):
    id: str
    """The instance's id."""
    language: str
    content: Content
    is_current: bool = True
    """Whether the benchmark still holds this text."""
    panel_scores: dict[str, tuple[float, ...]] = Field(default_factory=dict)
    terms: Terms = Field(default_factory=dict)
    """The entries of the glossary that this text uses."""


def spoken(content: Draft) -> dict[str, str]:
    """The prompt and the references, by field. A tool's results are data, and the grading has a language of its own."""
    data = {f"history.{number}" for number, turn in enumerate(content.history) if turn.role == "tool"}
    return {
        field: text
        for field, text in content.texts().items()
        if not field.startswith(("score_rubric", "checklist")) and field not in data
    }


def terms_in(content: Draft, glossaries: Mapping[str, Mapping[str, str | Sequence[str]]], language: str) -> Terms:
    """The glossary of `pt-BR` goes over that of `pt`."""
    entries: dict[str, tuple[str, str | Sequence[str]]] = {}
    for tag in sorted((tag for tag in glossaries if f"{language}-".startswith(f"{tag}-")), key=len):
        terms = {normalize("NFC", term): forms for term, forms in glossaries[tag].items()}
        entries |= {term.casefold(): (term, forms) for term, forms in terms.items()}
    text = normalize("NFC", "\n".join(spoken(content).values()))
    folded = " ".join(text.casefold().split())
    return {
        term: (forms,) if isinstance(forms, str) else tuple(forms)
        for key, (term, forms) in entries.items()
        if " ".join(key.split()) in folded and uses(text, term)
    }


def uses(text: str, term: str) -> bool:
    """As a word of its own, or its plural. A term in capitals, such as `IT`, counts only in capitals."""
    words = r"\s+".join(map(re.escape, term.split()))
    return bool(re.search(rf"(?<![A-Za-z]){words}(?:e?s)?(?![A-Za-z])", text, 0 if term.isupper() else re.IGNORECASE))
