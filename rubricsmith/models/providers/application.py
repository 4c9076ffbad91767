"""The user's own Python function as a model. It runs in another process, so that it cannot hang or end this one."""

import asyncio
import itertools
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Reply, chat_messages, read_chat_message
from rubricsmith.models.calls import Call
from rubricsmith.models.failures import CallFailed, ModelUnusable, no_tools
from rubricsmith.models.providers import application_host
from rubricsmith.models.providers.interface import Backend

_LONGEST_LINE = 256 * 2**20
_SECONDS_TO_IMPORT = 600
_QUOTED_CHARACTERS = 500


class _Ended(Exception):
    """The process ended before it answered."""


class _Host:
    """One process, with any number of calls in it."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.usable = True
        self.calls_made = 0
        self.about: dict[str, Any] = {}
        """What the process said of the function once it was imported."""
        self._process = process
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._reading = asyncio.create_task(self._read())

    async def ask(self, seconds: float, call: dict[str, Any] | None = None) -> dict[str, Any]:
        """Without a call, waits for the process's first line."""
        assert self._process.stdin
        id = next(self._ids)
        self._waiting[id] = asyncio.get_running_loop().create_future()
        try:
            if self._reading.done():
                raise _Ended
            if call:
                self.calls_made += 1
                self._process.stdin.write(json.dumps({"id": id, **call}).encode() + b"\n")
            return await asyncio.wait_for(self._waiting[id], seconds)
        except TimeoutError:
            self.usable = False  # Only ending the process frees what a hung call holds.
            raise
        finally:
            del self._waiting[id]
            if not self.usable and not self._waiting:
                await self.stop()

    async def stop(self) -> None:
        self.usable = False
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.wait()
        self._reading.cancel()

    async def _read(self) -> None:
        assert self._process.stdout
        try:
            with suppress(ValueError):  # A line that is too long, or was cut short.
                async for line in self._process.stdout:
                    result = json.loads(line)
                    if (waiting := self._waiting.get(result["id"])) and not waiting.done():
                        waiting.set_result(result)
        finally:
            self.usable = False
            for waiting in self._waiting.values():
                if not waiting.done():
                    waiting.set_exception(_Ended())


class ApplicationBackend(Backend):
    def __init__(self, name: str, model: ModelConfig, root: Path) -> None:
        self._name, self._model, self._root = name, model, root.resolve()
        self._hosts: list[_Host] = []
        self._shared: _Host | None = None
        self._starting = asyncio.Lock()
        self._alone = asyncio.Semaphore(2)

    async def check(self) -> None:
        await self._shared_host()

    async def check_tools(self) -> None:
        if not (await self._shared_host()).about["takes_tools"]:
            raise no_tools(self._name, f"{self._model.model} has no `tools` parameter")

    async def send(self, call: Call) -> Reply:
        if call.endpoint == "embedding":
            raise ModelUnusable(f"Model {self._name!r} is a function, and cannot embed.", hint="Use another provider.")
        asked: dict[str, Any] = {"messages": chat_messages(call.request.messages)}
        if call.request.tools:
            await self.check_tools()
            asked["tools"] = [{"type": "function", "function": tool.as_sent()} for tool in call.request.tools]
        try:
            result = await self._ask(asked)
        except TimeoutError:
            raise CallFailed(f"{self._name} gave no reply in {self._model.timeout:g} s") from None
        except _Ended:
            raise CallFailed(f"{self._name} ended its process") from None
        if "error" in result:
            raise CallFailed(f"{self._name} raised {_quoted(result['error'])}")
        with suppress(LookupError, TypeError, AttributeError):
            if reply := read_chat_message(result["message"]):
                return reply
        raise CallFailed(f"{self._name} returned a message with neither text nor OpenAI-style tool calls")

    async def close(self) -> None:
        for host in self._hosts:
            await host.stop()

    async def _ask(self, asked: dict[str, Any]) -> dict[str, Any]:
        host = await self._shared_host()
        try:
            return await host.ask(self._model.timeout, asked)
        except (TimeoutError, _Ended) as error:
            if host.calls_made == 1 or (isinstance(error, TimeoutError) and not host.about["is_async"]):
                raise
        # Another call may have crashed the process or blocked its event loop, so this one gets a process to itself.
        async with self._alone:
            host = await self._start()
            try:
                return await host.ask(self._model.timeout, asked)
            finally:
                await host.stop()

    async def _shared_host(self) -> _Host:
        async with self._starting:
            if not self._shared or not self._shared.usable:
                self._shared = await self._start()
            return self._shared

    async def _start(self) -> _Host:
        # -B: cached bytecode would hide an edit that was made within a second of the last run.
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-B", application_host.__file__, self._model.model, str(self._root), *sys.path),
            cwd=self._root,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            limit=_LONGEST_LINE,
            start_new_session=True,  # Ctrl-C is for this process to handle.
        )
        self._hosts.append(host := _Host(process))
        try:
            host.about = await host.ask(_SECONDS_TO_IMPORT)
        except (TimeoutError, _Ended):
            host.about = {"error": "importing it never finished"}
        if "error" in host.about:
            raise ModelUnusable(
                f"Model {self._name!r} cannot load {self._model.model}: {_quoted(host.about['error'])}.",
                hint="The module is looked for in the workspace's folder, and then among the installed packages.",
            )
        return host


def _quoted(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))[:_QUOTED_CHARACTERS]
