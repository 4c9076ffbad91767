"""The one way to grade an answer."""

from dataclasses import replace
from typing import TYPE_CHECKING

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Content
from rubricsmith.domain.messages import Reply, Request
from rubricsmith.models.failures import PromptTooLong
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.scoring.answers import Answer, Sampling, reference_of
from rubricsmith.scoring.jury import Check, Verdict
from rubricsmith.scoring.scorers import scorer_for, verdict_without_a_judge
from rubricsmith.scoring.verifying import run_verifiers, verdict_of_verifiers, with_checks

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
    checks: tuple[Check, ...] | None = None,
) -> Verdict:
    """A score, or an abstention when a verifier crashes or the judge's replies are unusable. A failed call raises.

    `sampling` replaces the settings with which feedback is written. A new `scope` keeps stored replies from being used.
    `checks` are the verifiers' results, if they have been run. The judge is not called where verifiers do the scoring.
    """
    answer = Answer(text=answer) if isinstance(answer, str) else answer
    if settled := settled_verdict(content, answer):
        return settled
    checks = await run_verifiers(content, answer) if checks is None else checks
    if not content.needs_judge or any(check.passed is None for check in checks):
        return verdict_of_verifiers(checks)

    async def ask(request: Request) -> Reply:
        return await gateway.complete(judge_name, replace(request, scope=scope, candidate=candidate))

    try:
        judged = await scorer_for(gateway.models[judge_name], prompts).score(ask, content, answer, sample, sampling)
    except PromptTooLong:
        # Unlike other failed calls, this one would fail again on every resume.
        judged = Verdict(abstention=f"the prompt and max_tokens together do not fit {judge_name}")
    return with_checks(judged, checks)


def settled_verdict(content: Content, answer: Answer) -> Verdict | None:
    """The verdict on an answer that neither a judge nor a verifier needs to see."""
    if settled := verdict_without_a_judge(answer):
        earned_nothing = settled.score is not None and content.scoring != "rubric"
        return settled.model_copy(update={"fraction": 0.0}) if earned_nothing else settled
    given, wanted = len(answer.turns), len(content.references)
    return Verdict(abstention=f"the answer covers {given} of {wanted} turns") if given != wanted else None


def setup_key(prompts: PromptLibrary, judge: ModelConfig, content: Content, samples: int) -> str:
    """A hash of how any answer to `content` is judged. Two scores compare only when it is the same."""
    # A prompt may treat a short answer and a full one differently.
    shown = [shown_to_judge(prompts, judge, content, answer) for answer in ("?", reference_of(content))]
    return digest(judge.identity(), shown, samples)


def shown_to_judge(prompts: PromptLibrary, judge: ModelConfig, content: Content, answer: Answer | str) -> list[object]:
    return [
        (question.weight, [(message.role, message.content) for message in question.messages])
        for question in scorer_for(judge, prompts).questions(content, answer)
    ]
