"""Asks one judge about one answer, in that judge's style."""

from dataclasses import replace
from typing import TYPE_CHECKING

from rubricsmith.hashing import digest
from rubricsmith.instances import Content
from rubricsmith.judging.checklist import judge_by_checklist, questions
from rubricsmith.judging.prometheus import prometheus_messages
from rubricsmith.judging.rubric import judge_by_rubric
from rubricsmith.judging.sampling import Sampling
from rubricsmith.judging.verdicts import Verdict
from rubricsmith.models.config import ModelConfig
from rubricsmith.models.messages import Message, Request
from rubricsmith.prompt_library import PromptLibrary

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway


async def judge_answer(
    gateway: "Gateway",
    prompts: PromptLibrary,
    judge_name: str,
    content: Content,
    answer: str,
    *,
    sample: int = 0,
    candidate: str | None = None,
    sampling: Sampling | None = None,
    scope: str = "",
) -> Verdict:
    """A score, or an abstention when the judge's replies are unusable. A call that fails raises instead.

    `sampling` replaces the settings with which feedback is written. A new `scope` keeps stored replies from being used.
    """
    judge = gateway.models[judge_name]
    blank = Request((), 0, "judge", sample=sample, scope=scope, candidate=candidate)
    if judge.judge_style == "checklist":
        return await judge_by_checklist(gateway, judge_name, questions(prompts, content, answer), blank)
    prompt = replace(blank, messages=_feedback_prompt(prompts, judge, content, answer))
    return await judge_by_rubric(gateway, prompts, judge_name, prompt, answer, sampling)


def verdict_key(prompts: PromptLibrary, judge: ModelConfig, content: Content, answer: str, sample: int) -> str:
    """A hash that changes when the verdict could: with the model, or with anything that it is shown."""
    if judge.judge_style == "checklist":
        weighted = [(weight, messages) for _, weight, messages in questions(prompts, content, answer)]
    else:
        weighted = [(1.0, _feedback_prompt(prompts, judge, content, answer))]
    shown = [(weight, [(message.role, message.content) for message in messages]) for weight, messages in weighted]
    return digest(judge.label, judge.reasoning_effort, judge.extra, shown, sample)


def judge_prompts(
    prompts: PromptLibrary, judge: ModelConfig, content: Content, answer: str
) -> list[tuple[Message, ...]]:
    """The prompt of each call that a verdict takes when nothing has to be asked again."""
    if judge.judge_style == "checklist":
        return [messages for _, _, messages in questions(prompts, content, answer)]
    return [_feedback_prompt(prompts, judge, content, answer)]


def _feedback_prompt(prompts: PromptLibrary, judge: ModelConfig, content: Content, answer: str) -> tuple[Message, ...]:
    if judge.judge_style == "prometheus":
        return prometheus_messages(content, answer)
    return prompts.render(
        "judge/rubric",
        system_prompt=content.system_prompt,
        input=content.input,
        reference=content.reference_answer,
        rubric=content.score_rubric,
        answer=answer,
    )
