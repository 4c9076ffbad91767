"""OpenAI's protocol, in the dialects of `openai`, `vllm` and `compatible`."""

import json
import re
from contextlib import suppress
from functools import cache
from typing import Any

import httpx2
import openai
from pydantic import BaseModel

from rubricsmith.hashing import digest
from rubricsmith.models.calls import Call
from rubricsmith.models.choices import TOP_TOKENS, choice_probabilities
from rubricsmith.models.failures import ModelUnusable, PassingFault, PromptTooLong
from rubricsmith.models.messages import Message, Reply, StopReason, Usage, plain_turns, turns
from rubricsmith.models.providers.remote import LIMIT_FIELDS, RemoteBackend
from rubricsmith.models.sampling import is_openai_reasoner, reasons, sampling_fields

_PATHS = {"chat": "/chat/completions", "completion": "/completions", "embedding": "/embeddings"}
_STOP_REASONS: dict[str, StopReason] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls"), "complete"),
    **dict.fromkeys(("length", "max_tokens", "model_length"), "cut_off"),
    **dict.fromkeys(("content_filter", "refusal", "safety", "sensitive", "guardrail_intervened"), "refusal"),
}
_TAKES_BREAKPOINTS = re.compile(r"gpt-(5\.([6-9]|\d\d)|[6-9]|\d\d(?!-turbo))")
_MOST_STOP_SEQUENCES = 4


class OpenAIStyleBackend(RemoteBackend):
    sdk = openai
    client_class = openai.AsyncOpenAI

    async def send(self, call: Call) -> Reply:
        try:
            return await super().send(call)
        except PromptTooLong:
            body = self.body(call)
            limit = body.keys() & LIMIT_FIELDS
            if self.model.provider != "vllm" or not limit:
                raise
        # A vLLM may refuse a prompt if the limit does not fit after it. Without one, the reply gets what is left.
        return await self.post(call, body | dict.fromkeys(limit))

    def path(self, call: Call) -> str:
        return _PATHS[call.endpoint]

    def write(self, call: Call) -> dict[str, Any]:
        model, request = self.model, call.request
        if call.endpoint == "embedding":
            return {"model": model.model, "input": [message.content for message in request.messages]}
        body: dict[str, Any] = {"model": model.model, **sampling_fields(model, request)}
        if request.stop and not is_openai_reasoner(model):
            body["stop"] = request.stop[:_MOST_STOP_SEQUENCES]
        if model.provider == "vllm" and request.choices:
            body["structured_outputs"] = {"choice": request.choices}
        elif model.provider == "vllm" and request.pattern and not request.schema:
            body["structured_outputs"] = {"regex": request.pattern}
        if call.endpoint == "completion":
            return body | {"prompt": request.messages[0].content, "max_tokens": call.max_tokens}
        body["messages"] = plain_turns(request.messages)
        # OpenAI's newer models refuse the old name, and many other servers ignore the new one.
        body["max_tokens" if model.provider == "compatible" else "max_completion_tokens"] = call.max_tokens
        if model.reasoning_effort:
            body["reasoning_effort"] = model.reasoning_effort
        if request.schema:
            body["response_format"] = _response_format(request.schema)
        if request.choices and not reasons(model):
            body |= {"logprobs": True, "top_logprobs": TOP_TOKENS}
        if model.provider == "openai":
            body |= _caching_fields(model.model, request.messages)
        return body

    def read(self, body: Any, choices: tuple[str, ...]) -> Reply:
        usage = _usage(body.get("usage") or {})
        if "data" in body:
            vectors = [entry["embedding"] for entry in sorted(body["data"], key=lambda entry: entry["index"])]
            return Reply(json.dumps(vectors), usage=usage)
        billed = usage if usage.input_tokens else True
        if not body["choices"]:
            raise PassingFault("the reply had no choices", billed=billed)
        choice = body["choices"][0]
        message = choice.get("message") or {"content": choice.get("text") and choice["text"].lstrip()}
        if message.get("refusal"):
            return Reply(str(message["refusal"]), "refusal", usage=usage)
        # Gemini adds its cause after a colon.
        finish = str(choice.get("finish_reason"))[:80]
        if (stop := _STOP_REASONS.get(finish.partition(":")[0].lower())) is None:
            raise PassingFault(f"the server ended the reply with {finish!r}", billed=billed)
        if stop == "refusal":
            return Reply(str(message.get("content") or ""), stop, usage=usage, stop_details=finish)
        text, reasoning = message.get("content"), message.get("reasoning") or message.get("reasoning_content") or ""
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part["type"] == "text")
        if not isinstance(text, str) and stop == "complete":
            raise PassingFault("the reply had no content", billed=billed)
        probabilities = None
        # After reasoning, the first token is not the answer's.
        if choices and not reasoning and (tokens := (choice.get("logprobs") or {}).get("content")):
            top = [(entry["token"], entry["logprob"]) for entry in tokens[0].get("top_logprobs") or []]
            probabilities = choice_probabilities(choices, top)
        return Reply(str(text or ""), stop, reasoning=str(reasoning), probabilities=probabilities, usage=usage)

    async def look_up_model(self, client: Any) -> None:
        # Not every server lists its models, and a key may be allowed to call models but not to list them.
        tolerated = (openai.NotFoundError, openai.PermissionDeniedError)
        with suppress(*tolerated):
            self.require_listed(await client.get("/models", cast_to=httpx2.Response))
            return
        with suppress(*tolerated):
            await client.get("/v1/models", cast_to=httpx2.Response)
            raise ModelUnusable(
                f"The address of model {self.name!r} lacks its /v1.",
                hint=f"Set base_url to {client.base_url.join('v1')} under [models.{self.name}].",
            )


@cache
def _response_format(schema: type[BaseModel]) -> dict[str, Any]:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", schema.__name__)[:64]
    strict_schema = openai.pydantic_function_tool(schema)["function"]["parameters"]
    return {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": strict_schema}}


def _caching_fields(model_id: str, messages: tuple[Message, ...]) -> dict[str, Any]:
    marked = [index for index, message in enumerate(messages) if message.cache]
    fields: dict[str, Any] = {}
    if marked:
        fields["prompt_cache_key"] = digest([message.content for message in messages[: marked[-1] + 1]])
    if _TAKES_BREAKPOINTS.match(model_id):
        # These models charge more for what they cache, so only the text that other calls share is cached.
        fields["prompt_cache_options"] = {"mode": "explicit"}
        mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
        fields["messages"] = [
            {"role": role, "content": [{"type": "text", "text": p.content, **(mark if p.cache else {})} for p in parts]}
            for role, parts in turns(messages)
        ]
    return fields


def _usage(usage: dict[str, Any]) -> Usage:
    prompt, reply = usage.get("prompt_tokens_details") or {}, usage.get("completion_tokens_details") or {}
    input_tokens = int(usage.get("prompt_tokens") or 0)
    return Usage(
        input_tokens=input_tokens,
        # Some servers count reasoning in the total alone.
        output_tokens=max(int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - input_tokens),
        cached_tokens=int(prompt.get("cached_tokens") or 0),
        cache_write_tokens=int(prompt.get("cache_write_tokens") or 0),
        reasoning_tokens=int(reply.get("reasoning_tokens") or 0),
    )
