"""A `vllm` model without a `base_url`: starts `vllm serve` for its turn on the device, and stops it again."""

import asyncio
import os
import shutil
import sys
import tempfile
import time
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import IO, cast

import aiohttp

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Reply
from rubricsmith.models.calls import Call
from rubricsmith.models.devices import Device
from rubricsmith.models.failures import ModelUnusable
from rubricsmith.models.providers import stop_with_parent
from rubricsmith.models.providers.credentials import VENDOR_PREFIXES, Credentials
from rubricsmith.models.providers.interface import Backend, OnStatus
from rubricsmith.models.providers.openai_chat import OpenAIChatBackend

_ADDRESS = "http://localhost"
_POLL_SECONDS = 0.1
_SECONDS_BETWEEN_REPORTS = 15
# The first start downloads the weights.
_SECONDS_TO_START = 3600
_LOG_LINES = 20
_LOG_BYTES = 8000


class VllmServer:
    def __init__(self, name: str, model: ModelConfig, on_status: OnStatus) -> None:
        self._name, self._model, self._on_status = name, model, on_status
        self.socket = ""
        self._process: asyncio.subprocess.Process | None = None
        self._log: IO[bytes] | None = None

    def executable(self) -> str:
        folders = os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent)])
        if found := shutil.which("vllm", path=folders):
            return found
        raise ModelUnusable(
            f"Model {self._name!r} has no base_url, and there is no vllm command to start a server with.",
            hint=f"Install rubricsmith with its `vllm` extra, or set base_url under [models.{self._name}].",
        )

    async def start(self) -> None:
        # A port would be open to this machine's other users, and vLLM's key does not cover all of its endpoints.
        self._folder = tempfile.TemporaryDirectory(prefix="vllm-")
        self.socket = str(Path(self._folder.name) / "socket")
        # Left to itself, vLLM takes sampling settings and a cap on replies from the model's generation_config.json.
        command = [self.executable(), "serve", self._model.model, "--generation-config", "vllm"]
        command += [*self._model.serve_args, "--uds", self.socket]
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (it lives as long as the server)
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-I", stop_with_parent.__file__, *command),
            env=self._environment(),
            stdin=asyncio.subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            start_new_session=True,
        )
        try:
            await self._until_healthy()
        except BaseException:
            await self.stop()
            raise

    async def stop(self) -> None:
        if self._process and self._process.stdin and self._log:
            self._process.stdin.close()
            await self._process.wait()
            self._log.close()
            self._folder.cleanup()
            self._process = None

    def raise_if_stopped(self) -> None:
        if self._process and self._process.returncode is not None:
            raise self._failure("stopped")

    async def _until_healthy(self) -> None:
        started, next_report = time.monotonic(), 0.0
        connector = aiohttp.UnixConnector(self.socket)
        async with aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout(5)) as session:
            while (waited := time.monotonic() - started) < _SECONDS_TO_START:
                self.raise_if_stopped()
                if waited >= next_report:
                    next_report += _SECONDS_BETWEEN_REPORTS
                    self._on_status(f"Starting vLLM for {self._model.model}: {waited:.0f} s")
                try:
                    async with session.get(f"{_ADDRESS}/health", raise_for_status=True):
                        return
                except (aiohttp.ClientError, TimeoutError):
                    await asyncio.sleep(_POLL_SECONDS)
        raise self._failure("was not ready after an hour")

    def _environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(VENDOR_PREFIXES)}
        environment = {"VLLM_NO_USAGE_STATS": "1"} | inherited
        environment.pop("VLLM_API_KEY", None)  # It is meant for another server.
        if self._model.devices:
            environment["CUDA_VISIBLE_DEVICES"] = ",".join(map(str, self._model.devices))
        return environment

    def _failure(self, what: str) -> ModelUnusable:
        assert self._log
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - _LOG_BYTES, 0))
        ending = "\n".join(self._log.read().decode(errors="replace").splitlines()[-_LOG_LINES:])
        return ModelUnusable(
            f"The vLLM server of model {self._name!r} {what}.",
            hint=f"Check serve_args under [models.{self._name}]. Its log ends:\n{ending}",
        )


class StartedVllmBackend(Backend):
    def __init__(self, name: str, model: ModelConfig, device: Device, on_status: OnStatus) -> None:
        self._name, self._model, self._device, self._on_status = name, model, device, on_status
        loads = (model.model, model.serve_args, model.devices)
        self._server = cast(VllmServer, device.tenants.setdefault(loads, VllmServer(name, model, on_status)))
        self._clients: dict[str, OpenAIChatBackend] = {}

    async def check(self) -> None:
        """Starting each server just to look at it would cost a load apiece."""
        self._server.executable()

    def turn(self) -> AbstractAsyncContextManager[None]:
        return self._device.turn(self._server)

    async def send(self, call: Call) -> Reply:
        self._server.raise_if_stopped()
        socket = self._server.socket
        if socket not in self._clients:
            served = self._model.model_copy(update={"base_url": f"{_ADDRESS}/v1"})
            earlier, self._clients = self._clients, {}
            self._clients[socket] = OpenAIChatBackend(self._name, served, Credentials(), self._on_status, socket)
            for client in earlier.values():
                await client.close()
        return await self._clients[socket].send(call)

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()
