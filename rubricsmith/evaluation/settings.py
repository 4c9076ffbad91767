"""What an evaluation is asked to do. A run stores this, so that `resume` does the same."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from rubricsmith.domain.instances import Content, Instance
from rubricsmith.domain.records import Settings, explain
from rubricsmith.errors import UserError
from rubricsmith.scoring.answers import Sampling
from rubricsmith.scoring.scorers import Scorer

ProtocolName = Literal["default", "biggen"]
MAX_SAMPLES = 15
MAX_ANSWER_SAMPLES = 64
MAX_REFINEMENTS = 10
_SAMPLING_TEMPERATURE = 0.7


class EvaluationSettings(Settings):
    models: tuple[str, ...] = ()
    """Names from `[models]` that answer, or of models whose stored answers are graded again."""
    responses: Path | None = None
    """A BiGGen responses file to grade, in place of `models`."""
    release: str | None = None
    """Left out, the latest."""
    private: bool = False
    """The release's private split, in place of its public one."""
    judges: tuple[str, ...] = ()
    """Left out, those under `[roles]`."""
    capabilities: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    """Each as `task` or `capability/task`."""
    languages: tuple[str, ...] = ()
    protocol: ProtocolName = "default"
    samples: int = Field(default=1, ge=1, le=MAX_SAMPLES)
    """Verdicts asked of each judge on each answer."""
    answer_samples: int = Field(default=1, ge=1, le=MAX_ANSWER_SAMPLES)
    """Answers asked of each model to each instance."""
    refine: int = Field(default=0, ge=0, le=MAX_REFINEMENTS)
    """How many more tries each model gets after its first answer."""
    guided: bool = False
    """Tell it before each try what it missed."""
    fail_under: float | None = Field(default=None, ge=1, le=5)
    baseline: str | None = None
    """The model that the others must not fall below."""
    batch: bool = False
    """Use the providers' batch APIs."""
    out: Path | None = None
    """Where to write the answers and grades in BiGGen's format."""
    overwrite: bool = False
    """Replace `out` even if it is not an unedited file of the same model's grades."""


def checked_settings(**given: object) -> EvaluationSettings:
    try:
        return EvaluationSettings.model_validate(given)
    except ValidationError as error:
        raise UserError(f"Cannot evaluate: {explain(error)}", hint="Correct that argument.") from error


@dataclass(frozen=True)
class Protocol:
    answering: Sampling
    judging: Sampling | None = None
    judge_sees_system_prompt: bool = True
    prometheus_skips_judging_tasks: bool = False
    mean_of_capabilities: bool = False

    def sampling_for(self, answers: int) -> Sampling:
        """At temperature 0, several answers would all be the same one."""
        varied = self.answering.temperature or _SAMPLING_TEMPERATURE
        return replace(self.answering, temperature=varied) if answers > 1 else self.answering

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
