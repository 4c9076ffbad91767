"""harden: the drafter reads the target's good answer, and asks for what it did not show."""

from langgraph.runtime import Runtime

from rubricsmith.domain.candidates import Assessment
from rubricsmith.domain.targets import TARGET_PASSED
from rubricsmith.gates.own_material import with_its_passages
from rubricsmith.gates.target import FIRST_LENGTH, aim_of, longest_allowed, request_length, trial
from rubricsmith.scoring.asking import UnusableReply
from rubricsmith.store import Connection, evidence, revisions
from rubricsmith_agents.drafting.choice import drafter_for
from rubricsmith_agents.drafting.hardening import hardened
from rubricsmith_agents.state import Context, State


async def harden(state: State, runtime: Runtime[Context]) -> State:
    context, candidate, case, history = runtime.context, state["candidate"], state["case"], state["history"]
    context.on_step(candidate.id, "harden")
    passed = next(tried for tried in (trial(case, name) for name in aim_of(case).targets) if not tried.fails)
    first_length = int(case.evidence.get(FIRST_LENGTH) or request_length(case.as_written))
    tried = [revision.note for revision in history if TARGET_PASSED in revision.fixes]
    drafter = await drafter_for(context, candidate)
    try:
        content, plan = await hardened(drafter, case.as_written, passed.best, tried, longest_allowed(first_length))
    except UnusableReply:
        return {"out_of_ideas": True}
    content = with_its_passages(content, candidate.origin, drafter.task)

    def store(connection: Connection) -> State:
        revisions.assess(
            connection, case.id, candidate.revision, state["assessment"], settings_key=case.setup.key, priority=0
        )
        evidence.keep(connection, case.id, str(FIRST_LENGTH), str(first_length))
        harder = revisions.append(
            connection,
            candidate,
            content,
            Assessment(status="running"),
            author=drafter.identity,
            note=f"Hardened: {plan}",
            fixes=(TARGET_PASSED,),
        )
        return {"candidate": harder, "history": revisions.history(connection, case.id)}

    stored = await context.database.write_async(store)
    case.evidence.add(FIRST_LENGTH, str(first_length))
    return stored | {"case": context.case(stored["candidate"], content, case.evidence)}
