"""What is sent to a model, and what comes back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from pydantic import BaseModel

Role = Literal["system", "user", "assistant"]
StopReason = Literal["complete", "cut_off", "refusal"]


@dataclass(frozen=True, slots=True)
class Message:
    """Neighbouring messages of one role are sent as one turn."""

    role: Role
    content: str
    cache: bool = False
    """Other calls share the prompt up to the end of this message, so the provider should cache it."""


def turns(messages: Iterable[Message]) -> list[tuple[Role, list[Message]]]:
    """Neighbours of one role together. Every part but a turn's first starts with a blank line, ready to be joined."""
    grouped = []
    for role, group in groupby(messages, key=lambda message: message.role):
        first, *rest = group
        grouped.append((role, [first, *(Message(role, f"\n\n{part.content}", part.cache) for part in rest)]))
    return grouped


def plain_turns(messages: Iterable[Message]) -> list[dict[str, str]]:
    return [{"role": role, "content": "".join(part.content for part in parts)} for role, parts in turns(messages)]


def estimate_tokens(messages: Iterable[Message]) -> int:
    """A usual count, at four bytes a token. It is no bound: budgets use `Call.worst_case`."""
    return sum(len(message.content.encode(errors="replace")) // 4 + 4 for message in messages)


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    max_tokens: int
    """The default for this kind of call; a model's own `max_tokens` replaces it."""
    purpose: str
    """What the call is for (`draft`, `answer`, `judge`, …). It labels costs and is no part of the ledger's key."""
    temperature: float | None = None
    top_p: float | None = None
    repetition_penalty: float | None = None
    stop: tuple[str, ...] = ()
    schema: type[BaseModel] | None = None
    """Asks for JSON of this shape where the server can enforce it. The caller still validates the reply."""
    choices: tuple[str, ...] = ()
    """Asks for one of these words, with their probabilities where the server gives them."""
    pattern: str | None = None
    """A regular expression for the reply, where the server can enforce one."""
    sample: int = 0
    """Repeated samples of one prompt are distinct calls."""
    attempt: int = 0
    """Counts the times that a reply was unusable, so that asking again is a new call."""
    scope: str = ""
    """Set for planning and drafting, so that another run or candidate gets another reply."""
    candidate: str | None = None
    """Who the cost belongs to; no part of the ledger's key."""


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    """All of the prompt, cached tokens included."""
    output_tokens: int = 0
    """All of the reply, reasoning included."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    stop: StopReason = "complete"
    """With `refusal`, from the model or from its provider's filter, `text` holds the model's words, if it gave any."""
    max_tokens: int = 0
    """The limit that the call really had."""
    reasoning: str = ""
    probabilities: dict[str, float] | None = None
    """For a request with `choices`: the probability of each, summing to 1."""
    usage: Usage = field(default_factory=Usage)
    stop_details: str = ""
    """The provider's own account of a refusal, such as the policy behind it. These are not the model's words."""

    @property
    def cut_off(self) -> bool:
        return self.stop == "cut_off"
