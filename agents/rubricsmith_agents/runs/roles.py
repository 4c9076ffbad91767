"""Which models a run will call, and what is unsound about that choice."""

from collections.abc import Iterable

from rubricsmith.config.settings import Config, RoleName
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.gates.critics import second_critic
from rubricsmith.scoring.jury import family_of
from rubricsmith.store import candidates, revisions
from rubricsmith.workspace import Workspace
from rubricsmith_agents.drafting.small import plain_instead
from rubricsmith_agents.orders import AnyOrder, Generation, Rewriting
from rubricsmith_agents.runs.aims import targets_of


def tasks_of(workspace: Workspace, order: AnyOrder) -> list[TaskSpec]:
    if isinstance(order, Generation):
        names = {(quota.capability, quota.task) for quota in order.quotas}
    else:
        with workspace.database.snapshot() as connection:
            names = {(row.capability, row.task) for row in (candidates.row_of(connection, id) for id in order.ids)}
    return [workspace.catalog.get(*name) for name in sorted(names)]


def models_for(workspace: Workspace, order: AnyOrder) -> list[str]:
    """Raises if a role that the run needs is empty."""
    tasks, config = tasks_of(workspace, order), workspace.config
    names = models_for_tasks(workspace, tasks, drafting=isinstance(order, Rewriting))
    if targets := targets_of(workspace, order):
        judged = any(task.scoring != "verifiers" for task in tasks)
        names += [*targets, *(config.role("judges") if judged else config.roles.judges), *config.roles.critics]
    return list(dict.fromkeys(names))


def models_for_tasks(workspace: Workspace, tasks: Iterable[TaskSpec], *, drafting: bool) -> list[str]:
    config = workspace.config
    roles = _roles(config, tasks, drafting=drafting)
    embedder = [name for name in [config.roles.embedder] if name and config.models[name].provider != "embedded"]
    seconds = [second_critic(config, critic) for critic in config.roles.critics if "critics" in roles]
    others = [*filter(None, seconds), *(config.roles.quick_judges if "judges" in roles else ()), *embedder]
    return list(dict.fromkeys([*(name for role in roles for name in config.role(role)), *others]))


def models_given_tools(workspace: Workspace, order: AnyOrder) -> tuple[str, ...]:
    """The panel and the targets, if the run will have them answer an instance with tools."""
    config, every_task = workspace.config, tasks_of(workspace, order)
    with_a_panel = [task for task in every_task if task.gates_over(config.gates).panel]
    answering = [(config.roles.panel, with_a_panel), (targets_of(workspace, order), every_task)]
    return tuple(name for names, tasks in answering if names and _has_tools(workspace, order, tasks) for name in names)


def _has_tools(workspace: Workspace, order: AnyOrder, specs: Iterable[TaskSpec]) -> bool:
    config, tasks = workspace.config, {task.name: task for task in specs}
    # A small drafter writes no tools, whatever the task asks for.
    drafts_shapes = isinstance(order, Generation) and not all(config.models[n].is_small for n in config.roles.drafters)
    if drafts_shapes and any("tools" in task.shape for task in tasks.values()):
        return True
    # A localized instance has its original's tools.
    ids = [quota.source.id for quota in order.quotas if quota.source] if isinstance(order, Generation) else order.ids
    with workspace.database.snapshot() as connection:
        for candidate in (candidates.get(connection, id) for id in dict.fromkeys(ids) if tasks):
            if f"{candidate.capability}/{candidate.task}" in tasks:
                number = candidate.revision
                draft = revisions.one(connection, candidate.id, number).content if number else candidate.origin.given
                if draft and draft.uses_tools:
                    return True
    return False


def drafter_warnings(workspace: Workspace, order: AnyOrder) -> list[str]:
    config = workspace.config
    if not isinstance(order, Generation) or not any(config.models[name].is_small for name in config.roles.drafters):
        return []
    return [warning for task in tasks_of(workspace, order) if (warning := plain_instead(task))]


def jury_warnings(workspace: Workspace, order: AnyOrder) -> list[str]:
    config = workspace.config
    if "panel" not in _roles(config, tasks_of(workspace, order), drafting=False):
        return []
    families = {family_of(config.models[name]) for name in config.roles.judges}
    favoured = [name for name in config.roles.panel if families == {family_of(config.models[name])}]
    if not favoured:
        return []
    return [
        f"Only their own family judges {', '.join(favoured)}, and judges favour their own. Add a judge from another."
    ]


def critic_warnings(workspace: Workspace, order: AnyOrder) -> list[str]:
    config = workspace.config
    verifies = any(task.gates_over(config.gates).verify for task in tasks_of(workspace, order))
    alone = [name for name in config.roles.critics if not (second_critic(config, name) or config.models[name].is_small)]
    if not (verifies and alone):
        return []
    return [
        f"No other model can confirm what {alone[0]} finds, so it can only warn. Add a second critic under [roles]."
    ]


def _roles(config: Config, tasks: Iterable[TaskSpec], *, drafting: bool) -> list[RoleName]:
    gates = [task.gates_over(config.gates) for task in tasks]
    needed: dict[RoleName, bool] = {
        "drafters": drafting,
        "critics": any(each.verify or each.probe for each in gates),
        "panel": any(each.panel for each in gates),
        "judges": any(each.probe or each.panel for each in gates),
    }
    return [role for role, is_needed in needed.items() if is_needed]
