"""The ways in which real servers and proxies fail."""

from dataclasses import dataclass

from tests.loopback.calls import count_tokens

TRANSIENT_FAULTS = ("rate_limit", "server_error", "overloaded", "dropped", "html", "empty_choices", "null_content")
"""Drawn by default. `hang` is transient too, but needs a short `timeout` on the client."""

BILLED_FAULTS = {"dropped", "hang", "empty_choices", "null_content"}
"""The model ran, so the server charges although the client gets nothing."""

PROXY_PAGE = "<html><head><title>Gateway</title></head><body>Please try again.</body></html>"


@dataclass
class Fault:
    """Return one from a responder, or put it in `server.script`."""

    kind: str
    """One of TRANSIENT_FAULTS, or `hang`, `bad_gateway`, `bad_key`, `unknown_model`, `quota`, `too_long`,
    `bad_request`, `filtered`, `no_tools`, `output_limit` or `gateway_budget`."""
    retry_after: float | str | None = None
    code: str = "content_filter"
    """For `filtered`."""
    status: int = 400
    """For `gateway_budget`."""


class Refused(Exception):
    """An error response."""

    def __init__(self, status, message, *, code=None, param=None, retry_after=None):
        super().__init__(message)
        self.status, self.message, self.code, self.param, self.retry_after = status, message, code, param, retry_after


def refusal_for(fault, call, key):
    """The error response that stands for `fault`, or None if it takes another form."""
    anthropic = call.endpoint == "messages"
    match fault.kind:
        case "rate_limit":
            return Refused(429, "Rate limit reached.", code="rate_limit_exceeded", retry_after=fault.retry_after)
        case "server_error":
            return Refused(500, f"Internal error while serving key {key}.")
        case "overloaded":
            return Refused(529 if anthropic else 503, "Overloaded.", retry_after=fault.retry_after)
        case "bad_key":
            return Refused(401, f"Incorrect API key provided: {key}.", code="invalid_api_key")
        case "unknown_model":
            return Refused(404, f"The model `{call.model}` does not exist.", code="model_not_found")
        case "quota" if anthropic:
            return Refused(400, "Your credit balance is too low to access the API.")
        case "quota":
            return Refused(429, "You exceeded your current quota.", code="insufficient_quota")
        case "filtered":
            return Refused(400, "The prompt was blocked by the content policy.", code=fault.code)
        case "bad_request":
            return Refused(400, "The request could not be processed.")
        case "no_tools":
            return Refused(400, f"registry.ollama.ai/library/{call.model} does not support tools")
        case "output_limit":
            return Refused(400, "Could not finish the message because max_tokens or model output limit was reached.")
        case "gateway_budget":
            return Refused(fault.status, "Current cost: 10.2, Max budget: 10.0", code="budget_exceeded")
        case "too_long" if anthropic:
            return Refused(400, "prompt is too long: 300000 tokens > 200000 maximum")
        case "too_long":
            return Refused(400, "This model's maximum context length is 2048 tokens.", param="messages")
    return None


def check_as_vllm(call, context):
    if (call.max_tokens or 0) > context:
        raise Refused(400, f"max_completion_tokens={call.max_tokens} cannot be greater than max_model_len={context}.")
    if (tokens := count_tokens(call.text)) > context:
        raise Refused(400, f"This model's maximum context length is {context} tokens. Your prompt has {tokens}.")
