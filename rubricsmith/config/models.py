"""One `[models.NAME]` table."""

import re
from functools import cache
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from rubricsmith.domain.hashing import digest
from rubricsmith.domain.records import Settings

Provider = Literal["openai", "anthropic", "vllm", "azure", "bedrock", "vertex", "compatible", "embedded", "python"]
JudgeStyle = Literal["rubric", "checklist", "prometheus"]
Quantization = Literal["Q4_0", "Q4K", "Q5K", "Q6K", "Q8_0"]

# These decide what a call can cost, so `extra` and `omit` must not change them behind the budget's back.
OWN_FIELDS = {
    *("model", "messages", "prompt", "input", "n", "best_of", "stream", "background"),
    *("max_tokens", "max_completion_tokens", "max_output_tokens"),
}
_SECRET_HEADERS = {"authorization", "proxy-authorization", "api-key", "x-api-key", "x-goog-api-key", "cookie"}
_CLOUD_DOMAINS = {"azure": ".azure.com", "bedrock": ".amazonaws.com", "vertex": ".googleapis.com"}
# A setting that is not listed here is part of a model's identity, so a new one cannot be forgotten.
_NO_BEARING_ON_REPLIES = {
    *("api_key_env", "headers_env", "concurrency", "requests_per_minute", "tokens_per_minute"),
    *("price", "family", "timeout", "retries", "devices", "small"),
}
VENDOR_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}


class Price(Settings):
    """US dollars per million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    """Prompt tokens."""
    output: float = Field(ge=0, allow_inf_nan=False)
    """Reply tokens, reasoning included."""
    cached_input: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """Prompt tokens read from the provider's cache. Left out, the same as `input`."""
    cache_write: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """Prompt tokens written to the provider's cache. Left out, the same as `input`."""


@cache
def _in_one_spelling(urls: tuple[str, ...], provider: Provider) -> tuple[str, ...]:
    spelt = {re.sub(r"^(\w+://)localhost\b(?![.-])", r"\g<1>127.0.0.1", url) for url in urls}
    return tuple(sorted(spelt - {VENDOR_URLS.get(provider, "")}))


