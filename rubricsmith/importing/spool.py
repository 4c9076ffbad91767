"""An import's text waits on disk between reading and storing, so that memory holds only a few names a row."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import IO

from rubricsmith.domain.candidates import UNCHECKED, UNFINISHED, Origin
from rubricsmith.domain.instances import Content, Draft
from rubricsmith.domain.votes import Ruling
from rubricsmith.errors import UserError
from rubricsmith.gates.screen.language import guess_language
from rubricsmith.importing.admission import Admission, Claim, fingerprints
from rubricsmith.importing.rows import Incoming
from rubricsmith.store import imports
from rubricsmith.store.candidates import NewCandidate

MAX_ROWS = 1_000_000
MAX_TASKS = 10_000


@dataclass(frozen=True)
class Defaults:
    """What holds for rows that do not say."""

    task: tuple[str, str]
    is_task_given: bool
    """Otherwise it is made from the file's name, and a blank cell is more likely a slip."""
    language: str | None
    source: str
    license: str | None
    known_tasks: Collection[tuple[str, str]]
    """The workspace's. A name that differs from one only in case is that one."""


def write_spool(
    rows: Iterator[Incoming],
    spool: IO[str],
    defaults: Defaults,
    language: str,
    on_bad_row: Callable[[UserError], None],
) -> list[Claim]:
    claims: list[Claim] = []
    tasks: dict[tuple[str, str], tuple[str, str]] = {}
    spell = _speller(defaults.known_tasks)
    for row in rows:
        capability, task = (
            usual if named is None or (not named and defaults.is_task_given) else named
            for named, usual in zip((row.capability, row.task), defaults.task, strict=True)
        )
        if not (capability and task):
            hint = "Fill it in, or give all such rows a task with --task CAPABILITY/TASK."
            on_bad_row(
                UserError(f"{row.place}, field {'task' if capability else 'capability'}: it is missing.", hint=hint)
            )
            continue
        if not row.entry:
            capability, task = spell(capability, task)
        key = tasks.setdefault((capability, task), (capability, task))
        if len(claims) >= MAX_ROWS or len(tasks) > MAX_TASKS:
            limits = f"{MAX_ROWS:,} instances and {MAX_TASKS:,} tasks"
            raise UserError(f"{row.place} is past the limit of {limits} in one import.", hint="Split the file.")
        id = row.id or (None if row.instance_idx is None else f"{capability}_{task}_{row.instance_idx}")
        license = row.license or defaults.license
        index = _index_spelt_by(id, key) if row.instance_idx is None else row.instance_idx
        is_finished = isinstance(row.content, Content)
        claims.append(
            Claim(row.place, key, id, index, *fingerprints(key, row.content), license, is_finished, bool(row.source))
        )
        spoken = row.language or defaults.language or guess_language(row.content) or language
        entry = row.entry and row.entry.model_dump_json()
        spool.write(f"{json.dumps([spoken, row.source or defaults.source, entry])}\t{row.content.model_dump_json()}\n")
    return claims


def _speller(known: Collection[tuple[str, str]]) -> Callable[[str, str], tuple[str, str]]:
    """Gives a capability and its task the case in which each was first seen."""
    capabilities: dict[str, str] = {}
    tasks: dict[tuple[str, str], str] = {}

    def spell(capability: str, task: str) -> tuple[str, str]:
        first = capabilities.setdefault(capability.casefold(), capability)
        spelt = first, tasks.setdefault((first, task.casefold()), task)
        return (capability, task) if (capability, task) in known else spelt

    for key in sorted(known):
        spell(*key)
    return spell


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
            origin = _origin(source, claim.license)
            new = NewCandidate(*claim.task, language, origin, instance_id=id, instance_idx=index, private=private)
            if claim.is_finished:
                ruling: Ruling | None = "approved" if approved else None
                new = replace(new, content=Content.model_validate_json(content), assessment=UNCHECKED, ruling=ruling)
            else:
                given = Draft.model_validate_json(content)
                new = replace(new, origin=origin.model_copy(update={"given": given}), assessment=UNFINISHED)
            yield imports.Arrival(new, entry, admission.replacing.get(position))


@lru_cache(maxsize=256)
def _origin(source: str, license: str | None) -> Origin:
    return Origin(kind="imported", source=source, license=license)
