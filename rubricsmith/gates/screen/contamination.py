"""Overlap with the user's files of text that models may have been trained on, such as other benchmarks."""

import gzip
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from rubricsmith.checks import Subject
from rubricsmith.domain.findings import Finding, Severity
from rubricsmith.errors import UserError
from rubricsmith.gates.screen.shingles import Folded, Hashes, among, distinct, runs

# About seven words, which two writers seldom share by chance.
_SHINGLE = 32
# Only every fourth shingle of a file is kept. A draft is looked up by all of its own, so no passage is missed.
_STRIDE = 4
_SHORTEST_RECORD = 16
_LONG_PASSAGE = 120
_CHUNK = 1 << 18


class Contamination:
    """The user's files, as two bytes of hashes for each character."""

    def __init__(self, files: Iterable[Path], root: Path) -> None:
        self._files = {
            str(path.relative_to(root) if path.is_relative_to(root) else path): _hashes(read_texts(path))
            for path in files
        }

    def check(self, subject: Subject, share: float) -> Iterator[Finding]:
        if not self._files:
            return
        # The turns of a conversation count together, since a short one is in many files by chance.
        texts = {"input": subject.content.asked, "reference_answer": "\n\n".join(subject.content.references)}
        for field, text in zip(texts, map(Folded, texts.values()), strict=True):
            if len(text) < (_SHORTEST_RECORD if field == "input" else _LONG_PASSAGE):
                continue
            shingles = text.shingles(_SHINGLE)
            found = {name: text.covered(among(shingles, hashes)) for name, hashes in self._files.items()}
            anywhere = np.logical_or.reduce(list(found.values()))
            longest = max((end - start for start, end in runs(anywhere)), default=0)
            mostly = anywhere.mean() >= share
            if mostly or longest >= _LONG_PASSAGE:
                name = max(found, key=lambda name: found[name].sum())
                severity: Severity = "error" if mostly and field == "input" else "warning"
                message = f"{anywhere.mean():.0%} of the text is in a contamination file, {name}."
                quote = text.quote(found[name])
                yield Finding(check="contamination", severity=severity, field=field, message=message, quote=quote)


def _hashes(texts: Iterable[str]) -> Hashes:
    parts = [np.zeros(0, dtype=np.int64)]
    for chunk in _chunks(texts):
        parts.append(Folded("\n".join(chunk)).shingles(_SHINGLE)[::_STRIDE].copy())
        # The stride would lose a question that is hardly longer than a shingle, or shorter.
        short = (Folded(text) for text in chunk if _SHORTEST_RECORD <= len(text) <= 2 * _SHINGLE)
        parts.append(np.concatenate([parts[0], *(text.shingles(_SHINGLE) for text in short)]))
    return distinct(np.concatenate(parts))


def _chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    """Lines are joined, since a passage may be wrapped over several."""
    chunk: list[str] = []
    size = 0
    for text in texts:
        for start in range(0, len(text), _CHUNK):
            chunk.append(text[start : start + _CHUNK])
            size += len(chunk[-1])
            if size >= _CHUNK:
                yield chunk
                chunk, size = [], 0
    if chunk:
        yield chunk


_CELL_END = re.compile(r"\t|[,;](?! )")
_NOT_SPACE = re.compile(r"\S")
_HINT = "Give UTF-8 text, CSV, JSON, JSON lines (any of them gzipped) or Parquet in screening.contamination."


def read_texts(path: Path) -> Iterator[str]:
    try:
        yield from _read(path)
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text.", hint=_HINT) from error
    except (OSError, EOFError, ValueError, RecursionError) as error:
        raise UserError(f"{path} cannot be read: {error}.", hint=_HINT) from error


def _read(path: Path) -> Iterator[str]:
    name = path.name.lower()
    if name.endswith(".parquet"):
        from pyarrow import parquet

        for batch in parquet.ParquetFile(path).iter_batches(1000):
            yield from _strings(batch.to_pylist())
        return
    kind = Path(name.removesuffix(".gz")).suffix
    with (gzip.open if name.endswith(".gz") else open)(path, "rt", encoding="utf-8-sig") as file:
        if kind in (".json", ".jsonl", ".ndjson"):
            yield from _json_strings(file, whole=kind == ".json")
            return
        for line in file:
            if "\0" in line:
                raise ValueError("it holds NUL bytes, as binary and UTF-16 files do")
            # Matching ignores punctuation, so a table is read as text, and split only to find its short questions.
            yield from _CELL_END.split(line) if kind in (".csv", ".tsv") else [line]


def _json_strings(lines: Iterable[str], *, whole: bool) -> Iterator[str]:
    """Data sets are often JSON lines under the name `.json`, so a document may hold several values."""
    decoder = json.JSONDecoder(strict=False)
    for number, text in enumerate(["".join(lines)] if whole else lines, 1):
        place = 0
        while start := _NOT_SPACE.search(text, place):
            try:
                value, place = decoder.raw_decode(text, start.start())
            except json.JSONDecodeError as error:
                raise ValueError(f"line {error.lineno if whole else number} is not valid JSON") from error
            yield from _strings(value)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
