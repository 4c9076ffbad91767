"""What all models behind HTTP have in common: replicas, time-outs, and errors that hold no key."""

import asyncio
import json
import re
import time
from abc import abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import httpx2

from rubricsmith.models.calls import Call
from rubricsmith.models.config import VENDOR_URLS, ModelConfig
from rubricsmith.models.failures import (
    CallFailed,
    ModelUnusable,
    PassingFault,
    PromptTooLong,
    ReplyInError,
    unreachable,
)
from rubricsmith.models.messages import Reply
from rubricsmith.models.providers.diagnosis import diagnose
from rubricsmith.models.providers.interface import Backend, OnStatus
from rubricsmith.models.providers.keys import ApiKey, is_vendor, vendor_variables_hidden
from rubricsmith.records import suggest

_CONNECT_SECONDS = 10
_CHECK_SECONDS = 15
_REST_SECONDS = 5
# vLLM closes a connection that has been idle for 5 seconds, and a call that is sent at that moment is lost.
_IDLE_SECONDS = 3
_LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
# vLLM, through any provider. It fits a limit to the room after the prompt, unless the limit exceeds the whole context.
_LIMIT_PAST_CONTEXT = re.compile(r"cannot be greater than max_model_len=(\d+)")
LIMIT_FIELDS = {"max_tokens", "max_completion_tokens"}
MALFORMED = (ValueError, LookupError, TypeError, AttributeError)
"""What reading a body of the wrong shape raises."""


@dataclass
class Replica:
    url: str
    client: Any
    in_flight: int = 0
    last_used: float = 0
    rests_until: float = 0


