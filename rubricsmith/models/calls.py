"""A request bound to a model: what the ledger keys, the budget prices and a provider sends."""

import json
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Literal

from pydantic import BaseModel

from rubricsmith.hashing import digest
from rubricsmith.models.config import ModelConfig
from rubricsmith.models.messages import Reply, Request, Usage, plain_turns
from rubricsmith.models.sampling import sampling_fields, token_limit
from rubricsmith.prompt_library import PromptLibrary

Endpoint = Literal["chat", "completion", "embedding"]

# Every heading in prompts/base_model/answer.jinja starts like this, so the model stops before it invents a request.
_BASE_MODEL_STOP = "\n=== "
# What a chat template, and the instructions that a provider writes around a schema, can add to a prompt.
_TOKENS_PER_MESSAGE = 16
_TOKENS_PER_CALL = 128
_TOKENS_PER_SCHEMA = 1024


@dataclass(frozen=True)
class Call:
    model: ModelConfig
    request: Request
    endpoint: Endpoint

    @cached_property
    def max_tokens(self) -> int:
        return 0 if self.endpoint == "embedding" else token_limit(self.model, self.request)

    @cached_property
    def key(self) -> str:
        model, request = self.model, self.request
        return digest(
            model.label,
            self.endpoint,
            [(message.role, message.content) for message in request.messages],
            _schema_text(request.schema) if request.schema else None,
            [request.choices, request.pattern, request.stop],
            {name: float(value) for name, value in sampling_fields(model, request).items()},
            [model.reasoning_effort, model.quantization, model.extra, sorted(model.omit)],
            [request.sample, request.attempt, request.scope],
        )

    @cached_property
    def worst_case(self) -> Usage:
        """No tokenizer makes more tokens than there are bytes, so this bound needs no tokenizer."""
        request = self.request
        tokens = _TOKENS_PER_CALL + len(json.dumps(self.model.extra))
        tokens += sum(len(part.content.encode(errors="replace")) + _TOKENS_PER_MESSAGE for part in request.messages)
        if request.schema:
            tokens += len(_schema_text(request.schema)) + _TOKENS_PER_SCHEMA
        return Usage(input_tokens=tokens, output_tokens=self.max_tokens)


def bind(model: ModelConfig, request: Request, prompts: PromptLibrary) -> Call:
    if not model.base_model:
        return Call(model, request, "chat")
    prompt = prompts.render("base_model/answer", turns=plain_turns(request.messages))
    return Call(model, replace(request, messages=prompt, stop=(_BASE_MODEL_STOP, *request.stop)), "completion")


def as_asked(reply: Reply, max_tokens: int, stop: tuple[str, ...] = ()) -> Reply:
    """Ends the reply at a stop sequence, which not every model takes, and makes its text safe to encode."""
    # JSON can carry half of a surrogate pair, which no file or terminal can.
    text, reasoning = (part.encode(errors="replace").decode() for part in (reply.text, reply.reasoning))
    ends = [text.index(sequence) for sequence in stop if sequence and sequence in text]
    if ends and reply.stop != "refusal":
        return replace(reply, text=text[: min(ends)], reasoning=reasoning, stop="complete", max_tokens=max_tokens)
    return replace(reply, text=text, reasoning=reasoning, max_tokens=max_tokens)


@cache
def json_schema(schema: type[BaseModel]) -> dict[str, Any]:
    return schema.model_json_schema()


@cache
def _schema_text(schema: type[BaseModel]) -> str:
    return json.dumps(json_schema(schema))
