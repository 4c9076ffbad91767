"""Anthropic's Messages API."""

from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import quote

import anthropic
import httpx2
from pydantic import BaseModel

from rubricsmith.models.calls import Call
from rubricsmith.models.failures import ModelUnusable, PassingFault
from rubricsmith.models.messages import Reply, StopReason, Usage, turns
from rubricsmith.models.providers.keys import is_vendor
from rubricsmith.models.providers.remote import RemoteBackend
from rubricsmith.models.sampling import reasons

_STOP_REASONS: dict[str, StopReason] = {
    "end_turn": "complete",
    "stop_sequence": "complete",
    "tool_use": "complete",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "refusal": "refusal",
}
_MOST_BREAKPOINTS = 4


class AnthropicBackend(RemoteBackend):
    sdk = anthropic
    client_class = anthropic.AsyncAnthropic

    def path(self, call: Call) -> str:
        return "/v1/messages"

    def write(self, call: Call) -> dict[str, Any]:
        model, request = self.model, call.request
        if call.endpoint == "embedding":
            raise ModelUnusable(
                f"Model {self.name!r} cannot embed text: Anthropic has no embeddings.", hint="Use another provider."
            )
        # The API refuses blank text, which an instance's system prompt often is.
        grouped = turns(message for message in request.messages if message.content.strip())
        system, messages, marked = [], [], []
        for role, parts in grouped:
            blocks: list[dict[str, Any]] = [{"type": "text", "text": part.content} for part in parts]
            marked += [block for block, part in zip(blocks, parts, strict=True) if part.cache]
            if role == "system":
                system += blocks
            else:
                messages.append({"role": role, "content": blocks})
        for block in marked[-_MOST_BREAKPOINTS:]:
            block["cache_control"] = {"type": "ephemeral"}
        output: dict[str, Any] = {}
        if request.schema:
            output["format"] = _output_format(request.schema)
        thinking = None
        if model.reasoning_effort and reasons(model):
            output["effort"], thinking = model.reasoning_effort, {"type": "adaptive"}
        elif model.reasoning_effort:
            thinking = {"type": "disabled"}
        optional = {
            "system": system,
            "output_config": output,
            "thinking": thinking,
            "stop_sequences": [sequence for sequence in request.stop if sequence.strip()],
        }
        body = {"model": model.model, "max_tokens": call.max_tokens, "messages": messages}
        return body | {name: value for name, value in optional.items() if value}

    def read(self, body: Any, choices: tuple[str, ...]) -> Reply:
        usage = _usage(body.get("usage") or {})
        stop = _STOP_REASONS.get(body["stop_reason"])
        blocks = body["content"] or []
        billed = usage if usage.input_tokens else True
        if stop is None:
            raise PassingFault(f"the server ended the reply with {str(body['stop_reason'])[:80]!r}", billed=billed)
        if not blocks and stop == "complete" and body["stop_reason"] != "stop_sequence":
            raise PassingFault("the reply had no content", billed=billed)
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        reasoning = "\n\n".join(block["thinking"] for block in blocks if block["type"] == "thinking")
        details = body.get("stop_details") or {}
        why = ": ".join(str(details[part]) for part in ("category", "explanation") if details.get(part))
        return Reply(text, stop, reasoning=reasoning, usage=usage, stop_details=why)

    async def look_up_model(self, client: Any) -> None:
        # Other servers that speak this protocol seldom have the endpoint, so their 404 says nothing.
        tolerated = () if is_vendor(self.model) else (anthropic.NotFoundError,)
        with suppress(anthropic.PermissionDeniedError, *tolerated):
            await client.get(f"/v1/models/{quote(self.model.model, safe='')}", cast_to=httpx2.Response)
            return
        with suppress(anthropic.PermissionDeniedError, anthropic.NotFoundError):
            self.require_listed(await client.get("/v1/models", cast_to=httpx2.Response))


@cache
def _output_format(schema: type[BaseModel]) -> dict[str, Any]:
    return {"type": "json_schema", "schema": anthropic.transform_schema(schema)}


def _usage(usage: dict[str, Any]) -> Usage:
    cached, written = (int(usage.get(f"cache_{kind}_input_tokens") or 0) for kind in ("read", "creation"))
    return Usage(
        input_tokens=int(usage.get("input_tokens") or 0) + cached + written,
        output_tokens=int(usage.get("output_tokens") or 0),
        cached_tokens=cached,
        cache_write_tokens=written,
        reasoning_tokens=int((usage.get("output_tokens_details") or {}).get("thinking_tokens") or 0),
    )
