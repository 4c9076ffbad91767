"""Asks a model until its reply can be used, a bounded number of times."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from rubricsmith.domain.messages import Request
from rubricsmith.domain.records import explain
from rubricsmith.models.gateway import Gateway
from rubricsmith.scoring.replies import decode_json, without_reasoning

T = TypeVar("T")
Shape = TypeVar("Shape", bound=BaseModel)

ATTEMPTS = 3
ROUNDS = ContextVar("rounds", default=1)
"""One more for each time that unusable replies have stopped the work at hand, or they would stop it again."""
_RETRY_TEMPERATURE = 0.7


class UnusableReply(Exception):
    """The model answered, but never in a form that can be used."""


def attempts() -> range:
    """The number of each try. Those of earlier rounds come from the ledger, and cost nothing."""
    return range(ATTEMPTS * ROUNDS.get())


def retried(request: Request, attempt: int) -> Request:
    """The same greedy call would only give the same reply."""
    if not attempt:
        return request
    return replace(request, attempt=attempt, temperature=request.temperature or _RETRY_TEMPERATURE)


async def ask(gateway: Gateway, model: str, request: Request, read: Callable[[str], T]) -> T:
    """`read` raises `ValueError` for a reply that will not do."""
    problem = ""
    for attempt in attempts():
        reply = await gateway.complete(model, retried(request, attempt))
        if reply.cut_off:
            problem = f"its reply hit the limit of {reply.max_tokens} tokens, which `max_tokens` raises"
            if reply.out_of_room:
                break
        elif reply.stop == "refusal":
            problem = f"it refused ({reply.stop_details})" if reply.stop_details else "it refused"
        else:
            try:
                return read(reply.text)
            except ValidationError as error:
                problem = f"its reply had the wrong shape ({explain(error).rstrip('.')})"
            except ValueError as error:
                problem = f"its reply could not be read ({error})"
    raise UnusableReply(problem)


def as_text(reply: str) -> str:
    if text := without_reasoning(reply).strip():
        return text
    raise ValueError("it was empty")


def as_json(shape: type[Shape]) -> Callable[[str], Shape]:
    return lambda reply: shape.model_validate(decode_json(reply))
