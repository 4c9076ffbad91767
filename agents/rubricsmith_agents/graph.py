"""The workflow for one candidate.

    plan → draft → screen → verify → probe → panel → decide
                     ↑____________ revise ____________|

There is no checkpointer. Each node stores what it makes, so a resumed candidate passes through what is done.
"""

from functools import cache, partial
from itertools import pairwise
from typing import Literal

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from rubricsmith.gates.decide import GATES
from rubricsmith_agents.nodes.decide import decide
from rubricsmith_agents.nodes.draft import draft, plan
from rubricsmith_agents.nodes.gate import gate_node
from rubricsmith_agents.nodes.revise import revise
from rubricsmith_agents.state import Context, State

# The routers are coroutines only because LangGraph hands a plain function to a thread.


async def at_start(state: State) -> Literal["plan", "revise", "screen"]:
    return "plan" if "case" not in state else "revise" if state.get("request") else "screen"


async def after_gate(state: State, following: str) -> str:
    # A person's row reaches review whatever the screen finds, so its answer is always verified.
    goes_on = state["case"].setup.exhaustive or (following == "verify" and state["case"].origin.given is not None)
    failed = state["last_gate"] == "failed" and not goes_on
    return "decide" if failed or state["last_gate"] == "missing" else following


async def after_decide(state: State) -> Literal["revise", "__end__"]:
    return "revise" if state["revision_due"] else "__end__"


@cache
def workflow() -> CompiledStateGraph[State, Context, State, State]:
    graph = StateGraph(State, context_schema=Context)
    for node in (plan, draft, decide, revise):
        graph.add_node(node.__name__, node)
    for gate in GATES:
        graph.add_node(gate, gate_node(gate))

    graph.add_conditional_edges(START, at_start)
    graph.add_edge("plan", "draft")
    graph.add_edge("draft", "screen")
    for gate, following in pairwise(GATES):
        graph.add_conditional_edges(gate, partial(after_gate, following=following), [following, "decide"])
    graph.add_edge("panel", "decide")
    graph.add_conditional_edges("decide", after_decide, ["revise", END])
    graph.add_edge("revise", "screen")
    return graph.compile()
