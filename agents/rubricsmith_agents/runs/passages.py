"""Cuts the user's documents into passages to draft from."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from rubricsmith.domain.candidates import Passage
from rubricsmith.errors import UserError
from rubricsmith.files.opening import open_text, reading

MAX_CHARACTERS = 5_000_000
_PASSAGE_LENGTH = 3000


def read_passages(paths: Sequence[Path]) -> tuple[Passage, ...]:
    """The documents take turns, and within one, neighbouring passages come from far apart."""
    documents, room = [], MAX_CHARACTERS
    for path in paths:
        with reading(path), open_text(path) as file:
            text = file.read(room + 1)
        if (room := room - len(text)) < 0:
            raise UserError(f"The sources hold over {MAX_CHARACTERS:,} characters.", hint="Use a part of them.")
        if not text.strip() or "\0" in text:
            raise UserError(f"{path} holds no readable text.", hint="Give text or Markdown, saved as UTF-8.")
        parts = [Passage(source=f"{path.name}, part {number}", text=part) for number, part in enumerate(_cut(text), 1)]
        documents.append([parts[index] for index in sorted(range(len(parts)), key=lambda index: f"{index:020b}"[::-1])])
    return tuple(passage for passage in chain.from_iterable(zip_longest(*documents)) if passage)


def _cut(text: str) -> Iterator[str]:
    passage = ""
    for paragraph in filter(str.strip, re.split(r"\n[ \t]*\n", text)):
        for piece in textwrap.wrap(paragraph, _PASSAGE_LENGTH, replace_whitespace=False, expand_tabs=False):
            new_section = piece.startswith("#") and len(passage) > _PASSAGE_LENGTH // 3
            if passage and (new_section or len(passage) + len(piece) > _PASSAGE_LENGTH + _PASSAGE_LENGTH // 3):
                yield passage.strip()
                passage = ""
            passage += piece + "\n\n"
    yield passage.strip()
