"""A `vllm` model without a `base_url`, whose server runs only during its turn on the device."""

from contextlib import AbstractAsyncContextManager
from typing import cast

from rubricsmith.models.calls import Call
from rubricsmith.models.config import ModelConfig
from rubricsmith.models.devices import Device
from rubricsmith.models.messages import Reply
from rubricsmith.models.providers.interface import Backend, OnStatus
from rubricsmith.models.providers.openai_style import OpenAIStyleBackend
from rubricsmith.models.providers.vllm_server import VllmServer


class StartedVllmBackend(Backend):
    def __init__(self, name: str, model: ModelConfig, device: Device, on_status: OnStatus) -> None:
        self._name, self._model, self._device, self._on_status = name, model, device, on_status
        loads = (model.model, model.serve_args, model.devices)
        self._server = cast(VllmServer, device.tenants.setdefault(loads, VllmServer(name, model, on_status)))
        self._clients: dict[str, OpenAIStyleBackend] = {}

    async def check(self) -> None:
        """Starting each server just to look at it would cost a load apiece."""
        self._server.executable()

    def turn(self) -> AbstractAsyncContextManager[None]:
        return self._device.turn(self._server)

    async def send(self, call: Call) -> Reply:
        self._server.raise_if_stopped()
        url = f"{self._server.url}/v1"
        if url not in self._clients:
            served = self._model.model_copy(update={"base_url": url})
            earlier, self._clients = self._clients, {}
            self._clients[url] = OpenAIStyleBackend(self._name, served, self._server.key, self._on_status)
            for client in earlier.values():
                await client.close()
        return await self._clients[url].send(call)

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()
