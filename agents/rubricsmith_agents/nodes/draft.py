"""plan and draft: scenarios, the input that is least like the benchmark, its reference, and then its rubric."""

import asyncio
import json
import math
from functools import partial

from langgraph.runtime import Runtime

from rubricsmith.domain.candidates import Assessment, Candidate
from rubricsmith.domain.instances import Draft
from rubricsmith.gates.evidence import Evidence
from rubricsmith.gates.own_material import with_its_passages
from rubricsmith.scoring.asking import UnusableReply
from rubricsmith.store import Connection, evidence, revisions
from rubricsmith_agents.drafting.choice import drafter_for
from rubricsmith_agents.drafting.drafter import Drafter
from rubricsmith_agents.orders import Generation
from rubricsmith_agents.state import Context, State

_CHOSEN_OPENING, _CHOSEN_SCENARIO = "opening", "scenario"
# Below this, inputs are simply unlike the benchmark, and the first is as good as any.
_UNLIKE = 0.15


async def draft(state: State, runtime: Runtime[Context]) -> State:
    context, candidate = runtime.context, state["candidate"]
    context.on_step(candidate.id, "draft")
    drafter = await drafter_for(context, candidate)
    opening, scenario = await _opening(context, candidate, drafter, state["scenarios"])
    content = with_its_passages(await drafter.complete(opening, mistake=scenario), candidate.origin, drafter.task)

    def store(connection: Connection) -> State:
        running = Assessment(status="running")
        drafted = revisions.append(
            connection, candidate, content, running, author=drafter.identity, note=drafter.remark
        )
        return {"candidate": drafted, "history": revisions.history(connection, candidate.id)}

    stored = await context.database.write_async(store)
    return stored | {"case": context.case(stored["candidate"], content, Evidence({}))}


async def _opening(context: Context, candidate: Candidate, drafter: Drafter, scenarios: list[str]) -> tuple[Draft, str]:
    """With the scenario that it was written from."""
    database = context.database
    if given := candidate.origin.given:
        says_how = given.score_rubric or given.scoring != "rubric"
        return given if says_how else given.model_copy(update={"scoring": drafter.task.scoring}), ""
    if len(scenarios) == 1:
        return await drafter.opening(scenarios[0], 0), scenarios[0]

    # The choice depends on what else exists, so it is stored: a resumed candidate must not pay for another.
    stored = await database.read_async(lambda connection: evidence.of_candidate(connection, candidate.id))
    if _CHOSEN_OPENING in stored:
        return Draft.model_validate_json(stored[_CHOSEN_OPENING]), json.loads(stored.get(_CHOSEN_SCENARIO, '""'))

    def likeness(opening: Draft) -> float:
        similarity = partial(context.instruments.screener.similarity, drafter.task, opening.asked)
        # Which of the run's own drafts exist yet is a matter of timing, so only a near-copy of one sways the choice.
        if (to_any := similarity()) >= context.setup(candidate).gates.duplicate_similarity:
            return to_any
        first_place = context.order.first_place if isinstance(context.order, Generation) else math.inf
        return max(similarity(before=first_place), _UNLIKE)

    written: list[tuple[float, Draft, str]] = []
    failures: list[UnusableReply] = []
    for sample, scenario in enumerate(scenarios):
        try:
            opening = await drafter.opening(scenario, sample)
        except UnusableReply as error:
            failures.append(error)
            continue
        async with context.instruments.screening:
            written.append((await asyncio.to_thread(likeness, opening), opening, scenario))
        if written[-1][0] == _UNLIKE:
            break  # No other could do better, so none is paid for.
    if not written:
        raise failures[0]
    _, chosen, scenario = min(written, key=lambda each: each[0])

    def store(connection: Connection) -> None:
        evidence.keep(connection, candidate.id, _CHOSEN_OPENING, chosen.model_dump_json())
        evidence.keep(connection, candidate.id, _CHOSEN_SCENARIO, json.dumps(scenario))

    await database.write_async(store)
    return chosen, scenario


async def plan(state: State, runtime: Runtime[Context]) -> State:
    context, candidate = runtime.context, state["candidate"]
    context.on_step(candidate.id, "plan")
    if candidate.origin.given:
        return {"scenarios": []}
    drafter = await drafter_for(context, candidate)
    return {"scenarios": await drafter.scenarios(context.drafting.input_drafts)}
