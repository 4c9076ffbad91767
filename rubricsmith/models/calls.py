"""A request bound to a model: what the ledger keys, the budget prices and a provider sends."""

import json
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Literal

from pydantic import BaseModel

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Message, Reply, Request, Tool, ToolCall, Usage, plain_turns, safe_tool_name
from rubricsmith.models.failures import no_tools
from rubricsmith.models.ledger_keys import ledger_key
from rubricsmith.models.sampling import token_limit
from rubricsmith.prompts.library import PromptLibrary

Endpoint = Literal["chat", "completion", "embedding"]

LEAST_RESPONSES_LIMIT = 16
"""OpenAI's Responses API refuses a lower limit on a reply."""
# Every heading in prompts/base_model/answer.jinja starts like this, so the model stops before it invents a request.
_BASE_MODEL_STOP = "\n=== "
# What a chat template, and the instructions that a provider writes around a schema or tools, can add to a prompt.
_TOKENS_PER_MESSAGE = 16
_TOKENS_PER_CALL = 128
_TOKENS_PER_SCHEMA = 1024
# English has about 4 bytes a token, and the densest scripts about 12.
_MOST_BYTES_PER_TOKEN = 16
# A server may add a prompt of its own, or reason past the limit, but not by this much.
_MOST_HIDDEN_TOKENS = 100_000


@dataclass(frozen=True)
class Reading:
    """What it takes to read a call's reply. A batch stores it, since the request is gone after a restart."""

    choices: tuple[str, ...] = ()
    stop: tuple[str, ...] = ()
    prompt_bytes: int | None = None
    tool_names: dict[str, str] = field(default_factory=dict)
    """The tools' own names, by the names that were sent."""

    def as_asked(self, reply: Reply, max_tokens: int) -> Reply:
        """Ends the reply at a stop sequence, which not every model takes, and makes its text safe to encode."""
        # JSON can carry half of a surrogate pair, which no file or terminal can.
        text, reasoning = (part.encode(errors="replace").decode() for part in (reply.text, reply.reasoning))
        calls = tuple(replace(call, name=self.tool_names.get(call.name, call.name)) for call in reply.tool_calls)
        reply = replace(reply, text=text, reasoning=reasoning, tool_calls=calls, max_tokens=max_tokens)
        ends = [text.index(sequence) for sequence in self.stop if sequence and sequence in text]
        return replace(reply, text=text[: min(ends)], stop="complete") if ends and reply.stop != "refusal" else reply

    def believes(self, usage: Usage, max_tokens: int, reply: Reply | None = None) -> bool:
        """Whether the server's counts can be true. A call whose counts cannot costs its worst case."""
        # An embedding, whose limit is 0, writes no tokens.
        written = _size(reply.text + reply.reasoning) + len(reply.tool_calls) if reply and max_tokens else 0
        least_input = max((self.prompt_bytes or 0) // _MOST_BYTES_PER_TOKEN, 1)
        least_output = max(written // _MOST_BYTES_PER_TOKEN, bool(written or (reply and reply.cut_off)))
        return (
            min(vars(usage).values()) >= 0
            and usage.input_tokens >= max(least_input, usage.cached_tokens + usage.cache_write_tokens)
            and usage.input_tokens <= (self.prompt_bytes or 10**7) + _MOST_HIDDEN_TOKENS
            and max(least_output, usage.reasoning_tokens) <= usage.output_tokens <= max_tokens + _MOST_HIDDEN_TOKENS
        )


@dataclass(frozen=True)
class Call:
    model: ModelConfig
    request: Request
    endpoint: Endpoint
    raised_limit: int | None = None
    """Set when the call is made again because its reply was cut off."""

    @cached_property
    def max_tokens(self) -> int:
        return 0 if self.endpoint == "embedding" else self.raised_limit or token_limit(self.model, self.request)

    @cached_property
    def key(self) -> str:
        return ledger_key(self.model, self.request, self.endpoint)

    @cached_property
    def reading(self) -> Reading:
        request = self.request
        names = {safe_tool_name(tool.name): tool.name for tool in request.tools}
        return Reading(request.choices, request.stop, sum(_size(part.content) for part in request.messages), names)

    @cached_property
    def worst_case(self) -> Usage:
        """No tokenizer makes more tokens than there are bytes, so this bound needs no tokenizer."""
        request = self.request
        tokens = _TOKENS_PER_CALL + len(json.dumps(self.model.extra)) + (self.reading.prompt_bytes or 0)
        tokens += _TOKENS_PER_MESSAGE * len(request.messages)
        if request.schema:
            tokens += _schema_size(request.schema) + _TOKENS_PER_SCHEMA
        about_tools: list[Tool | ToolCall] = [*request.tools, *(c for m in request.messages for c in m.tool_calls)]
        if about_tools:
            tokens += sum(len(json.dumps(asdict(each))) + _TOKENS_PER_CALL for each in about_tools) + _TOKENS_PER_SCHEMA
        least = LEAST_RESPONSES_LIMIT if self.model.protocol == "responses" and self.endpoint == "chat" else 0
        return Usage(input_tokens=tokens, output_tokens=max(self.max_tokens, least))


def bind(name: str, model: ModelConfig, request: Request, prompts: PromptLibrary) -> Call:
    if request.uses_tools and (cause := model.why_no_tools):
        raise no_tools(name, cause)
    if model.system_prompt.strip():
        request = replace(request, messages=(Message("system", model.system_prompt), *request.messages))
    if not model.base_model:
        return Call(model, request, "chat")
    prompt = prompts.render("base_model/answer", turns=plain_turns(request.messages))
    return Call(model, replace(request, messages=prompt, stop=(_BASE_MODEL_STOP, *request.stop)), "completion")


@cache
def json_schema(schema: type[BaseModel]) -> dict[str, Any]:
    return schema.model_json_schema()


@cache
def _schema_size(schema: type[BaseModel]) -> int:
    return len(json.dumps(json_schema(schema)))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
