"""Importing instances: all of a source, or none of it."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Literal

from pydantic import Field

from rubricsmith.domain.languages import parse_language
from rubricsmith.domain.licenses import parse_license
from rubricsmith.domain.records import Record
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.errors import UserError
from rubricsmith.files.catalog import Catalog
from rubricsmith.files.tables import column_key
from rubricsmith.importing.admission import Admission, admit
from rubricsmith.importing.logs import refusing_personal_data
from rubricsmith.importing.rows import Incoming
from rubricsmith.importing.sources import SourceReader, find_release
from rubricsmith.importing.spool import Defaults, arrivals, write_spool
from rubricsmith.releases.collection import Releases
from rubricsmith.store import Connection, imports, instance_ids
from rubricsmith.store.database import Database


class ImportReport(Record):
    imported: int
    unchanged: int
    not_approved: int
    """Unchanged rows, meant for the benchmark, that are undecided, rejected or retired here."""
    still_public: int
    """Unchanged rows, meant to be private, that have been released or have served as examples."""
    relicensed: int
    """Unchanged instances whose licence was set or corrected."""
    unlicensed: int
    """Imported instances for which no licence was given."""
    uncredited: int
    """Imported instances that a card would credit only to the file's name."""
    renumbered: tuple[tuple[str, str | None], ...]
    """Each id that clashed, with the new one; a candidate gets its own on approval."""
    skipped: tuple[str, ...]
    new_tasks: tuple[str, ...]
    ignored_columns: tuple[str, ...]
    """They play no part in asking or scoring. Most are kept in `metadata`."""
    unfinished: tuple[str, ...]
    """The candidates that hold this source's rows which cannot be scored yet, whether new or unchanged."""
    notes: tuple[str, ...]
    candidates: tuple[str, ...] = Field(default=(), exclude=True)
    """All that hold this source's rows."""


def import_instances(
    database: Database,
    catalog: Catalog,
    collection: Releases,
    default_language: str,
    source: str | Path,
    *,
    as_: Literal["benchmark", "candidates"] = "benchmark",
    answers: str | Path | None = None,
    license: str | None = None,
    credit: str | None = None,
    task: str | None = None,
    language: str | None = None,
    renames: Mapping[str, str] | None = None,
    renumber: bool = False,
    skip_invalid: bool = False,
    private: bool = False,
    scrub: bool = True,
    rows: Iterable[Incoming] | None = None,
    specs: Sequence[TaskSpec] = (),
) -> ImportReport:
    """Imports a file, a release's folder or `hf:OWNER/NAME`. `renames` maps the file's columns to fields.

    `rows` are the source's, if they have been read already, and `specs` describe the new tasks that they name.
    """
    skipped: list[str] = []

    def on_bad_row(error: UserError, into: list[str] = skipped) -> None:
        if not skip_invalid:
            raise error
        into.append(error.message)

    reader = SourceReader(renames or {}, on_bad_row, Path(answers).expanduser() if answers else None)
    try:
        license, language = license and parse_license(license), language and parse_language(language)
    except ValueError as error:
        raise UserError(f"{error}.") from error
    _ = catalog.own  # A broken tasks/ file must stop it before, not after.
    with ExitStack() as stack:
        paths, name, stated_license = locate(source, stack) if rows is None else ({}, "", None)
        releases = [release for path in paths if (release := find_release(path))]
        private = private or any(release.manifest.split == "private" for release in releases)
        known = {*catalog.own, *database.read(instance_ids.highest)}
        usual = default_task(task, source)
        defaults = Defaults(usual, bool(task), language, credit or name, license or stated_license, known)
        spool = stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8"))
        read = (row for path, shown in paths.items() for row in reader.read(path, shown))
        claims = write_spool(
            chain(rows or (), refusing_personal_data(read) if scrub else read),
            spool,
            defaults,
            default_language,
            on_bad_row,
        )
        if not claims:
            hint = (
                f"The first of {len(skipped):,} faults: {skipped[0]}" if skipped else "Check that it is the right file."
            )
            raise UserError(f"{source} holds no {'valid ' * bool(skipped)}instance.", hint=hint)
        notes = reader.notes()
        tasks = sorted({claim.task for claim in claims})

        def store(connection: Connection) -> tuple[Admission, list[str], int, list[str]]:
            clashes: list[str] = []
            admission = admit(
                claims,
                imports.held_in(connection, tasks),
                imports.taken_ids(connection),
                instance_ids.highest(connection),
                as_benchmark=as_ == "benchmark",
                renumber=renumber,
                on_clash=lambda error: on_bad_row(error, clashes),
            )
            arriving = arrivals(spool, claims, admission, approved=as_ == "benchmark", private=private)
            held = [*admission.present, *imports.add(connection, arriving)]
            instance_ids.reserve(connection, admission.highest)
            if credit and name:
                imports.record_credit(connection, admission.present, name, credit)
            licenses = {candidate: license for candidate, license in admission.present.items() if license}
            return admission, held, imports.record_licenses(connection, licenses), clashes

        admission, held, relicensed, clashes = database.write(store)

    unfinished = database.read(lambda connection: imports.unfinished_among(connection, held))
    described = {(spec.capability, spec.task): spec for spec in specs}
    new_tasks = [described.get(key) or catalog.get(*key) for key in tasks if not catalog.find(*key)]
    for spec in new_tasks:
        catalog.add(spec)
    still_public = collection.settle_private_split(admission.present.keys() if private else ())
    approved = database.read(imports.approved_ids) if as_ == "benchmark" else admission.present.keys()
    by_file_name = name and not credit and not str(source).startswith("hf:")
    return ImportReport(
        imported=len(admission.new),
        unchanged=admission.unchanged,
        not_approved=len(admission.present.keys() - approved - {*unfinished}),
        still_public=len(still_public),
        relicensed=relicensed,
        unlicensed=sum(not claims[position].license for position in admission.new.keys() - admission.replacing.keys()),
        uncredited=sum(not claims[position].names_source for position in admission.new) if by_file_name else 0,
        renumbered=tuple((id, admission.new[position][0]) for position, id in admission.renumbered.items()),
        skipped=(*skipped, *clashes),
        new_tasks=tuple(spec.name for spec in new_tasks),
        ignored_columns=tuple(reader.ignored_columns),
        unfinished=tuple(unfinished),
        notes=tuple(notes),
        candidates=tuple(held),
    )


def locate(source: str | Path, stack: ExitStack) -> tuple[Mapping[Path, str], str, str | None]:
    """The files to read with what to call each, a credit that gives away no path, and the licence that they state."""
    if isinstance(source, str) and source.startswith("hf:"):
        from rubricsmith.importing.hub import download

        return download(source, Path(stack.enter_context(tempfile.TemporaryDirectory())))
    path = Path(source).expanduser()
    return {path: str(path)}, path.name.encode(errors="replace").decode(), None


def default_task(name: str | None, source: str | Path) -> tuple[str, str]:
    """Without a name, the task is called after the file or the data set."""
    if not name:
        text = str(source)
        stem = text.split("/")[1].partition("@")[0] if text.startswith("hf:") else Path(text).name.partition(".")[0]
        return "imported", column_key(stem)[:100] or "instances"
    capability, _, task = (part.strip() for part in name.partition("/"))
    if not (capability and task):
        raise UserError(f"{name!r} does not name a task.", hint="Write it as CAPABILITY/TASK.")
    return capability, task
