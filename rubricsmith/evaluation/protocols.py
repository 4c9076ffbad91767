"""How answers are sampled, what the judge is shown, and how scores add up."""

from dataclasses import dataclass

from rubricsmith.evaluation.settings import ProtocolName
from rubricsmith.instances import Content, Instance
from rubricsmith.judging.answers import Sampling
from rubricsmith.judging.scorers import Scorer


@dataclass(frozen=True)
class Protocol:
    answering: Sampling
    judging: Sampling | None = None
    judge_sees_system_prompt: bool = True
    prometheus_skips_judging_tasks: bool = False
    mean_of_capabilities: bool = False

    def shown_to_judge(self, instance: Instance) -> Content:
        return instance if self.judge_sees_system_prompt else instance.model_copy(update={"system_prompt": ""})

    def skips(self, scorer: Scorer, instance: Instance) -> bool:
        return (
            self.prometheus_skips_judging_tasks
            and not scorer.suits_judging_tasks()
            and instance.task.startswith("llm_judge_")
        )


PROTOCOLS: dict[ProtocolName, Protocol] = {
    "default": Protocol(Sampling(max_tokens=4096, temperature=0.0)),
    "biggen": Protocol(
        answering=Sampling(max_tokens=2048, temperature=1.0, top_p=0.9, repetition_penalty=1.03, fixed_limit=True),
        judging=Sampling(max_tokens=1024, temperature=1.0, top_p=0.9, repetition_penalty=1.03, fixed_limit=True),
        judge_sees_system_prompt=False,
        prometheus_skips_judging_tasks=True,
        mean_of_capabilities=True,
    ),
}