class ModelConfig(Settings):
    provider: Provider
    """`openai`, `anthropic`, `azure`, `bedrock`, `vertex`, `vllm`, `compatible`, `embedded` or `python`."""
    model: str = Field(min_length=1)
    """The model's id; for `azure` a deployment, for `embedded` also a folder, for `python` `module:function`."""
    base_url: str | tuple[str, ...] | None = None
    """The server's address, or a list of replicas."""
    api_key_env: str | None = None
    """The name of the environment variable that holds the key."""
    headers: dict[str, str] = Field(default_factory=dict)
    """Further HTTP headers for every request, as a company's gateway may need."""
    headers_env: dict[str, str] = Field(default_factory=dict)
    """Secret HTTP headers, each with the name of the environment variable that holds its value."""
    region: str | None = Field(default=None, pattern=r"^[a-z0-9-]+$")
    """For `bedrock` and `vertex`: the cloud's region."""
    project: str | None = None
    """For `vertex`: the Google Cloud project."""
    system_prompt: str = ""
    """Sent first in every call to this model, before an instance's own system prompt."""
    concurrency: int = Field(default=16, ge=1)
    """The most calls in flight at once."""
    requests_per_minute: int | None = Field(default=None, ge=1)
    """A limit on calls."""
    tokens_per_minute: int | None = Field(default=None, ge=1)
    """A limit on tokens."""
    price: Price | None = None
    """US dollars per million tokens: `input`, `output`, and optionally `cached_input` and `cache_write`."""
    family: str | None = None
    """Judges avoid answers from their own family. Left out, it is read from the model id."""
    judge_style: JudgeStyle = "rubric"
    """`rubric`, `checklist` or `prometheus`."""
    small: bool | None = None
    """A tiny model, which gets simple prompts as a drafter or critic. Left out, true of a `checklist` judge."""
    max_tokens: int | None = Field(default=None, ge=1)
    """The limit on each reply, in place of the default for the kind of call."""
    reasoning_effort: str | None = None
    """How hard a reasoning model thinks, in its provider's words."""
    base_model: bool = False
    """A model without chat tuning, which answers through the completions endpoint after a few examples."""
    extra: dict[str, JsonValue] = Field(default_factory=dict)
    """Further fields for every request body, such as `top_k`."""
    omit: tuple[str, ...] = ()
    """Fields to leave out of every request body, for a server that refuses them, such as `response_format`."""
    timeout: float = Field(default=600, gt=0, allow_inf_nan=False)
    """Seconds to wait for one reply from a server or a function."""
    retries: int = Field(default=8, ge=0, le=20)
    """How often a call is tried again after a passing fault."""
    quantization: Quantization | None = None
    """For `embedded`: `Q4_0`, `Q4K`, `Q5K`, `Q6K` or `Q8_0`. The weights are quantised once and saved."""
    serve_args: tuple[str, ...] = ()
    """For `vllm` without a `base_url`: further arguments to `vllm serve`."""
    devices: tuple[int, ...] = ()
    """For `vllm` without a `base_url`: the GPUs to use. Models that share one take turns."""

    @field_validator("base_url")
    @classmethod
    def _check_addresses(cls, value: str | tuple[str, ...] | None) -> str | tuple[str, ...] | None:
        for url in [value] if isinstance(value, str) else value or []:
            parts = urlsplit(url.strip())
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError("an address starts with http:// or https://, as in http://127.0.0.1:8000/v1")
            if "@" in parts.netloc or parts.query:
                raise ValueError("an address takes no password or query; name the key's variable in api_key_env")
        return value

    @field_validator("api_key_env", "headers_env")
    @classmethod
    def _refuse_a_pasted_key(cls, value: str | dict[str, str] | None) -> str | dict[str, str] | None:
        for name in [value] if isinstance(value, str) else (value or {}).values():
            if not re.fullmatch(r"[A-Za-z_]\w*", name) or re.search(r"[a-zA-Z\d]{24}", name):
                raise ValueError(
                    "this is the name of an environment variable, such as MY_API_KEY, never the key itself"
                )
        return value

    @model_validator(mode="after")
    def _check_headers(self) -> Self:
        if not all(re.fullmatch(r"[\w.-]+", name, re.ASCII) for name in self.headers | self.headers_env):
            raise ValueError("a header's name is made of letters, digits and dashes")
        for name, value in self.headers.items():
            if name.lower() in _SECRET_HEADERS:
                raise ValueError(f"the header {name} holds a key, so name its variable in headers_env")
            if not (value.isascii() and value.isprintable()):
                raise ValueError(f"the header {name} can hold only printable ASCII")
        return self

    @model_validator(mode="after")
    def _check_cloud(self) -> Self:
        if self.provider == "azure" and not self.urls:
            raise ValueError("an azure model needs a base_url, such as https://RESOURCE.openai.azure.com")
        if bool(self.region) != (self.provider in ("bedrock", "vertex")):
            raise ValueError("bedrock and vertex models need a region, and no others take one")
        if bool(self.project) != (self.provider == "vertex"):
            raise ValueError("vertex models need a project, and no others take one")
        if self.region and not self.at_its_cloud and not self.api_key_env:
            raise ValueError("your cloud sign-in goes only to the cloud's own address, so this one needs api_key_env")
        return self

    @model_validator(mode="after")
    def _check_provider(self) -> Self:
        if self.provider == "compatible" and not self.urls:
            raise ValueError("a compatible model needs a base_url, such as http://127.0.0.1:8000/v1")
        reaches_a_server = self.urls or self.api_key_env or self.headers or self.headers_env
        if self.provider in ("embedded", "python") and reaches_a_server:
            raise ValueError(f"a model of the {self.provider} provider takes no base_url, api_key_env or headers")
        if self.provider == "python" and not re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", self.model):
            raise ValueError('a python model is named "module:function", as in "app:answer"')
        if self.provider == "python" and (self.extra or self.reasoning_effort or self.max_tokens):
            raise ValueError("a function gets only the messages, so it takes no extra, reasoning_effort or max_tokens")
        if self.quantization and self.provider != "embedded":
            raise ValueError("quantization is for embedded models; give vLLM its own in serve_args")
        if (self.serve_args or self.devices) and not self.self_started:
            raise ValueError("serve_args and devices are for a vllm model without a base_url")
        if self.base_model and (self.protocol == "messages" or self.provider == "python"):
            raise ValueError(f"base_model needs a completions endpoint, which the {self.provider} provider lacks")
        if taken := sorted(OWN_FIELDS & {*self.extra, *self.omit}):
            raise ValueError(f"rubricsmith sets {taken[0]!r} itself, so it cannot be in extra or omit")
        return self

    @property
    def urls(self) -> tuple[str, ...]:
        given = (self.base_url,) if isinstance(self.base_url, str) else self.base_url or ()
        return tuple(url.strip().rstrip("/") for url in given)

    @property
    def self_started(self) -> bool:
        """Whether rubricsmith starts this model's vLLM server."""
        return self.provider == "vllm" and not self.urls

    @property
    def runs_here(self) -> bool:
        return self.provider == "embedded" or self.self_started

    @property
    def is_small(self) -> bool:
        return self.judge_style == "checklist" if self.small is None else self.small

    @property
    def protocol(self) -> Literal["responses", "messages", "chat"]:
        """OpenAI's Responses, Anthropic's Messages, or Chat Completions."""
        if self.provider in ("openai", "azure"):
            return "responses"
        return "messages" if self.provider in ("anthropic", "bedrock", "vertex") else "chat"

    @property
    def at_its_cloud(self) -> bool:
        """Whether every call goes to an address of Azure, AWS or Google Cloud, as the provider says."""
        domain = _CLOUD_DOMAINS.get(self.provider)
        addresses = map(urlsplit, self.urls)
        return domain is not None and all(a.scheme == "https" and str(a.hostname).endswith(domain) for a in addresses)

    @property
    def why_no_tools(self) -> str:
        """What in these settings rules out tool calls, if anything."""
        if self.base_model:
            return "it is a base model"
        if "tools" in self.omit:
            return "they are in its omit"
        if self.self_started and "--enable-auto-tool-choice" not in (a.replace("_", "-") for a in self.serve_args):
            return "its serve_args lack --enable-auto-tool-choice and --tool-call-parser"
        return ""

    @property
    def label(self) -> str:
        """How records name the model. Two servers or two set-ups can share a label: `identity` tells them apart."""
        return f"{self.provider}:{self.model}"

    @property
    def servers(self) -> tuple[str, ...]:
        """The addresses in one spelling and order. The vendor's own address is the same as none."""
        return _in_one_spelling(self.urls, self.provider)

    @property
    def sources(self) -> frozenset[str]:
        """Where its replies come from. Models that have one in common share replies, so a replica can be added."""
        return frozenset(self.servers or [digest(self.serve_args) if self.serve_args else "default"])

    def identity(self) -> dict[str, JsonValue]:
        """All that decides who answers and how. A setting at its default is left out, so a new one changes no hash."""
        settings = self.model_dump(mode="json", exclude_defaults=True, exclude={"base_url", *_NO_BEARING_ON_REPLIES})
        unordered = {"base_url": self.servers, "omit": self.omit}
        return settings | {name: [*sorted(values)] for name, values in unordered.items() if values}
