"""screen, verify, probe and panel: each gathers evidence until its gate can conclude."""

from typing import Protocol

from langgraph.runtime import Runtime

from rubricsmith.candidates import GateName
from rubricsmith.gates.decide import check
from rubricsmith.judging.together import all_finished
from rubricsmith_agents.gathering import gather
from rubricsmith_agents.state import Context, State


class Node(Protocol):
    async def __call__(self, state: State, runtime: Runtime[Context]) -> State: ...


def gate_node(gate: GateName) -> Node:
    async def run_gate(state: State, runtime: Runtime[Context]) -> State:
        case = state["case"]
        runtime.context.on_step(case.id, gate)
        while (report := check(case, gate)).missing:
            await all_finished([gather(runtime.context, case, need) for need in report.missing])
        return {"last_gate": report.result}

    return run_gate
