"""Chooses each model's provider. The SDKs take seconds to import, so each is imported when a model first needs it."""

from collections.abc import Mapping
from pathlib import Path

from rubricsmith.models.config import ModelConfig
from rubricsmith.models.devices import Device, share_devices
from rubricsmith.models.providers.batch_api import BatchApi
from rubricsmith.models.providers.interface import Backend, OnStatus
from rubricsmith.models.providers.keys import find_key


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
        from rubricsmith.models.providers.anthropic_batches import AnthropicBatches
        from rubricsmith.models.providers.openai_batches import OpenAIBatches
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
            from rubricsmith.models.providers.started_vllm import StartedVllmBackend

            return StartedVllmBackend(name, model, self._devices[name], self._on_status)
        key = find_key(name, model)
        if model.provider == "anthropic":
            from rubricsmith.models.providers.anthropic_messages import AnthropicBackend

            return AnthropicBackend(name, model, key, self._on_status)
        from rubricsmith.models.providers.openai_style import OpenAIStyleBackend

        return OpenAIStyleBackend(name, model, key, self._on_status)
