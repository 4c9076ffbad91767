"""Importing instances: all of a source, or none of it."""

import json
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal

from rubricsmith.candidates import UNCHECKED, Origin
from rubricsmith.checks.identifier import guess_language
from rubricsmith.errors import UserError
from rubricsmith.formats.admission import Admission, Claim, admit, fingerprint
from rubricsmith.formats.rows import Incoming
from rubricsmith.formats.sources import SourceReader, find_release
from rubricsmith.instances import Content
from rubricsmith.languages import parse_language
from rubricsmith.records import Record
from rubricsmith.releases.licenses import parse_license
from rubricsmith.store import Connection, imports, instance_ids
from rubricsmith.store.candidates import NewCandidate

if TYPE_CHECKING:
    from rubricsmith.workspace import Workspace

MAX_ROWS = 1_000_000
MAX_TASKS = 10_000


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
    renumbered: tuple[tuple[str, str | None], ...]
    """Each id that clashed, with the new one; a candidate gets its own on approval."""
    skipped: tuple[str, ...]
    new_tasks: tuple[str, ...]
    ignored_columns: tuple[str, ...]


@dataclass(frozen=True)
class _Defaults:
    """What holds for rows that do not say."""

    task: tuple[str, str] | None
    language: str | None
    source: str
    license: str | None


def import_instances(
    workspace: "Workspace",
    source: str | Path,
    *,
    as_: Literal["benchmark", "candidates"] = "benchmark",
    license: str | None = None,
    credit: str | None = None,
    task: str | None = None,
    language: str | None = None,
    renames: Mapping[str, str] | None = None,
    renumber: bool = False,
    skip_invalid: bool = False,
    private: bool = False,
) -> ImportReport:
    """Imports a file, a release's folder or `hf:OWNER/NAME`. `renames` maps the file's columns to fields."""
    skipped: list[str] = []

    def on_bad_row(error: UserError, into: list[str] = skipped) -> None:
        if not skip_invalid:
            raise error
        into.append(error.message)

    reader = SourceReader(renames or {}, on_bad_row)
    try:
        license, language = license and parse_license(license), language and parse_language(language)
    except ValueError as error:
        raise UserError(f"{error}.") from error
    database, _ = workspace.database, workspace.catalog.own  # A broken tasks/ file must stop it before, not after.
    with ExitStack() as stack:
        paths, name, stated_license = _locate(source, stack)
        releases = [release for path in paths if (release := find_release(path))]
        private = private or any(release.manifest.split == "private" for release in releases)
        defaults = _Defaults(_task(task), language, credit or name, license or stated_license)
        # Text waits on disk, so that memory holds only a few names a row.
        spool = stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8"))
        rows = (row for path, shown in paths.items() for row in reader.read(path, shown))
        claims = _spool(rows, spool, defaults, workspace.config.benchmark.language, on_bad_row)
        if not claims:
            hint = (
                f"The first of {len(skipped):,} faults: {skipped[0]}" if skipped else "Check that it is the right file."
            )
            raise UserError(f"{source} holds no {'valid ' * bool(skipped)}instance.", hint=hint)
        tasks = sorted({claim.task for claim in claims})

        def store(connection: Connection) -> tuple[Admission, int, list[str]]:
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
            imports.add(connection, _arrivals(spool, claims, admission, approved=as_ == "benchmark", private=private))
            instance_ids.reserve(connection, admission.highest)
            licenses = {candidate: license for candidate, license in admission.present.items() if license}
            return admission, imports.record_licenses(connection, licenses), clashes

        admission, relicensed, clashes = database.write(store)

    new_tasks = [workspace.catalog.get(*key) for key in tasks if not workspace.catalog.find(*key)]
    for spec in new_tasks:
        workspace.catalog.add(spec)
    still_public = workspace.releases.settle_private_split(admission.present.keys() if private else ())
    approved = database.read(imports.approved_ids) if as_ == "benchmark" else admission.present.keys()
    return ImportReport(
        imported=len(admission.new),
        unchanged=admission.unchanged,
        not_approved=len(admission.present.keys() - approved),
        still_public=len(still_public),
        relicensed=relicensed,
        unlicensed=sum(not claims[position].license for position in admission.new),
        renumbered=tuple((id, admission.new[position][0]) for position, id in admission.renumbered.items()),
        skipped=(*skipped, *clashes),
        new_tasks=tuple(spec.name for spec in new_tasks),
        ignored_columns=tuple(reader.ignored_columns),
    )


