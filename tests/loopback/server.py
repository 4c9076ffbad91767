"""The server: routes, faults, latency, and its own account of what it was asked and what that cost."""

import asyncio
import inspect
import random
import socket
import threading
import time
from collections import deque

from aiohttp import web

from tests.loopback import anthropic_protocol, openai_protocol, responses_protocol
from tests.loopback.batches import Batches
from tests.loopback.calls import Answer, Tokens, count_tokens, within_limits
from tests.loopback.faults import (
    BILLED_FAULTS,
    PROXY_PAGE,
    TRANSIENT_FAULTS,
    Fault,
    Refused,
    check_as_vllm,
    refusal_for,
)

ENDPOINTS = {
    "/v1/responses": "responses",
    "/v1/chat/completions": "chat",
    "/v1/completions": "completions",
    "/v1/embeddings": "embeddings",
    "/v1/messages": "messages",
}
PROTOCOLS = {"messages": anthropic_protocol, "responses": responses_protocol}
TOKENS_PER_MESSAGE = 4


class LoopbackServer:
    """Every setting is an attribute that may be changed while it runs. As a context manager it runs in a thread."""

    def __init__(self, responder=None, *, seed=0, fault_rate=0.0, latency=0.0, latency_sigma=0.0):
        self.responder = responder or (lambda call: "OK")
        """`responder(call)`, plain or async, returns a str, an Answer or a Fault."""
        self.script = deque()
        """Faults for the next calls, in order."""
        self.fault_rate = fault_rate
        self.fault_kinds = TRANSIENT_FAULTS
        self.latency = latency
        """The median of a lognormal, in seconds."""
        self.latency_sigma = latency_sigma
        self.capacity = None
        """Calls in flight beyond this get a 429."""
        self.api_key = None
        self.models = None
        """The ids that it serves; None serves any, and lists none."""
        self.unlisted = []
        """Ids that it serves besides those that it lists."""
        self.endpoints = set(ENDPOINTS.values())
        self.rewrite = lambda call, body: body
        """Changes a response on its way out, as a server with habits of its own would."""
        self.context_tokens = None
        self.max_model_len = None
        """A context as vLLM 0.32 enforces it, in its words: the prompt and the limit must each fit, not their sum."""
        self.price = {"input": 1.0, "output": 4.0, "cached_input": 0.1, "cache_write": 1.25}
        """US dollars per million tokens, in the form of a model's `price` setting."""
        self.calls = []
        self.connections = set()
        self.bill_usd = 0.0
        self.in_flight = 0
        self.timeline = []
        """`(time.time(), calls in flight)` at each change."""
        self.batches = Batches(self)
        self._random = random.Random(seed)
        self._cached_prefixes = set()

    @property
    def url(self):
        """The `base_url` for OpenAI's protocol; Anthropic's is `root_url`."""
        return f"{self.root_url}/v1"

    @property
    def peak_in_flight(self):
        return max((count for _, count in self.timeline), default=0)

    def model(self, model="test-model", provider="compatible", **settings):
        """The `[models.NAME]` table, as a dict, of a model on this server."""
        base_url = self.root_url if provider in ("anthropic", "azure", "bedrock") else self.url
        return {"provider": provider, "model": model, "base_url": base_url, **settings}

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self.start(), self._loop).result()
        return self

    def __exit__(self, *_):
        if not self._loop.is_closed():
            asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    async def start(self, port=0, routes=()):
        app = web.Application(middlewares=[self._guard], client_max_size=256 * 2**20)
        app.add_routes([web.post(path, self._serve) for path in ENDPOINTS])
        app.add_routes([web.get("/v1/models", self._list_models), web.get("/v1/models/{id:.+}", self._show_model)])
        vertex = "/v1/projects/{project}/locations/{region}/publishers/anthropic/models/{id}:rawPredict"
        app.add_routes([web.post(path, self._cloud_claude) for path in ("/model/{id}/invoke", vertex)])
        app.add_routes([web.post("/openai/v1/responses", self._azure)])
        app.add_routes([web.get("/health", self._health), *self.batches.routes(), *routes])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        listener = socket.create_server(("127.0.0.1", port))
        await web.SockSite(self._runner, listener, backlog=1024).start()
        self.root_url = f"http://127.0.0.1:{listener.getsockname()[1]}"

    @web.middleware
    async def _guard(self, request, handler):
        try:
            if self.api_key and request.path != "/health" and _key_in(request.headers) != self.api_key:
                raise Refused(401, f"Incorrect API key provided: {_key_in(request.headers)}.", code="invalid_api_key")
            return await handler(request)
        except Refused as refused:
            protocol = anthropic_protocol if "anthropic-version" in request.headers else openai_protocol
            headers = {} if refused.retry_after is None else {"Retry-After": str(refused.retry_after)}
            return web.json_response(protocol.write_error(refused), status=refused.status, headers=headers)

    async def _health(self, request):
        return web.Response()

    async def _list_models(self, request):
        if self.models is None:
            raise web.HTTPNotFound
        return web.json_response({"object": "list", "data": [{"id": name, "object": "model"} for name in self.models]})

    async def _show_model(self, request):
        name = request.match_info["id"]
        if self.models is not None and name not in self.models:
            raise Refused(404, f"The model `{name}` does not exist.", code="model_not_found")
        return web.json_response({"id": name, "object": "model"})

    async def _azure(self, request):
        if "api-key" not in request.headers or request.query.get("api-version", "v1") not in ("v1", "preview"):
            raise Refused(400, "The v1 API takes an api-key header, and no dated api-version.")
        return await self._serve(request, "responses")

    async def _cloud_claude(self, request):
        body = await request.json()
        if not body.pop("anthropic_version", None) or "model" in body:
            raise Refused(400, "The body takes anthropic_version, and no model.")
        return await self._serve(request, "messages", body | {"model": request.match_info["id"]})

    async def _serve(self, request, endpoint=None, body=None):
        endpoint, body = endpoint or ENDPOINTS[request.path], body or await request.json()
        if endpoint not in self.endpoints:
            raise web.HTTPNotFound
        self.connections.add(request.transport)
        self._count(+1)
        try:
            call, result = await self.answer(endpoint, body, request.headers)
            while call.fault == "hang" and request.transport:  # noqa: ASYNC110 (aiohttp has no event for this)
                await asyncio.sleep(0.02)
        finally:
            self._count(-1)
        if call.fault == "dropped" and request.transport:
            request.transport.abort()
        if call.fault in ("html", "bad_gateway"):
            return web.Response(text=PROXY_PAGE, content_type="text/html", status=200 if call.fault == "html" else 502)
        return web.json_response(result)

    async def answer(self, endpoint, body, headers, *, batched=False):
        """The call and the body of its response; raises Refused for an error response."""
        protocol = PROTOCOLS.get(endpoint, openai_protocol)
        if self.models is not None and body["model"] not in self.models + self.unlisted:
            raise Refused(404, f"The model `{body['model']}` does not exist.", code="model_not_found")
        call = protocol.read_call(endpoint, body)
        call.headers, call.batched, call.received = headers, batched, time.time()
        self.calls.append(call)
        result = self._fault_for(call)
        if result is None or result.kind in BILLED_FAULTS:
            if self.latency and not batched:
                await asyncio.sleep(self.latency * self._random.lognormvariate(0, self.latency_sigma))
            result = result or ("" if endpoint == "embeddings" else self.responder(call))
        if inspect.isawaitable(result):
            result = await result
        if isinstance(result, Fault):
            call.fault = result.kind
            if refused := refusal_for(result, call, _key_in(headers)):
                raise refused
            if result.kind not in BILLED_FAULTS:
                return call, None
            result = "" if endpoint == "embeddings" else "This reply never arrives."
        answer = within_limits(Answer(result) if isinstance(result, str) else result, call)
        return call, self.rewrite(call, protocol.write_answer(call, answer, self._charge(call, answer)))

    def _fault_for(self, call):
        if self.context_tokens and count_tokens(call.text) + (call.max_tokens or 0) > self.context_tokens:
            return Fault("too_long")
        if self.max_model_len:
            check_as_vllm(call, self.max_model_len)
        if self.capacity and self.in_flight > self.capacity:
            return Fault("rate_limit")
        if self.script:
            return self.script.popleft()
        if self._random.random() < self.fault_rate:
            return Fault(self._random.choice(self.fault_kinds))
        return None

    def _charge(self, call, answer):
        tokens = Tokens(count_tokens(call.text) + TOKENS_PER_MESSAGE * len(call.messages))
        tokens.reasoning = count_tokens(answer.reasoning)
        tokens.output = count_tokens(answer.text) + tokens.reasoning + len(answer.tool_calls)
        if (call.model, call.cached_prefix) in self._cached_prefixes:
            tokens.cached = count_tokens(call.cached_prefix)
        elif call.cached_prefix:
            tokens.cache_write = count_tokens(call.cached_prefix)
            self._cached_prefixes.add((call.model, call.cached_prefix))
        cost = (
            (tokens.input - tokens.cached - tokens.cache_write) * self.price["input"]
            + tokens.cached * self.price["cached_input"]
            + tokens.cache_write * self.price["cache_write"]
            + tokens.output * self.price["output"]
        )
        self.bill_usd += cost / 1e6 * (0.5 if call.batched else 1)
        return tokens

    def _count(self, change):
        self.in_flight += change
        self.timeline.append((time.time(), self.in_flight))


def _key_in(headers):
    return (
        headers.get("x-api-key") or headers.get("api-key") or headers.get("Authorization", "").removeprefix("Bearer ")
    )
