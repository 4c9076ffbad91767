"""Turning what a reviewer has said into a guideline, and holding what waits to it."""

import asyncio
from asyncio import to_thread
from collections.abc import Awaitable

import rubricsmith_agents as agents
from rubricsmith.domain import GUIDELINES_FILE, Candidate, Guideline, base_language, counted, dollars
from rubricsmith.errors import UserError
from rubricsmith_tui.review.controller import Controller
from rubricsmith_tui.review.dialogs.questions import Confirm, Prompt

_JOB = "guidelines"


async def add_guideline(controller: Controller) -> None:
    workspace, dossier = controller.workspace, controller.dossier
    said = controller.said
    if said is None and dossier and dossier.objections:
        said = dossier.objections[-1].reason, [dossier.candidate]
    text, about = said or ("", [])
    hint = "What must every draft do, or avoid?"
    if any(each.private for each in about):
        text, hint = "", "That candidate is private: say the rule in general words."
    typed = await controller.app.ask(Prompt("New guideline", hint, value=text, required="Type the rule."))
    if not typed:
        return
    # So that n brings the words back if they are refused.
    controller.said = typed, [each for each in about if not each.private]
    scopes = _scopes([*about, *([dossier.candidate] if dossier else [])])
    choice = await controller.app.ask(
        Prompt(
            "Where does it apply?",
            "Pick one",
            suggestions=dict.fromkeys(scopes, ""),
            required="Pick one.",
            only_suggestions=True,
        )
    )
    if not choice:
        return
    scope = scopes[choice]
    await to_thread(workspace.add_guideline, typed, task=scope.task, language=scope.language)
    controller.said = None
    added = f"Added to {GUIDELINES_FILE}, for {choice}."
    controller.tell(added, "green")
    expected = await to_thread(lambda: agents.estimate_enforcement(workspace))
    details = (
        "Those that break a guideline are revised, unless a person wrote, edited or voted on them.",
        f"The check takes {counted(expected.calls, 'call')} ({dollars(expected.cost_usd)}; "
        f"{dollars(expected.high_usd)} if all are revised).",
    )
    if expected.attempts:
        if await controller.app.ask(Confirm(f"Recheck {counted(expected.attempts, 'waiting candidate')}?", *details)):
            await controller.jobs.stop(_JOB)
            job = controller.jobs.start(_JOB, "rechecking", lambda: _enforce(controller))
            controller.app.run_worker(_report(controller, job))
            controller.tell("Rechecking; you can go on meanwhile.", "blue")
        else:
            controller.tell("Added. `rubricsmith recheck --guidelines` rechecks them later.", "green")
    if controller.id:
        await controller.refresh_evidence(controller.id)


def _scopes(candidates: list[Candidate]) -> dict[str, Guideline]:
    """By their names: first those of the candidate that was spoken of, the narrowest task first."""
    places: list[tuple[str | None, str | None]] = []
    for each in candidates:
        task, languages = f"{each.capability}/{each.task}", dict.fromkeys((base_language(each.language), each.language))
        places += [(task, None), (each.capability, None), (None, None), *((None, tag) for tag in languages)]
        places += [(task, base_language(each.language))]
    scopes = (Guideline(text="-", task=task, language=tag) for task, tag in dict.fromkeys([*places, (None, None)]))
    return {each.scope: each for each in scopes}


async def _enforce(controller: Controller) -> None:
    if shortfall := (await agents.enforce_guidelines(controller.workspace)).shortfall:
        raise UserError(shortfall)


async def _report(controller: Controller, job: Awaitable[None]) -> None:
    (failure,) = await asyncio.gather(job, return_exceptions=True)
    if isinstance(failure, Exception):
        controller.app.complain(UserError(f"The recheck stopped short: {failure}"))
    elif failure is None:
        controller.app.notify("What waits has been checked against the guidelines.", markup=False)

    async def refresh() -> None:
        if id := controller.id:
            await controller.refresh_evidence(id)
            if (await to_thread(controller.workspace.candidate, id)).revision != controller.shown.candidate.revision:
                controller.tell(f"{id} has been revised since you opened it. c shows the new text.", "yellow")
        controller.show_queue()

    controller.app.perform(refresh)