def _locate(source: str | Path, stack: ExitStack) -> tuple[Mapping[Path, str], str, str | None]:
    """The files to read with what to call each, a credit that gives away no path, and the licence that they state."""
    if isinstance(source, str) and source.startswith("hf:"):
        from rubricsmith.formats.hub import download

        return download(source, Path(stack.enter_context(tempfile.TemporaryDirectory())))
    path = Path(source).expanduser()
    return {path: str(path)}, path.name.encode(errors="replace").decode(), None


def _task(name: str | None) -> tuple[str, str] | None:
    capability, _, task = (part.strip() for part in (name or "").partition("/"))
    if name and not (capability and task):
        raise UserError(f"{name!r} does not name a task.", hint="Write it as CAPABILITY/TASK.")
    return (capability, task) if name else None


def _spool(
    rows: Iterator[Incoming],
    spool: IO[str],
    defaults: _Defaults,
    language: str,
    on_bad_row: Callable[[UserError], None],
) -> list[Claim]:
    claims: list[Claim] = []
    tasks: dict[tuple[str, str], tuple[str, str]] = {}
    for row in rows:
        capability, task = defaults.task or (None, None)
        if not ((capability := row.capability or capability) and (task := row.task or task)):
            hint = "Fill it in, or give all such rows a task with --task CAPABILITY/TASK."
            on_bad_row(
                UserError(f"{row.place}, field {'task' if capability else 'capability'}: it is missing.", hint=hint)
            )
            continue
        key = tasks.setdefault((capability, task), (capability, task))
        if len(claims) >= MAX_ROWS or len(tasks) > MAX_TASKS:
            limits = f"{MAX_ROWS:,} instances and {MAX_TASKS:,} tasks"
            raise UserError(f"{row.place} is past the limit of {limits} in one import.", hint="Split the file.")
        id = row.id or (None if row.instance_idx is None else f"{capability}_{task}_{row.instance_idx}")
        license = row.license or defaults.license
        index = _index_spelt_by(id, key) if row.instance_idx is None else row.instance_idx
        claims.append(Claim(row.place, key, id, index, fingerprint(key, row.content), license))
        spoken = row.language or defaults.language or guess_language(row.content) or language
        entry = row.entry and row.entry.model_dump_json()
        spool.write(f"{json.dumps([spoken, row.source or defaults.source, entry])}\t{row.content.model_dump_json()}\n")
    return claims


def _index_spelt_by(id: str | None, task: tuple[str, str]) -> int | None:
    """The index for which the row's own task would give exactly this id. An id never says what the task is."""
    spelt = re.fullmatch(rf"{re.escape('_'.join(task))}_(0|[1-9][0-9]{{0,8}})", id or "")
    return int(spelt[1]) if spelt else None


def _arrivals(
    spool: IO[str], claims: list[Claim], admission: Admission, *, approved: bool, private: bool
) -> Iterator[imports.Arrival]:
    spool.seek(0)
    for position, line in enumerate(spool):
        if position in admission.new:
            labels, _, content = line.partition("\t")
            language, source, entry = json.loads(labels)
            claim, (id, index) = claims[position], admission.new[position]
            new = NewCandidate(
                *claim.task,
                language,
                _origin(source, claim.license),
                content=Content.model_validate_json(content),
                assessment=UNCHECKED,
                ruling="approved" if approved else None,
                instance_id=id,
                instance_idx=index,
                private=private,
            )
            yield imports.Arrival(new, entry)


@lru_cache(maxsize=256)
def _origin(source: str, license: str | None) -> Origin:
    return Origin(kind="imported", source=source, license=license)
