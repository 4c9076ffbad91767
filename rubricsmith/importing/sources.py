"""The instances in whatever `import` is pointed at."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rubricsmith.errors import UserError
from rubricsmith.files.json_files import LINE_EXTENSIONS, check_depth, read_json
from rubricsmith.files.opening import MAX_RECORD_CHARACTERS, extension, too_long
from rubricsmith.files.parquet import read_parquet
from rubricsmith.files.spreadsheets import ESCAPED_COLUMN
from rubricsmith.files.tables import MissingColumns, column_key, read_rows
from rubricsmith.importing.rows import FIELDS, UNMAPPED, Incoming, aliases_with, parse_row
from rubricsmith.releases.manifest import EMBEDDED_RELEASE, INSTANCES, MANIFEST, instance_fields
from rubricsmith.releases.release import Release, require_intact

_JSON = (".json", *LINE_EXTENSIONS)
_TABLES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm")
DATA_EXTENSIONS = (*_JSON, ".csv", ".tsv", ".xlsx", ".parquet")

_RawRow = tuple[str, str | None, Mapping[str, Any]]


def find_release(path: Path) -> Release | None:
    """The release that a folder, or the manifest or data in it, belongs to."""
    folders = (
        [path.parent] if path.name in (MANIFEST, INSTANCES) and path.is_file() else [path, path / EMBEDDED_RELEASE]
    )
    for folder in folders:
        if (folder / MANIFEST).is_file() and b'"rubricsmith-release"' in (folder / MANIFEST).read_bytes():
            return Release(folder)
    return None


class SourceReader:
    def __init__(self, renames: Mapping[str, str], on_bad_row: Callable[[UserError], None]) -> None:
        self._aliases, self._on_bad_row = aliases_with(renames), on_bad_row
        self._columns: set[str] = set()

    @property
    def ignored_columns(self) -> list[str]:
        """Those read so far that are no field, so that a misspelt optional one is noticed."""
        return sorted({name.removeprefix(UNMAPPED) for name in self._columns - {*FIELDS, ESCAPED_COLUMN, "canary", ""}})

    def read(self, path: Path, shown: str) -> Iterator[Incoming]:
        """Messages call the file `shown`: the path of a download means nothing to the user."""

        def renamed(error: UserError) -> UserError:
            error.message = error.message.replace(str(path), shown)
            return error

        try:
            for row in self._instances(path, lambda error: self._on_bad_row(renamed(error))):
                yield replace(row, place=row.place.replace(str(path), shown))
        except UserError as error:
            raise renamed(error) from error.__cause__

    def _instances(self, path: Path, on_bad_row: Callable[[UserError], None]) -> Iterator[Incoming]:
        if release := find_release(path):
            yield from _read_release(release)
            return
        is_table = extension(path) in _TABLES
        for place, key, fields in self._rows(path, on_bad_row):
            # A table's columns have been renamed already.
            self._columns.update(fields if is_table else (self._aliases.get(k, k) for k in map(column_key, fields)))
            if _size(fields) > MAX_RECORD_CHARACTERS:
                raise too_long(place)
            try:
                yield parse_row(place, fields, None if is_table else self._aliases, key)
            except UserError as error:
                on_bad_row(error)

    def _rows(self, path: Path, on_bad_row: Callable[[UserError], None]) -> Iterator[_RawRow]:
        kind = extension(path)
        if path.is_dir():
            raise UserError(f"{path} is a folder and not a release.", hint="Name a file in it, or releases/VERSION.")
        if kind in _JSON:
            yield from read_json(path, on_bad_row)
        elif kind == ".parquet":
            for number, fields in enumerate(read_parquet(path), 1):
                check_depth(fields, place := f"{path}, row {number}")
                yield place, None, fields
        elif kind in _TABLES:
            try:
                rows = read_rows(
                    path,
                    ("input", "reference_answer"),
                    optional=FIELDS,
                    numbers=("instance_idx",),
                    aliases=self._aliases,
                    on_bad_row=on_bad_row,
                )
                yield from ((f"{path}, row {row.number}", None, row.cells) for row in rows)
            except MissingColumns as error:
                raise UserError(error.message, hint="Say which column is which with --map COLUMN=FIELD.") from error
        elif path.exists():
            hint = f"Save it as one of {', '.join(DATA_EXTENSIONS)}."
            raise UserError(f"The name of {path} does not end in a format that can be imported.", hint=hint)
        else:
            raise UserError(f"There is no file {path}.", hint="Check the path; a Hub data set is hf:OWNER/NAME.")


def _read_release(release: Release) -> Iterator[Incoming]:
    require_intact(release)
    about = release.manifest.benchmark
    for number, (instance, entry) in enumerate(release.items(), 1):
        row = parse_row(f"{release.path / INSTANCES}, line {number}", instance_fields(instance), {}, None)
        source = entry.source or f"{about.name} {release.version}"
        yield replace(row, source=source, license=entry.license_under(about.license), entry=entry)


def _size(value: object) -> int:
    if isinstance(value, dict):
        return sum(map(_size, value.values()))
    return sum(map(_size, value)) if isinstance(value, list) else len(value) if isinstance(value, str) else 1
