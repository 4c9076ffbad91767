"""An import's text waits on disk between reading and storing, so that memory holds only a few names a row."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import IO

from rubricsmith.domain.candidates import UNCHECKED, Origin
from rubricsmith.domain.instances import Content
from rubricsmith.errors import UserError
from rubricsmith.gates.screen.language import guess_language
from rubricsmith.importing.admission import Admission, Claim, fingerprint
from rubricsmith.importing.rows import Incoming
from rubricsmith.store import imports
from rubricsmith.store.candidates import NewCandidate

MAX_ROWS = 1_000_000
MAX_TASKS = 10_000


@dataclass(frozen=True)
class Defaults:
    """What holds for rows that do not say."""

    task: tuple[str, str] | None
    language: str | None
    source: str
    license: str | None


def write_spool(
    rows: Iterator[Incoming],
    spool: IO[str],
    defaults: Defaults,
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


def arrivals(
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
