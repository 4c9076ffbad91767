"""One `[models.NAME]` table."""

from typing import Any, Literal

from pydantic import Field

from rubricsmith.records import Settings

Provider = Literal["openai", "anthropic", "vllm", "compatible", "embedded"]
JudgeStyle = Literal["rubric", "checklist", "prometheus"]


class Price(Settings):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)


class ModelConfig(Settings):
    provider: Provider
    """`openai`, `anthropic`, `vllm`, `compatible` or `embedded`."""
    model: str
    """The provider's id for the model; for `embedded`, a Hugging Face id or a folder."""
    base_url: str | tuple[str, ...] | None = None
    """The server's address, or a list of replicas."""
    api_key_env: str | None = None
    """The name of the environment variable that holds the key."""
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
    """`rubric`, `checklist` or `prometheus`. A `checklist` model is asked simple questions in every role."""
    max_tokens: int | None = Field(default=None, ge=1)
    """The limit on each reply, in place of the default for the kind of call."""
    reasoning_effort: str | None = None
    """How hard a reasoning model thinks, in its provider's words."""
    base_model: bool = False
    """A model without chat tuning, which answers through the completions endpoint after a few examples."""
    extra: dict[str, Any] = Field(default_factory=dict)
    """Further fields for every request body, such as `top_k`."""

    @property
    def identity(self) -> str:
        """What stored replies and evidence are keyed by: never the alias or the address."""
        return f"{self.provider}:{self.model}"
