"""Proposes tasks for questions that came with none."""

import math
from collections.abc import Sequence

from rubricsmith.domain.messages import Request
from rubricsmith.domain.phrasing import shortened
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.files.catalog import Catalog
from rubricsmith.models.failures import BudgetExhausted, CallFailed
from rubricsmith.models.gateway import Gateway
from rubricsmith.scoring.asking import UnusableReply, as_json, ask
from rubricsmith.stats import topics
from rubricsmith.workspace import Workspace
from rubricsmith_agents.drafting.proposals import MOST_TASKS, Proposal, ProposedTask, slug, spec_of

FEWEST_FOR_A_TASK = 5
_SHOWN = 8


async def tasks_for(
    workspace: Workspace, gateway: Gateway, capability: str, questions: Sequence[str], vectors: topics.Vectors
) -> list[TaskSpec]:
    """A task for each question. Topics make the groups, and a capable drafter says what each measures."""
    count = min(max(round(math.sqrt(len(questions) / 4)), 1), MOST_TASKS)
    labels = topics.group(vectors, count)
    groups = [[index for index, own in enumerate(labels) if own == label] for label in range(labels.max() + 1)]
    shown = [
        [questions[n] for n in topics.most_typical(vectors, own)[:: math.ceil(len(own) / _SHOWN)]] for own in groups
    ]
    proposed = await _described(workspace, gateway, capability, shown)
    specs: list[TaskSpec] = []
    for number, words in enumerate(topics.keywords(questions, groups)):
        spec = spec_of(capability, proposed[number]) if proposed else _from_keywords(capability, words)
        specs.append(_settled(spec, workspace.catalog, specs))
    return [specs[label] for label in labels]


async def _described(
    workspace: Workspace, gateway: Gateway, capability: str, groups: list[list[str]]
) -> list[ProposedTask]:
    """Empty if no model could do it, which is no reason to lose the import: a person edits these anyway."""
    drafter = workspace.config.role("drafters")[0]
    if workspace.config.models[drafter].is_small:
        return []

    def read(reply: str) -> list[ProposedTask]:
        tasks = as_json(Proposal)(reply).tasks
        if len(tasks) != len(groups):
            raise ValueError(f"it has {len(tasks)} tasks for {len(groups)} groups")
        return tasks

    examples = [[shortened(question, 600) for question in group] for group in groups]
    messages = workspace.prompts.render(
        "tasks/propose", description="", groups=examples, count=len(groups), capability=capability, existing=[]
    )
    request = Request(messages, 1024 + 900 * len(groups), "tasks", temperature=0.3, schema=Proposal)
    try:
        return await ask(gateway, drafter, request, read)
    except (UnusableReply, CallFailed, BudgetExhausted):
        return []


def _from_keywords(capability: str, words: Sequence[str]) -> TaskSpec:
    return TaskSpec(
        capability=capability,
        task=slug(" ".join(words) or "questions"),
        measures=f"Answer a user's request correctly and helpfully, on subjects such as {', '.join(words) or 'these'}.",
        input_requirements=(),
        answer_kind="open",
        axes={},
        rubric_guidance="",
    )


def _settled(spec: TaskSpec, catalog: Catalog, others: Sequence[TaskSpec]) -> TaskSpec:
    name, number = spec.task, 1
    while catalog.find(spec.capability, name) or any(other.task == name for other in others):
        name = f"{spec.task}_{(number := number + 1)}"
    # The drafter saw only a few of the questions, and a rubric suits them all.
    return spec.model_copy(update={"task": name, "scoring": "rubric"})
