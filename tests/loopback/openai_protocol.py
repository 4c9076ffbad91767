"""Reads and writes the bodies of OpenAI's API, and of the servers that copy it."""

import hashlib
import json
import math
import re

from tests.loopback.calls import Call, plain_text, prefix_to_breakpoint
from tests.loopback.faults import Refused

VLLM_FIELDS = {"repetition_penalty", "top_k", "min_p", "structured_outputs", "chat_template_kwargs"}
FINISH_REASONS = {"complete": "stop", "cut_off": "length", "refusal": "stop"}
EMBEDDING_SIZE = 64


def read_call(endpoint, body):
    if endpoint == "chat":
        if not body.get("messages"):
            raise Refused(400, "'messages' must not be empty.", param="messages")
        raw = body["messages"]
    else:
        texts = body["prompt" if endpoint == "completions" else "input"]
        raw = [{"role": "user", "content": text} for text in ([texts] if isinstance(texts, str) else texts)]
    if endpoint == "embeddings" and not all(message["content"] for message in raw):
        raise Refused(400, "'input' must not hold an empty string.", param="input")
    output_format = body.get("response_format", {}).get("json_schema", {})
    prefix, breakpoints = prefix_to_breakpoint(raw, "prompt_cache_breakpoint")
    tools = [tool["function"]["name"] for tool in body.get("tools", [])]
    made = [call for message in raw for call in message.get("tool_calls", [])]
    results = [message for message in raw if message["role"] == "tool"]
    check_tool_names(tools + [call["function"]["name"] for call in made])
    if [call["id"] for call in made] != [result["tool_call_id"] for result in results]:
        raise Refused(400, "Each of 'tool_calls' must be followed by a tool message.", param="messages")
    if is_openai_model(body["model"]):
        check_as_openai(body, output_format, breakpoints)
        if tools and re.match(r"gpt-[6-9]", body["model"]) and body.get("reasoning_effort") != "none":
            raise Refused(400, "Function tools with reasoning_effort are not supported in /v1/chat/completions.")
    return Call(
        endpoint,
        body["model"],
        [{"role": message["role"], "content": plain_text(message["content"])} for message in raw],
        body,
        schema=output_format.get("schema"),
        max_tokens=body.get("max_completion_tokens", body.get("max_tokens")),
        stop=body.get("stop") or [],
        cached_prefix=prefix,
        tools=tools,
        tool_results=[result["content"] for result in results],
    )


def is_openai_model(model):
    return re.match(r"gpt-|o\d", model)


def check_tool_names(names):
    if not all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in names):
        raise Refused(400, "Invalid tool name: it does not match '^[a-zA-Z0-9_-]+$'.", code="invalid_value")


def top_logprobs(answer):
    top = [{"token": token, "logprob": math.log(p)} for token, p in answer.probabilities.items() if p > 0]
    return [{**max(top, key=lambda entry: entry["logprob"]), "top_logprobs": top}]


def check_as_openai(body, output_format, breakpoints):
    """OpenAI is stricter than the servers that copy it, so these rules hold for its own model ids."""
    refused = set(VLLM_FIELDS)
    if re.match(r"gpt-[5-9]|o\d", body["model"]):
        refused |= {"max_tokens", "stop"}
        if body.get("reasoning_effort") != "none":
            refused |= {"temperature", "top_p", "logprobs", "top_logprobs"}
        elif body["model"] == "gpt-6.2-sol":
            raise Refused(400, "Unsupported value: 'none' is not supported with this model.", code="unsupported_value")
    else:
        refused.add("reasoning_effort")
    for name in sorted(refused & body.keys()):
        raise Refused(400, f"Unsupported parameter: '{name}'.", code="unsupported_parameter", param=name)
    if breakpoints and not re.match(r"gpt-(5\.[6-9]|[6-9])", body["model"]):
        raise Refused(400, "Unknown parameter: 'prompt_cache_breakpoint'.", code="unknown_parameter")
    if len(body.get("stop") or []) > 4:
        raise Refused(400, "'stop' takes at most 4 sequences.", param="stop")
    if output_format.get("strict"):
        if not re.fullmatch(r"[\w-]{1,64}", output_format["name"], re.ASCII):
            raise Refused(400, "Invalid schema name.", param="response_format")
        for shape in objects_in(output_format["schema"]):
            if shape.get("additionalProperties") is not False or set(shape["required"]) != set(shape["properties"]):
                raise Refused(400, "Invalid schema: objects must be closed and required.", param="response_format")


def objects_in(schema):
    if isinstance(schema, dict):
        if schema.get("type") == "object":
            yield schema
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from objects_in(part)


def write_answer(call, answer, tokens):
    usage = {
        "prompt_tokens": tokens.input,
        "completion_tokens": tokens.output,
        "total_tokens": tokens.input + tokens.output,
        "prompt_tokens_details": {"cached_tokens": tokens.cached, "cache_write_tokens": tokens.cache_write},
        "completion_tokens_details": {"reasoning_tokens": tokens.reasoning},
    }
    if call.endpoint == "embeddings":
        data = [
            {"object": "embedding", "index": index, "embedding": bag_of_words(message["content"])}
            for index, message in enumerate(call.messages)
        ]
        usage = {"prompt_tokens": tokens.input, "total_tokens": tokens.input}
        return {"object": "list", "model": call.model, "data": data, "usage": usage}
    choice = {"index": 0, "finish_reason": FINISH_REASONS.get(answer.stop, answer.stop), "logprobs": None}
    if answer.stop == "refusal" and not answer.text:
        choice["finish_reason"] = "content_filter"
    if call.endpoint == "completions":
        choice["text"] = None if call.fault == "null_content" else answer.text
    else:
        choice["message"] = _message(call, answer)
        if answer.probabilities and call.body.get("logprobs"):
            choice["logprobs"] = {"content": top_logprobs(answer)}
        if answer.tool_calls:
            choice["finish_reason"] = "tool_calls"
    return {
        "id": f"chatcmpl-{call.fingerprint}",
        "object": "chat.completion" if call.endpoint == "chat" else "text_completion",
        "created": 0,
        "model": call.model,
        "choices": [] if call.fault == "empty_choices" else [choice],
        "usage": usage,
    }


def _message(call, answer):
    if call.fault == "null_content":
        return {"role": "assistant", "content": None}
    if answer.stop == "refusal":
        return {"role": "assistant", "content": None, "refusal": answer.text}
    if answer.tool_calls:
        functions = [{"name": n, "arguments": a if isinstance(a, str) else json.dumps(a)} for n, a in answer.tool_calls]
        calls = [{"id": f"call_{n}", "type": "function", "function": each} for n, each in enumerate(functions)]
        return {"role": "assistant", "content": answer.text or None, "tool_calls": calls}
    if answer.reasoning:
        return {"role": "assistant", "content": answer.text or None, "reasoning": answer.reasoning}
    return {"role": "assistant", "content": answer.text}


def write_error(refused):
    kind = "server_error" if refused.status >= 500 else "invalid_request_error"
    return {"error": {"message": refused.message, "type": kind, "param": refused.param, "code": refused.code}}


def bag_of_words(text):
    """A unit vector that is near those of texts with the same words."""
    vector = [0.0] * EMBEDDING_SIZE
    for word in text.casefold().split() or [""]:
        vector[hashlib.sha256(word.encode()).digest()[0] % EMBEDDING_SIZE] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]
