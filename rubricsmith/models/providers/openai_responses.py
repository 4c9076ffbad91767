"""OpenAI's Responses API. Embeddings and base models keep their own endpoints."""

from typing import Any

from rubricsmith.domain.hashing import digest
from rubricsmith.domain.messages import Reply, StopReason, ToolCall, Turn, safe_tool_name, turns
from rubricsmith.models.calls import LEAST_RESPONSES_LIMIT, Call
from rubricsmith.models.choices import TOP_TOKENS
from rubricsmith.models.failures import NoSuchEndpoint, PassingFault
from rubricsmith.models.providers.credentials import is_vendor
from rubricsmith.models.providers.openai_chat import OpenAIChatBackend, first_token_choice, read_usage, strict_format
from rubricsmith.models.sampling import effort, reasons, sampling_fields, takes_cache_breakpoints

_INCOMPLETE: dict[str, StopReason] = {"max_output_tokens": "cut_off", "content_filter": "refusal"}


class OpenAIResponsesBackend(OpenAIChatBackend):
    _has_responses = True

    async def send(self, call: Call) -> Reply:
        try:
            return await super().send(call)
        except NoSuchEndpoint:
            if self.model.provider != "openai" or is_vendor(self.model):
                raise
        # Many company proxies pass on Chat Completions alone.
        self._has_responses = False
        return await super().send(call)

    def path(self, call: Call) -> str:
        return "/responses" if self._has_responses and call.endpoint == "chat" else super().path(call)

    def write(self, call: Call) -> dict[str, Any]:
        if self.path(call) != "/responses":
            return super().write(call)
        model, request = self.model, call.request
        breakpoints = takes_cache_breakpoints(model)
        body: dict[str, Any] = {
            "model": model.model,
            "input": [item for turn in turns(request.messages) for item in _items(turn, breakpoints)],
            "max_output_tokens": max(call.max_tokens, LEAST_RESPONSES_LIMIT),
            # Otherwise OpenAI keeps every prompt, private instances included, for later retrieval.
            "store": False,
            **sampling_fields(model, request),
        }
        # `omit` also takes the names that these fields have in Chat Completions.
        if effort(model) and "reasoning_effort" not in model.omit:
            body["reasoning"] = {"effort": effort(model)}
        if request.schema and "response_format" not in model.omit:
            body["text"] = {"format": {"type": "json_schema", **strict_format(request.schema)}}
        if request.choices and not reasons(model) and "logprobs" not in model.omit:
            body |= {"include": ["message.output_text.logprobs"], "top_logprobs": TOP_TOKENS}
        if request.tools:
            # Strict mode, the default here, would make every optional argument required.
            body["tools"] = [{"type": "function", **tool.as_sent(), "strict": False} for tool in request.tools]
        if marked := [index for index, message in enumerate(request.messages) if message.cache]:
            body["prompt_cache_key"] = digest([message.content for message in request.messages[: marked[-1] + 1]])
        if breakpoints:
            # These models charge more for what they cache, so only the text that other calls share is cached.
            body["prompt_cache_options"] = {"mode": "explicit"}
        return body

    def read(self, body: Any, choices: tuple[str, ...]) -> Reply:
        if "output" not in body:
            return super().read(body, choices)
        usage, output = read_usage(body.get("usage"), "input", "output"), body["output"] or []
        ending = (body.get("incomplete_details") or {}).get("reason") or body.get("status")
        stop = "complete" if ending == "completed" else _INCOMPLETE.get(ending)
        if stop is None:
            raise PassingFault(f"the server ended the reply with {str(ending)[:80]!r}", billed=usage)
        messages = [item for item in output if item["type"] == "message"]
        final = [message for message in messages if message.get("phase") != "commentary"] or messages
        parts = [part for message in final for part in message["content"]]
        if refusals := [part["refusal"] for part in parts if part["type"] == "refusal"]:
            return Reply("".join(refusals), "refusal", usage=usage)
        texts = [part for part in parts if part["type"] == "output_text"]
        calls = [ToolCall.read(item["name"], item["arguments"]) for item in output if item["type"] == "function_call"]
        if stop == "complete" and not texts and not calls:
            raise PassingFault("the reply had no content", billed=usage)
        thoughts = [item.get("content") or item.get("summary") or [] for item in output if item["type"] == "reasoning"]
        return Reply(
            "".join(part["text"] for part in texts),
            stop,
            reasoning="\n\n".join(part["text"] for thought in thoughts for part in thought),
            probabilities=first_token_choice(choices, texts[0].get("logprobs") if texts else None),
            usage=usage,
            stop_details=ending if stop == "refusal" else "",
            tool_calls=tuple(calls),
        )


def _items(turn: Turn, breakpoints: bool) -> list[dict[str, Any]]:
    if turn.role == "tool":
        return [{"type": "function_call_output", "call_id": turn.result_of, "output": turn.text}]
    if turn.role == "assistant":
        said = [{"role": "assistant", "content": turn.text}] if turn.text or not turn.calls else []
        return said + [
            {"type": "function_call", "call_id": id, "name": safe_tool_name(call.name), "arguments": call.json}
            for id, call in turn.calls.items()
        ]
    mark = {"prompt_cache_breakpoint": {"mode": "explicit"}} if breakpoints else {}
    content = [{"type": "input_text", "text": part.content, **(mark if part.cache else {})} for part in turn.parts]
    return [{"role": turn.role, "content": content if breakpoints else turn.text}]
