"""Gets the evidence that a gate asks for, and stores it."""

import asyncio

from pydantic import BaseModel

from rubricsmith.checks.report import ScreenReport
from rubricsmith.gates.case import Case
from rubricsmith.gates.needs import Judging, Need, Question, Screening, Writing, Written, provisional
from rubricsmith.judging.judge import judge_answer
from rubricsmith.judging.replies import without_reasoning
from rubricsmith.judging.yes_no import YES_THRESHOLD, ask_yes_no
from rubricsmith.models.messages import Request
from rubricsmith.store import evidence
from rubricsmith_agents.asking import UnusableReply, as_json, ask
from rubricsmith_agents.state import Context

_SMALL_MODEL_TOKENS = 160


async def gather(context: Context, case: Case, need: Need) -> None:
    """A call that fails raises and stores nothing, so a fault in the infrastructure never becomes evidence."""
    found: BaseModel
    gateway, prompts, key = context.gateway, case.setup.prompts, need.key
    match need:
        case Screening(paraphrases=True):
            found = ScreenReport(findings=tuple(await context.paraphrases.check(case.subject, case.setup.gates)))
        case Screening():
            async with context.screening:
                found = await asyncio.to_thread(context.workspace.screener.screen, case.subject, case.setup.gates)
        case Judging():
            found = verdict = await judge_answer(
                gateway, prompts, need.model, case.content, need.answer, sample=need.sample, candidate=case.id
            )
            if verdict.score is None:
                key = provisional(key, gateway.models[need.model])
        case Writing() | Question():
            found = written = await (
                _write(context, case, need) if isinstance(need, Writing) else _ask(context, case, need)
            )
            if written.failure or written.cut_off:
                key = provisional(key, gateway.models[need.model])
    data = found.model_dump_json(exclude_defaults=True)
    await context.workspace.database.write_async(lambda connection: evidence.keep(connection, case.id, key, data))
    case.evidence[key] = data


async def _write(context: Context, case: Case, need: Writing) -> Written:
    step = need.prompt.partition("/")[0]
    answering = step == "panel"
    request = Request(
        case.setup.prompts.render(need.prompt, **need.values),
        max_tokens=_SMALL_MODEL_TOKENS if case.setup.is_small(need.model) and not answering else need.max_tokens,
        purpose="answer" if answering else step,
        temperature=0.0,
        schema=need.schema,
        candidate=case.id,
    )
    if need.schema:
        try:
            return Written(
                text=(await ask(context.gateway, need.model, request, as_json(need.schema))).model_dump_json()
            )
        except UnusableReply as error:
            return Written(failure=str(error))
    reply = await context.gateway.complete(need.model, request)
    text = without_reasoning(reply.text).strip()
    if text:
        return Written(text=text, cut_off=reply.cut_off)
    if reply.cut_off:
        return Written(failure=f"it used all of its {reply.max_tokens} tokens before it answered")
    if answering:
        # A refusal is an answer, even when the provider withholds its words.
        return Written(text=case.setup.prompts.render("panel/no_answer", refused=reply.stop == "refusal")[0].content)
    return Written(failure="it gave no text")


async def _ask(context: Context, case: Case, need: Question) -> Written:
    yes = await ask_yes_no(context.gateway, case.setup.prompts, need.model, need.text, need.question, candidate=case.id)
    return (
        Written(failure="it said neither yes nor no")
        if yes is None
        else Written(text="Yes" if yes >= YES_THRESHOLD else "No")
    )
