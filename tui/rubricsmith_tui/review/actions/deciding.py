"""Approving, rejecting, skipping, scoring and undoing."""

from asyncio import to_thread
from collections import Counter
from collections.abc import Sequence

from rubricsmith.candidates import Candidate
from rubricsmith.dossier import Dossier
from rubricsmith.errors import OverrideNeeded, UserError
from rubricsmith.phrasing import counted, shortened
from rubricsmith.review.choices import recent_reasons
from rubricsmith.review.query import EVERYTHING
from rubricsmith_tui.review.desk import Desk
from rubricsmith_tui.review.dialogs.confirm import Confirm
from rubricsmith_tui.review.dialogs.prompt import Prompt
from rubricsmith_tui.review.sheet import BLIND_PAGE
from rubricsmith_tui.views.parts import in_words, one_line

_USUAL_REASONS = (
    "The reference is wrong",
    "The rubric does not fit the input",
    "The input is unclear or unsolvable",
    "It does not exercise the task",
    "It is too easy",
    "It is too like another instance",
)


async def approve(desk: Desk) -> None:
    dossier = desk.shown
    seen = dossier.candidate
    if seen.status == "approved" and not seen.queued:
        desk.tell(f"{seen.id} is already approved.")
        return
    try:
        (approved,) = await to_thread(desk.session.approve, [seen])
    except OverrideNeeded:
        if not await desk.app.ask(Confirm(f"Approve {seen.id} anyway?", *_objections(desk, dossier))):
            return
        (approved,) = await to_thread(desk.session.approve, [seen], force=True)
    if approved.queued:
        desk.tell(f"✓ Your approval of {seen.id} is recorded; it waits for another reviewer.", "cyan", undoable=True)
    else:
        desk.tell(f"✓ Approved {seen.id} as {approved.instance_id}.", "green", undoable=True)
    await desk.move_on()


async def reject(desk: Desk) -> None:
    seen = desk.shown.candidate
    if seen.status == "retired" or desk.session.name in desk.shown.rejected_by:
        raise UserError(f"{seen.id} is already retired." if seen.status == "retired" else "You rejected it already.")
    if desk.shown.pending_edit:
        await _turn_down_edit(desk)
        return
    title = f"Retire {seen.instance_id} from the benchmark" if seen.status == "approved" else f"Reject {seen.id}"
    if reason := await _ask_reason(desk, title):
        (decided,) = await to_thread(desk.session.reject, [seen], reason)
        outcome = "Disputed" if decided.disputed else decided.status.capitalize()
        desk.tell(f"✗ {outcome} {seen.id}: {shortened(one_line(reason), 48)}", "red", undoable=True)
        await desk.move_on()


async def _turn_down_edit(desk: Desk) -> None:
    dossier = desk.shown
    if reason := await _ask_reason(desk, f"Turn down the edit of {dossier.candidate.instance_id}"):
        await to_thread(desk.session.turn_down_edit, dossier, reason)
        desk.tell(f"✗ {dossier.candidate.instance_id} keeps its approved text.", "red", undoable=True)
        await desk.move_on()


async def skip(desk: Desk) -> None:
    seen = desk.shown.candidate
    await to_thread(desk.session.skip, seen)
    await desk.move_on(skipped=True)
    desk.tell(f"Skipped {seen.id}{', but nothing else is free' if desk.id == seen.id else ''}.", undoable=True)


async def approve_all(desk: Desk) -> None:
    seen = [each for each in await _everything(desk) if each.queued or each.status != "approved"]
    doubtful = sum(each.status != "ready" for each in seen)
    warning = f"{doubtful:,} of them are not ready; each finding that you override is recorded." if doubtful else ""
    if await desk.app.ask(Confirm(f"Approve {counted(len(_some(seen)), 'candidate')}?", _scope(desk, seen), warning)):
        desk.tell("Approving…")
        waiting = sum(each.queued for each in await to_thread(desk.session.approve, seen, force=bool(doubtful)))
        others = f"; another reviewer must still approve {waiting:,}" if waiting else ""
        desk.tell(f"✓ Approved {counted(len(seen), 'candidate')}{others}.", "green", undoable=True)
        await desk.start_over(desk.query)


