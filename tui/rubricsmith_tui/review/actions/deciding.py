"""Approving, rejecting, skipping, scoring and undoing."""

from asyncio import to_thread
from collections import Counter
from collections.abc import Sequence

from rubricsmith.domain import EVERYTHING, Candidate, counted, shortened
from rubricsmith.errors import OverrideNeeded, UserError
from rubricsmith.review import REPLACED, Dossier, recent_reasons, replaced_by
from rubricsmith_tui.review.candidate_pages import BLIND_PAGE
from rubricsmith_tui.review.controller import Controller
from rubricsmith_tui.review.dialogs.questions import Confirm, Prompt
from rubricsmith_tui.views.parts import in_words, one_line

_USUAL_REASONS = (
    "The reference is wrong",
    "The rubric does not fit the input",
    "The input is unclear or unsolvable",
    "It does not exercise the task",
    "It is too easy",
    "It is too like another instance",
)


async def approve(controller: Controller) -> None:
    dossier = controller.shown
    seen = dossier.candidate
    if seen.status == "approved" and not seen.queued:
        controller.tell(f"{seen.id} is already approved.")
        return
    try:
        (approved,) = await to_thread(controller.session.approve, [seen])
    except OverrideNeeded:
        if not await controller.app.ask(Confirm(f"Approve {seen.id} anyway?", *_objections(controller, dossier))):
            return
        (approved,) = await to_thread(controller.session.approve, [seen], force=True)
    if approved.queued:
        controller.tell(
            f"✓ Your approval of {seen.id} is recorded; it waits for another reviewer.", "cyan", undoable=True
        )
    else:
        controller.tell(f"✓ Approved {seen.id} as {approved.instance_id}.", "green", undoable=True)
    await _offer_to_retire(controller, [approved])
    await controller.move_on()


async def _offer_to_retire(controller: Controller, approved: Sequence[Candidate]) -> None:
    if not any(each.origin.succeeds for each in approved):
        return
    if not (old := await to_thread(replaced_by, controller.workspace.database, approved)):
        return
    named = old[0].instance_id if len(old) == 1 else counted(len(old), "instance")
    if await controller.app.ask(Confirm(f"Retire {named}?", "A harder successor is now approved.")):
        await to_thread(controller.session.reject, old, REPLACED)
        controller.tell(f"✓ Approved, and retired {named}.", "green", undoable=True)


async def reject(controller: Controller) -> None:
    seen = controller.shown.candidate
    if seen.status == "retired" or controller.session.name in controller.shown.rejected_by:
        raise UserError(f"{seen.id} is already retired." if seen.status == "retired" else "You rejected it already.")
    if controller.shown.pending_edit:
        await _turn_down_edit(controller)
        return
    title = f"Retire {seen.instance_id} from the benchmark" if seen.status == "approved" else f"Reject {seen.id}"
    if reason := await _ask_reason(controller, title):
        (decided,) = await to_thread(controller.session.reject, [seen], reason)
        outcome = "Disputed" if decided.disputed else decided.status.capitalize()
        controller.said = reason, [seen]
        controller.tell(f"✗ {outcome} {seen.id}: {one_line(reason)}", "red", undoable=True, teachable=True)
        await controller.move_on()


async def _turn_down_edit(controller: Controller) -> None:
    dossier = controller.shown
    if reason := await _ask_reason(controller, f"Turn down the edit of {dossier.candidate.instance_id}"):
        await to_thread(controller.session.turn_down_edit, dossier, reason)
        controller.tell(f"✗ {dossier.candidate.instance_id} keeps its approved text.", "red", undoable=True)
        await controller.move_on()


async def skip(controller: Controller) -> None:
    seen = controller.shown.candidate
    await to_thread(controller.session.skip, seen)
    await controller.move_on(skipped=True)
    controller.tell(
        f"Skipped {seen.id}{', but nothing else is free' if controller.id == seen.id else ''}.", undoable=True
    )


