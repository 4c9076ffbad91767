"""The workflow for one candidate.

    plan → draft → screen → (target) → verify → probe → panel → (confirm) → decide
                     ↑_________________ revise, (harden) _____________________|

The steps in brackets are for a candidate that is meant to be hard for a model.

A version in another language starts at `localize`, in place of `plan` and `draft`, and the successor of a saturated
instance at `succeed`.

There is no checkpointer. Each node stores what it makes, so a resumed candidate passes through what is done.
"""

from functools import cache, partial
from typing import Literal

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from rubricsmith.domain.candidates import GateName
from rubricsmith.gates.decide import GATES, gates_of
from rubricsmith_agents.nodes.decide import decide
from rubricsmith_agents.nodes.draft import draft, plan
from rubricsmith_agents.nodes.gate import gate_node
from rubricsmith_agents.nodes.harden import harden, succeed
from rubricsmith_agents.nodes.localize import localize
from rubricsmith_agents.nodes.revise import revise
from rubricsmith_agents.state import Context, State

# The routers are coroutines only because LangGraph hands a plain function to a thread.


async def at_start(state: State) -> Literal["plan", "localize", "succeed", "revise", "screen"]:
    if "to_localize" in state:
        return "localize"
    if "case" not in state:
        return "succeed" if state["candidate"].origin.succeeds else "plan"
    return "revise" if state.get("request") else "screen"


async def after_localize(state: State) -> Literal["screen", "__end__"]:
    return "screen" if "case" in state else "__end__"


async def after_gate(state: State, gate: GateName) -> str:
    route = [*gates_of(state["case"].origin), "decide"]
    following = route[route.index(gate) + 1]
    # A person's row reaches review whatever the screen finds, so its answer is always verified.
    goes_on = state["case"].setup.exhaustive or (following == "verify" and state["case"].origin.given is not None)
    failed = state["last_gate"] == "failed" and not goes_on
    return "decide" if failed or state["last_gate"] == "missing" else following


async def after_decide(state: State) -> Literal["revise", "harden", "__end__"]:
    return state["due"] or "__end__"


@cache
def workflow() -> CompiledStateGraph[State, Context, State, State]:
    graph = StateGraph(State, context_schema=Context)
    for node in (plan, draft, localize, succeed, decide, revise, harden):
        graph.add_node(node.__name__, node)
    for gate in GATES:
        graph.add_node(gate, gate_node(gate))

    graph.add_conditional_edges(START, at_start)
    graph.add_edge("plan", "draft")
    graph.add_edge("draft", "screen")
    graph.add_edge("succeed", "screen")
    graph.add_conditional_edges("localize", after_localize, ["screen", END])
    for place, gate in enumerate(GATES, 1):
        graph.add_conditional_edges(gate, partial(after_gate, gate=gate), [*GATES[place : place + 2], "decide"])
    graph.add_conditional_edges("decide", after_decide, ["revise", "harden", END])
    graph.add_edge("revise", "screen")
    graph.add_edge("harden", "screen")
    return graph.compile()