async def reject_all(desk: Desk) -> None:
    """Instances are retired in bulk only under a filter that asks for the approved."""
    retiring = desk.query.status == "approved"
    seen = _some(
        [each for each in await _everything(desk) if retiring or each.status not in ("approved", "rejected", "retired")]
    )
    question = f"Retire {counted(len(seen), 'instance')}" if retiring else f"Reject {counted(len(seen), 'candidate')}"
    reason = await _ask_reason(desk, question)
    if reason is None:
        return
    if await desk.app.ask(Confirm(f"{question}?", _scope(desk, seen), f"Reason: {reason}")):
        await to_thread(desk.session.reject, seen, reason)
        desk.tell(f"✗ {'Retired' if retiring else 'Rejected'} {len(seen):,}.", "red", undoable=True)
        await desk.start_over(desk.query)


async def undo(desk: Desk) -> None:
    last = desk.session.steps.last
    if last is None and not (desk.dossier and desk.dossier.decisions):
        desk.tell("There is nothing to undo.")
        return
    if last and last.action in ("edit", "revision"):
        await desk.call_off(last.after[0].id)
    step = await to_thread(desk.session.undo, desk.dossier)
    first = step.after[0].id
    desk.tell(f"Undid the {step.action} of {first if len(step.after) == 1 else counted(len(step.after), 'candidate')}.")
    await desk.read_queue()
    if not await desk.open([first], EVERYTHING):
        desk.show_queue()


async def score(desk: Desk, score: int) -> None:
    if not desk.scoring_blind:
        desk.tell("There is nothing to score blind here." if desk.blind else "Press b to score answers blind.")
        return
    if BLIND_PAGE in desk.screen.spread.showing:
        await to_thread(desk.session.blind.score, desk.shown, desk.scorecard.remaining[0], score)
        await desk.show(desk.shown)
        desk.tell(f"You gave it {score}.", undoable=True)
    else:
        desk.tell("This is the answer to score.")
    await desk.screen.spread.open(BLIND_PAGE if desk.scoring_blind else "Evidence")


async def _everything(desk: Desk) -> list[Candidate]:
    return await to_thread(desk.session.everything_in, desk.query)


def _some(seen: list[Candidate]) -> list[Candidate]:
    if not seen:
        raise UserError("That applies to none of these candidates.", hint="Press f to pick another filter.")
    return seen


def _scope(desk: Desk, seen: Sequence[Candidate]) -> str:
    statuses = ", ".join(f"{number:,} {status}" for status, number in Counter(each.status for each in seen).items())
    return f"{f'Matching {desk.query}' if str(desk.query) else 'Your whole queue'}: {statuses}."


def _objections(desk: Desk, dossier: Dossier) -> list[str]:
    status = dossier.candidate.status
    lines = [f"It is {status}."] if status in ("rejected", "retired", "running", "incomplete") else []
    if desk.scoring_blind:
        lines.append("It has not passed the gates.")
    else:
        lines += [f"{in_words(f.check)}: {shortened(one_line(f.message), 130)}" for f in dossier.assessment.faults[:4]]
    return [*lines, " ", "The override is recorded under your name."]


async def _ask_reason(desk: Desk, title: str) -> str | None:
    recent = await to_thread(recent_reasons, desk.session.workspace)
    suggestions = dict.fromkeys(recent[:20], "used before") | {
        each: "" for each in _USUAL_REASONS if each not in recent
    }
    hint = "What is wrong? The task's next drafts learn from it."
    return await desk.app.ask(Prompt(title, hint, suggestions=suggestions, required="Type a reason, or pick one."))