async def approve_all(controller: Controller) -> None:
    seen = [
        each for each in await _everything(controller) if each.revision and (each.queued or each.status != "approved")
    ]
    doubtful = sum(each.status != "ready" for each in seen)
    warning = f"{doubtful:,} of them are not ready; each finding that you override is recorded." if doubtful else ""
    if await controller.app.ask(
        Confirm(f"Approve {counted(len(_some(seen)), 'candidate')}?", _scope(controller, seen), warning)
    ):
        controller.tell("Approving…")
        approved = await to_thread(controller.session.approve, seen, force=bool(doubtful))
        waiting = sum(each.queued for each in approved)
        others = f"; another reviewer must still approve {waiting:,}" if waiting else ""
        controller.tell(f"✓ Approved {counted(len(seen), 'candidate')}{others}.", "green", undoable=True)
        await _offer_to_retire(controller, approved)
        await controller.start_over(controller.query)


async def reject_all(controller: Controller) -> None:
    """Instances are retired in bulk only under a filter that asks for the approved."""
    retiring = controller.query.status == "approved"
    seen = _some(
        [
            each
            for each in await _everything(controller)
            if retiring or each.status not in ("approved", "rejected", "retired")
        ]
    )
    question = f"Retire {counted(len(seen), 'instance')}" if retiring else f"Reject {counted(len(seen), 'candidate')}"
    reason = await _ask_reason(controller, question)
    if reason is None:
        return
    if await controller.app.ask(Confirm(f"{question}?", _scope(controller, seen), f"Reason: {reason}")):
        await to_thread(controller.session.reject, seen, reason)
        controller.said = reason, seen
        controller.tell(
            f"✗ {'Retired' if retiring else 'Rejected'} {len(seen):,}.", "red", undoable=True, teachable=True
        )
        await controller.start_over(controller.query)


async def undo(controller: Controller) -> None:
    last = await to_thread(controller.session.last_step)
    if last is None and not (controller.dossier and controller.dossier.decisions):
        controller.tell("There is nothing to undo.")
        return
    if last and last.action in ("edit", "revision"):
        await controller.call_off(last.after[0].id)
    step = await to_thread(controller.session.undo, controller.dossier)
    first = step.after[0].id
    controller.tell(
        f"Undid the {step.action} of {first if len(step.after) == 1 else counted(len(step.after), 'candidate')}."
    )
    await controller.read_queue()
    if not await controller.open([first], EVERYTHING):
        controller.show_queue()


async def score(controller: Controller, score: int) -> None:
    if not controller.scoring_blind:
        controller.tell(
            "There is nothing to score blind here." if controller.blind else "Press b to score answers blind."
        )
        return
    if BLIND_PAGE in controller.screen.panes.showing:
        await to_thread(controller.session.score, controller.shown, controller.scorecard.remaining[0], score)
        await controller.show(controller.shown)
        controller.tell(f"You gave it {score}.", undoable=True)
    else:
        controller.tell("This is the answer to score.")
    await controller.screen.panes.open(BLIND_PAGE if controller.scoring_blind else "Evidence")


async def _everything(controller: Controller) -> list[Candidate]:
    return await to_thread(controller.session.everything_in, controller.query)


def _some(seen: list[Candidate]) -> list[Candidate]:
    if not seen:
        raise UserError("That applies to none of these candidates.", hint="Press f to pick another filter.")
    return seen


def _scope(controller: Controller, seen: Sequence[Candidate]) -> str:
    statuses = ", ".join(f"{number:,} {status}" for status, number in Counter(each.status for each in seen).items())
    return f"{f'Matching {controller.query}' if str(controller.query) else 'Your whole queue'}: {statuses}."


def _objections(controller: Controller, dossier: Dossier) -> list[str]:
    status = dossier.candidate.status
    lines = [f"It is {status}."] if status in ("rejected", "retired", "running", "incomplete") else []
    if controller.scoring_blind:
        lines.append("It has not passed the gates.")
    else:
        lines += [f"{in_words(f.check)}: {shortened(one_line(f.message), 130)}" for f in dossier.assessment.faults[:4]]
    return [*lines, " ", "The override is recorded under your name."]


async def _ask_reason(controller: Controller, title: str) -> str | None:
    recent = await to_thread(recent_reasons, controller.workspace.database)
    suggestions = dict.fromkeys(recent[:20], "used before") | {
        each: "" for each in _USUAL_REASONS if each not in recent
    }
    hint = "What is wrong? The task's next drafts learn from it."
    return await controller.app.ask(
        Prompt(title, hint, suggestions=suggestions, required="Type a reason, or pick one.")
    )
