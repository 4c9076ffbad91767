"""The one way to call a model."""

import asyncio
import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Message, Reply, Request, Tool
from rubricsmith.domain.records import suggest
from rubricsmith.errors import UserError
from rubricsmith.models.backends import Backends
from rubricsmith.models.batching import Batcher
from rubricsmith.models.budgets import Budgets
from rubricsmith.models.cache_writes import CacheWrites
from rubricsmith.models.calls import Call, bind
from rubricsmith.models.failures import CallRefused, ModelUnusable, PromptTooLong, SettingRefused, no_tools
from rubricsmith.models.prices import BATCH_PROVIDERS, tariff_for
from rubricsmith.models.providers.interface import OnStatus
from rubricsmith.models.sampling import raised_limits
from rubricsmith.models.sender import Sender
from rubricsmith.models.shared_calls import SharedCall, SharedCalls
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.store import batches, ledger
from rubricsmith.store.database import Database

_TEXTS_PER_EMBEDDING_CALL = 32
_RUNAWAY_WHITE_SPACE = 200
_TOOL_TRIAL = Request((Message("user", "Hello."),), 16, "doctor", tools=(Tool("clock"),), fixed_limit=True)


class Gateway:
    """An async context manager. Every call passes the ledger, the limits, the budgets and the retries.

    `budget` caps all of `run`'s calls, earlier ones included. `share` is the number of workers that divide each
    model's `concurrency`. With `batch`, calls to OpenAI and Anthropic go through their batch APIs. An embedded
    model's folder is relative to `root`.
    """

    def __init__(
        self,
        models: Mapping[str, ModelConfig],
        database: Database,
        prompts: PromptLibrary,
        *,
        run: str | None = None,
        budget: float | None = None,
        workspace_budget: float | None = None,
        on_status: OnStatus | None = None,
        share: int = 1,
        batch: bool = False,
        root: Path = Path(),
    ) -> None:
        self.models = models
        self._database, self.prompts, self._share, self._batch = database, prompts, share, batch
        self._on_status = on_status or (lambda _: None)
        self._budgets = Budgets(database, run, budget, workspace_budget)
        self._backends = Backends(models, root, self._on_status)
        self._shared_calls = SharedCalls()
        self._cache_writes = CacheWrites()
        self._senders: dict[str, Sender] = {}
        self._batchers: dict[str, Batcher] = {}
        self._batches_taken_over: asyncio.Task[None] | None = None
        self._attributing: asyncio.Task[None] | None = None
        self._application_scope = run or secrets.token_hex(8)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        """Calls that are being paid for finish and are stored first, except after Ctrl-C."""
        task = asyncio.current_task()
        interrupted = not isinstance(error, Exception | None) or bool(task and task.cancelling())
        try:
            if not interrupted and (paying := self._shared_calls.paying):
                self._on_status(f"Waiting for {paying} calls that are already sent, so that they are stored")
            await self._shared_calls.close(wait=not interrupted)
        finally:
            for batcher in self._batchers.values():
                await batcher.close()
            await self._backends.close()
            await self._budgets.close()

    @property
    def calls(self) -> int:
        """Replies that this gateway got from a model; those from the ledger do not count."""
        return self._budgets.calls

    @property
    def cost_usd(self) -> float | None:
        """What this gateway has spent; None once it has made a call whose price is unknown."""
        return None if self._budgets.cost is None else self._budgets.cost / ledger.NANO

    async def remaining_usd(self) -> float | None:
        """What the tighter budget has left, not counting calls in flight; None without a budget."""
        return min((await self._budgets.remaining()).values()) / ledger.NANO if self._budgets.caps else None

    async def preflight(self, names: Iterable[str]) -> None:
        """Raises for a missing key, an unreachable server, an unknown model, or an unknown price under a budget."""
        unique = list(dict.fromkeys(names))
        for name in unique:
            self._sender(name)
        checks = (self._backends[name].check() for name in unique)
        for outcome in await asyncio.gather(*checks, return_exceptions=True):
            if outcome is not None:
                raise outcome

    async def require_tools(self, names: Iterable[str]) -> None:
        """Raises ModelUnusable for a model that cannot be given tools. A server of unknown make gets one small call."""
        for name in dict.fromkeys(names):
            model = self._model(name)
            if model.why_no_tools:
                raise no_tools(name, model.why_no_tools)
            await self._backends[name].check_tools()
            if model.protocol == "chat" and model.urls:
                await self.complete(name, _TOOL_TRIAL)

    async def complete(self, name: str, request: Request) -> Reply:
        """The stored reply if there is one. Raises CallFailed, PromptTooLong, ModelUnusable or BudgetExhausted.

        A reply that one of our own default limits cuts off is asked for again with more room.
        """
        model = self._model(name)
        if model.provider == "python":
            # The code behind the name changes, so its replies hold for one run only.
            request = replace(request, scope=f"{self._application_scope}/{request.scope}")
        call = bind(name, model, request, self.prompts)
        reply = await self._call(name, call)
        if not reply.cut_off or not (limits := raised_limits(model, request)):
            return reply
        for limit in limits:
            # Under a schema, some models write white space for as long as they are allowed to.
            if len(reply.text) - len(reply.text.rstrip()) >= _RUNAWAY_WHITE_SPACE:
                return reply
            try:
                reply = await self._call(name, replace(call, raised_limit=limit))
            except (PromptTooLong, SettingRefused, CallRefused):
                break  # The model has no more room to give.
            if not reply.cut_off:
                return reply
        return replace(reply, out_of_room=True)

    async def embed(self, name: str, texts: Sequence[str]) -> list[list[float]]:
        """One vector for each text. Raises what `complete` raises."""
        # The API refuses an empty string.
        messages = tuple(Message("user", text or " ") for text in texts)
        size = _TEXTS_PER_EMBEDDING_CALL
        requests = [Request(messages[start : start + size], 0, "embed") for start in range(0, len(texts), size)]
        replies = await asyncio.gather(*(self._call(name, Call(self._model(name), r, "embedding")) for r in requests))
        return [vector for reply in replies for vector in json.loads(reply.text)]

    async def _call(self, name: str, call: Call) -> Reply:
        same_call = (call.key, call.max_tokens, call.model.sources)
        return await self._shared_calls.join(same_call, partial(self._find_or_make, name, call))

    async def _find_or_make(self, name: str, call: Call, shared: SharedCall) -> Reply:
        self._attributing = self._attributing or asyncio.create_task(self._attribute_earlier_replies())
        await asyncio.shield(self._attributing)
        find = partial(ledger.find, key=call.key, max_tokens=call.max_tokens, sources=call.model.sources)
        while isinstance(found := await self._database.look_up(find), ledger.Submitted):
            await self._batcher(name).wait_for(found.batch)
        if found:
            return found
        sender = self._sender(name)
        if not (self._batch and call.model.provider in BATCH_PROVIDERS and call.endpoint != "embedding"):
            async with self._cache_writes.turn(call):
                return await sender.complete(call, shared, None)
        self._batches_taken_over = self._batches_taken_over or asyncio.create_task(self._take_over_batches())
        await asyncio.shield(self._batches_taken_over)
        return await sender.complete(call, shared, self._batcher(name))

    async def _take_over_batches(self) -> None:
        """Until they are taken over, the reservations of the run's earlier batches look like money that is gone."""
        for batch in await self._database.read_async(partial(batches.unfinished, run=self._budgets.run)):
            sources = await self._database.read_async(partial(batches.sources_of, batch_id=batch.id))
            for name, model in self.models.items():
                if model.label == batch.model and not model.sources.isdisjoint(sources):
                    await self._batcher(name).take_over(batch)
                    break

    async def _attribute_earlier_replies(self) -> None:
        """The first release did not record who answered. It was the model's server, unless the config has two."""
        earlier = await self._database.read_async(ledger.unattributed)
        sources: dict[str, frozenset[str]] = {}
        for model in self.models.values():
            if model.label in earlier:
                sources[model.label] = sources.get(model.label, model.sources) & model.sources
        if sources:
            await self._database.write_async(partial(ledger.attribute, sources=sources))

    def _model(self, name: str) -> ModelConfig:
        if name not in self.models:
            raise UserError(f"No model is named {name!r} under [models].", hint=suggest(name, self.models))
        return self.models[name]

    def _sender(self, name: str) -> Sender:
        if name not in self._senders:
            model = self._model(name)
            if self._budgets.caps and tariff_for(model) is None:
                raise ModelUnusable(
                    f"A budget is set, but the price of model {name!r} is unknown.",
                    hint=f"Add price = {{ input = 1.0, output = 4.0 }} under [models.{name}], "
                    "with its US dollars per million tokens (0 if it is free).",
                )
            if model.self_started and self._share > 1:
                raise ModelUnusable(
                    f"Several workers cannot each start a vLLM server for model {name!r}.",
                    hint=f"Start it yourself and set base_url under [models.{name}].",
                )
            self._senders[name] = Sender(
                name, model, self._backends[name], self._budgets, self._database, self._on_status, self._share
            )
        return self._senders[name]

    def _batcher(self, name: str) -> Batcher:
        if name not in self._batchers:
            api = self._backends.batch_api(name)
            self._batchers[name] = Batcher(name, self.models[name], api, self._budgets, self._database, self._on_status)
        return self._batchers[name]
