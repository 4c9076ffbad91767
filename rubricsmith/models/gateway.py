"""The one way to call a model."""

import asyncio
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Self

from rubricsmith.errors import UserError
from rubricsmith.models.backends import Backends
from rubricsmith.models.batching import Batcher
from rubricsmith.models.calls import Call, bind
from rubricsmith.models.channel import Channel
from rubricsmith.models.config import ModelConfig
from rubricsmith.models.failures import ModelUnusable
from rubricsmith.models.flights import Flight, Flights
from rubricsmith.models.messages import Message, Reply, Request
from rubricsmith.models.prices import BATCH_PROVIDERS, tariff_for
from rubricsmith.models.providers.interface import OnStatus
from rubricsmith.models.purse import Purse
from rubricsmith.prompt_library import PromptLibrary
from rubricsmith.records import suggest
from rubricsmith.store import batches, ledger
from rubricsmith.store.database import Database

_TEXTS_PER_EMBEDDING_CALL = 32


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
        self._database, self._prompts, self._share, self._batch = database, prompts, share, batch
        self._on_status = on_status or (lambda _: None)
        self._purse = Purse(database, run, budget, workspace_budget)
        self._backends = Backends(models, root, self._on_status)
        self._flights = Flights()
        self._channels: dict[str, Channel] = {}
        self._batchers: dict[str, Batcher] = {}
        self._batches_taken_over: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        """Calls that are being paid for finish and are stored first, except after Ctrl-C."""
        task = asyncio.current_task()
        interrupted = not isinstance(error, Exception | None) or bool(task and task.cancelling())
        try:
            if not interrupted and (paying := self._flights.paying):
                self._on_status(f"Waiting for {paying} calls that are already sent, so that they are stored")
            await self._flights.close(wait=not interrupted)
        finally:
            for batcher in self._batchers.values():
                await batcher.close()
            await self._backends.close()
            await self._purse.close()

    @property
    def calls(self) -> int:
        """Replies that this gateway got from a model; those from the ledger do not count."""
        return self._purse.calls

    @property
    def cost_usd(self) -> float | None:
        """What this gateway has spent; None once it has made a call whose price is unknown."""
        return None if self._purse.cost is None else self._purse.cost / ledger.NANO

    async def remaining_usd(self) -> float | None:
        """What the tighter budget has left, not counting calls in flight; None without a budget."""
        return min((await self._purse.remaining()).values()) / ledger.NANO if self._purse.caps else None

    async def preflight(self, names: Iterable[str]) -> None:
        """Raises for a missing key, an unreachable server, an unknown model, or an unknown price under a budget."""
        unique = list(dict.fromkeys(names))
        for name in unique:
            self._channel(name)
        checks = (self._backends[name].check() for name in unique)
        for outcome in await asyncio.gather(*checks, return_exceptions=True):
            if outcome is not None:
                raise outcome

    async def complete(self, name: str, request: Request) -> Reply:
        """The stored reply if there is one. Raises CallFailed, PromptTooLong, ModelUnusable or BudgetExhausted."""
        return await self._call(name, bind(self._model(name), request, self._prompts))

    async def embed(self, name: str, texts: Sequence[str]) -> list[list[float]]:
        """One vector for each text. Raises what `complete` raises."""
        # The API refuses an empty string.
        messages = tuple(Message("user", text or " ") for text in texts)
        size = _TEXTS_PER_EMBEDDING_CALL
        requests = [Request(messages[start : start + size], 0, "embed") for start in range(0, len(texts), size)]
        replies = await asyncio.gather(*(self._call(name, Call(self._model(name), r, "embedding")) for r in requests))
        return [vector for reply in replies for vector in json.loads(reply.text)]

    async def _call(self, name: str, call: Call) -> Reply:
        return await self._flights.join((call.key, call.max_tokens), partial(self._find_or_make, name, call))

    async def _find_or_make(self, name: str, call: Call, flight: Flight) -> Reply:
        find = partial(ledger.find, key=call.key, max_tokens=call.max_tokens)
        while isinstance(found := await self._database.read_async(find), ledger.Submitted):
            await self._batcher(name).wait_for(found.batch)
        if found:
            return found
        channel = self._channel(name)
        if not (self._batch and call.model.provider in BATCH_PROVIDERS and call.endpoint != "embedding"):
            return await channel.complete(call, flight, None)
        self._batches_taken_over = self._batches_taken_over or asyncio.create_task(self._take_over_batches())
        await asyncio.shield(self._batches_taken_over)
        return await channel.complete(call, flight, self._batcher(name))

    async def _take_over_batches(self) -> None:
        """Until they are taken over, the reservations of the run's earlier batches look like money that is gone."""
        names = {model.label: name for name, model in self.models.items()}
        for batch in await self._database.read_async(partial(batches.unfinished, run=self._purse.run)):
            if batch.model in names:
                await self._batcher(names[batch.model]).take_over(batch)

    def _model(self, name: str) -> ModelConfig:
        if name not in self.models:
            raise UserError(f"No model is named {name!r} under [models].", hint=suggest(name, self.models))
        return self.models[name]

    def _channel(self, name: str) -> Channel:
        if name not in self._channels:
            model = self._model(name)
            if self._purse.caps and tariff_for(model) is None:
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
            self._channels[name] = Channel(
                name, model, self._backends[name], self._purse, self._database, self._on_status, self._share
            )
        return self._channels[name]

    def _batcher(self, name: str) -> Batcher:
        if name not in self._batchers:
            api = self._backends.batch_api(name)
            self._batchers[name] = Batcher(name, self.models[name], api, self._purse, self._database, self._on_status)
        return self._batchers[name]
