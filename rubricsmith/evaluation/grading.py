"""Gets one answer and every verdict on it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rubricsmith.evaluation.plan import Entrant, Plan
from rubricsmith.evaluation.results import Graded
from rubricsmith.instances import Instance
from rubricsmith.judging.answers import Answer, ask_model, read_answer
from rubricsmith.judging.judge import judge_answer, setup_key
from rubricsmith.judging.together import all_finished
from rubricsmith.judging.verdicts import Verdict
from rubricsmith.prompt_library import PromptLibrary

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway


@dataclass(frozen=True)
class Grader:
    gateway: "Gateway"
    prompts: PromptLibrary
    plan: Plan
    _setups: dict[int, dict[str, str]] = field(default_factory=dict)

    async def answer(self, entrant: Entrant, instance: Instance) -> Answer:
        if entrant.answers is not None:
            return read_answer(entrant.answers[instance.id], instance)
        return await ask_model(self.gateway, entrant.name, instance, self.plan.protocol.answering)

    async def grade(self, entrant: Entrant, instance: Instance, answer: Answer) -> Graded:
        """Every judge is asked about every answer, so that all models are measured on one scale."""
        judges, samples = self.plan.settings.judges, self.plan.settings.samples
        verdicts = await all_finished(
            self._verdict(judge, instance, answer, sample) for judge in judges for sample in range(samples)
        )
        by_judge = {judge: verdicts[index * samples : (index + 1) * samples] for index, judge in enumerate(judges)}
        return Graded(instance, entrant, answer, by_judge, self._setups_for(instance))

    def _setups_for(self, instance: Instance) -> dict[str, str]:
        if id(instance) not in self._setups:
            plan, content = self.plan, self.plan.protocol.shown_to_judge(instance)
            self._setups[id(instance)] = {
                judge: setup_key(self.prompts, plan.models[judge], content, plan.settings.samples)
                for judge in plan.settings.judges
            }
        return self._setups[id(instance)]

    async def _verdict(self, judge: str, instance: Instance, answer: Answer, sample: int) -> Verdict:
        protocol = self.plan.protocol
        if protocol.skips(self.plan.scorers[judge], instance):
            return Verdict(abstention="the protocol keeps Prometheus judges off tasks that are about judging")
        content = protocol.shown_to_judge(instance)
        return await judge_answer(
            self.gateway, self.prompts, judge, content, answer, sample=sample, sampling=protocol.judging
        )
