"""What tokens cost. Nothing here does I/O, so a dry run can use it."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property
from typing import Any
from urllib.parse import urlsplit

from rubricsmith.config.models import ModelConfig, Price
from rubricsmith.domain.messages import Usage

BATCH_PROVIDERS = ("openai", "anthropic")
_BATCH_DISCOUNT = 0.5
_FREE = Price(input=0, output=0)
_LISTED_RATES = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cached_input": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
}


@dataclass(frozen=True)
class Tariff:
    tiers: tuple[tuple[int, Price], ...]
    """Rising prompt lengths, from zero, each with the price of a call whose prompt is longer."""

    @cached_property
    def free(self) -> bool:
        return not any(value for _, price in self.tiers for _, value in price)

    @cached_property
    def charges_for_cache_writes(self) -> bool:
        return any((price.cache_write or 0) > price.input for _, price in self.tiers)

    def cost(self, usage: Usage, *, prompt_tokens: int | None = None) -> float:
        price = self._price_at(usage.input_tokens if prompt_tokens is None else prompt_tokens)
        fresh = max(usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens, 0)
        return (
            fresh * price.input
            + usage.cached_tokens * (price.input if price.cached_input is None else price.cached_input)
            + usage.cache_write_tokens * (price.input if price.cache_write is None else price.cache_write)
            + usage.output_tokens * price.output
        ) / 1e6

    def most(self, usage: Usage) -> float:
        """The cost if every prompt token were charged at the dearest rate."""
        price = self._price_at(usage.input_tokens)
        dearest = max(price.input, price.cached_input or 0, price.cache_write or 0)
        return (usage.input_tokens * dearest + usage.output_tokens * price.output) / 1e6

    def _price_at(self, prompt_tokens: int) -> Price:
        return next(price for start, price in reversed(self.tiers) if prompt_tokens > start or start == 0)


def tariff_for(model: ModelConfig, *, batch: bool = False) -> Tariff | None:
    """The configured price, else the listed one; None if unknown, which is not the same as free."""
    batch = batch and model.provider in BATCH_PROVIDERS
    if model.price:
        factor = _BATCH_DISCOUNT if batch else 1
        return Tariff(((0, Price(**{name: rate * factor for name, rate in model.price if rate is not None})),))
    if model.runs_here or model.provider == "python":
        return Tariff(((0, _FREE),))
    # A cloud's price depends on the region and the kind of deployment.
    if model.provider in ("vllm", "azure", "bedrock", "vertex") or len(model.urls) > 1:
        return None
    context: dict[str, str] = {
        name: str(model.extra[name]) for name in ("service_tier", "speed") if name in model.extra
    }
    if batch:
        context["processing"] = "batch"
    if not model.urls:
        return _listed(model.model, model.provider, None, tuple(context.items()))
    # No price list covers a plain-HTTP server, and loading the list takes a second.
    is_public = urlsplit(model.urls[0]).scheme == "https"
    return _listed(model.model, None, model.urls[0], tuple(context.items())) if is_public else None


def estimate_cost(model: ModelConfig, usage: Usage, *, calls: int = 1, batch: bool = False) -> float | None:
    """US dollars for `usage`, the total of `calls` calls; None if the price is unknown."""
    tariff = tariff_for(model, batch=batch)
    return tariff.cost(usage, prompt_tokens=usage.input_tokens // max(calls, 1)) if tariff else None


@cache
def _listed(model: str, provider: str | None, url: str | None, context: tuple[tuple[str, str], ...]) -> Tariff | None:
    from genai_prices.data_snapshot import get_snapshot

    try:
        _, info = get_snapshot().find_provider_model(model, None, provider, url)
    except LookupError:
        return None
    # Some prices change with the hour, and a run can last a day, so each rate is the highest of the next 24 hours.
    now = datetime.now(UTC)
    listings = [info.get_prices(now + timedelta(minutes=15 * step), dict(context)) for step in range(24 * 4 + 1)]
    rates = {
        name: found
        for name, key in _LISTED_RATES.items()
        if (found := [rate for listed in listings if (rate := getattr(listed, key)) is not None])
    }
    if "input" not in rates:
        return None
    starts = {0, *(tier.start for found in rates.values() for rate in found for tier in getattr(rate, "tiers", ()))}

    def price_above(start: int) -> Price:
        highest = {name: max(_rate_above(rate, start) for rate in found) for name, found in rates.items()}
        return Price(**{"output": 0.0} | highest)  # An embedding model lists no output price.

    return Tariff(tuple((start, price_above(start)) for start in sorted(starts)))


def _rate_above(rate: Any, start: int) -> float:
    if not hasattr(rate, "tiers"):
        return float(rate)
    return float(next((tier.price for tier in reversed(rate.tiers) if tier.start <= start), rate.base))
