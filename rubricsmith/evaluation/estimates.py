"""What an evaluation would take, worked out without a call."""

import statistics
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rubricsmith.evaluation.plan import Plan
from rubricsmith.judging.answers import prompt_of
from rubricsmith.models.messages import Message, Usage, estimate_tokens
from rubricsmith.models.prices import estimate_cost
from rubricsmith.store import scores

if TYPE_CHECKING:
    from rubricsmith.workspace import Workspace


@dataclass(frozen=True)
class Estimate:
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    """None when the model's price is unknown."""


def estimate(workspace: "Workspace", plan: Plan) -> list[Estimate]:
    """For each model that is called, as if nothing were cached, retried or spent on reasoning.

    An answer is taken to be as long as that model's have been, or else as the reference.
    """
    past = workspace.database.read(scores.listing)
    calls, read, written = Counter[str](), Counter[str](), Counter[str]()

    def count(name: str, messages: Iterable[Message], reply_tokens: int, times: int = 1) -> None:
        calls[name] += times
        read[name] += times * estimate_tokens(messages)
        written[name] += times * reply_tokens

    for entrant in plan.entrants:
        lengths = [score.answer_length for score in past if score.model_identity == entrant.identity]
        usual_answer = "x" * round(statistics.fmean(lengths)) if lengths else None
        for instance in entrant.instances:
            if entrant.answers is not None:
                answer = entrant.answers[instance.id]
            else:
                answer = usual_answer or instance.reference_answer
                count(
                    entrant.name,
                    prompt_of(instance),
                    estimate_tokens([Message("assistant", answer)]),
                )
            for name, scorer in plan.scorers.items():
                if not plan.protocol.skips(scorer, instance):
                    for question in scorer.questions(plan.protocol.shown_to_judge(instance), answer):
                        count(name, question.messages, scorer.reply_tokens, plan.settings.samples)

    def cost(name: str) -> float | None:
        usage = Usage(read[name], written[name])
        return estimate_cost(plan.models[name], usage, calls=calls[name], batch=plan.settings.batch)

    return [Estimate(name, calls[name], read[name], written[name], cost(name)) for name in calls]
