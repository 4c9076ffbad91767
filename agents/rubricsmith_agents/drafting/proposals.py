"""Has a model propose a capability and its tasks from a description."""

import asyncio
import math
import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from rubricsmith.domain.instances import Scoring
from rubricsmith.domain.messages import Request
from rubricsmith.domain.records import Record, Text
from rubricsmith.domain.tasks import AnswerKind, CapabilitySpec, Oddity, Part, TaskSpec
from rubricsmith.errors import UserError
from rubricsmith.files.catalog import Catalog
from rubricsmith.files.documents import read_passages
from rubricsmith.models.failures import CallFailed
from rubricsmith.scoring.asking import UnusableReply, as_json, ask
from rubricsmith.store import runs
from rubricsmith.workspace import Workspace

MOST_TASKS = 12
_EXCERPTS = 40


class Axis(BaseModel):
    name: str
    values: list[str]


class Overlap(BaseModel):
    existing_task: str
    difference: str


class ProposedTask(BaseModel):
    task: Text
    measures: Text
    input_requirements: list[str]
    answer_kind: AnswerKind
    shape: list[Part]
    scoring: Scoring
    intended: list[Oddity]
    axes: list[Axis]
    rubric_guidance: str
    traps: list[str]
    overlaps: list[Overlap]


class Proposal(BaseModel):
    capability: Text
    description: Text
    tasks: list[ProposedTask]


class NewTask(Record):
    capability: str
    task: str
    path: Path | None
    """None if a task of that name exists already; it is left as it is."""
    overlaps: dict[str, str]
    """Existing tasks that measure something like it, each with how this one differs."""


async def propose_tasks(
    workspace: Workspace,
    description: str = "",
    n: int = 3,
    *,
    sources: Sequence[str | Path] = (),
    capability: str | None = None,
    budget: float | None = None,
) -> list[NewTask]:
    """Writes a specification under `tasks/` for each proposed task, for a person to edit."""
    if not (description.strip() or sources):
        raise UserError(
            "The description is empty.",
            hint='Say what to measure, as in "drafting contract clauses", or give --source.',
        )
    if not 1 <= n <= MOST_TASKS:
        raise UserError(f"-n must be from 1 to {MOST_TASKS}.", hint="It is how many tasks to propose.")
    drafter, catalog = workspace.config.role("drafters")[0], workspace.catalog
    if workspace.config.models[drafter].is_small:
        raise UserError(
            f"The drafter {drafter} is too small to design tasks.",
            hint="Configure a stronger one, or start from a copy: `rubricsmith tasks show TASK > tasks/new.yaml`.",
        )
    existing = await asyncio.to_thread(catalog.all)
    passages = await asyncio.to_thread(read_passages, sources)
    excerpts = passages[:: math.ceil(len(passages) / _EXCERPTS) or 1]
    messages = workspace.prompts.render(
        "tasks/propose", description=description, excerpts=excerpts, count=n, capability=capability, existing=existing
    )
    run = runs.new("tasks new", {}, workspace.config.budget.run_usd if budget is None else budget)
    request = Request(messages, 1024 + 900 * n, "tasks", temperature=0.7, schema=Proposal, scope=run.id)
    async with workspace.gateway(run=run.id, budget=run.budget) as gateway:
        await gateway.preflight([drafter])
        try:
            proposal = await ask(gateway, drafter, request, _read)
        except (UnusableReply, CallFailed) as error:
            raise UserError(f"{drafter} proposed nothing: {str(error).rstrip('.')}.", hint="Try again.") from error
    name = slug(capability or proposal.capability)
    if catalog.capability(name) is None:
        catalog.add(CapabilitySpec(capability=name, description=proposal.description))
    known = {spec.name for spec in existing}
    return [_write(catalog, name, task, known) for task in proposal.tasks[:n]]


def _read(reply: str) -> Proposal:
    proposal = as_json(Proposal)(reply)
    if not proposal.tasks:
        raise ValueError("it has no tasks")
    return proposal


def spec_of(capability: str, proposed: ProposedTask) -> TaskSpec:
    return TaskSpec(
        capability=capability,
        task=slug(proposed.task),
        axes={axis.name: tuple(axis.values) for axis in proposed.axes},
        **proposed.model_dump(exclude={"task", "axes", "overlaps"}),
    )


def _write(catalog: Catalog, capability: str, proposed: ProposedTask, known: set[str]) -> NewTask:
    spec = spec_of(capability, proposed)
    overlaps = {name: "It has the same name." for name in sorted(known) if name.partition("/")[2] == spec.task}
    overlaps |= {each.existing_task: each.difference for each in proposed.overlaps if each.existing_task in known}
    path = None if catalog.find(capability, spec.task) else catalog.add(spec)
    return NewTask(capability=capability, task=spec.task, path=path, overlaps=overlaps)


def slug(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")[:60] or "unnamed"
