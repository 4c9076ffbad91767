"""Changing a candidate's text: by hand, or through the drafter."""

import asyncio
from asyncio import to_thread
from collections.abc import Awaitable
from functools import partial

from textual.app import SuspendNotSupported

import rubricsmith_agents as agents
from rubricsmith.candidates import UNCHECKED
from rubricsmith.dossier import Dossier
from rubricsmith.errors import ConflictError, UserError
from rubricsmith.instances import Content
from rubricsmith_tui.review import form, outside_editor
from rubricsmith_tui.review.desk import Desk
from rubricsmith_tui.review.dialogs.confirm import Confirm
from rubricsmith_tui.review.dialogs.prompt import Prompt
from rubricsmith_tui.review.jobs import Work
from rubricsmith_tui.text import visible
from rubricsmith_tui.views.parts import in_words


async def edit(desk: Desk) -> None:
    from rubricsmith_tui.review.dialogs.edit import EditForm  # A text area is slow to import.

    dossier = desk.shown
    id, content = dossier.candidate.id, dossier.revisions[-1].content
    changes = await desk.app.ask(EditForm(id, content, desk.faults, desk.unsaved.pop(id, {})))
    if not changes:
        desk.tell("Nothing was changed.")
        return
    desk.unsaved[id] = changes
    await _save(desk, dossier, form.with_changes(content, changes), kept="e brings your changes back.")
    del desk.unsaved[id]


async def edit_outside(desk: Desk) -> None:
    dossier = desk.shown
    path = await to_thread(outside_editor.draft_file, desk.session, dossier)
    while True:
        try:
            with desk.app.suspend():
                failure = await to_thread(outside_editor.run_editor, path)
        except SuspendNotSupported:
            failure = UserError("An editor cannot be opened from here.", hint="Press e to edit in place.")
        if failure:
            raise failure
        try:
            content = await to_thread(outside_editor.read_draft, path, dossier.revisions[-1].content)
            break
        except UserError as error:
            if not await desk.app.ask(Confirm("Open the editor again?", str(error))):
                desk.tell("Your edit is kept, unsaved: E opens it again.", "yellow")
                return
    if content in (None, dossier.content):
        desk.tell("Nothing was changed.")
    elif content:
        await _save(desk, dossier, content, kept=f"Your text is in {path}.")
    await to_thread(path.unlink, missing_ok=True)


async def revise(desk: Desk) -> None:
    dossier, session = desk.shown, desk.session
    id = dossier.candidate.id
    session.workspace.config.role("drafters")
    findings = {fault.message: in_words(fault.check) for fault in desk.faults if fault.field}
    prompt = Prompt(f"Revise {id}", "What should the drafter change?", suggestions=findings, required="Type a note.")
    if note := await desk.app.ask(prompt):
        await desk.call_off(id)
        await to_thread(session.expect_revision, dossier)
        _start(desk, id, "revising", lambda: agents.revise(session.workspace, id, note, reviewer=session.name))
        desk.tell(f"Revising {id}; it will come back to your queue.", "blue", undoable=True)
        await desk.move_on()


async def recheck(desk: Desk) -> None:
    id = desk.shown.candidate.id
    if id not in desk.jobs.activities:
        _start(desk, id, "checking", lambda: agents.recheck(desk.session.workspace, [id]))
    desk.tell(f"Checking {id}; you can go on meanwhile.", "blue")


async def _save(desk: Desk, dossier: Dossier, content: Content, *, kept: str) -> None:
    id = dossier.candidate.id
    desk.tell("Saving…", "dim")
    await desk.call_off(id)
    try:
        edited = await to_thread(desk.session.edit, dossier, content)
    except ConflictError as error:
        desk.tell("Your edit is kept, unsaved.", "yellow")
        raise ConflictError(error.message, hint=f"{error.hint} {kept}") from error
    await desk.reload()
    # Models are not set to work, and paid, on a candidate that nobody had asked them to check.
    if desk.shown.assessment.status != "ready" and UNCHECKED.findings[0] not in dossier.assessment.findings:
        await recheck(desk)
    checking = ", which is being checked" if id in desk.jobs.activities else ""
    desk.tell(f"Saved revision {edited.revision} of {id}{checking}.", "green", undoable=True)


def _start(desk: Desk, id: str, activity: str, work: Work) -> None:
    desk.app.run_worker(_report(desk, id, activity, desk.jobs.start(id, activity, work)))
    desk.show_queue()


async def _report(desk: Desk, id: str, activity: str, job: Awaitable[None]) -> None:
    (failure,) = await asyncio.gather(job, return_exceptions=True)
    if isinstance(failure, Exception):
        # Whatever a provider raises, it must not end the review.
        desk.app.complain(UserError(f"{activity.capitalize()} {id} failed: {failure}"))
    elif failure is None:
        now = await to_thread(desk.session.workspace.candidate, id)
        standing = "waits for approval" if now.status == "approved" and now.queued else f"is {now.status}"
        outcome = f"{id} {standing}{f' ({in_words(now.reason)})' if now.reason else ''}."
        desk.app.notify(visible(outcome), title=f"Finished {activity}", markup=False)
    desk.app.perform(partial(desk.refresh_evidence, id))
