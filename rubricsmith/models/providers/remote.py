"""What all models behind HTTP have in common: replicas, time-outs, and errors that hold no key."""

import asyncio
import json
import re
import time
from abc import abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import httpx2

from rubricsmith.config.models import VENDOR_URLS, ModelConfig
from rubricsmith.domain.messages import Reply, Request, Usage
from rubricsmith.domain.records import suggest
from rubricsmith.models.calls import Call, Reading
from rubricsmith.models.failures import (
    CallFailed,
    ModelUnusable,
    NoSuchEndpoint,
    PassingFault,
    PromptTooLong,
    ReplyInError,
    SettingRefused,
    UnknownModel,
    unreachable,
)
from rubricsmith.models.providers.credentials import Credentials, is_vendor, vendor_variables_hidden
from rubricsmith.models.providers.diagnosis import diagnose
from rubricsmith.models.providers.interface import Backend, OnStatus

_CONNECT_SECONDS = 10
_CHECK_SECONDS = 15
_REST_SECONDS = 5
# vLLM closes a connection that has been idle for 5 seconds, and a call that is sent at that moment is lost.
_IDLE_SECONDS = 3
_LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
# vLLM, through any provider. It fits a limit to the room after the prompt, unless the limit exceeds the whole context.
_LIMIT_PAST_CONTEXT = re.compile(r"cannot be greater than max_model_len=(\d+)")
LIMIT_FIELDS = {"max_tokens", "max_completion_tokens", "max_output_tokens"}
# Behind a gateway or a deployment's name, only a refusal shows that the model is one that does not take these.
_REFUSED_FIELD = re.compile(
    r"unsupported (?:parameter|value): \W{0,2}(max_tokens|temperature|top_p|stop|(?:top_)?logprobs)\b"
    r"|\b(logprobs)\W{0,2} (?:is|are) not (?:supported|enabled)|use \W{0,2}max_completion_tokens",
    re.IGNORECASE,
)
MALFORMED = (ValueError, LookupError, TypeError, AttributeError)
"""What reading a body of the wrong shape raises."""


@dataclass
class Replica:
    url: str
    client: Any
    """The SDK's, which sends through `http`."""
    http: httpx2.AsyncClient
    blank_requests: dict[str, httpx2.Request] = field(default_factory=dict)
    in_flight: int = 0
    last_used: float = 0
    rests_until: float = 0


