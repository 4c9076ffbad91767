"""The one way to grade an answer."""

from dataclasses import replace
from typing import TYPE_CHECKING

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Content
from rubricsmith.domain.messages import Reply, Request
from rubricsmith.models.failures import PromptTooLong
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.scoring.answers import Answer, Sampling
from rubricsmith.scoring.jury import Verdict
from rubricsmith.scoring.scorers import scorer_for

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway


async def judge_answer(
    gateway: "Gateway",
    prompts: PromptLibrary,
    judge_name: str,
    content: Content,
    answer: Answer | str,
    *,
    sample: int = 0,
    candidate: str | None = None,
    sampling: Sampling | None = None,
    scope: str = "",
) -> Verdict:
    """A score, or an abstention when the judge's replies are unusable. A call that fails raises instead.

    `sampling` replaces the settings with which feedback is written. A new `scope` keeps stored replies from being used.
    """
    if isinstance(answer, Answer):
        if settled := verdict_without_a_judge(answer):
            return settled
        answer = answer.shown

    async def ask(request: Request) -> Reply:
        return await gateway.complete(judge_name, replace(request, scope=scope, candidate=candidate))

    try:
        return await scorer_for(gateway.models[judge_name], prompts).score(ask, content, answer, sample, sampling)
    except PromptTooLong:
        # Unlike other failed calls, this one would fail again on every resume.
        return Verdict(abstention=f"the prompt and max_tokens together do not fit {judge_name}")


def verdict_without_a_judge(answer: Answer) -> Verdict | None:
    """A model that gives no answer scores 1. As an abstention, failing on the hard instances would raise its mean."""
    if answer.outcome == "failed":
        return Verdict(score=1, feedback=f"The model gave no answer: {answer.reason}.")
    return Verdict(abstention=answer.reason) if answer.outcome == "not_asked" else None


def setup_key(prompts: PromptLibrary, judge: ModelConfig, content: Content, samples: int) -> str:
    """A hash of how any answer to `content` is judged. Two scores compare only when it is the same."""
    # A prompt may treat a short answer and a full one differently.
    shown = [shown_to_judge(prompts, judge, content, answer) for answer in ("?", content.reference_answer)]
    return digest(judge.identity(), shown, samples)


def shown_to_judge(prompts: PromptLibrary, judge: ModelConfig, content: Content, answer: str) -> list[object]:
    return [
        (question.weight, [(message.role, message.content) for message in question.messages])
        for question in scorer_for(judge, prompts).questions(content, answer)
    ]
