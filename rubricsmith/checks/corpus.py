"""The text in a user's contamination files, whatever its columns or keys are called."""

import glob
import gzip
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from rubricsmith.errors import UserError

_CELL_END = re.compile(r"\t|[,;](?! )")
_NOT_SPACE = re.compile(r"\S")
_HINT = "Give UTF-8 text, CSV, JSON, JSON lines (any of them gzipped) or Parquet in screening.contamination."


def find_files(patterns: Iterable[str], root: Path) -> list[Path]:
    """A pattern that matches nothing is an error, since the check would pass everything in silence."""
    files: dict[Path, None] = {}
    for pattern in patterns:
        named = root / Path(pattern).expanduser()
        # Path.glob refuses absolute patterns.
        matches = glob.glob(str(Path(pattern).expanduser()), root_dir=root, recursive=True)  # noqa: PTH207
        places = [named] if named.exists() else [root / match for match in sorted(matches)]
        found = [path for place in places for path in _files_at(place)]
        if not found:
            raise UserError(
                f"screening.contamination: no file matches {pattern!r}.", hint=f"Paths are relative to {root}."
            )
        files |= dict.fromkeys(found)
    return list(files)


def read_texts(path: Path) -> Iterator[str]:
    try:
        yield from _read(path)
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text.", hint=_HINT) from error
    except (OSError, EOFError, ValueError, RecursionError) as error:
        raise UserError(f"{path} cannot be read: {error}.", hint=_HINT) from error


def _files_at(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    return [
        path
        for path in sorted(place.rglob("*"))
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(place).parts)
    ]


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
