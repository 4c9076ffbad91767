"""The styles in which a judge writes feedback and then a score from 1 to 5."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict

from rubricsmith.hashing import digest
from rubricsmith.judging.parser import QUOTED, parse_verdict
from rubricsmith.judging.sampling import ATTEMPTS, Sampling, temperature_for
from rubricsmith.judging.verdicts import Verdict
from rubricsmith.models.failures import PromptTooLong
from rubricsmith.models.messages import Reply, Request
from rubricsmith.prompt_library import PromptLibrary

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway


class Grade(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # Feedback comes first so that the score can follow from it.
    feedback: str
    score: Literal[1, 2, 3, 4, 5]


async def judge_by_rubric(
    gateway: "Gateway",
    prompts: PromptLibrary,
    judge_name: str,
    prompt: Request,
    answer: str,
    sampling: Sampling | None,
) -> Verdict:
    first_limit = limit = sampling.max_tokens if sampling else 1024
    structured = gateway.models[judge_name].judge_style == "rubric"
    seal = ""
    verdict = Verdict()
    for attempt in range(ATTEMPTS):
        request = replace(
            prompt,
            messages=prompt.messages + (prompts.render("judge/sealed", seal=seal) if seal else ()),
            max_tokens=limit,
            temperature=sampling.temperature if sampling else temperature_for(prompt.sample, attempt),
            top_p=sampling.top_p if sampling else None,
            repetition_penalty=sampling.repetition_penalty if sampling else None,
            # Some models write white space under a schema until they are cut off, so the last try goes without.
            schema=Grade if structured and not seal and attempt < ATTEMPTS - 1 else None,
            attempt=attempt,
        )
        try:
            reply = await gateway.complete(judge_name, request)
        except PromptTooLong:
            if limit == first_limit:
                raise
            break  # The prompt fits; the longer reply that the judge needs does not.
        verdict = _read(reply, answer, seal)
        if verdict.score is not None:
            break
        if reply.cut_off and sampling is None:
            limit *= 2
        if verdict.abstention == QUOTED:
            seal = f"VERDICT-{digest(answer)[:8]}"
    return verdict


def _read(reply: Reply, answer: str, seal: str) -> Verdict:
    if reply.cut_off:
        return Verdict(abstention=f"the reply hit its limit of {reply.max_tokens} tokens")
    if reply.stop == "refusal":
        return Verdict(feedback=reply.text, abstention="the judge refused")
    return parse_verdict(reply.text, answer=answer, seal=seal)