class RemoteBackend(Backend):
    sdk: ModuleType
    client_class: type

    def __init__(self, name: str, model: ModelConfig, key: ApiKey, on_status: OnStatus) -> None:
        self.name, self.model, self.key = name, model, key
        self._on_status = on_status
        self.replicas = [Replica(url, self._connect(url)) for url in model.urls or (VENDOR_URLS[model.provider],)]

    @abstractmethod
    def path(self, call: Call) -> str: ...

    @abstractmethod
    def write(self, call: Call) -> dict[str, Any]:
        """The fields of the request, before `extra` and `omit`."""

    @abstractmethod
    def read(self, body: Any, choices: tuple[str, ...]) -> Reply:
        """Raises one of MALFORMED, or PassingFault, for a body without a reply."""

    @abstractmethod
    async def look_up_model(self, client: Any) -> None:
        """Asks the server, at no cost, whether it has the model."""

    def body(self, call: Call) -> dict[str, Any]:
        fields = self.write(call) | self.model.extra
        return {name: value for name, value in fields.items() if name not in self.model.omit}

    def reply_from(self, text: str, choices: tuple[str, ...]) -> Reply:
        try:
            body = json.loads(self.key.hide_in_reply(text))
            if error := body.get("error"):
                # Some gateways pass an upstream error on with status 200.
                code = error.get("code") if isinstance(error, dict) else None
                raise self.failure_in_body(code, body)
            return self.read(body, choices)
        except MALFORMED:
            what = "a web page" if text.lstrip().startswith("<") else "a body that is not a reply"
            raise PassingFault(f"the server sent {what}", billed=True) from None

    def failure(self, status: int, body: Any) -> Exception:
        return diagnose(self.name, self.model, self.key, status, body, {})

    def failure_in_body(self, code: Any, body: Any) -> Exception:
        """For an error that came without a status of its own."""
        if isinstance(code, int) and code >= 400:
            return self.failure(code, body)
        failure = self.failure(400, body["error"])
        return failure if isinstance(failure, ReplyInError | PromptTooLong) else self.failure(502, body["error"])

    def require_listed(self, listing: httpx2.Response) -> None:
        try:
            served = [self.key.hide_in_reply(entry["id"]) for entry in listing.json()["data"]]
        except MALFORMED:
            return
        # Ollama adds a tag to a name, Gemini a prefix, and llama.cpp lists its file but answers to any name.
        wanted = self.model.model
        spellings = {wanted, f"{wanted}:latest", f"models/{wanted}", wanted.partition(":")[0]}
        if served and spellings.isdisjoint(served) and not served[0].endswith(".gguf"):
            raise ModelUnusable(
                f"The server of model {self.name!r} has no model {wanted!r}.",
                hint=f"{suggest(wanted, served)} Correct model under [models.{self.name}].",
            )

    async def send(self, call: Call) -> Reply:
        body = self.body(call)
        try:
            return await self.post(call, body)
        except PromptTooLong as failure:
            if not (context := _LIMIT_PAST_CONTEXT.search(str(failure))):
                raise
        return await self.post(call, body | dict.fromkeys(body.keys() & LIMIT_FIELDS, int(context[1])))

    async def post(self, call: Call, body: dict[str, Any]) -> Reply:
        now = time.monotonic()
        replica = min(self.replicas, key=lambda each: (max(each.rests_until, now), each.in_flight, each.last_used))
        replica.in_flight += 1
        replica.last_used = now
        try:
            # The SDKs' typed methods would spend CPU on converting bodies that are already in their final form.
            content = json.dumps(body).encode()
            async with self.exchange():
                response = await replica.client.post(self.path(call), cast_to=httpx2.Response, content=content)
            return self.reply_from(response.text, call.request.choices)
        except PassingFault as fault:
            replica.rests_until = time.monotonic() + _REST_SECONDS
            fault.unreachable &= all(each.rests_until > now for each in self.replicas)
            raise
        finally:
            replica.in_flight -= 1

    async def check(self) -> None:
        reached = await asyncio.gather(*(self._reaches(replica) for replica in self.replicas))
        if not any(reached):
            raise unreachable(self.name, self.model)
        for replica, is_up in zip(self.replicas, reached, strict=True):
            if not is_up:
                replica.rests_until = time.monotonic() + _REST_SECONDS
                self._on_status(f"{self.name}: the replica at {replica.url} cannot be reached")

    async def close(self) -> None:
        for replica in self.replicas:
            await replica.client.close()

    @asynccontextmanager
    async def exchange(self, seconds: float | None = None) -> AsyncIterator[None]:
        """Limits the time, and translates errors; `from None`, because the SDK's error may quote the key."""
        try:
            async with asyncio.timeout(seconds or self.model.timeout):
                yield
        except MALFORMED:
            raise PassingFault("the server sent a body that is not a reply", billed=True) from None
        except self.sdk.APIStatusError as error:
            raise diagnose(
                self.name, self.model, self.key, error.status_code, error.body, error.response.headers
            ) from None
        except (self.sdk.APIConnectionError, httpx2.TransportError, aiohttp.ClientError, TimeoutError) as error:
            if _never_connected(error):
                raise PassingFault("the server cannot be reached", unreachable=True) from None
            if isinstance(error, TimeoutError):
                raise PassingFault(f"no reply in {self.model.timeout:g} s", billed=True, overloaded=True) from None
            raise PassingFault("the connection dropped", billed=True) from None

    async def _reaches(self, replica: Replica) -> bool:
        try:
            async with self.exchange(_CHECK_SECONDS):
                await self.look_up_model(replica.client)
        except PassingFault as fault:
            return not fault.unreachable
        except (CallFailed, ReplyInError):
            pass  # The server is there, and only a real call will tell more.
        return True

    def _connect(self, url: str) -> Any:
        http_client = self.sdk.DefaultAioHttpClient(
            # A redirect would carry the key to an address that the config does not name.
            follow_redirects=False,
            trust_env=urlsplit(url).hostname not in _LOOPBACK_HOSTS,
            limits=httpx2.Limits(max_connections=self.model.concurrency + 8, keepalive_expiry=_IDLE_SECONDS),
        )
        with nullcontext() if is_vendor(self.model) else vendor_variables_hidden():
            return self.client_class(
                api_key=self.key.value or "none",
                base_url=url,
                http_client=http_client,
                max_retries=0,
                timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            )


def _never_connected(error: BaseException | None) -> bool:
    """The transport reports some dropped connections as failures to connect, so this asks aiohttp's own error."""
    while error is not None:
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return True
        error = error.__cause__
    return False
