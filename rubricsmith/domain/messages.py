"""What is sent to a model, and what comes back."""

import json
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import BaseModel

from rubricsmith.domain.hashing import digest

Role = Literal["system", "user", "assistant", "tool"]
StopReason = Literal["complete", "cut_off", "refusal"]


@dataclass(frozen=True, slots=True)
class Tool:
    """A function that a model may ask to have called. It is never run."""

    name: str
    description: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    """A JSON Schema."""

    def as_sent(self) -> dict[str, Any]:
        parameters = {"type": "object", "properties": {}} | self.parameters
        return {"name": safe_tool_name(self.name), "description": self.description, "parameters": parameters}


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: dict[str, Any] | str
    """Text, if what the model wrote is not a JSON object."""

    @classmethod
    def read(cls, name: str, arguments: Any) -> Self:
        try:
            decoded = json.loads(arguments or "{}") if isinstance(arguments, str | None) else arguments
        except (ValueError, RecursionError):
            decoded = None
        return cls(str(name), decoded if isinstance(decoded, dict) else str(arguments))

    @property
    def json(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments, ensure_ascii=False)


def safe_tool_name(name: str) -> str:
    """The vendors refuse a name such as `math.hypot`. A reply's calls get their own names back."""
    safe = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    return name if safe == name and len(name) <= 64 else f"{safe[:59]}_{digest(name)[:4]}"


@dataclass(frozen=True, slots=True)
class Message:
    """Neighbouring messages of one role are sent as one turn. `tool` messages answer the last calls, in order."""

    role: Role
    content: str
    cache: bool = False
    """Other calls share the prompt up to the end of this message, so the provider should cache it."""
    tool_calls: tuple[ToolCall, ...] = ()
    """The calls that an assistant message made."""


@dataclass(slots=True)
class Turn:
    role: Role
    parts: list[Message] = field(default_factory=list)
    """Every part but the first starts with a blank line, ready to be joined."""
    calls: dict[str, ToolCall] = field(default_factory=dict)
    """By the ids that they are sent under."""
    result_of: str = ""
    """For a tool's turn, the id of the call that it answers."""

    @property
    def text(self) -> str:
        return "".join(part.content for part in self.parts)


def turns(messages: Iterable[Message]) -> list[Turn]:
    grouped: list[Turn] = []
    unanswered: deque[str] = deque()
    calls_made = 0
    for message in messages:
        if message.role == "tool":
            if not unanswered:
                raise ValueError("a tool's result must follow the assistant message that called the tool")
            grouped.append(Turn("tool", result_of=unanswered.popleft()))
        elif not grouped or grouped[-1].role != message.role:
            grouped.append(Turn(message.role))
            unanswered.clear()
        turn = grouped[-1]
        turn.parts.append(Message(turn.role, f"\n\n{message.content}", message.cache) if turn.parts else message)
        for call in message.tool_calls:
            calls_made += 1
            unanswered.append(f"call{calls_made:05}")  # Mistral's models take only nine letters and digits.
            turn.calls[unanswered[-1]] = call
    return grouped


def plain_turns(messages: Iterable[Message]) -> list[dict[str, str]]:
    return [{"role": turn.role, "content": turn.text} for turn in turns(messages)]


def chat_messages(messages: Iterable[Message]) -> list[dict[str, Any]]:
    """The messages as OpenAI's Chat Completions writes them."""
    written = []
    for turn in turns(messages):
        calls = [
            {"id": id, "type": "function", "function": {"name": safe_tool_name(call.name), "arguments": call.json}}
            for id, call in turn.calls.items()
        ]
        optional = {"tool_calls": calls, "tool_call_id": turn.result_of}
        written.append({"role": turn.role, "content": turn.text} | {name: v for name, v in optional.items() if v})
    return written


def estimate_tokens(messages: Iterable[Message]) -> int:
    """A usual count, at four bytes a token. It is no bound: budgets use `Call.worst_case`."""
    return sum(len(message.content.encode(errors="replace")) // 4 + 4 for message in messages)


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    max_tokens: int
    """The default for this kind of call, which is raised if it cuts the reply off. A model's own limit replaces it."""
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
    tools: tuple[Tool, ...] = ()
    fixed_limit: bool = False
    """`max_tokens` is part of a protocol, so a reply that it cuts off is not asked for again with more room."""

    @property
    def uses_tools(self) -> bool:
        return bool(self.tools) or any(message.tool_calls for message in self.messages)


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    """All of the prompt, cached tokens included."""
    output_tokens: int = 0
    """All of the reply, reasoning included."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0

    @classmethod
    def read(cls, input: Any, output: Any, *details: Any) -> Self:
        """From a server's counts, in the order of the fields. Empty, which means unknown, unless they are numbers."""
        try:
            return cls(int(input), int(output), *(int(count or 0) for count in details))
        except (TypeError, ValueError, OverflowError):
            return cls()


@dataclass(frozen=True)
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
    tool_calls: tuple[ToolCall, ...] = ()
    out_of_room: bool = False
    """It was still cut off after the limit was raised, so asking again would only cost more."""

    @property
    def cut_off(self) -> bool:
        return self.stop == "cut_off"


def read_chat_message(message: dict[str, Any]) -> Reply | None:
    """An assistant message in the form of Chat Completions; None if it holds neither text nor a tool call."""
    if message.get("refusal"):
        return Reply(str(message["refusal"]), "refusal")
    text = message.get("content")
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    functions = [call.get("function", call) for call in message.get("tool_calls") or []]
    calls = tuple(ToolCall.read(function["name"], function["arguments"]) for function in functions)
    return Reply(text or "", tool_calls=calls) if isinstance(text, str) or (text is None and calls) else None
