"""Reads the user's own questions or logs, for a model to complete or to draft from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from rubricsmith.domain.instances import Draft
from rubricsmith.errors import UserError
from rubricsmith.files.opening import bounded_lines, extension, files_in, open_text, reading
from rubricsmith.importing.importer import locate
from rubricsmith.importing.logs import Log, personal_data_in
from rubricsmith.importing.rows import Incoming
from rubricsmith.importing.sources import DATA_EXTENSIONS, SourceReader, find_release

MAX_QUESTIONS = 100_000
_ROWS_AHEAD = 1000
_UNSTATED = (None, None, None, None, None, None, None)
_NOTES = re.compile(
    r"(^|_)(notes?|comments?|remarks?|guidance|hints?|key_points|must_\w+|should_\w+|requirements|notizen|hinweise?|notas"
    r"|remarques?|메모|비고|备注|備考)($|_)"
)


@dataclass
class Material:
    """Either every row of a sheet of questions, or a log."""

    name: str = ""
    license: str | None = None
    rows: list[Incoming] = field(default_factory=list)
    log: Log | None = None
    faults: list[UserError] = field(default_factory=list)
    ignored: Sequence[str] = ()
    remarks: Sequence[str] = ()


def read_material(
    source: str | Path,
    *,
    sample: int | None = None,
    renames: Mapping[str, str] | None = None,
    answers: str | Path | None = None,
    skip_invalid: bool = False,
) -> Material:
    material = Material()
    reader = SourceReader(renames or {}, material.faults.append, Path(answers).expanduser() if answers else None)
    with ExitStack() as stack:
        paths, material.name, material.license = locate(source, stack)
        if any(map(find_release, paths)):
            raise UserError(f"{source} is a release, so nothing is missing.", hint="Import it without --complete.")
        if folders := [path for path in paths if path.is_dir()]:
            paths = {path: str(path) for path in files_in(folders, DATA_EXTENSIONS, "log")}
        read = (row for path, shown in paths.items() for row in _rows(reader, path, shown))
        first = list(islice(read, _ROWS_AHEAD))
        written, rows = next((row for row in first if row.is_written), None), chain(first, read)
        for row in rows:
            material.rows.append(row)
            written = written or (row if row.is_written else None)
            if sample or (row.is_logged and not (written and _is_only_a_conversation(row))):
                if written and not sample:
                    raise UserError(
                        f"{row.place} looks like a logged conversation, but {written.place} has a reference or a "
                        "rubric, which would be dropped from a log.",
                        hint="Import the two kinds of row separately, or add --sample N to read them all as a log.",
                    )
                material.log, material.rows = Log(sample or 0, material.faults).add(material.rows).add(rows), []
            elif len(material.rows) > MAX_QUESTIONS:
                raise UserError(f"{source} has over {MAX_QUESTIONS:,} rows.", hint="Split it, or add --sample N.")
    # Every real log has a few rows that cannot be used, and nobody can go back and mend them.
    if material.faults and not (material.log or (skip_invalid and material.rows)):
        raise material.faults[0]
    if not (material.rows or material.log):
        raise UserError(f"{source} holds no question.", hint="Check that it is the right file.")
    material.ignored, material.remarks = reader.ignored_columns, reader.notes()
    return material


def _is_only_a_conversation(row: Incoming) -> bool:
    """Among rows that an expert wrote, such a one just lacks its reference."""
    return all(map(_NOTES.search, row.content.metadata)) and not personal_data_in(row)


def read_log(sources: Sequence[str | Path]) -> Log:
    faults: list[UserError] = []
    reader, log = SourceReader({}, faults.append), Log()
    for path in files_in(sources, (*DATA_EXTENSIONS, ".txt"), "log"):
        log.add(_rows(reader, path, str(path)))
    if not log.total:
        names = ", ".join(map(str, sources))
        raise faults[0] if faults else UserError(f"{names} holds no conversation.", hint="Check the path.")
    log.faults = faults
    return log


def _rows(reader: SourceReader, path: Path, shown: str) -> Iterator[Incoming]:
    """Excel also calls a table `.txt`, and that has tabs."""
    if extension(path) == ".txt":
        with reading(path), open_text(path) as file:
            if "\t" not in file.read(10_000):
                file.seek(0)
                for number, line in enumerate(bounded_lines(path, file), 1):
                    if line.strip():
                        yield Incoming(f"{shown}, line {number}", Draft(input=line.strip()), *_UNSTATED)
                return
    yield from reader.read(path, shown)


def as_given(row: Incoming) -> Incoming:
    """Without the checks that `import` makes up for a bare answer. Nobody wrote them, and a drafter does better."""
    if not row.is_bare_answer:
        return row
    return replace(row, content=Draft(**dict(row.content) | {"checklist": (), "verifiers": (), "scoring": "rubric"}))


def notes_in(metadata: Mapping[str, Any]) -> str:
    """What a row says that a good answer must do. A column's name may be part of it, as in `must not mention`."""
    notes = {
        name: "; ".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in metadata.items()
        if _NOTES.search(name) and value
    }
    return "\n".join(text if name == "notes" else f"{name.replace('_', ' ')}: {text}" for name, text in notes.items())
