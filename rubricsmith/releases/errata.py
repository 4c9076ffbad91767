"""Known faults, kept beside a release because its folder never changes."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from rubricsmith.errors import UserError
from rubricsmith.formats.json_files import read_json
from rubricsmith.instances import Text
from rubricsmith.records import Record, explain
from rubricsmith.releases.manifest import json_line

_SUFFIX = ".errata.jsonl"


class Erratum(Record):
    version: str
    """The release against which it was filed."""
    id: str | None = None
    """None for a fault in the release as a whole."""
    sha256: str | None = None
    note: Text

    def __str__(self) -> str:
        return f"{self.id}: {self.note}" if self.id else self.note


def errata_in(folder: Path) -> list[Erratum]:
    errata = []
    for path in sorted(folder.glob(f"*{_SUFFIX}")):
        for row in read_json(path):
            try:
                errata.append(Erratum.model_validate(row.fields))
            except ValidationError as error:
                raise UserError(f"{row.place}: {explain(error)}", hint="Fix or delete that line.") from error
    return errata


def file_errata(folder: Path, errata: Iterable[Erratum]) -> None:
    known = set(errata_in(folder))
    for erratum in errata:
        if erratum not in known:
            known.add(erratum)
            path = folder / f"{erratum.version}{_SUFFIX}"
            unended = path.exists() and path.read_bytes()[-1:] not in (b"", b"\n")
            with path.open("a", encoding="utf-8", newline="\n") as file:
                file.write("\n" * unended + json_line(erratum.model_dump()))
