"""Reads and writes the bodies of Anthropic's API."""

from itertools import pairwise

from tests.loopback.calls import Call, plain_text, prefix_to_breakpoint
from tests.loopback.faults import Refused
from tests.loopback.openai_protocol import check_tool_names, objects_in

FIELDS = {"model", "messages", "max_tokens", "system", "stop_sequences", "output_config", "thinking", "tools"}
STOP_REASONS = {"complete": "end_turn", "cut_off": "max_tokens", "refusal": "refusal"}
REFUSED_THINKING = {
    "claude-haiku-5-5": ["between_tools"],
    "claude-sonnet-5-5": ["disabled"],
    "claude-opus-5-5": ["disabled", "between_tools"],
}
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def read_call(endpoint, body):
    for name in sorted(body.keys() - FIELDS):
        raise Refused(400, f"{name}: Extra inputs are not permitted")
    if "max_tokens" not in body or not body.get("messages"):
        raise Refused(400, "max_tokens and at least one message are required")
    if any(message["role"] not in ("user", "assistant") for message in body["messages"]):
        raise Refused(400, "messages: roles are user and assistant; use the top-level system parameter")
    if body["messages"][-1]["role"] == "assistant":
        raise Refused(400, "messages: the conversation must end with a user message")
    if not all(sequence.strip() for sequence in body.get("stop_sequences", [])):
        raise Refused(400, "stop_sequences: each must contain non-whitespace")
    raw = ([{"role": "system", "content": body["system"]}] if "system" in body else []) + body["messages"]
    for message in raw:
        parts = [{"text": message["content"]}] if isinstance(message["content"], str) else message["content"]
        if not parts or not all(part["text"].strip() for part in parts if "text" in part):
            raise Refused(400, "messages: text content blocks must contain non-whitespace text")
    thinking = body.get("thinking", {}).get("type")
    if thinking in REFUSED_THINKING.get(body["model"], ()):
        raise Refused(400, f'"thinking.type.{thinking}" is not supported for this model.')
    check_tool_names(tool["name"] for tool in body.get("tools", []))
    for message, following in pairwise([*body["messages"], {"content": ""}]):
        made = [block["id"] for block in _blocks(message, "tool_use")]
        if made != [block["tool_use_id"] for block in _blocks(following, "tool_result")]:
            raise Refused(400, "messages: each tool_use needs its tool_result in the next message")
    prefix, breakpoints = prefix_to_breakpoint(raw, "cache_control")
    if breakpoints > 4:
        raise Refused(400, "A maximum of 4 blocks with cache_control may be provided")
    schema = body.get("output_config", {}).get("format", {}).get("schema")
    for shape in objects_in(schema):
        bounded = any({"minimum", "maximum", "maxLength"} & part.keys() for part in shape["properties"].values())
        if bounded or shape.get("additionalProperties") is not False:
            raise Refused(400, "output_config.format.schema: open objects and bounds are not supported")
    return Call(
        endpoint,
        body["model"],
        [{"role": message["role"], "content": plain_text(message["content"])} for message in raw],
        body,
        schema=schema,
        max_tokens=body["max_tokens"],
        stop=body.get("stop_sequences", []),
        cached_prefix=prefix,
        tools=[tool["name"] for tool in body.get("tools", []) if tool["input_schema"]["type"] == "object"],
        tool_results=[block["content"] for message in raw for block in _blocks(message, "tool_result")],
    )


def _blocks(message, kind):
    return [] if isinstance(message["content"], str) else [b for b in message["content"] if b["type"] == kind]


def write_answer(call, answer, tokens):
    content = [{"type": "thinking", "thinking": answer.reasoning, "signature": ""}] if answer.reasoning else []
    content.append({"type": "text", "text": answer.text})
    content += [{"type": "tool_use", "id": "toolu_1", "name": n, "input": given} for n, given in answer.tool_calls]
    return {
        "id": f"msg_{call.fingerprint}",
        "type": "message",
        "role": "assistant",
        "model": call.model,
        "content": {"empty_choices": [], "null_content": None}.get(call.fault, content),
        "stop_reason": "tool_use" if answer.tool_calls else STOP_REASONS.get(answer.stop, answer.stop),
        "stop_details": {"type": "refusal", "category": "reasoning_extraction"} if answer.stop == "refusal" else None,
        "stop_sequence": None,
        "usage": {
            "input_tokens": tokens.input - tokens.cached - tokens.cache_write,
            "cache_read_input_tokens": tokens.cached,
            "cache_creation_input_tokens": tokens.cache_write,
            "output_tokens": tokens.output,
            "output_tokens_details": {"thinking_tokens": tokens.reasoning},
        },
    }


def write_error(refused):
    return {
        "type": "error",
        "error": {"type": ERROR_TYPES.get(refused.status, "api_error"), "message": refused.message},
    }
