"""Which sampling settings each model takes, and how much room its reply gets."""

import re

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Request

SAMPLING_SETTINGS = ("temperature", "top_p", "repetition_penalty")

_OPENAI_REASONER = re.compile(r"(ft:)?(o\d|gpt-([5-9]|\d\d)(?![^:]*chat))")
_CLAUDE_REASONER = re.compile(r"claude-[a-z]+-([5-9]|\d\d)\b")
_NO_EFFORT = ("none", "off")
# These refuse to turn reasoning off.
_ALWAYS_REASONS = re.compile(
    r"^(ft:)?(o\d|gpt-5(-mini|-nano)?(-\d{4}|$)|gpt-6\.\d+-sol|gpt-[\d.]+-astra)|claude-(fable|opus-5-[5-9]\b)"
)
_TAKES_BREAKPOINTS = re.compile(r"gpt-(5\.([6-9]|\d\d)|[6-9]|\d\d(?!-turbo))")
_LIMIT_FACTOR = 4
_HIGHEST_RAISED_LIMIT = 32768
_MOST_RAISES = 2
_ROOM_TO_REASON = {"minimal": 1024, "low": 2048, "high": 16384, "xhigh": 32768, "max": 32768}
_USUAL_ROOM_TO_REASON = 8192


def is_openai_reasoner(model: ModelConfig) -> bool:
    return model.protocol == "responses" and _OPENAI_REASONER.match(model.model) is not None


def takes_cache_breakpoints(model: ModelConfig) -> bool:
    return model.provider == "openai" and _TAKES_BREAKPOINTS.match(model.model) is not None


def effort(model: ModelConfig) -> str | None:
    """The reasoning effort that is sent. For a model that cannot stop reasoning, `none` is the least that it takes."""
    if model.reasoning_effort in _NO_EFFORT and model.protocol != "chat":
        return "low" if _ALWAYS_REASONS.search(model.model) else "none"
    return model.reasoning_effort


def reasons(model: ModelConfig) -> bool:
    """Whether the model may spend tokens on reasoning before it answers."""
    if model.reasoning_effort:
        return effort(model) not in _NO_EFFORT
    return is_openai_reasoner(model) or (model.protocol == "messages" and bool(_CLAUDE_REASONER.search(model.model)))


def token_limit(model: ModelConfig, request: Request) -> int:
    """Reasoning counts against the limit, so a limit that is sized for the answer alone would cut every reply off."""
    if model.max_tokens:
        return model.max_tokens
    room = _ROOM_TO_REASON.get(effort(model) or "", _USUAL_ROOM_TO_REASON) if reasons(model) else 0
    return request.max_tokens + room


def raised_limits(model: ModelConfig, request: Request) -> list[int]:
    """The limits to try in turn while the reply is cut off. Only a limit of our own choosing is raised."""
    # A choice is read from its first word, and a small embedded model that runs on is repeating itself.
    runs_on = model.provider == "embedded" and not reasons(model)
    if model.max_tokens or request.fixed_limit or request.choices or runs_on:
        return []
    first = token_limit(model, request)
    highest = max(_HIGHEST_RAISED_LIMIT, 2 * first)
    return sorted({min(first * _LIMIT_FACTOR**times, highest) for times in range(1, _MOST_RAISES + 1)})


def unsupported_settings(model: ModelConfig, request: Request) -> tuple[str, ...]:
    """The sampling settings of `request` that are not sent to this model, or that its `extra` replaces."""
    refused = {*model.omit, *model.extra}
    if model.protocol == "messages" or model.provider == "python" or (is_openai_reasoner(model) and reasons(model)):
        refused.update(SAMPLING_SETTINGS)
    elif model.provider in ("openai", "azure", "compatible"):
        refused.add("repetition_penalty")
    return tuple(name for name in SAMPLING_SETTINGS if name in refused and getattr(request, name) is not None)


def sampling_fields(model: ModelConfig, request: Request) -> dict[str, float]:
    refused = unsupported_settings(model, request)
    settings = {name: getattr(request, name) for name in SAMPLING_SETTINGS if name not in refused}
    return {name: value for name, value in settings.items() if value is not None}
