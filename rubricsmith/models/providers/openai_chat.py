"""OpenAI's Chat Completions, completions and embeddings, as `vllm` and `compatible` servers speak them."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import httpx2
import openai
from pydantic import BaseModel

from rubricsmith.domain.messages import Reply, StopReason, Usage, chat_messages, read_chat_message
from rubricsmith.models.calls import Call
from rubricsmith.models.choices import TOP_TOKENS, choice_probabilities
from rubricsmith.models.failures import ModelUnusable, PassingFault, PromptTooLong
from rubricsmith.models.prices import tariff_for
from rubricsmith.models.providers.diagnosis import diagnose
from rubricsmith.models.providers.remote import LIMIT_FIELDS, RemoteBackend, Replica
from rubricsmith.models.sampling import effort, is_openai_reasoner, reasons, sampling_fields

_PATHS = {"chat": "/chat/completions", "completion": "/completions", "embedding": "/embeddings"}
_STOP_REASONS: dict[str, StopReason] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls"), "complete"),
    **dict.fromkeys(("length", "max_tokens", "model_length"), "cut_off"),
    **dict.fromkeys(("content_filter", "refusal", "sensitive", "content_filtered", "guardrail_intervened"), "refusal"),
    **dict.fromkeys(("safety", "prohibited_content", "blocklist", "spii", "recitation"), "refusal"),  # Gemini
}
# For what a request leaves unset, vLLM would take the values in the model's generation_config.json.
_NEUTRAL_SAMPLING = {"temperature": 1.0, "top_p": 1.0, "top_k": -1, "min_p": 0.0, "repetition_penalty": 1.0}
_OLLAMA = "fp_ollama"
# Ollama's smallest default context. A prompt of fewer bytes than this was not cut.
_LEAST_CONTEXT = 2048
_PADDING_WORDS = 16
_MOST_STOP_SEQUENCES = 4


class OpenAIChatBackend(RemoteBackend):
    sdk = openai
    _is_ollama = False

    def client(self, url: str, **options: Any) -> Any:
        return openai.AsyncOpenAI(api_key=self.key.value or "none", base_url=url, **options)

    async def deliver(self, replica: Replica, path: str, body: dict[str, Any]) -> Any:
        """A server of one's own takes hundreds of calls a second. The SDK would build the same headers for each."""
        if self.model.provider not in ("vllm", "compatible"):
            return await super().deliver(replica, path, body)
        if path not in replica.blank_requests:
            replica.blank_requests[path] = _blank_request(replica, path)
        blank, content = replica.blank_requests[path], json.dumps(body).encode()
        response = await replica.http.send(
            httpx2.Request("POST", blank.url, headers=blank.headers, content=content, extensions=blank.extensions)
        )
        if response.is_success:
            return response
        try:
            said = response.json()
        except ValueError:
            said = response.text.strip()
        said = said.get("error", said) if isinstance(said, dict) else said
        raise diagnose(self.name, self.model, self.key, response.status_code, said, response.headers)

    async def send(self, call: Call) -> Reply:
        try:
            reply = await super().send(call)
        except PromptTooLong:
            body = self.body(call)
            limit = body.keys() & LIMIT_FIELDS
            if self.model.provider != "vllm" or not limit:
                raise
            # A vLLM may refuse a prompt if the limit does not fit after it. Without one, the reply gets what is left.
            return await self.post(call, body | dict.fromkeys(limit))
        if self.model.provider == "compatible" and call.endpoint == "chat" and await self._cut_prompt(call, reply):
            raise PromptTooLong(
                f"the server cut the prompt to fit the context of {self.name} (in Ollama, raise OLLAMA_CONTEXT_LENGTH)",
                billed=True,
            )
        return reply

    async def _cut_prompt(self, call: Call, reply: Reply) -> bool:
        """Whether the server silently dropped part of the prompt and counted only the rest, as Ollama does."""
        counted, messages = reply.usage.input_tokens, call.request.messages
        if (call.reading.prompt_bytes or 0) < _LEAST_CONTEXT:
            return False
        # The surer test below takes one more request, which no budget would see.
        if not self._is_ollama or ((tariff := tariff_for(self.model)) and not tariff.free):
            words = (len(word) > 2 for message in messages for word in message.content.split())
            # Each of those words takes four bytes or more, which spares most prompts the counting.
            most_words = (call.reading.prompt_bytes or 0) / 4 + len(messages)
            return _LEAST_CONTEXT // 2 <= counted < most_words * 0.8 and counted < sum(words) * 0.8
        if not counted:
            return True  # It always counts, so the count was too low to be believed.
        # Words that are added to a whole prompt add tokens. They go in the oldest turn, which is dropped first.
        body: dict[str, Any] = self.body(call) | {"max_tokens": 1}
        oldest = next((turn for turn in body["messages"] if turn["role"] != "system"), body["messages"][0])
        oldest["content"] += " so" * _PADDING_WORDS
        return 0 < (await self.post(call, body)).usage.input_tokens < counted + _PADDING_WORDS // 2

    def path(self, call: Call) -> str:
        return _PATHS[call.endpoint]

    def write(self, call: Call) -> dict[str, Any]:
        model, request = self.model, call.request
        if call.endpoint == "embedding":
            return {"model": model.model, "input": [message.content for message in request.messages]}
        neutral = _NEUTRAL_SAMPLING if model.provider == "vllm" else {}
        body: dict[str, Any] = {"model": model.model, **neutral, **sampling_fields(model, request)}
        if request.stop and not is_openai_reasoner(model):
            body["stop"] = request.stop[:_MOST_STOP_SEQUENCES]
        if model.provider == "vllm" and request.choices:
            body["structured_outputs"] = {"choice": request.choices}
        elif model.provider == "vllm" and request.pattern and not request.schema:
            body["structured_outputs"] = {"regex": request.pattern}
        if call.endpoint == "completion":
            return body | {"prompt": request.messages[0].content, "max_tokens": call.max_tokens}
        body["messages"] = chat_messages(request.messages)
        # OpenAI's newer models refuse the old name, and many other servers ignore the new one.
        body["max_tokens" if model.provider == "compatible" else "max_completion_tokens"] = call.max_tokens
        if model.reasoning_effort:
            body["reasoning_effort"] = effort(model)
        if request.schema:
            body["response_format"] = {"type": "json_schema", "json_schema": strict_format(request.schema)}
        if request.choices and not reasons(model):
            body |= {"logprobs": True, "top_logprobs": TOP_TOKENS}
        if request.tools:
            body["tools"] = [{"type": "function", "function": tool.as_sent()} for tool in request.tools]
        return body

    def read(self, body: Any, choices: tuple[str, ...]) -> Reply:
        if "data" in body:
            vectors = [entry["embedding"] for entry in sorted(body["data"], key=lambda entry: entry["index"])]
            return Reply(json.dumps(vectors), usage=Usage.read((body.get("usage") or {}).get("prompt_tokens"), 0))
        usage = read_usage(body.get("usage"))
        self._is_ollama = body.get("system_fingerprint") == _OLLAMA
        if not body["choices"]:
            raise PassingFault("the reply had no choices", billed=usage)
        choice = body["choices"][0]
        message = choice.get("message") or {"content": choice.get("text") and choice["text"].lstrip()}
        reply = read_chat_message(message)
        if reply and reply.stop == "refusal":
            return replace(reply, usage=usage)
        # Gemini adds its cause after a colon.
        finish = str(choice.get("finish_reason"))[:80]
        if (stop := _STOP_REASONS.get(finish.partition(":")[0].lower())) is None:
            raise PassingFault(f"the server ended the reply with {finish!r}", billed=usage)
        reasoning = str(message.get("reasoning") or message.get("reasoning_content") or "")
        # A model that stops while it is reasoning has failed to answer, which is no fault of the server's.
        if reply is None and stop == "complete" and not reasoning:
            raise PassingFault("the reply had no content", billed=usage)
        # After reasoning, the first token is not the answer's.
        tokens = None if reasoning else (choice.get("logprobs") or {}).get("content")
        return replace(
            reply or Reply(""),
            stop=stop,
            reasoning=reasoning,
            probabilities=first_token_choice(choices, tokens),
            usage=usage,
            stop_details=finish if stop == "refusal" else "",
        )

    async def look_up_model(self, client: Any) -> None:
        # Not every server lists its models, and a key may be allowed to call models but not to list them.
        tolerated = (openai.NotFoundError, openai.PermissionDeniedError)
        with suppress(*tolerated):
            await self.require_listed(client, await client.get("/models", cast_to=httpx2.Response))
            return
        with suppress(*tolerated):
            await client.get("/v1/models", cast_to=httpx2.Response)
            raise ModelUnusable(
                f"The address of model {self.name!r} lacks its /v1.",
                hint=f"Set base_url to {client.base_url.join('v1')} under [models.{self.name}].",
            )


