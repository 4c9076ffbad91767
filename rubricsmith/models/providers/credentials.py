"""Finds a model's API key and secret headers, and keeps them away from other servers and out of all text."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from rubricsmith.config.models import VENDOR_URLS, ModelConfig
from rubricsmith.models.failures import ModelUnusable

VENDOR_PREFIXES = ("OPENAI_", "ANTHROPIC_", "AZURE_OPENAI_")
# A key this short is a stand-in such as `EMPTY`, which a reply may hold as an ordinary word.
_SHORTEST_SECRET = 12


@dataclass(frozen=True)
class Credentials:
    variable: str | None = None
    value: str = field(default="", repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)

    def hide_in_error(self, text: str, shortest: int = 1) -> str:
        # Of a header such as `Bearer TOKEN`, a server may echo the token alone.
        secrets = [self.value, *(value.split()[-1] for value in self.headers.values())]
        for secret in sorted(secrets, key=len, reverse=True):
            text = text.replace(secret, "[key]") if len(secret) >= shortest else text
        return text

    def hide_in_reply(self, text: str) -> str:
        return self.hide_in_error(text, _SHORTEST_SECRET)


def is_vendor(model: ModelConfig) -> bool:
    """Whether every call goes to the vendor's own address."""
    home = VENDOR_URLS.get(model.provider)
    return home is not None and all(urlsplit(url)[:2] == urlsplit(home)[:2] for url in model.urls)


def find_credentials(name: str, model: ModelConfig) -> Credentials:
    headers = {header: _read(name, variable) for header, variable in model.headers_env.items()}
    variable = model.api_key_env
    if variable is None and is_vendor(model):
        variable = f"{model.provider.upper()}_API_KEY"
    elif variable is None and model.provider == "azure" and model.at_its_cloud and not headers:
        variable = "AZURE_OPENAI_API_KEY"
    return Credentials(variable, _read(name, variable) if variable else "", headers)


def _read(name: str, variable: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not value:
        raise ModelUnusable(
            f"Model {name!r} needs an API key, and {variable} is not set.", hint=f"Run: export {variable}=YOUR_KEY"
        )
    if not (value.isascii() and value.isprintable()):
        raise ModelUnusable(f"{variable} holds characters that no API key has.", hint="Copy the key again.")
    return value


@contextmanager
def vendor_variables_hidden() -> Iterator[None]:
    """The SDKs read keys, account ids and extra headers from the environment, and have no switch to stop that."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(VENDOR_PREFIXES)}
    try:
        yield
    finally:
        os.environ.update(hidden)
