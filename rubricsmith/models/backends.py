"""Chooses each model's provider. The SDKs take seconds to import, so each is imported when a model first needs it."""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path

from rubricsmith.config.models import ModelConfig
from rubricsmith.models.devices import Device, share_devices
from rubricsmith.models.providers.credentials import find_credentials
from rubricsmith.models.providers.interface import Backend, BatchApi, OnStatus

_REMOTE = {
    "openai": ("openai_responses", "OpenAIResponsesBackend"),
    "compatible": ("openai_chat", "OpenAIChatBackend"),
    "vllm": ("openai_chat", "OpenAIChatBackend"),
    "anthropic": ("anthropic_messages", "AnthropicBackend"),
    "azure": ("clouds", "AzureBackend"),
    "bedrock": ("clouds", "BedrockBackend"),
    "vertex": ("clouds", "VertexBackend"),
}


class Backends:
    def __init__(self, models: Mapping[str, ModelConfig], root: Path, on_status: OnStatus) -> None:
        self._models, self._root, self._on_status = models, root, on_status
        self._devices: dict[str, Device] = share_devices(models)
        self._opened: dict[str, Backend] = {}

    def __getitem__(self, name: str) -> Backend:
        if name not in self._opened:
            self._opened[name] = self._open(name, self._models[name])
        return self._opened[name]

    def batch_api(self, name: str) -> BatchApi:
        from rubricsmith.models.providers.batch_apis import AnthropicBatches, OpenAIBatches
        from rubricsmith.models.providers.remote import RemoteBackend

        backend = self[name]
        assert isinstance(backend, RemoteBackend)
        return AnthropicBatches(backend) if backend.model.provider == "anthropic" else OpenAIBatches(backend)

    async def close(self) -> None:
        for device in set(self._devices.values()):
            await device.close()
        for backend in self._opened.values():
            await backend.close()

    def _open(self, name: str, model: ModelConfig) -> Backend:
        if model.provider == "embedded":
            from rubricsmith.models.providers.embedded import EmbeddedBackend

            return EmbeddedBackend(name, model, self._root, self._on_status)
        if model.self_started:
            from rubricsmith.models.providers.vllm_server import StartedVllmBackend

            return StartedVllmBackend(name, model, self._devices[name], self._on_status)
        if model.provider == "python":
            from rubricsmith.models.providers.application import ApplicationBackend

            return ApplicationBackend(name, model, self._root)
        module, class_name = _REMOTE[model.provider]
        backend: Callable[..., Backend] = getattr(import_module(f"rubricsmith.models.providers.{module}"), class_name)
        return backend(name, model, find_credentials(name, model), self._on_status)
