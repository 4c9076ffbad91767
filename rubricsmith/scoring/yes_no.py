"""One yes/no question a call: the kind of judgement that small models can make."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rubricsmith.domain.messages import Reply, Request
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.scoring.asking import attempts
from rubricsmith.scoring.replies import parse_yes_or_no

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway

PROMPT = "judge/yes_no"
YES_THRESHOLD = 0.6
"""The probability from which a reply counts as yes. Small models lean to yes, and large ones are seldom near it."""
_LIMITS = (8, 256, 1024)
"""A word is enough, unless the model turns out to think aloud first."""


async def ask_yes_no(
    gateway: "Gateway",
    prompts: PromptLibrary,
    model_name: str,
    text: str,
    question: str,
    *,
    candidate: str | None = None,
) -> float | None:
    """The probability that the answer to `question` about `text` is yes, or None when the model will not say."""
    messages = prompts.render(PROMPT, text=text, question=question)
    return await probability_of_yes(
        partial(gateway.complete, model_name), Request(messages, 0, "verify", candidate=candidate)
    )


async def probability_of_yes(ask: Callable[[Request], Awaitable[Reply]], question: Request) -> float | None:
    """It is 0 or 1 where the server gives no probabilities. The limit and the sampling are set here."""
    for attempt in attempts():
        request = replace(
            question,
            max_tokens=_LIMITS[min(attempt, len(_LIMITS) - 1)],
            temperature=temperature_for(question.sample, attempt),
            choices=("Yes", "No"),
            attempt=attempt,
        )
        if (probability := _read(await ask(request))) is not None:
            return probability
    return None


def temperature_for(sample: int, attempt: int) -> float:
    """The first verdict is the likeliest one. Asking again at that temperature would only repeat it."""
    return 0.0 if sample == attempt == 0 else 0.7


def _read(reply: Reply) -> float | None:
    if reply.stop == "refusal":
        return None
    if reply.probabilities:
        return reply.probabilities.get("Yes", 0.0)
    said = parse_yes_or_no(reply.text)
    return None if said is None else float(said)
