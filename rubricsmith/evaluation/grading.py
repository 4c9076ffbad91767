"""Gets one answer and every verdict on it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rubricsmith.evaluation.plan import Entrant, Plan
from rubricsmith.evaluation.results import Graded
from rubricsmith.instances import Instance
from rubricsmith.judging.judge import judge_answer
from rubricsmith.judging.replies import without_reasoning
from rubricsmith.judging.together import all_finished
from rubricsmith.judging.verdicts import Verdict
from rubricsmith.models.failures import PromptTooLong
from rubricsmith.prompt_library import PromptLibrary

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    cut_off: bool = False
    ungradable: str = ""
    """Why there is nothing that a score would be fair to."""


@dataclass(frozen=True)
class Grader:
    gateway: "Gateway"
    prompts: PromptLibrary
    plan: Plan

    async def answer(self, entrant: Entrant, instance: Instance) -> Answer:
        """A refusal is an answer, and so is the part of one that fitted its limit."""
        if entrant.answers is not None:
            return Answer(entrant.answers[instance.id])
        try:
            reply = await self.gateway.complete(entrant.name, self.plan.protocol.answer_request(instance))
        except PromptTooLong:
            return Answer("", ungradable=f"the input and max_tokens together do not fit {entrant.name}")
        text = without_reasoning(reply.text)
        if reply.cut_off and not text.strip():
            return Answer("", True, f"{entrant.name} used all its {reply.max_tokens} tokens before it began to answer")
        return Answer(text, reply.cut_off)

    async def grade(self, entrant: Entrant, instance: Instance, answer: Answer) -> Graded:
        """Every judge is asked about every answer, so that all models are measured on one scale."""
        judges, samples = self.plan.settings.judges, self.plan.settings.samples
        verdicts = await all_finished(
            self._verdict(judge, instance, answer, sample) for judge in judges for sample in range(samples)
        )
        by_judge = {judge: verdicts[index * samples : (index + 1) * samples] for index, judge in enumerate(judges)}
        return Graded(instance, entrant, answer.text, by_judge, answer.cut_off)

    async def _verdict(self, judge: str, instance: Instance, answer: Answer, sample: int) -> Verdict:
        protocol = self.plan.protocol
        if answer.ungradable:
            return Verdict(abstention=answer.ungradable)
        if protocol.skips(self.plan.models[judge], instance):
            return Verdict(abstention="the protocol keeps Prometheus judges off tasks that are about judging")
        content = protocol.shown_to_judge(instance)
        try:
            return await judge_answer(
                self.gateway, self.prompts, judge, content, answer.text, sample=sample, sampling=protocol.judging
            )
        except PromptTooLong:
            # Unlike other failed calls, this one would fail again on every resume.
            return Verdict(abstention=f"the prompt and max_tokens together do not fit {judge}")
