"""Distils guidelines from what reviewers have said and changed. It adopts none."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from rubricsmith.domain.guidelines import Guideline
from rubricsmith.domain.languages import base_language
from rubricsmith.domain.messages import Request
from rubricsmith.domain.phrasing import shortened
from rubricsmith.domain.records import Record
from rubricsmith.errors import UserError
from rubricsmith.models.failures import CallFailed
from rubricsmith.scoring.asking import UnusableReply, as_json, ask
from rubricsmith.store import feedback
from rubricsmith.store.candidates import Filter
from rubricsmith.workspace import Workspace
from rubricsmith_agents.drafting.backgrounds import differences
from rubricsmith_agents.runs.execution import new_run

_MOST_DECISIONS, _EDITS_EACH = 150, 2


class Support(Record):
    """One decision that a suggestion rests on."""

    id: str
    kind: Literal["rejection", "note", "edit"]
    text: str


class Suggestion(Guideline):
    support: tuple[Support, ...]


class _Proposed(BaseModel):
    text: str
    decisions: list[int]
    reach: Literal["task", "capability", "benchmark"]
    about_language: bool


class Proposals(BaseModel):
    analysis: str
    guidelines: list[_Proposed]


async def suggest_guidelines(workspace: Workspace, *, budget: float | None = None) -> list[Suggestion]:
    """Rules that would have spared reviewers their latest rejections, notes and edits; the best supported first."""
    adopted = workspace.guidelines.all()
    decided = await asyncio.to_thread(_decisions, workspace)
    if not decided:
        return []
    config = workspace.config
    model = next(
        (name for name in config.role("drafters") + config.roles.critics if not config.models[name].is_small), ""
    )
    if not model:
        hint = "Configure a stronger one, or write them yourself with `rubricsmith guidelines add`."
        raise UserError("The drafters and critics are too small to suggest guidelines.", hint=hint)
    messages = workspace.prompts.render("guidelines/suggest", decisions=decided, adopted=adopted)
    run = new_run(workspace, "guidelines suggest", budget)
    async with workspace.gateway(run=run.id, budget=run.budget) as gateway:
        await gateway.preflight([model])
        try:
            request = Request(messages, 4096, "guidelines", temperature=0.0, schema=Proposals)
            proposals = await ask(gateway, model, request, as_json(Proposals))
        except (UnusableReply, CallFailed) as error:
            raise UserError(f"{model} suggested nothing: {str(error).rstrip('.')}.", hint="Try again.") from error
    suggestions: list[Suggestion] = []
    for proposed in proposals.guidelines:
        new = _scoped(proposed, decided)
        if new and not any(map(new.repeats, (*adopted, *suggestions))):
            suggestions.append(new)
    return sorted(suggestions, key=lambda each: -len(each.support))


def _decisions(workspace: Workspace) -> list[tuple[feedback.Remark, Support]]:
    workspace.releases.settle_private_split()
    with workspace.database.snapshot() as connection:
        remarks = feedback.rejections(connection, Filter(), _MOST_DECISIONS)
        remarks += feedback.changes(connection, Filter(), _MOST_DECISIONS)
    return [(each, _support(each)) for each in sorted(remarks, key=lambda each: each.at)[-_MOST_DECISIONS:]]


def _support(remark: feedback.Remark) -> Support:
    if remark.text or not (remark.before and remark.after):
        return Support(id=remark.id, kind="note" if remark.after else "rejection", text=shortened(remark.text, 600))
    edits = list(differences(remark.before, remark.after))[:_EDITS_EACH]
    text = " ".join(f"In {edit.field}, “{edit.before}” became “{edit.after}”." for edit in edits)
    return Support(id=remark.id, kind="edit", text=text)


def _scoped(proposed: _Proposed, decided: Sequence[tuple[feedback.Remark, Support]]) -> Suggestion | None:
    """The model says how far a rule reaches, and the decisions say where, so no task or language is made up."""
    cited = [decided[number - 1] for number in dict.fromkeys(proposed.decisions) if 1 <= number <= len(decided)]
    if not cited:
        return None
    places = {
        "task": {f"{remark.capability}/{remark.task}" for remark, _ in cited},
        "capability": {remark.capability for remark, _ in cited},
    }
    reaches = {"task": ("task", "capability"), "capability": ("capability",), "benchmark": ()}[proposed.reach]
    task = next((min(places[reach]) for reach in reaches if len(places[reach]) == 1), None)
    tags = {remark.language for remark, _ in cited}
    tags = tags if len(tags) == 1 else set(map(base_language, tags))
    language = min(tags) if proposed.about_language and len(tags) == 1 else None
    try:
        return Suggestion(text=proposed.text, task=task, language=language, support=tuple(each for _, each in cited))
    except ValueError:
        return None
