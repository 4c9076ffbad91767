"""Lets models that share a GPU take turns, each loading as seldom as possible."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Mapping
from contextlib import asynccontextmanager
from typing import Protocol

from rubricsmith.config.models import ModelConfig

LINGER_SECONDS = 1.0
"""A reply often leads to another call to the same model, and a wait is far cheaper than a second load."""


class Tenant(Protocol):
    async def start(self) -> None: ...

    async def stop(self) -> None: ...


class Device:
    """The loaded model stays until it has no calls left; then the model with the most waiting takes its place."""

    def __init__(self) -> None:
        self.tenants: dict[Hashable, Tenant] = {}
        """By what they load, so that two names for one model share a server."""
        self._loaded: Tenant | None = None
        self._calls: Counter[Tenant] = Counter()
        self._turns_taken = 0
        self._waiting: dict[Tenant, asyncio.Future[Exception | None]] = {}
        self._changed = asyncio.Event()
        self._switching: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def turn(self, tenant: Tenant) -> AsyncIterator[None]:
        self._calls[tenant] += 1
        try:
            if tenant is not self._loaded:
                loaded = self._waiting.setdefault(tenant, asyncio.get_running_loop().create_future())
                if self._switching is None or self._switching.done():
                    self._switching = asyncio.create_task(self._serve_the_waiting())
                if error := await asyncio.shield(loaded):
                    raise error
            self._turns_taken += 1
            yield
        finally:
            self._calls[tenant] -= 1
            self._changed.set()

    async def close(self) -> None:
        if self._switching:
            self._switching.cancel()
            await asyncio.gather(self._switching, return_exceptions=True)
        for tenant in self.tenants.values():
            await tenant.stop()

    async def _serve_the_waiting(self) -> None:
        while self._waiting:
            await self._until_idle()
            tenant = max(self._waiting, key=lambda each: self._calls[each])
            error = await self._switch_to(tenant) if self._calls[tenant] else None
            self._waiting.pop(tenant).set_result(error)

    async def _switch_to(self, tenant: Tenant) -> Exception | None:
        leaving, self._loaded = self._loaded, None
        try:
            if leaving:
                await leaving.stop()
            await tenant.start()
        except Exception as error:
            return error
        self._loaded = tenant
        return None

    async def _until_idle(self) -> None:
        while self._loaded:
            if self._calls[self._loaded]:
                self._changed.clear()
                await self._changed.wait()
                continue
            turns_taken = self._turns_taken
            await asyncio.sleep(LINGER_SECONDS)
            if turns_taken == self._turns_taken:
                return


def share_devices(models: Mapping[str, ModelConfig]) -> dict[str, Device]:
    """A Device for each self-started model; the same one for models whose GPUs overlap, directly or through others."""
    groups: list[tuple[set[int], list[str]]] = []
    for name, model in models.items():
        if model.self_started:
            gpus, names = set(model.devices or (0,)), [name]
            for group in [group for group in groups if group[0] & gpus]:
                groups.remove(group)
                gpus, names = gpus | group[0], names + group[1]
            groups.append((gpus, names))
    return {name: device for _, names in groups for device in [Device()] for name in names}
