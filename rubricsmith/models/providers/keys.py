"""Finds a model's API key, and keeps it away from other servers and out of all text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from rubricsmith.models.config import VENDOR_URLS, ModelConfig
from rubricsmith.models.failures import ModelUnusable

VENDOR_PREFIXES = ("OPENAI_", "ANTHROPIC_")
# A key this short is a stand-in such as `EMPTY`, which a reply may hold as an ordinary word.
_SHORTEST_SECRET = 12


@dataclass(frozen=True)
class ApiKey:
    variable: str | None = None
    value: str = field(default="", repr=False)

    def hide_in_error(self, text: str) -> str:
        return text.replace(self.value, "[key]") if self.value else text

    def hide_in_reply(self, text: str) -> str:
        return self.hide_in_error(text) if len(self.value) >= _SHORTEST_SECRET else text


def is_vendor(model: ModelConfig) -> bool:
    """Whether every call goes to the vendor's own address."""
    home = VENDOR_URLS.get(model.provider)
    return home is not None and all(urlsplit(url)[:2] == urlsplit(home)[:2] for url in model.urls)


def find_key(name: str, model: ModelConfig) -> ApiKey:
    variable = model.api_key_env or (f"{model.provider.upper()}_API_KEY" if is_vendor(model) else None)
    if variable is None:
        return ApiKey()
    value = os.environ.get(variable, "").strip()
    if not value:
        raise ModelUnusable(
            f"Model {name!r} needs an API key, and {variable} is not set.", hint=f"Run: export {variable}=YOUR_KEY"
        )
    if not (value.isascii() and value.isprintable()):
        raise ModelUnusable(f"{variable} holds characters that no API key has.", hint="Copy the key again.")
    return ApiKey(variable, value)


@contextmanager
def vendor_variables_hidden() -> Iterator[None]:
    """The SDKs read keys, account ids and extra headers from the environment, and have no switch to stop that."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(VENDOR_PREFIXES)}
    try:
        yield
    finally:
        os.environ.update(hidden)
