"""decide: turns the evidence into a status, or sends the candidate back to its drafter."""

from langgraph.runtime import Runtime

from rubricsmith.domain.candidates import REACHES_A_PERSON
from rubricsmith.gates import decide as gates
from rubricsmith.gates.decide import hardening_is_due
from rubricsmith.gates.ranking import priorities
from rubricsmith.store import revisions
from rubricsmith_agents.orders import Generation
from rubricsmith_agents.state import Context, State


async def decide(state: State, runtime: Runtime[Context]) -> State:
    context, case = runtime.context, state["case"]
    assessment, _ = gates.decide(case)
    # Hardening writes a new text, which would undo what a reviewer has asked for.
    may_harden = isinstance(context.order, Generation) and not state.get("out_of_ideas")
    # Neither is stored yet: after a crash, a candidate that was marked `filtered` would never get its rewrite.
    if may_harden and hardening_is_due(assessment, state["history"], case.setup.gates):
        return {"assessment": assessment, "due": "harden"}
    if context.to_mend(state, assessment):
        return {"assessment": assessment, "due": "revise"}
    tested = state["history"][-1]
    reached_a_person = tested.assessment.status in REACHES_A_PERSON
    shown = gates.for_a_person(assessment, tested.assessment) if reached_a_person else assessment
    priority = priorities([shown], context.order.abilities)[0]
    candidate = await context.database.write_async(
        lambda connection: revisions.assess(
            connection, case.id, tested.number, shown, settings_key=case.setup.key, priority=priority
        )
    )
    return {"candidate": candidate, "assessment": assessment, "due": None}
