"""The text of a user's documents, cut into passages that name their file and their page or heading."""

import json
import logging
import os
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from rubricsmith.domain.candidates import Passage
from rubricsmith.errors import UserError
from rubricsmith.files.opening import files_in, open_text, reading

MAX_CHARACTERS = 20_000_000
MAX_DOCUMENT_BYTES = 500_000_000

_log = logging.getLogger("rubricsmith")
_CONVERTED = (".pdf", ".docx", ".doc", ".odt", ".rtf", ".pptx", ".epub", ".html", ".htm", ".xhtml", ".mhtml", ".mht")
_IN_A_FOLDER = (*_CONVERTED, ".md", ".markdown", ".mdx", ".rst", ".txt")
_PAGED = {".pdf": "page", ".pptx": "slide"}
_PASSAGE_LENGTH = 3000
# Less than this is a cover or a bare heading, and joins what follows.
_LEAST_BODY = 30
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")


def read_passages(paths: Sequence[str | Path]) -> list[Passage]:
    """In reading order. A folder gives every document in it, at any depth."""
    named = files_in(paths, _IN_A_FOLDER, "document")
    for path in named:
        _check(path)
    converted = _convert([path for path in named if path.suffix.lower() in _CONVERTED])
    passages, room = [], MAX_CHARACTERS
    for path, name in named.items():
        read = converted[path] if path in converted else [_read_text(path)]
        pages = [page or "" for page in read]
        if (room := room - sum(map(len, pages))) < 0:
            raise UserError(f"The sources hold over {MAX_CHARACTERS:,} characters.", hint="Use a part of them.")
        unit = _PAGED.get(path.suffix.lower())
        sections = [(f"{unit} {n}", page) for n, page in enumerate(pages, 1)] if unit else _sections("\n\n".join(pages))
        found = list(_passages(name, sections))
        if not found and unit == "page" and path.stat().st_size:
            raise UserError(f"{path} is a scanned PDF, with no text.", hint="Run it through OCR, or leave it out.")
        if not found and path in map(Path, paths):
            raise UserError(f"{path} holds no text.", hint="Check that it is the right file.")
        if not found:
            _log.warning("Warning: %r holds no text, and is left out.", name)
        elif scanned := [str(number) for number, page in enumerate(read, 1) if page is None]:
            listed = textwrap.shorten(", ".join(scanned), 80, placeholder=" and more")
            _log.warning("Warning: %r has scanned pages with no text, which are left out: %s.", name, listed)
        passages += found
    if paths and not passages:
        raise UserError("The sources hold no text.", hint="Check that they are the right files.")
    return passages


def outline_of(passages: Sequence[Passage]) -> dict[str, tuple[str, ...]]:
    """The names of each document's passages."""
    return {name: tuple(each.source for each in own) for name, own in groupby(passages, lambda each: each.document)}


def _check(path: Path) -> None:
    with reading(path):
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise UserError(f"{path} holds more than {MAX_DOCUMENT_BYTES:,} bytes.", hint="Split it.")


def _read_text(path: Path) -> str:
    with reading(path), open_text(path) as file:
        text = file.read(MAX_CHARACTERS + 1)
    if "\0" in text:
        raise UserError(f"{path} holds no readable text.", hint="Give PDF, DOCX, HTML, or text saved as UTF-8.")
    return text


def _convert(paths: Sequence[Path]) -> dict[Path, Sequence[str | None]]:
    """Each file's pages; None is a scan. The converter is native code that can abort, so it has its own process."""
    if not paths:
        return {}
    job = json.dumps([os.fspath(path) for path in paths])
    script = Path(__file__).with_name("document_converter.py")
    done = subprocess.run([sys.executable, "-P", script], input=job, capture_output=True, text=True, check=False)
    results = [json.loads(line) for line in done.stdout.splitlines() if line.endswith("}")]
    results.append({"error": done.stderr.strip().rpartition("\n")[2] or "the converter stopped"})
    converted = {}
    for path, result in zip(paths, results, strict=False):
        if "error" in result:
            hint = f"{result.get('remedy', 'Check that it opens')}, or leave it out."
            raise UserError(f"{path} cannot be read: {result['error'].rstrip('.')}.", hint=hint)
        converted[path] = result["pages"]
    return converted


def _sections(text: str) -> list[tuple[str, str]]:
    """The text under each heading, named by that heading and the one above it."""
    sections: list[tuple[str, list[str]]] = [("", [])]
    above: dict[int, str] = {}
    in_code = False
    for line in text.split("\n"):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        if not in_code and (heading := _HEADING.fullmatch(line)):
            depth = len(heading[1])
            above = {level: title for level, title in above.items() if level < depth}
            above[depth] = " ".join(heading[2].strip("#*_ \t").split())[:80]
            sections.append((" > ".join(list(above.values())[-2:]), []))
        sections[-1][1].append(line)
    return [(place, "\n".join(lines)) for place, lines in sections]


def _passages(document: str, sections: Sequence[tuple[str, str]]) -> Iterator[Passage]:
    parts: list[tuple[str, str]] = []
    carried: list[str] = []
    last_place = ""
    for place, text in sections:
        if text.strip():
            carried.append(text)
            last_place = place
        if sum(len(line.strip()) for line in text.split("\n") if not _HEADING.match(line)) >= _LEAST_BODY:
            parts.append((place, "\n\n".join(carried)))
            carried = []
    if carried:
        parts.append((last_place, "\n\n".join(carried)))
    # A heading may come twice, and two passages must not share a name.
    pieces: dict[str, list[str]] = defaultdict(list)
    for place, text in parts:
        pieces[place] += _cut(text)
    for place, own in pieces.items():
        for number, piece in enumerate(own, 1):
            source = ", ".join(filter(None, [document, place, f"part {number}" * (len(own) > 1)]))
            yield Passage(source=source, text=piece, document=document)


def _cut(text: str) -> Iterator[str]:
    passage = ""
    for paragraph in filter(str.strip, re.split(r"\n[ \t]*\n", text)):
        for piece in textwrap.wrap(paragraph, _PASSAGE_LENGTH, replace_whitespace=False, expand_tabs=False):
            if passage and len(passage) + len(piece) > _PASSAGE_LENGTH + _PASSAGE_LENGTH // 3:
                yield passage.strip()
                passage = ""
            passage += piece + "\n\n"
    yield passage.strip()
