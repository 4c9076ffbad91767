"""The instances in whatever `import` is pointed at."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from rubricsmith.domain.phrasing import counted
from rubricsmith.errors import UserError
from rubricsmith.files import yaml_files
from rubricsmith.files.json_files import LINE_EXTENSIONS, check_depth, read_json
from rubricsmith.files.opening import MAX_RECORD_CHARACTERS, extension, open_text, reading, too_long
from rubricsmith.files.parquet import read_parquet
from rubricsmith.files.spreadsheets import ESCAPED_COLUMN, unescape
from rubricsmith.files.tables import MissingColumns, read_rows
from rubricsmith.importing.answer_keys import ANSWERS
from rubricsmith.importing.cells import Cells, is_blank
from rubricsmith.importing.choices import Choices, Numbering, numbering_of, read_choices
from rubricsmith.importing.log_layouts import SPEAKERS, lone_conversation, whole_conversations
from rubricsmith.importing.prompts import CONVERSATIONS, QUESTIONS
from rubricsmith.importing.rows import IDS, MAPPABLE, Incoming, aliases_with, by_field, id_of, parse_row
from rubricsmith.releases.manifest import EMBEDDED_RELEASE, INSTANCES, MANIFEST
from rubricsmith.releases.release import Release, require_intact

_JSON = (".json", *LINE_EXTENSIONS)
_TABLES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm")
_YAML = (".yaml", ".yml")
DATA_EXTENSIONS = (*_JSON, ".csv", ".tsv", ".xlsx", ".parquet")
_ASKING = (*QUESTIONS, *CONVERSATIONS, "orig_instruction")
_KNOWN = (*MAPPABLE, *_ASKING, *ANSWERS, *IDS, "assert", *"abcd")
_ROWS_SURVEYED = 5_000

_OnBadRow = Callable[[UserError], None]
_Row = tuple[str, dict[str, Any]]
"""Its place, and its values by `column_name`."""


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
    def __init__(self, renames: Mapping[str, str], on_bad_row: _OnBadRow, answers: Path | None = None) -> None:
        self._aliases, self._on_bad_row = aliases_with(renames), on_bad_row
        self._ignored: set[str] = set()
        self._hidden: set[str] = set()
        self._notes = Counter[str]()
        self._answers_path, self._answers = answers, self._read_answers(answers) if answers else {}
        self._answered: set[str] = set()

    @property
    def ignored_columns(self) -> list[str]:
        """Those read so far that play no part in asking or scoring, so that a misspelt one is noticed."""
        return sorted(self._ignored)

    def notes(self) -> list[str]:
        """For when every row has been read."""
        notes = [f"{note} ({counted(rows, 'row')})." for note, rows in self._notes.items()]
        if self._answers_path and not self._answered:
            raise UserError(
                f"No id in {self._answers_path} is the id of a row.",
                hint="Check that the files belong together, and name the id's column with --map COLUMN=id.",
            )
        if spare := [id for id in self._answers if id not in self._answered]:
            notes.append(f"No row has the id of {counted(len(spare), 'answer')}, such as {spare[0]!r}.")
        return notes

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

    def _instances(self, path: Path, on_bad_row: _OnBadRow) -> Iterator[Incoming]:
        if release := find_release(path):
            yield from _read_release(release)
            return
        numbering = cache(partial(self._numbering, path))
        for place, named in self._joined(path, on_bad_row):
            try:
                row = parse_row(place, named, numbering)
            except UserError as error:
                on_bad_row(error)
                continue
            self._ignored.update(row.ignored)
            self._notes.update(row.notes)
            # Metadata is released, and a hidden column is not meant to be seen.
            if hidden := self._hidden & row.content.metadata.keys():
                self._notes.update(f"The hidden column {name} is left out" for name in sorted(hidden))
                metadata = {name: value for name, value in row.content.metadata.items() if name not in hidden}
                row = replace(row, content=row.content.model_copy(update={"metadata": metadata}))
            yield row

    def _numbering(self, path: Path) -> Numbering:
        def numbered() -> Iterator[Choices]:
            for _, named in islice(self._joined(path, lambda _: None), _ROWS_SURVEYED):
                with suppress(ValueError):
                    if (choices := read_choices(Cells(named))) and choices.is_numbered:
                        yield choices

        return numbering_of(numbered())

    def _read_answers(self, path: Path) -> dict[str, dict[str, Any]]:
        answers: dict[str, dict[str, Any]] = {}
        for place, named in self._rows(path, self._on_bad_row, IDS):
            column, id = _id(place, named)
            if not id or id in answers:
                problem = f"repeats the id {id[:80]!r}" if id else "has no id"
                self._on_bad_row(UserError(f"{place} {problem}.", hint="Each answer needs the id of one row."))
                continue
            # FastChat's answer files keep each turn's text under `choices`.
            match named.get("choices"):
                case [{"turns": [*turns]}, *_]:
                    texts = [turn.get("content") if isinstance(turn, dict) else turn for turn in turns]
                    named |= {"choices": None, "reference_answer": texts}
            answers[id] = {name: value for name, value in named.items() if name != column and not is_blank(value)}
        return answers

    def _joined(self, path: Path, on_bad_row: _OnBadRow) -> Iterator[_Row]:
        for place, named in whole_conversations(self._rows(path, on_bad_row, (*_ASKING, *SPEAKERS))):
            if self._answers and (answer := self._answers.get(id := _id(place, named)[1])) is not None:
                self._answered.add(id)
                differing = (name for name in answer if not is_blank(named.get(name)) and named[name] != answer[name])
                if name := next(differing, None):
                    message = f"{place}, field {name}: {self._answers_path} gives another value."
                    on_bad_row(UserError(message, hint="Remove the column from one of the files."))
                    continue
                named |= answer
            yield place, named

    def _rows(self, path: Path, on_bad_row: _OnBadRow, one_of: tuple[str, ...]) -> Iterator[_Row]:
        if extension(path) in _TABLES and not path.is_dir():
            yield from self._table_rows(path, on_bad_row, one_of)
            return
        for place, key, fields in self._objects(path, on_bad_row):
            _check_size(fields, place)
            try:
                named = by_field(place, fields, self._aliases)
            except UserError as error:
                on_bad_row(error)
                continue
            yield place, (named | {"id": key} if key and is_blank(named.get("id")) else named)

    def _table_rows(self, path: Path, on_bad_row: _OnBadRow, one_of: tuple[str, ...]) -> Iterator[_Row]:
        options: dict[str, Any] = {"optional": _KNOWN, "numbers": ("instance_idx",), "aliases": self._aliases}
        try:
            for row in read_rows(path, (), one_of=one_of, on_bad_row=on_bad_row, **options):
                _check_size(row.cells, place := f"{path}, row {row.number}")
                if row.is_hidden:
                    hint = "Clear the filter or unhide it, or leave hidden rows out with --skip-invalid."
                    on_bad_row(UserError(f"{place} is hidden, so it may not be meant for the benchmark.", hint=hint))
                    continue
                self._hidden.update(row.hidden_columns)
                cells = unescape(row.cells) if row.cells.get(ESCAPED_COLUMN) else row.cells
                yield place, cells | {name: cells[name].strip() for name in IDS if name in cells}
        except MissingColumns as error:
            raise UserError(error.message, hint="Say which column is which with --map COLUMN=FIELD.") from error

    def _objects(self, path: Path, on_bad_row: _OnBadRow) -> Iterator[tuple[str, str | None, Mapping[str, Any]]]:
        kind = extension(path)
        if path.is_dir():
            raise UserError(f"{path} is a folder and not a release.", hint="Name a file in it, or releases/VERSION.")
        if kind == ".json" and (conversation := lone_conversation(path)):
            yield str(path), None, conversation
        elif kind in _JSON:
            yield from read_json(path, on_bad_row)
        elif kind == ".parquet":
            for number, fields in enumerate(read_parquet(path), 1):
                check_depth(fields, place := f"{path}, row {number}")
                yield place, None, fields
        elif kind in _YAML:
            for number, fields in enumerate(self._yaml_tests(path), 1):
                yield f"{path}, item {number}", None, fields
        elif path.exists():
            hint = f"Save it as one of {', '.join(DATA_EXTENSIONS)}, .yaml."
            raise UserError(f"The name of {path} does not end in a format that can be imported.", hint=hint)
        else:
            raise UserError(f"There is no file {path}.", hint="Check the path; a Hub data set is hf:OWNER/NAME.")

    def _yaml_tests(self, path: Path) -> list[dict[str, Any]]:
        """A list of rows, or a promptfoo config, whose `defaultTest` holds for each of its tests."""
        with reading(path), open_text(path) as file:
            document = yaml_files.load_yaml(file.read(yaml_files.MAX_BYTES + 1), name=str(path))
        _check_size(document, str(path))
        check_depth(document, str(path))
        config = document if isinstance(document, dict) else {"tests": document}
        tests, default = config.get("tests"), config.get("defaultTest", {})
        if not (isinstance(tests, list) and all(isinstance(test, dict) for test in [*tests, default])):
            hint = "It must be a list of rows, or have one under `tests`. Import the files that it points to instead."
            raise UserError(f"{path} holds no list of instances.", hint=hint)
        self._ignored.update(config.keys() - {"tests", "defaultTest"})
        for test in tests:
            for name, shared in default.items():
                own = test.setdefault(name, shared)
                if own is not shared and type(own) is type(shared) and name in ("vars", "assert"):
                    test[name] = shared | own if isinstance(own, dict) else shared + own
        return tests


def _id(place: str, named: Mapping[str, Any]) -> tuple[str, str]:
    try:
        return id_of(named)
    except ValueError as error:
        raise UserError(f"{place}, field {error}.", hint="Fix it there.") from error


def _read_release(release: Release) -> Iterator[Incoming]:
    require_intact(release)
    about = release.manifest.benchmark
    for number, (instance, entry) in enumerate(release.items(), 1):
        yield Incoming(
            f"{release.path / INSTANCES}, line {number}",
            instance.content,
            *(instance.id, instance.capability, instance.task, instance.instance_idx, instance.language),
            source=entry.source or f"{about.name} {release.version}",
            license=entry.license_under(about.license),
            entry=entry,
        )


def _check_size(value: object, place: str) -> None:
    """It stops at the limit, since YAML's aliases can make a small file stand for any amount."""
    waiting, size = [value], 0
    while waiting:
        item = waiting.pop()
        if isinstance(item, dict | list):
            waiting += item.values() if isinstance(item, dict) else item
        size += len(item) if isinstance(item, str | dict | list) else 0
        if size > MAX_RECORD_CHARACTERS:
            raise too_long(place)