def _blank_request(replica: Replica, path: str) -> httpx2.Request:
    """With the address, headers and time-outs that the SDK's client would use."""
    client = replica.client
    headers = {name: text for name, text in (client.auth_headers | client.default_headers).items() if text}
    address = client.base_url.copy_with(path=client.base_url.path.rstrip("/") + path)
    blank = replica.http.build_request("POST", address, headers=headers, timeout=client.timeout)
    del blank.headers["Content-Length"]
    return blank


@cache
def strict_format(schema: type[BaseModel]) -> dict[str, Any]:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", schema.__name__)[:64]
    return {"name": name, "strict": True, "schema": openai.pydantic_function_tool(schema)["function"]["parameters"]}


def first_token_choice(choices: tuple[str, ...], tokens: Any) -> dict[str, float] | None:
    if not choices or not tokens:
        return None
    top = [(entry["token"], entry["logprob"]) for entry in tokens[0].get("top_logprobs") or []]
    return choice_probabilities(choices, top)


def read_usage(counts: Any, input: str = "prompt", output: str = "completion") -> Usage:
    """`input` and `output` are the API's words for the two sides."""
    if not isinstance(counts, dict):
        return Usage()
    prompt, reply = (counts.get(f"{side}_tokens_details") or {} for side in (input, output))
    usage = Usage.read(
        *(counts.get(f"{side}_tokens") for side in (input, output)),
        *(prompt.get("cached_tokens"), prompt.get("cache_write_tokens"), reply.get("reasoning_tokens")),
    )
    # Some servers count reasoning in the total alone.
    if usage.input_tokens and usage.output_tokens >= 0 and isinstance(total := counts.get("total_tokens"), int):
        return replace(usage, output_tokens=max(usage.output_tokens, total - usage.input_tokens))
    return usage
