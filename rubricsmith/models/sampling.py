"""Which sampling settings each model takes, and how much room its reply gets."""

import re

from rubricsmith.models.config import ModelConfig
from rubricsmith.models.messages import Request

SAMPLING_SETTINGS = ("temperature", "top_p", "repetition_penalty")

_OPENAI_REASONER = re.compile(r"(ft:)?(o\d|gpt-([5-9]|\d\d)(?![^:]*chat))")
_CLAUDE_REASONER = re.compile(r"claude-[a-z]+-([5-9]|\d\d)\b")
_NO_EFFORT = ("none", "off")
_ROOM_TO_REASON = {"minimal": 1024, "low": 2048, "high": 16384, "xhigh": 32768, "max": 32768}
_USUAL_ROOM_TO_REASON = 8192


def is_openai_reasoner(model: ModelConfig) -> bool:
    return model.provider == "openai" and _OPENAI_REASONER.match(model.model) is not None


def reasons(model: ModelConfig) -> bool:
    """Whether the model may spend tokens on reasoning before it answers."""
    if model.reasoning_effort:
        return model.reasoning_effort not in _NO_EFFORT
    return is_openai_reasoner(model) or (model.provider == "anthropic" and bool(_CLAUDE_REASONER.match(model.model)))


def token_limit(model: ModelConfig, request: Request) -> int:
    """Reasoning counts against the limit, so a limit that is sized for the answer alone would cut every reply off."""
    if model.max_tokens:
        return model.max_tokens
    room = _ROOM_TO_REASON.get(model.reasoning_effort or "", _USUAL_ROOM_TO_REASON) if reasons(model) else 0
    return request.max_tokens + room


def unsupported_settings(model: ModelConfig, request: Request) -> tuple[str, ...]:
    """The sampling settings of `request` that are not sent to this model, or that its `extra` replaces."""
    refused = {*model.omit, *model.extra}
    if model.provider == "anthropic" or (is_openai_reasoner(model) and reasons(model)):
        refused.update(SAMPLING_SETTINGS)
    elif model.provider in ("openai", "compatible"):
        refused.add("repetition_penalty")
    return tuple(name for name in SAMPLING_SETTINGS if name in refused and getattr(request, name) is not None)


def sampling_fields(model: ModelConfig, request: Request) -> dict[str, float]:
    refused = unsupported_settings(model, request)
    settings = {name: getattr(request, name) for name in SAMPLING_SETTINGS if name not in refused}
    return {name: value for name, value in settings.items() if value is not None}
