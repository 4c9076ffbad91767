"""localize: the whole instance in the new language, as a first draft or after its original was edited."""

from langgraph.runtime import Runtime

from rubricsmith.domain.candidates import Assessment
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.originals import LEFT_OUT
from rubricsmith.gates.evidence import Evidence
from rubricsmith.store import Connection, evidence, originals, revisions
from rubricsmith_agents.drafting.choice import drafter_for
from rubricsmith_agents.drafting.localizing import Earlier
from rubricsmith_agents.state import Context, State


async def localize(state: State, runtime: Runtime[Context]) -> State:
    context, candidate, original = runtime.context, state["candidate"], state["to_localize"]
    context.on_step(candidate.id, "localize")
    drafter, case = await drafter_for(context, candidate), state.get("case")
    earlier = Earlier(case.as_written, case.original.content if case.original else None) if case else None
    mode = candidate.origin.mode or (case and case.as_written.localization) or "adapt"
    written, remark = await drafter.localized(original, mode, earlier)
    if written is None:
        reason = Finding(check=LEFT_OUT, severity="error", message=remark, basis="suspected")
        left = await context.database.write_async(lambda c: originals.leave_out(c, candidate.id, reason))
        return {"candidate": left, "assessment": Assessment(status="filtered", findings=(reason,))}
    content = written.model_copy(update={"source_id": original.id, "source_hash": original.content.content_hash})
    note = f"{original.id} was edited. {remark}".strip() if earlier else remark

    def store(connection: Connection) -> tuple[State, dict[str, str]]:
        running = Assessment(status="running")
        drafted = revisions.append(connection, candidate, content, running, author=drafter.identity, note=note)
        stored: State = {"candidate": drafted, "history": revisions.history(connection, candidate.id)}
        return stored, evidence.of_candidate(connection, candidate.id)

    stored, gathered = await context.database.write_async(store)
    return stored | {"case": context.case(stored["candidate"], content, Evidence(gathered))}
