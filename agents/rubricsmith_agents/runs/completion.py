"""Imports rows with parts missing, and has those parts drafted."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rubricsmith.domain.candidates import LogReport
from rubricsmith.domain.records import Record
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.errors import UserError
from rubricsmith.importing.importer import ImportReport, default_task
from rubricsmith.importing.logs import asked_in
from rubricsmith.importing.material import Material, as_given, notes_in, read_material
from rubricsmith.importing.rows import Incoming
from rubricsmith.models.gateway import Gateway
from rubricsmith.store import Connection, imports
from rubricsmith.workspace import Workspace
from rubricsmith_agents.drafting.backgrounds import background_of
from rubricsmith_agents.orders import Completion
from rubricsmith_agents.runs.estimates import Estimate, estimate_for
from rubricsmith_agents.runs.execution import begin, new_run
from rubricsmith_agents.runs.results import OnProgress, RunResult
from rubricsmith_agents.runs.roles import models_for_tasks

_SAMPLE = 100
_READING = ("renames", "answers", "skip_invalid")


class Completed(Record):
    report: ImportReport
    result: RunResult
    log: LogReport | None


class Preview(Record):
    rows: int
    unchanged: int
    estimate: Estimate
    log: LogReport | None


async def complete(
    workspace: Workspace,
    source: str | Path,
    *,
    sample: int | None = None,
    scrub: bool = True,
    budget: float | None = None,
    on_progress: OnProgress | None = None,
    **options: Any,
) -> Completed:
    """Imports rows as candidates, drafts only what each lacks, and tests them. The options are those of `import`."""
    run = new_run(workspace, "import", budget)
    material = await asyncio.to_thread(_read, source, sample, options)
    fallback = default_task(options.get("task"), source)
    async with workspace.gateway(run=run.id, budget=run.budget) as gateway:
        # A missing key must show before anything is stored.
        tasks = _tasks_named(workspace, material.log.pool if material.log else material.rows, fallback)
        await gateway.preflight(models_for_tasks(workspace, tasks, drafting=True))
        rows, log = await _chosen(workspace, gateway, material, sample, scrub)
        held = await workspace.database.read_async(imports.questions_held)
        rows = _as_before(rows, held, None if options.get("task") else fallback)
        # A specification is a public file, and would say what private questions are about.
        is_grouped = not (options.get("task") or options.get("private"))
        rows, proposed = await _grouped(workspace, gateway, rows, fallback) if is_grouped else (rows, [])

    def store() -> tuple[ImportReport, Completion]:
        moves = {
            earlier.id: (row.capability, row.task)
            for row in rows
            if (earlier := held.get(row.content.input)) and earlier.waits_in(fallback) and row.capability and row.task
        }
        workspace.database.write(partial(imports.move, tasks=moves))
        stated = {"credit": material.name, "license": material.license}
        given = options | {name: options.get(name) or value for name, value in stated.items()} | {"answers": None}
        report = workspace.import_instances(source, as_="candidates", rows=rows, specs=proposed, **given)
        skipped = (*(fault.message for fault in material.faults), *report.skipped)
        ignored = tuple(name for name in material.ignored if not notes_in({name: "a note"}))
        read = {"skipped": skipped, "ignored_columns": ignored, "notes": tuple(material.remarks)}
        workspace.releases.settle_private_split()
        order = workspace.database.write(partial(_order, workspace, report.candidates, run.id, workspace.abilities()))
        return report.model_copy(update=read), order

    report, order = await asyncio.to_thread(store)
    if not order.ids:
        return Completed(report=report, result=RunResult(run=None), log=log)
    result = await begin(workspace, run, order, on_progress=on_progress)
    unfinished = await workspace.database.read_async(partial(imports.unfinished_among, ids=report.unfinished))
    return Completed(report=report.model_copy(update={"unfinished": tuple(unfinished)}), result=result, log=log)


async def preview_completion(
    workspace: Workspace, source: str | Path, *, sample: int | None = None, scrub: bool = True, **options: Any
) -> Preview:
    """What `complete` would take. It calls no model, not even the embedder, and stores nothing."""
    material = await asyncio.to_thread(_read, source, sample, options)
    rows, log = await _chosen(workspace, None, material, sample, scrub)
    held = await workspace.database.read_async(imports.questions_held)
    due = [row for row in rows if not (earlier := held.get(row.content.input)) or earlier.is_untested]
    tasks = _tasks_named(workspace, rows, default_task(options.get("task"), source))
    models_for_tasks(workspace, tasks, drafting=True)
    expected = estimate_for(workspace, Completion(ids=()), tasks, len(due))
    return Preview(rows=len(rows), unchanged=len(rows) - len(due), estimate=expected, log=log)


def _read(source: str | Path, sample: int | None, options: Mapping[str, Any]) -> Material:
    if sample is not None and sample < 1:
        raise UserError("--sample must be at least 1.", hint="It is how many conversations to take.")
    return read_material(source, sample=sample, **{name: options[name] for name in _READING if name in options})


async def _chosen(
    workspace: Workspace, gateway: Gateway | None, material: Material, sample: int | None, scrub: bool
) -> tuple[list[Incoming], LogReport | None]:
    if material.log is None:
        return material.rows, None
    return await material.log.sample(sample or _SAMPLE, partial(workspace.topic_vectors, gateway), scrub=scrub)


def _tasks_named(workspace: Workspace, rows: Sequence[Incoming], fallback: tuple[str, str]) -> list[TaskSpec]:
    names = {(row.capability or fallback[0], row.task or fallback[1]) for row in rows}
    return [workspace.catalog.get(*name) for name in sorted(names)]


def _as_before(
    rows: Sequence[Incoming], held: Mapping[str, imports.Question], fallback: tuple[str, str] | None
) -> list[Incoming]:
    """A row that is here already must be read as it was then, and land in the same task, or it would come in twice."""
    placed = []
    for row in rows:
        earlier = held.get(row.content.input)
        row = row if earlier and earlier.came_whole else as_given(row)
        row = replace(row, capability=row.capability or None, task=row.task or None)
        if earlier and fallback and not row.task and not earlier.waits_in(fallback):
            row = replace(row, capability=earlier.task[0], task=earlier.task[1])
        placed.append(row)
    return placed


async def _grouped(
    workspace: Workspace, gateway: Gateway, rows: Sequence[Incoming], fallback: tuple[str, str]
) -> tuple[list[Incoming], list[TaskSpec]]:
    """Gives every row a task. A few rows among many that have one join the task of the nearest."""
    placed = list(rows)
    proposed: list[TaskSpec] = []
    known = [number for number, row in enumerate(rows) if row.task]
    loose: dict[str | None, list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        if not row.task:
            loose[row.capability].append(number)
    if not loose:
        return placed, []
    from rubricsmith_agents.drafting.grouping import FEWEST_FOR_A_TASK, tasks_for  # They bring scikit-learn.

    questions = [asked_in(row.content) for row in rows]
    vectors = await workspace.topic_vectors(gateway, questions)
    for capability, numbers in loose.items():
        if known and capability is None and len(numbers) < FEWEST_FOR_A_TASK:
            nearest = [rows[known[int((vectors[known] @ vectors[number]).argmax())]] for number in numbers]
            names = [(row.capability, row.task) for row in nearest]
        else:
            texts = [questions[number] for number in numbers]
            specs = await tasks_for(workspace, gateway, capability or fallback[1], texts, vectors[numbers])
            proposed += {spec.name: spec for spec in specs}.values()
            names = [(spec.capability, spec.task) for spec in specs]
        for number, name in zip(numbers, names, strict=True):
            placed[number] = replace(rows[number], capability=name[0], task=name[1])
    return placed, proposed


def _order(
    workspace: Workspace, ids: Sequence[str], run: str, abilities: dict[str, float], connection: Connection
) -> Completion:
    config = workspace.config
    drafter = config.labels("drafters")[config.role("drafters")[0]]
    prompts = workspace.prompts.fingerprints("draft", "revise")
    due = imports.hand_to_drafter(connection, ids, run, drafter, prompts, lambda draft: notes_in(draft.metadata))
    specs = [workspace.catalog.get(*task) for task in sorted(set(due.values()))]
    backgrounds = {spec.name: background_of(connection, spec) for spec in specs}
    return Completion(ids=tuple(due), backgrounds=backgrounds, drafting=config.drafting, abilities=abilities)
