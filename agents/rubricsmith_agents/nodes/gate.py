"""The gates: each gathers evidence until it can conclude."""

from typing import Protocol

from langgraph.runtime import Runtime

from rubricsmith.domain.candidates import Assessment, GateName
from rubricsmith.gates.case import Case
from rubricsmith.gates.decide import check
from rubricsmith.gates.needs import Need
from rubricsmith.scoring.together import all_finished
from rubricsmith.store import evidence
from rubricsmith_agents.state import Context, State


class Node(Protocol):
    async def __call__(self, state: State, runtime: Runtime[Context]) -> State: ...


def gate_node(gate: GateName) -> Node:
    async def run_gate(state: State, runtime: Runtime[Context]) -> State:
        case = state["case"]
        runtime.context.on_step(case.id, gate)
        while (report := check(case, gate)).missing:
            await all_finished([_gather(runtime.context, case, need) for need in report.missing])
        # A draft that is about to be revised for a guideline pays for no later gate.
        goes_back = gate == "verify" and report.result == "flagged"
        so_far = Assessment(status="flagged", findings=tuple(report.findings))
        return {"last_gate": "failed" if goes_back and runtime.context.to_mend(state, so_far) else report.result}

    return run_gate


async def _gather(context: Context, case: Case, need: Need) -> None:
    found, provisional = await need.meet(context.instruments, case.id)
    key, data = need.key.provisional if provisional else need.key, found.model_dump_json(exclude_defaults=True)
    await context.database.write_async(lambda connection: evidence.keep(connection, case.id, str(key), data))
    case.evidence.add(key, data)
