"""revise: the drafter gets the exact failed checks, or a reviewer's note."""

from langgraph.runtime import Runtime

from rubricsmith.domain.authorship import with_given_parts
from rubricsmith.domain.candidates import ASKED, Assessment
from rubricsmith.errors import UserError
from rubricsmith.scoring.asking import UnusableReply
from rubricsmith.store import Connection, revisions, runs
from rubricsmith_agents.drafting.choice import drafter_for
from rubricsmith_agents.state import Context, State


async def revise(state: State, runtime: Runtime[Context]) -> State:
    context, candidate, case, request = runtime.context, state["candidate"], state["case"], state.get("request")
    note = request.note if request else ""
    context.on_step(candidate.id, "revise")
    failed = state.get("assessment")
    errors = context.to_mend(state, failed) if failed else []
    drafter = await drafter_for(context, candidate)
    try:
        content = await drafter.revised(case.as_written, errors, note)
        if given := candidate.origin.given:
            content = with_given_parts(content, case.as_written, given)
        if content == case.as_written:
            raise UnusableReply("it changed nothing" + " but a person's words, which stay" * bool(given))
    except UnusableReply as error:
        if note:
            # The ledger would give `resume` the same replies, so the run ends here.
            await context.database.write_async(lambda connection: runs.finish(connection, context.run))
            raise UserError(f"The drafter gave no revision: {error}.", hint="Reword the note, or edit it.") from error
        return {"out_of_ideas": True}

    def store(connection: Connection) -> State:
        if failed:
            revisions.assess(connection, case.id, candidate.revision, failed, settings_key=case.setup.key, priority=0)
        running = Assessment(status="running")
        fixes = () if note else tuple(dict.fromkeys(error.check for error in errors))
        why = f"{request.reviewer}{ASKED}{note}" if request else f"Failed: {', '.join(fixes)}"
        revised = revisions.append(
            connection, candidate, content, running, author=drafter.identity, note=why, fixes=fixes
        )
        return {"candidate": revised, "history": revisions.history(connection, case.id)}

    stored = await context.database.write_async(store)
    # The evidence carries over: what does not read a changed field is still found under its key.
    return stored | {"case": context.case(stored["candidate"], content, case.evidence), "request": None}
