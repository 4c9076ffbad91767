"""Adopting a guideline, which only a person does."""

from rubricsmith.domain.guidelines import Guideline
from rubricsmith.errors import UserError
from rubricsmith.files.guidelines import GuidelineFile
from rubricsmith.store import feedback
from rubricsmith.store.database import Database

# About six words of English, or ten characters of Chinese.
_TELLING_BYTES = 30


def adopt(database: Database, file: GuidelineFile, guideline: Guideline) -> None:
    database.require_writable()
    if _quotes_private_text(database, guideline.text):
        raise UserError(
            "The guideline quotes a private instance, and would go into git and into the prompts of public ones.",
            hint="Say the rule in general words.",
        )
    file.add(guideline)


def _quotes_private_text(database: Database, text: str) -> bool:
    """Words that a public instance has too give nothing away."""
    squeezed = _squeezed(text)
    pieces = {squeezed[start : start + _TELLING_BYTES] for start in range(len(squeezed) - _TELLING_BYTES + 1)}
    quoted: set[bytes] = set()
    with database.snapshot() as connection:
        for private in map(_squeezed, feedback.texts(connection, private=True)):
            quoted |= {piece for piece in pieces if piece in private}
        for public in map(_squeezed, feedback.texts(connection, private=False) if quoted else ()):
            quoted = {piece for piece in quoted if piece not in public}
    return bool(quoted)


def _squeezed(text: str) -> bytes:
    return "".join(filter(str.isalnum, text.casefold())).encode()
