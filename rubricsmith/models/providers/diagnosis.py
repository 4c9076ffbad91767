"""Turns an error response into the failure that says what to do about it."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from rubricsmith.config.models import OWN_FIELDS, ModelConfig
from rubricsmith.domain.messages import Reply
from rubricsmith.models.failures import (
    CallRefused,
    ModelUnusable,
    NoSuchEndpoint,
    PassingFault,
    PromptTooLong,
    ReplyInError,
    SettingRefused,
    UnknownModel,
    no_tools,
)
from rubricsmith.models.providers.credentials import Credentials

LONGEST_WAIT = 300
_QUOTED_CHARACTERS = 300
_OVERLOADED = (429, 503, 529)
# A proxy gave up on the request, which the model behind it may still have finished.
_OUTCOME_UNKNOWN = (408, 502, 504, 520, 524)
_SPENT_QUOTA = re.compile(
    r"insufficient_quota|credit balance|billing_(hard_limit|error|not_active)|usage limits"
    r"|budget_exceeded|budget has been exceeded|exceededbudget"  # LiteLLM
)
_NO_TOOLS = re.compile(r"not support (tools|function)|support tool use|enable-auto-tool-choice|tools param requires")
_POLICY = re.compile(
    r"content_filter|content_?policy_?violation|(cyber|bio|misalignment)_policy|invalid_prompt\b"
    r"|responsibleaipolicyviolation|content filtering policy|requires moderation|moderation_blocked"
    r"|data_?inspection_?failed|content exists risk|不安全或敏感内容"  # Alibaba, DeepSeek and Zhipu
)
# OpenAI's words for a reply that ran out of tokens while the model was still reasoning.
_CUT_OFF = "max_tokens or model output limit was reached"
_TOO_LONG = re.compile(
    r"context[ _](length|window|size|limit)|too long|maximum model length|max_model_len|too large for"
)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|not a valid model|invalid model|model identifier is invalid|deploymentnotfound"
    r"|model.{0,200}(does not exist|not found)"
)
_BAD_SETTING = re.compile(
    r"unsupported|not support|unknown[ _](parameter|field)|unrecognized|extra inputs|invalid[ _](schema|value)"
    r"|max_(completion_|output_)?tokens|chat template|response_format|effort"
)


def diagnose(
    name: str, model: ModelConfig, key: Credentials, status: int, body: Any, headers: Mapping[str, str]
) -> Exception:
    """`body` is the decoded JSON, or the text if it was not JSON."""
    clues = str(body).lower()
    said = f"HTTP {status}" + (f": {quoted}" if (quoted := _quote(body, key)) else "")
    table = f"[models.{name}]"
    if status == 401:
        # The server's own words are left out: they often hold part of the key.
        if key.variable is None and key.headers:
            variables = ", ".join(model.headers_env.values())
            return ModelUnusable(
                f"The server of model {name!r} refused the headers from {variables}.", hint="Check them."
            )
        if key.variable is None:
            return ModelUnusable(
                f"The server of model {name!r} wants an API key.",
                hint=f"Put the name of the variable that holds it in api_key_env under {table}.",
            )
        return ModelUnusable(
            f"The server of model {name!r} refused the key in {key.variable}.", hint="Set it to a valid key."
        )
    if status == 402 or _SPENT_QUOTA.search(clues):
        return ModelUnusable(
            f"The quota for model {name!r} is spent ({said}).", hint="Add credit or raise its limit, then resume."
        )
    if status == 400 and _CUT_OFF in clues:
        return ReplyInError(Reply("", "cut_off"))
    if 400 <= status < 500 and status != 429 and (policy := _POLICY.search(clues)):
        return ReplyInError(Reply("", "refusal", stop_details=f"{policy[0]}, {said}"))
    if _NO_TOOLS.search(clues):
        return no_tools(name, said)
    if status == 413 or (status in (400, 422, 429) and _TOO_LONG.search(clues)):
        return PromptTooLong(f"the prompt is too long for {name} ({said})")
    if status in (408, 409, 429) or status >= 500:
        wait = _retry_after(headers)
        if wait > LONGEST_WAIT:
            return ModelUnusable(
                f"The server of model {name!r} asks for a pause of {wait / 60:.0f} minutes ({said}).",
                hint="Resume after that.",
            )
        return PassingFault(said, billed=status in _OUTCOME_UNKNOWN, overloaded=status in _OVERLOADED, retry_after=wait)
    if status in (404, 405) or status < 400 or _UNKNOWN_MODEL.search(clues):
        no_route = status in (404, 405) and "model" not in clues and "deployment" not in clues
        return (NoSuchEndpoint if no_route else UnknownModel)(
            f"The server of model {name!r} does not serve {model.model!r} at this address ({said}).",
            hint=f"Check model and base_url under {table}; an OpenAI-style address usually ends in /v1.",
        )
    if status in (403, 407) and "moderation" not in clues:
        return ModelUnusable(f"Access to model {name!r} is denied ({said}).", hint="Check what the key may use.")
    if _BAD_SETTING.search(clues):
        about_limit = any(field in clues for field in OWN_FIELDS if field.startswith("max_"))
        remedy = "set a max_tokens that the model takes" if about_limit else 'leave a field out with omit = ["FIELD"]'
        return SettingRefused(
            f"Model {name!r} refuses a setting ({said}).", hint=f"Change it under {table}, or {remedy}."
        )
    return CallRefused(f"{name} refused the call ({said})")


def _quote(body: Any, key: Credentials) -> str:
    if isinstance(body, list) and body:  # Gemini wraps its error in a list.
        body = body[0]
    while isinstance(body, dict):
        body = body.get("error") or body.get("message") or body.get("detail") or ""
    text = " ".join(key.hide_in_error(str(body or "")).split())
    if text.startswith("<"):
        return "a web page"
    return "".join(filter(str.isprintable, text[:_QUOTED_CHARACTERS])).rstrip(".")


def _retry_after(headers: Mapping[str, str]) -> float:
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return float(value) if 0 < float(value) < math.inf else 0
    with suppress(ValueError):
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    return 0
