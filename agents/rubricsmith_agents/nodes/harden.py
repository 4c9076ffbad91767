"""harden and succeed: the drafter reads the target's good answer, and asks for what it did not show."""

import asyncio

from langgraph.runtime import Runtime

from rubricsmith.domain.candidates import Assessment
from rubricsmith.domain.targets import TARGET_PASSED
from rubricsmith.evaluation.stored import answers_to
from rubricsmith.gates.evidence import Evidence
from rubricsmith.gates.own_material import with_its_passages
from rubricsmith.gates.panel_rules import TOP_SCORE
from rubricsmith.gates.target import FIRST_LENGTH, aim_of, longest_allowed, request_length, trial
from rubricsmith.scoring.answers import reference_of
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
    drafter, best, longest = await drafter_for(context, candidate), passed.best, longest_allowed(first_length)
    try:
        content, plan = await hardened(drafter, case.as_written, best.text, best.score or TOP_SCORE, tried, longest)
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


async def succeed(state: State, runtime: Runtime[Context]) -> State:
    """The first draft of a successor is the saturated instance, hardened against the answer that was evaluated."""
    context, candidate = runtime.context, state["candidate"]
    context.on_step(candidate.id, "harden")
    source, aim = candidate.origin.succeeds, candidate.origin.aim
    if not (source and source.instance_id and aim):
        raise ValueError(f"{candidate.id} is not the successor of an instance")
    old = (
        await context.database.read_async(lambda connection: revisions.one(connection, source.id, source.revision))
    ).content
    evaluated = await asyncio.to_thread(answers_to, context.database, source.instance_id)
    # An evaluation from before answers were kept has none, but the reference has the top score too.
    answer = next((one.answer for one in evaluated if one.place.name in aim.targets and one.answer), reference_of(old))
    drafter, length = await drafter_for(context, candidate), request_length(old)
    content, plan = await hardened(drafter, old, answer.shown, TOP_SCORE, (), longest_allowed(length))
    content = with_its_passages(
        content.model_copy(update={"source_id": source.instance_id}), candidate.origin, drafter.task
    )

    def store(connection: Connection) -> State:
        evidence.keep(connection, candidate.id, str(FIRST_LENGTH), str(length))
        running, note = Assessment(status="running"), f"Hardened from {source.instance_id}: {plan}"
        drafted = revisions.append(connection, candidate, content, running, author=drafter.identity, note=note)
        return {"candidate": drafted, "history": revisions.history(connection, candidate.id)}

    stored = await context.database.write_async(store)
    return stored | {"case": context.case(stored["candidate"], content, Evidence({str(FIRST_LENGTH): str(length)}))}
