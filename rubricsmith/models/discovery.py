"""The models that this machine can already reach: by a provider's key, or on a local server."""

import os
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx2

from rubricsmith.config.presets import LocalServer, Preset

VLLM_URL = "http://127.0.0.1:8000"
_OLLAMA_PORT = 11434
# At four bits a weight, about three billion parameters.
_SMALL_BYTES = 2.2e9
_BY_KEYS: dict[tuple[str, ...], Preset] = {
    ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"): "mixed",
    ("OPENAI_API_KEY",): "openai",
    ("ANTHROPIC_API_KEY",): "anthropic",
}


def find_presets() -> dict[str, tuple[Preset | LocalServer, str]]:
    """By name, each preset that would work here and what shows it. No key is sent anywhere."""
    found: dict[str, tuple[Preset | LocalServer, str]] = {
        preset: (preset, f"{' and '.join(keys)} in the environment")
        for keys, preset in _BY_KEYS.items()
        if all(os.environ.get(key, "").strip() for key in keys)
    }
    for name, look in (("ollama", _ollama), ("vllm", _vllm)):
        # Whatever else listens on that port answers in some other shape.
        with suppress(httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError, TypeError, AttributeError):
            if (server := look()).models:
                found[name] = server, f"{', '.join(server.models)} at {server.url}"
    return found


def _ollama() -> LocalServer:
    host = os.environ.get("OLLAMA_HOST", "").strip() or "127.0.0.1"
    address = urlsplit(host if "//" in host else f"http://{host}")
    if address.hostname not in ("127.0.0.1", "localhost", "0.0.0.0", None):
        raise ValueError("it is not on this machine")
    root = f"http://127.0.0.1:{address.port or _OLLAMA_PORT}"
    # A model with a remote host runs in Ollama's cloud, which is neither local nor free.
    usable = [
        (model["size"], str(model["name"]))
        for model in _get(f"{root}/api/tags")["models"]
        if not model.get("remote_host") and "embed" not in model["name"]
        if "bert" not in model.get("details", {}).get("family", "")
    ]
    largest = sorted(usable)[-3:]
    small = tuple(name for size, name in largest if size < _SMALL_BYTES)
    return LocalServer("compatible", f"{root}/v1", tuple(name for _, name in largest), small)


def _vllm() -> LocalServer:
    served = [str(model["id"]) for model in _get(f"{VLLM_URL}/v1/models")["data"] if model["owned_by"] == "vllm"]
    return LocalServer("vllm", f"{VLLM_URL}/v1", tuple(served[:3]))


def _get(url: str) -> Any:
    return httpx2.get(url, timeout=0.5, trust_env=False).raise_for_status().json()
