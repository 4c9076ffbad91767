"""Changing a candidate's text: by hand, or through the drafter."""

import asyncio
from asyncio import to_thread
from collections.abc import Awaitable
from functools import partial

from textual.app import SuspendNotSupported

import rubricsmith_agents as agents
from rubricsmith.domain import NOT_ABOUT_THE_INSTANCE, UNCHECKED, Candidate, Content, counted, dollars
from rubricsmith.errors import ConflictError, UserError
from rubricsmith.review import Dossier
from rubricsmith_tui.review import form, outside_editor
from rubricsmith_tui.review.controller import Controller
from rubricsmith_tui.review.dialogs.questions import Confirm, Prompt
from rubricsmith_tui.review.jobs import Work
from rubricsmith_tui.text import visible
from rubricsmith_tui.views.parts import in_words, one_line


async def edit(controller: Controller) -> None:
    from rubricsmith_tui.review.dialogs.edit import EditForm  # A text area is slow to import.

    dossier = controller.shown
    id, content = dossier.candidate.id, dossier.revisions[-1].content
    changes = await controller.app.ask(EditForm(id, content, controller.faults, controller.unsaved.pop(id, {})))
    if not changes:
        controller.tell("Nothing was changed.")
        return
    controller.unsaved[id] = changes
    await _save(controller, dossier, form.with_changes(content, changes), kept="e brings your changes back.")
    del controller.unsaved[id]


async def edit_outside(controller: Controller) -> None:
    dossier = controller.shown
    path = await to_thread(
        outside_editor.draft_file, controller.workspace.state_folder, controller.session.name, dossier
    )
    while True:
        try:
            with controller.app.suspend():
                failure = await to_thread(outside_editor.run_editor, path)
        except SuspendNotSupported:
            failure = UserError("An editor cannot be opened from here.", hint="Press e to edit in place.")
        if failure:
            raise failure
        try:
            content = await to_thread(outside_editor.read_draft, path, dossier.revisions[-1].content)
            break
        except UserError as error:
            if not await controller.app.ask(Confirm("Open the editor again?", str(error))):
                controller.tell("Your edit is kept, unsaved: E opens it again.", "yellow")
                return
    if content in (None, dossier.content):
        controller.tell("Nothing was changed.")
    elif content:
        await _save(controller, dossier, content, kept=f"Your text is in {path}.")
    await to_thread(path.unlink, missing_ok=True)


async def apply_fix(controller: Controller) -> None:
    dossier = controller.shown
    finding = next((fault for fault in controller.faults if fault.fix), None)
    if finding is None:
        controller.tell("No finding here proposes a fix. Press e to edit.")
        return
    await controller.call_off(dossier.candidate.id)
    await _show_saved(controller, dossier, await to_thread(controller.session.fix, dossier, finding))


async def dismiss(controller: Controller) -> None:
    dossier = controller.shown
    faults = [fault for fault in controller.faults if fault.check not in NOT_ABOUT_THE_INSTANCE]
    named = {f"{number}. {in_words(fault.check)}": fault for number, fault in enumerate(faults, 1)}
    if not faults:
        controller.tell("There is no finding to dismiss.")
        return
    choice: str | None = next(iter(named))
    if len(faults) > 1:
        remarks = {name: one_line(fault.quote or fault.message) for name, fault in named.items()}
        prompt = Prompt("Dismiss", "Which finding?", suggestions=remarks, required="Pick one.", only_suggestions=True)
        choice = await controller.app.ask(prompt)
    if choice:
        await to_thread(controller.session.dismiss, dossier, named[choice])
        await controller.reload()
        controller.tell(f"Dismissed {in_words(named[choice].check)}.", "green", undoable=True)


async def revise(controller: Controller) -> None:
    dossier, session = controller.shown, controller.session
    id = dossier.candidate.id
    controller.workspace.config.role("drafters")
    findings = {fault.message: in_words(fault.check) for fault in controller.faults if fault.field}
    prompt = Prompt(f"Revise {id}", "What should the drafter change?", suggestions=findings, required="Type a note.")
    if note := await controller.app.ask(prompt):
        await controller.call_off(id)
        await to_thread(session.expect_revision, dossier)
        _start(controller, id, "revising", lambda: agents.revise(controller.workspace, id, note, reviewer=session.name))
        controller.said = note, [dossier.candidate]
        controller.tell(f"Revising {id}; it will come back.", "blue", undoable=True, teachable=True)
        await controller.move_on()


async def recheck(controller: Controller) -> None:
    id = controller.shown.candidate.id
    if (await to_thread(controller.workspace.candidate, id)).revision != controller.shown.candidate.revision:
        await controller.reload()
        controller.tell(f"This is the new text of {id}.")
        return
    if id not in controller.jobs.activities:
        _start(controller, id, "checking", lambda: agents.recheck(controller.workspace, [id]))
    controller.tell(f"Checking {id}; you can go on meanwhile.", "blue")


async def _save(controller: Controller, dossier: Dossier, content: Content, *, kept: str) -> None:
    id = dossier.candidate.id
    controller.tell("Saving…", "dim")
    await controller.call_off(id)
    try:
        edited = await to_thread(controller.session.edit, dossier, content)
    except ConflictError as error:
        controller.tell("Your edit is kept, unsaved.", "yellow")
        raise ConflictError(error.message, hint=f"{error.hint} {kept}") from error
    await _show_saved(controller, dossier, edited)


async def _show_saved(controller: Controller, dossier: Dossier, edited: Candidate) -> None:
    id = edited.id
    await controller.reload()
    # Models are not set to work, and paid, on a candidate that nobody had asked them to check.
    if controller.shown.assessment.status != "ready" and UNCHECKED.findings[0] not in dossier.assessment.findings:
        controller.tell(f"Saved revision {edited.revision} of {id}.", "green")
        if await _may_check(controller, id):
            await recheck(controller)
    checking = ", which is being checked" if id in controller.jobs.activities else ""
    controller.tell(f"Saved revision {edited.revision} of {id}{checking}.", "green", undoable=True)


async def _may_check(controller: Controller, id: str) -> bool:
    if controller.checks_edits is None:
        expected = await to_thread(lambda: agents.estimate_recheck(controller.workspace, [id]))
        if not expected.calls:
            return False
        details = (
            f"Checking this one takes up to about {counted(expected.calls, 'call')}, {dollars(expected.cost_usd)}.",
            "Your answer holds for every edit until you quit; c checks one at any time.",
        )
        controller.checks_edits = bool(await controller.app.ask(Confirm("Have models check your edits?", *details)))
    return controller.checks_edits


def _start(controller: Controller, id: str, activity: str, work: Work) -> None:
    controller.app.run_worker(_report(controller, id, activity, controller.jobs.start(id, activity, work)))
    controller.show_queue()


async def _report(controller: Controller, id: str, activity: str, job: Awaitable[None]) -> None:
    (failure,) = await asyncio.gather(job, return_exceptions=True)
    if isinstance(failure, Exception):
        # Whatever a provider raises, it must not end the review.
        controller.app.complain(UserError(f"{activity.capitalize()} {id} failed: {failure}"))
    elif failure is None:
        now = await to_thread(controller.workspace.candidate, id)
        standing = "waits for approval" if now.status == "approved" and now.queued else f"is {now.status}"
        outcome = f"{id} {standing}{f' ({in_words(now.reason)})' if now.reason else ''}."
        controller.app.notify(visible(outcome), title=f"Finished {activity}", markup=False)
    controller.app.perform(partial(controller.refresh_evidence, id))
