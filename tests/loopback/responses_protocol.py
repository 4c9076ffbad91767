"""Reads and writes the bodies of OpenAI's Responses API."""

import json

from tests.loopback.calls import Call, plain_text, prefix_to_breakpoint
from tests.loopback.faults import Refused
from tests.loopback.openai_protocol import check_as_openai, check_tool_names, is_openai_model, top_logprobs

FIELDS = {
    *(
        "model",
        "input",
        "instructions",
        "max_output_tokens",
        "temperature",
        "top_p",
        "top_logprobs",
        "include",
        "store",
    ),
    *("reasoning", "text", "tools", "tool_choice", "prompt_cache_key", "prompt_cache_options", "service_tier"),
}
INCOMPLETE = {"cut_off": "max_output_tokens", "refusal": "content_filter"}


def read_call(endpoint, body):
    for name in sorted(body.keys() - FIELDS):
        raise Refused(400, f"Unknown parameter: '{name}'.", code="unknown_parameter", param=name)
    if not body.get("input"):
        raise Refused(400, "'input' must not be empty.", param="input")
    if body.get("max_output_tokens", 16) < 16:
        raise Refused(400, "Invalid 'max_output_tokens': expected a value >= 16.", code="integer_below_min_value")
    raw = [item for item in body["input"] if "role" in item]
    for item in raw:
        wanted = "output_text" if item["role"] == "assistant" else "input_text"
        parts = [] if isinstance(item["content"], str) else item["content"]
        if item["role"] == "tool" or any(part["type"] != wanted for part in parts):
            raise Refused(400, f"Invalid value. Supported values are: '{wanted}'.", code="invalid_value")
    made, answered = (
        [item["call_id"] for item in body["input"] if item.get("type") == kind]
        for kind in ("function_call", "function_call_output")
    )
    if sorted(made) != sorted(answered):
        raise Refused(400, "No tool output found for a function call.", param="input")
    tools = body.get("tools", [])
    check_tool_names(tool["name"] for tool in tools + [i for i in body["input"] if i.get("type") == "function_call"])
    output_format = body.get("text", {}).get("format", {})
    prefix, breakpoints = prefix_to_breakpoint(raw, "prompt_cache_breakpoint")
    if is_openai_model(body["model"]):
        effort = {"reasoning_effort": body["reasoning"]["effort"]} if "reasoning" in body else {}
        check_as_openai(body | effort, output_format, breakpoints)
    return Call(
        endpoint,
        body["model"],
        [{"role": item["role"], "content": plain_text(item["content"])} for item in raw],
        body,
        schema=output_format.get("schema"),
        max_tokens=body.get("max_output_tokens"),
        cached_prefix=prefix,
        tools=[tool["name"] for tool in tools],
        tool_results=[item["output"] for item in body["input"] if item.get("type") == "function_call_output"],
    )


def write_answer(call, answer, tokens):
    output = []
    if answer.reasoning:
        output.append({"type": "reasoning", "summary": [{"type": "summary_text", "text": answer.reasoning}]})
    refused_in_words = answer.stop == "refusal" and answer.text
    part = {"type": "output_text", "text": answer.text, "annotations": []}
    if refused_in_words:
        part = {"type": "refusal", "refusal": answer.text}
    elif answer.probabilities and "message.output_text.logprobs" in call.body.get("include", []):
        part["logprobs"] = top_logprobs(answer)
    if answer.text or (answer.stop == "complete" and not answer.tool_calls):
        output.append({"type": "message", "role": "assistant", "status": "completed", "content": [part]})
    for number, (name, arguments) in enumerate(answer.tool_calls):
        written = arguments if isinstance(arguments, str) else json.dumps(arguments)
        output.append({"type": "function_call", "call_id": f"call_{number}", "name": name, "arguments": written})
    complete = answer.stop == "complete" or refused_in_words
    return {
        "id": f"resp_{call.fingerprint}",
        "object": "response",
        "model": call.model,
        "status": "completed" if complete else "incomplete" if answer.stop else None,
        "error": None,
        "incomplete_details": None if complete else {"reason": INCOMPLETE.get(answer.stop, answer.stop)},
        "output": [] if call.fault in ("empty_choices", "null_content") else output,
        "usage": {
            "input_tokens": tokens.input,
            "output_tokens": tokens.output,
            "total_tokens": tokens.input + tokens.output,
            "input_tokens_details": {"cached_tokens": tokens.cached, "cache_write_tokens": tokens.cache_write},
            "output_tokens_details": {"reasoning_tokens": tokens.reasoning},
        },
    }
