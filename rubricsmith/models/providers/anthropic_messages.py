"""Anthropic's Messages API."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import quote

import anthropic
import httpx2
from pydantic import BaseModel

from rubricsmith.domain.messages import Reply, StopReason, ToolCall, Turn, Usage, safe_tool_name, turns
from rubricsmith.models.calls import Call
from rubricsmith.models.failures import ModelUnusable, PassingFault
from rubricsmith.models.providers.credentials import is_vendor
from rubricsmith.models.providers.remote import RemoteBackend
from rubricsmith.models.sampling import effort, reasons

_STOP_REASONS: dict[str, StopReason] = {
    "end_turn": "complete",
    "stop_sequence": "complete",
    "tool_use": "complete",
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "refusal": "refusal",
}
_MOST_BREAKPOINTS = 4
# These refuse `disabled`. With `between_tools` they do not think before they answer.
_THINKS_BETWEEN_TOOLS = re.compile(r"claude-sonnet-5-[5-9]\b")


class AnthropicBackend(RemoteBackend):
    sdk = anthropic

    def client(self, url: str, **options: Any) -> Any:
        return anthropic.AsyncAnthropic(api_key=self.key.value or "none", base_url=url, **options)

    def path(self, call: Call) -> str:
        return "/v1/messages"

    def write(self, call: Call) -> dict[str, Any]:
        model, request = self.model, call.request
        if call.endpoint == "embedding":
            raise ModelUnusable(
                f"Model {self.name!r} cannot embed text: Anthropic has no embeddings.", hint="Use another provider."
            )
        # The API refuses blank text, which an instance's system prompt often is.
        kept = (part for part in request.messages if part.content.strip() or part.tool_calls or part.role == "tool")
        system: list[dict[str, Any]] = []
        messages: list[dict[str, Any]] = []
        marked = []
        for turn in turns(kept):
            blocks = _blocks(turn)
            marked += [block for block in blocks if "cache_control" in block]
            role = "user" if turn.role == "tool" else turn.role
            if role == "system":
                system += blocks
            elif messages and messages[-1]["role"] == role:
                messages[-1]["content"] += blocks
            else:
                messages.append({"role": role, "content": blocks})
        for block in marked[:-_MOST_BREAKPOINTS]:
            del block["cache_control"]
        output: dict[str, Any] = {}
        if request.schema:
            output["format"] = _output_format(request.schema)
        thinking = None
        if model.reasoning_effort and reasons(model):
            output["effort"], thinking = effort(model), {"type": "adaptive"}
        elif model.reasoning_effort:
            thinking = {"type": "between_tools" if _THINKS_BETWEEN_TOOLS.search(model.model) else "disabled"}
        optional = {
            "system": system,
            "output_config": output,
            "thinking": thinking,
            "tools": [
                {"name": sent["name"], "description": sent["description"], "input_schema": sent["parameters"]}
                for sent in (tool.as_sent() for tool in request.tools)
            ],
            "stop_sequences": [sequence for sequence in request.stop if sequence.strip()],
        }
        body = {"model": model.model, "max_tokens": call.max_tokens, "messages": messages}
        return body | {name: value for name, value in optional.items() if value}

    def read(self, body: Any, choices: tuple[str, ...]) -> Reply:
        usage = _usage(body.get("usage"))
        stop = _STOP_REASONS.get(body["stop_reason"])
        blocks = body["content"] or []
        if stop is None:
            raise PassingFault(f"the server ended the reply with {str(body['stop_reason'])[:80]!r}", billed=usage)
        if not blocks and stop == "complete" and body["stop_reason"] != "stop_sequence":
            raise PassingFault("the reply had no content", billed=usage)
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        reasoning = "\n\n".join(block["thinking"] for block in blocks if block["type"] == "thinking")
        details = body.get("stop_details") or {}
        why = ": ".join(str(details[part]) for part in ("category", "explanation") if details.get(part))
        calls = tuple(ToolCall.read(block["name"], block["input"]) for block in blocks if block["type"] == "tool_use")
        return Reply(text, stop, reasoning=reasoning, usage=usage, stop_details=why, tool_calls=calls)

    async def look_up_model(self, client: Any) -> None:
        # Other servers that speak this protocol seldom have the endpoint, so their 404 says nothing.
        tolerated = () if is_vendor(self.model) else (anthropic.NotFoundError,)
        with suppress(anthropic.PermissionDeniedError, *tolerated):
            await client.get(f"/v1/models/{quote(self.model.model, safe='')}", cast_to=httpx2.Response)
            return
        with suppress(anthropic.PermissionDeniedError, anthropic.NotFoundError):
            await self.require_listed(client, await client.get("/v1/models", cast_to=httpx2.Response))


@cache
def _output_format(schema: type[BaseModel]) -> dict[str, Any]:
    return {"type": "json_schema", "schema": anthropic.transform_schema(schema)}


def _blocks(turn: Turn) -> list[dict[str, Any]]:
    if turn.role == "tool":
        return [{"type": "tool_result", "tool_use_id": turn.result_of, "content": turn.text}]
    mark = {"cache_control": {"type": "ephemeral"}}
    blocks: list[dict[str, Any]] = [
        {"type": "text", "text": part.content, **(mark if part.cache else {})}
        for part in turn.parts
        if part.content.strip()
    ]
    for id, call in turn.calls.items():
        arguments = call.arguments if isinstance(call.arguments, dict) else {}
        blocks.append({"type": "tool_use", "id": id, "name": safe_tool_name(call.name), "input": arguments})
    return blocks


def _usage(counts: Any) -> Usage:
    if not isinstance(counts, dict):
        return Usage()
    usage = Usage.read(
        *(counts.get(f"{kind}_tokens") for kind in ("input", "output", "cache_read_input", "cache_creation_input")),
        (counts.get("output_tokens_details") or {}).get("thinking_tokens"),
    )
    # Anthropic's count of the input leaves out what was cached.
    return replace(usage, input_tokens=usage.input_tokens + usage.cached_tokens + usage.cache_write_tokens)
