"""What a responder is given and what it returns, whichever protocol carried the call."""

import hashlib
import json
import math
from dataclasses import dataclass, field

BYTES_PER_TOKEN = 4


def count_tokens(text):
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)


@dataclass
class Call:
    endpoint: str
    """`responses`, `chat`, `completions`, `embeddings` or `messages`."""
    model: str
    messages: list[dict]
    """`{"role", "content"}` with plain text, the system prompt included."""
    body: dict
    schema: dict | None = None
    max_tokens: int | None = None
    stop: list[str] = field(default_factory=list)
    cached_prefix: str = ""
    """The text up to the last cache breakpoint."""
    tools: list[str] = field(default_factory=list)
    """Their names, as sent."""
    tool_results: list[str] = field(default_factory=list)
    headers: dict = field(default_factory=dict)
    batched: bool = False
    fault: str | None = None
    received: float = 0.0

    @property
    def text(self):
        """The whole prompt."""
        return "\n\n".join(message["content"] for message in self.messages)

    @property
    def last(self):
        """The last turn."""
        return self.messages[-1]["content"]

    @property
    def fingerprint(self):
        """The same for calls with the same body."""
        return hashlib.sha256(json.dumps(self.body, sort_keys=True).encode()).hexdigest()[:16]


@dataclass
class Answer:
    text: str
    stop: str = "complete"
    """`complete`, `cut_off` or `refusal`; any other is sent as it is."""
    reasoning: str = ""
    probabilities: dict[str, float] | None = None
    """Of the first token; sent only to a call that asks for logprobs."""
    tool_calls: list[tuple[str, dict | str]] = field(default_factory=list)
    """Names and arguments."""


@dataclass
class Tokens:
    input: int
    output: int = 0
    cached: int = 0
    cache_write: int = 0
    reasoning: int = 0


def within_limits(answer, call):
    """The answer as a real server would end it: at a stop sequence, or at the token limit."""
    text, stop = answer.text, answer.stop
    for sequence in call.stop:
        text = text.partition(sequence)[0]
    reasoning = answer.reasoning
    if call.max_tokens is not None and count_tokens(reasoning) + count_tokens(text) > call.max_tokens:
        reasoning = _first_tokens(reasoning, call.max_tokens)
        text, stop = _first_tokens(text, call.max_tokens - count_tokens(reasoning)), "cut_off"
    return Answer(text, stop, reasoning, answer.probabilities, answer.tool_calls)


def _first_tokens(text, count):
    return text.encode()[: count * BYTES_PER_TOKEN].decode(errors="ignore")


def plain_text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def prefix_to_breakpoint(messages, marker):
    """The text of `messages` up to the last part that has the key `marker`, and how many parts have it."""
    seen, prefix, breakpoints = "", "", 0
    for message in messages:
        content = message["content"]
        for part in [{"text": content}] if isinstance(content, str) else content:
            seen += part.get("text", "")
            if marker in part:
                prefix, breakpoints = seen, breakpoints + 1
    return prefix, breakpoints
