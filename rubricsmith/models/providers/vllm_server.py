"""Starts and stops `vllm serve` on this machine's loopback address."""

import asyncio
import os
import secrets
import shutil
import socket
import sys
import tempfile
import time
from pathlib import Path
from typing import IO

import aiohttp

from rubricsmith.models.config import ModelConfig
from rubricsmith.models.failures import ModelUnusable
from rubricsmith.models.providers import tether
from rubricsmith.models.providers.interface import OnStatus
from rubricsmith.models.providers.keys import VENDOR_PREFIXES, ApiKey

_POLL_SECONDS = 0.1
_SECONDS_BETWEEN_REPORTS = 15
# The first start downloads the weights.
_SECONDS_TO_START = 3600
_LOG_LINES = 20
_LOG_BYTES = 8000


class VllmServer:
    def __init__(self, name: str, model: ModelConfig, on_status: OnStatus) -> None:
        self._name, self._model, self._on_status = name, model, on_status
        # Other users of this machine can reach loopback too.
        self.key = ApiKey("VLLM_API_KEY", secrets.token_hex(16))
        self.url = ""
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
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        # The address comes last, so that it wins over one in serve_args.
        command = [self.executable(), "serve", self._model.model, *self._model.serve_args]
        command += ["--host", "127.0.0.1", "--port", str(port)]
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (it lives as long as the server)
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-I", tether.__file__, *command),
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
            self._process = None

    def raise_if_stopped(self) -> None:
        if self._process and self._process.returncode is not None:
            raise self._failure("stopped")

    async def _until_healthy(self) -> None:
        started, next_report = time.monotonic(), 0.0
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(5)) as session:
            while (waited := time.monotonic() - started) < _SECONDS_TO_START:
                self.raise_if_stopped()
                if waited >= next_report:
                    next_report += _SECONDS_BETWEEN_REPORTS
                    self._on_status(f"Starting vLLM for {self._model.model}: {waited:.0f} s")
                try:
                    async with session.get(f"{self.url}/health", raise_for_status=True):
                        return
                except (aiohttp.ClientError, TimeoutError):
                    await asyncio.sleep(_POLL_SECONDS)
        raise self._failure("was not ready after an hour")

    def _environment(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(VENDOR_PREFIXES)}
        environment = {"VLLM_NO_USAGE_STATS": "1"} | inherited | {"VLLM_API_KEY": self.key.value}
        if self._model.devices:
            environment["CUDA_VISIBLE_DEVICES"] = ",".join(map(str, self._model.devices))
        return environment

    def _failure(self, what: str) -> ModelUnusable:
        assert self._log
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - _LOG_BYTES, 0))
        ending = "\n".join(self._log.read().decode(errors="replace").splitlines()[-_LOG_LINES:])
        return ModelUnusable(
            f"The vLLM server of model {self._name!r} {what}.",
            hint=f"Check serve_args under [models.{self._name}]. Its log ends:\n{self.key.hide_in_error(ending)}",
        )
