"""plan: turns the candidate's brief into a few concrete scenarios."""

from langgraph.runtime import Runtime

from rubricsmith_agents.drafting.choice import drafter_for
from rubricsmith_agents.state import Context, State


async def plan(state: State, runtime: Runtime[Context]) -> State:
    context, candidate = runtime.context, state["candidate"]
    context.on_step(candidate.id, "plan")
    if candidate.origin.localized_from:
        return {"scenarios": []}
    drafter = await drafter_for(context, candidate)
    return {"scenarios": await drafter.scenarios(context.order.drafting.input_drafts)}
