import asyncio
from collections.abc import Iterator, Sequence
from typing import Annotated

from cyclopts import App, Parameter
from rich.console import Group
from rich.text import Text

import rubricsmith_agents as agents
from rubricsmith.domain import TaskSpec
from rubricsmith.errors import NoWorkspace, UserError
from rubricsmith.files import Catalog, dump_yaml
from rubricsmith.reporting import RunFault
from rubricsmith_tui.cli import context, run_view
from rubricsmith_tui.cli.options import Budget, Languages, Sources
from rubricsmith_tui.text import plain

command = App(name="tasks", help="List, show, propose and pilot task specifications.")

Number = Annotated[int, Parameter(name=["-n", "--number"])]


@command.command(name="list")
def list_(*capabilities: str) -> None:
    """List the built-in tasks and the workspace's own.

    Args:
        capabilities: Only the tasks of these.
    """
    catalog = _catalog()
    specs = catalog.select(capabilities) or catalog.all()
    rows = [
        {
            **spec.model_dump(include={"capability", "task", "measures", "answer_kind"}),
            **_shape(spec),
            "built_in": (spec.capability, spec.task) not in catalog.own,
        }
        for spec in specs
    ]
    context.emit_lines(rows, lambda: _lines(specs))


@command.command
def show(task: str, /) -> None:
    """Print a specification as YAML. Saved under tasks/ and edited, it replaces the built-in one.

    Args:
        task: CAPABILITY/TASK, or the task's name alone.
    """
    spec, *others = _catalog().select([task])
    if others:
        raise UserError(f"{task} is a capability.", hint=f"`rubricsmith tasks list {task}` lists its tasks.")
    context.emit(
        spec.model_dump(mode="json") | _shape(spec),
        dump_yaml(spec.model_dump(mode="json", exclude_unset=True)).rstrip(),
    )


@command.command
def new(
    description: str = "",
    /,
    *,
    source: Sources = (),
    n: Number = 3,
    capability: str | None = None,
    budget: Budget = None,
) -> None:
    """Have the first drafter propose a capability and its tasks, and write them under tasks/ for you to edit.

    Args:
        description: What you want to measure, in your own words.
        source: Documents, or folders of them, that the tasks should be about.
        n: How many tasks to propose.
        capability: Put them under this capability.
    """
    workspace = context.open_workspace()
    with context.stderr.status("Asking for a proposal"):
        proposed = asyncio.run(
            agents.propose_tasks(workspace, description, n, sources=source, capability=capability, budget=budget)
        )
    lines = []
    for task in proposed:
        outcome = task.path.relative_to(workspace.root) if task.path else "exists already, and was left as it is"
        lines += [
            f"{task.capability}/{task.task}: {outcome}",
            *(f"  overlaps {name}: {how}" for name, how in task.overlaps.items()),
        ]
    context.emit([task.model_dump(mode="json") for task in proposed], "\n".join(lines))
    name = proposed[0].capability
    generate = f"`rubricsmith generate {name} -n 12{' --source …' * bool(source)}`"
    context.say(f"Read and edit them. Then `rubricsmith tasks pilot {name}`, or {generate}.")


@command.command
def pilot(task: str, /, *, attempts: int = 3, language: Languages = (), budget: Budget = None) -> int:
    """Try a specification on a few candidates, and report what failed.

    Args:
        task: A CAPABILITY or a CAPABILITY/TASK.
        attempts: Drafts for each task.
    """
    workspace = context.open_workspace()
    total = attempts * len(workspace.catalog.select([task]))
    result = run_view.watch(
        lambda show: agents.generate(
            workspace,
            task,
            total,
            languages=language,
            oversample=1,
            max_attempts=total,
            budget=budget,
            on_progress=show,
        )
    )
    faults = workspace.faults_in_run(result.run or "")
    value = {
        **result.model_dump(mode="json", exclude={"findings"}),
        "findings": [fault.model_dump() for fault in faults],
    }
    context.emit(value, lambda: Group(run_view.summary(result), *_report(faults)))
    survived = result.counts.keys() & {"ready", "flagged"}
    return run_view.advise(result.model_copy(update={"shortfall": None}) if survived else result)


def _catalog() -> Catalog:
    try:
        return context.open_workspace().catalog
    except NoWorkspace:
        return Catalog(context.invocation.directory / "tasks")


def _shape(spec: TaskSpec) -> dict[str, object]:
    return {"shape": list(spec.shape), "scoring": spec.scoring}


def _lines(specs: Sequence[TaskSpec]) -> Iterator[Text]:
    width = max(len(spec.name) for spec in specs)
    return (plain(spec.name.ljust(width + 2)) + plain(" ".join(spec.measures.split()), "dim") for spec in specs)


def _report(faults: Sequence[RunFault]) -> Iterator[Text]:
    """Faults that a revision put right are listed too, since each shows where the specification was not enough."""
    by_check: dict[tuple[str, str], list[RunFault]] = {}
    for fault in faults:
        by_check.setdefault((fault.task, fault.check), []).append(fault)
    for (task, check), found in sorted(by_check.items(), key=lambda item: (item[0][0], -len(item[1]))):
        yield Text.assemble("\n", plain(f"{task}: {check}", "bold"), f" ×{len(found)}")
        for fault in found[:3]:
            yield plain(f"  {fault.id}, revision {fault.revision}: {fault.message}")
    if not faults:
        yield Text("No check failed on any draft.")