class RemoteBackend(Backend):
    sdk: ModuleType

    def __init__(
        self, name: str, model: ModelConfig, key: Credentials, on_status: OnStatus, socket: str | None = None
    ) -> None:
        """With `socket`, the path of a Unix socket, calls go there whatever the model's address says."""
        self.name, self.model, self.key = name, model, key
        self._on_status, self._socket = on_status, socket
        self._refused_fields: set[str] = set()
        urls = model.urls or (VENDOR_URLS.get(model.provider, ""),)
        self.replicas = [self._connect(url) for url in urls]

    @abstractmethod
    def client(self, url: str, **options: Any) -> Any:
        """The SDK's client. `url` is empty where the SDK knows the address."""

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
        if "max_tokens" in self._refused_fields and "max_tokens" in fields:
            fields["max_completion_tokens"] = fields["max_tokens"]
        left_out = {*self.model.omit, *self._refused_fields}
        if not left_out.isdisjoint({"logprobs", "top_logprobs"}):
            left_out |= {"logprobs", "top_logprobs", "include"}
        return {name: value for name, value in fields.items() if name not in left_out}

    async def request(self, client: Any, path: str, body: dict[str, Any]) -> Any:
        # The SDKs' typed methods would spend CPU on converting bodies that are already in their final form.
        return await client.post(path, cast_to=httpx2.Response, content=json.dumps(body).encode())

    async def deliver(self, replica: Replica, path: str, body: dict[str, Any]) -> Any:
        return await self.request(replica.client, path, body)

    def reply_from(self, text: str, reading: Reading, max_tokens: int) -> Reply:
        try:
            body = json.loads(self.key.hide_in_reply(text))
            if error := body.get("error"):
                # Some gateways pass an upstream error on with status 200.
                raise self.failure_in_body(error.get("code") if isinstance(error, dict) else None, body)
            reply = self.read(body, reading.choices)
        except MALFORMED:
            what = "a web page" if text.lstrip().startswith("<") else "a body that is not a reply"
            raise PassingFault(f"the server sent {what}", billed=True) from None
        except PassingFault as fault:
            if isinstance(fault.billed, Usage) and not reading.believes(fault.billed, max_tokens):
                fault.billed = True
            raise
        return reply if reading.believes(reply.usage, max_tokens, reply) else replace(reply, usage=Usage())

    def failure(self, status: int, body: Any) -> Exception:
        return diagnose(self.name, self.model, self.key, status, body, {})

    def failure_in_body(self, code: Any, body: Any) -> Exception:
        """For an error that came without a status of its own."""
        if isinstance(code, int) and code >= 400:
            return self.failure(code, body)
        failure = self.failure(400, body["error"])
        return failure if isinstance(failure, ReplyInError | PromptTooLong) else self.failure(502, body["error"])

    async def require_listed(self, client: Any, listing: httpx2.Response) -> None:
        try:
            served = [self.key.hide_in_reply(entry["id"]) for entry in listing.json()["data"]]
        except MALFORMED:
            return
        # Ollama adds a tag to a name, Gemini a prefix, and llama.cpp lists its file but answers to any name.
        wanted = self.model.model
        spellings = {wanted, f"{wanted}:latest", f"models/{wanted}", wanted.partition(":")[0]}
        if served and spellings.isdisjoint(served) and not served[0].endswith(".gguf"):
            await self.require_served(client, served)

    async def require_served(self, client: Any, listed: list[str]) -> None:
        """A gateway may serve names that it does not list. A request without a prompt finds out, and costs nothing."""
        if self.model.provider != "vllm":
            call = Call(self.model, Request((), 1, "preflight"), "chat")
            try:
                async with self.exchange(_CHECK_SECONDS):
                    await self.request(client, self.path(call), self.write(call))
            except UnknownModel:
                if not listed:
                    raise
            except (SettingRefused, NoSuchEndpoint):
                return
            else:
                return
        raise ModelUnusable(
            f"The server of model {self.name!r} has no model {self.model.model!r}.",
            hint=f"{suggest(self.model.model, listed)} Correct model under [models.{self.name}].",
        )

    async def send(self, call: Call) -> Reply:
        while True:
            body = self.body(call)
            try:
                return await self.post(call, body)
            except PromptTooLong as failure:
                if not (context := _LIMIT_PAST_CONTEXT.search(str(failure))):
                    raise
                return await self.post(call, body | dict.fromkeys(body.keys() & LIMIT_FIELDS, int(context[1])))
            except SettingRefused as refusal:
                named = _REFUSED_FIELD.search(refusal.message)
                refused = (named[1] or named[2] or "max_tokens").lower() if named else ""
                refused = "top_logprobs" if refused == "logprobs" else refused
                if refused not in body or refused in self.model.extra:
                    raise
                if refused != "max_tokens" and refused not in self._refused_fields:
                    self._on_status(f"{self.name}: the model does not take {refused}, so it is left out")
                self._refused_fields.add(refused)

    async def post(self, call: Call, body: dict[str, Any]) -> Reply:
        now = time.monotonic()
        replica = min(self.replicas, key=lambda each: (max(each.rests_until, now), each.in_flight, each.last_used))
        replica.in_flight += 1
        replica.last_used = now
        try:
            async with self.exchange():
                response = await self.deliver(replica, self.path(call), body)
            return self.reply_from(response.text, call.reading, call.max_tokens)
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

    def _connect(self, url: str) -> Replica:
        limits = httpx2.Limits(max_connections=self.model.concurrency + 8, keepalive_expiry=_IDLE_SECONDS)
        if self._socket:
            http_client = httpx2.AsyncClient(transport=httpx2.AsyncHTTPTransport(uds=self._socket, limits=limits))
        else:
            http_client = self.sdk.DefaultAioHttpClient(
                # A redirect would carry the key to an address that the config does not name.
                follow_redirects=False,
                trust_env=urlsplit(url).hostname not in _LOOPBACK_HOSTS,
                limits=limits,
            )
        # In the SDKs' own spelling, so that one of ours replaces theirs and is not sent beside it.
        headers = {name.title(): value for name, value in (self.model.headers | self.key.headers).items()}
        with nullcontext() if is_vendor(self.model) else vendor_variables_hidden():
            client = self.client(
                url,
                http_client=http_client,
                default_headers=headers,
                max_retries=0,
                timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            )
        return Replica(url, client, http_client)


def _never_connected(error: BaseException | None) -> bool:
    """The transport reports some dropped connections as failures to connect, so this asks aiohttp's own error."""
    while error is not None:
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError | ConnectionRefusedError):
            return True
        error = error.__cause__
    return False
