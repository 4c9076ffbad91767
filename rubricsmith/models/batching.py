"""Gathers one model's pending calls into the provider's batches, and collects them, after a restart too."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import astuple
from functools import partial
from typing import Any, TypeVar

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Reply
from rubricsmith.models.budgets import Budgets
from rubricsmith.models.calls import Call, Reading
from rubricsmith.models.failures import BatchQueueFull, CallFailed, ModelUnusable, PassingFault, ReplyInError
from rubricsmith.models.prices import tariff_for
from rubricsmith.models.providers.interface import BatchApi, OnStatus
from rubricsmith.store import batches
from rubricsmith.store.batches import Batch
from rubricsmith.store.database import Database
from rubricsmith.store.ledger import Entry

T = TypeVar("T")
Outcomes = dict[str, Reply | Exception]

QUIET_SECONDS = 1.0
"""A batch is submitted once no call has joined it for this long. It is also the first wait between polls."""
_LONGEST_WAIT = 60
_MOST_CALLS = 10_000
# Escaping can triple the prompts' size, and both vendors take about 200 MB.
_MOST_BYTES = 50_000_000


class Gathering:
    """The calls of a batch that has not been submitted yet."""

    def __init__(self) -> None:
        self.id = secrets.token_hex(12)
        self.calls: dict[Entry, Call] = {}
        self.size = 0
        self.closed = False

    def is_full(self, most_calls: int) -> bool:
        return len(self.calls) >= most_calls or self.size >= _MOST_BYTES


class Batcher:
    def __init__(
        self, name: str, model: ModelConfig, api: BatchApi, budgets: Budgets, database: Database, on_status: OnStatus
    ) -> None:
        self._name, self._model, self._api, self._budgets = name, model, api, budgets
        self._database, self._on_status = database, on_status
        self._tariff = tariff_for(model, batch=True)
        self._gathering: Gathering | None = None
        self._tasks: dict[str, asyncio.Task[Outcomes]] = {}
        self._most_calls = _MOST_CALLS
        self._at_provider = 0
        self._batch_ended = asyncio.Event()

    async def send(self, call: Call) -> Reply:
        """One try, as part of the next batch that the provider has room for."""
        while True:
            with suppress(BatchQueueFull):
                return await self._join_next_batch(call)

    async def _join_next_batch(self, call: Call) -> Reply:
        entry = await self._budgets.reserve(call, self._tariff)
        gathering = self._gathering
        if not gathering or gathering.closed or gathering.is_full(self._most_calls):
            gathering = self._gathering = Gathering()
            self._tasks[gathering.id] = asyncio.create_task(self._gather_and_submit(gathering))
        gathering.calls[entry] = call
        gathering.size += call.worst_case.input_tokens
        try:
            outcome = (await asyncio.shield(self._tasks[gathering.id]))[entry.id]
        except asyncio.CancelledError:
            if not gathering.closed:
                del gathering.calls[entry]
                await self._budgets.release(entry)
            raise
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def take_over(self, batch: Batch) -> None:
        """Starts to collect a batch that an earlier process submitted, unless a living one is doing so."""
        if batch.id not in self._tasks:
            await self._budgets.open()
            entries = await self._database.write_async(lambda c: batches.adopt(c, batch.id, self._budgets.holder))
            if entries is not None and batch.id not in self._tasks:
                self._on_status(f"{self._name}: found a submitted batch of {batch.size} calls")
                collect = partial(self._collect, batch, entries, batch.receipt)
                self._tasks[batch.id] = asyncio.create_task(self._in_queue(collect))

    async def wait_for(self, batch_id: str) -> None:
        """Returns when the batch's results may be in the ledger."""
        if batch_id not in self._tasks:
            for batch in await self._database.read_async(partial(batches.unfinished, id=batch_id)):
                await self.take_over(batch)
        if batch_id in self._tasks:
            await asyncio.shield(self._tasks[batch_id])
        else:
            await asyncio.sleep(QUIET_SECONDS * 10)

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    async def _gather_and_submit(self, gathering: Gathering) -> Outcomes:
        size = 0
        while size != gathering.size:
            size = gathering.size
            await asyncio.sleep(QUIET_SECONDS)
        # The provider's limit counts all that is queued, so once it has been met, batches go one at a time.
        while self._most_calls < _MOST_CALLS and self._at_provider:
            self._batch_ended.clear()
            await self._batch_ended.wait()
        gathering.closed = True
        if not 0 < len(gathering.calls) <= self._most_calls:
            await asyncio.gather(*map(self._budgets.release, gathering.calls))
            return {entry.id: BatchQueueFull("the batch must be smaller") for entry in gathering.calls}
        return await self._in_queue(partial(self._submit, gathering))

    async def _in_queue(self, work: Callable[[], Awaitable[Outcomes]]) -> Outcomes:
        self._at_provider += 1
        try:
            return await work()
        finally:
            self._at_provider -= 1
            self._batch_ended.set()

    async def _submit(self, gathering: Gathering) -> Outcomes:
        entries = list(gathering.calls)
        calls = {entry.id: call for entry, call in gathering.calls.items()}
        reading = json.dumps({call_id: astuple(call.reading) for call_id, call in calls.items()})
        batch = await self._database.write_async(lambda c: batches.begin(c, gathering.id, entries, reading))
        try:
            receipt = await self._api.submit(batch, calls)
        except BatchQueueFull as full:
            return await self._settle(batch, entries, {}, self._make_room(batch, full))
        except (PassingFault, CallFailed, ModelUnusable) as failure:
            if isinstance(failure, PassingFault) and failure.billed:
                return await self._collect(batch, entries, None)
            return await self._settle(batch, entries, {}, failure)
        await self._database.write_async(lambda connection: batches.confirm(connection, batch.id, receipt))
        self._on_status(f"{self._name}: submitted a batch of {batch.size} calls, which can take up to 24 hours")
        return await self._collect(batch, entries, receipt)

    async def _collect(self, batch: Batch, entries: list[Entry], receipt: str | None) -> Outcomes:
        try:
            for each in [receipt] if receipt else await self._until_known(partial(self._api.look_for, batch)):
                lines = await self._until_known(partial(self._api.results, each))
                if any(entry.id in lines for entry in entries):
                    return await self._settle(batch, entries, lines, PassingFault("the batch left this call out"))
        except CallFailed as failure:
            return await self._settle(batch, entries, {}, failure)
        except BatchQueueFull as full:
            return await self._settle(batch, entries, {}, self._make_room(batch, full))
        # A confirmed batch that has vanished was probably charged; an unconfirmed one never arrived.
        gone = PassingFault("the provider does not have the batch", billed=receipt is not None)
        return await self._settle(batch, entries, {}, gone)

    def _make_room(self, batch: Batch, full: BatchQueueFull) -> Exception:
        """The failure to give the calls of a batch that did not fit in the provider's queue."""
        if batch.size == 1 and self._at_provider == 1:
            return ModelUnusable(
                f"The provider's batch queue for model {self._name!r} has no room for even one call.",
                hint="Resume when your organisation's other batches have ended.",
            )
        self._most_calls = min(self._most_calls, max(batch.size // 2, 1))
        self._on_status(f"{self._name}: {full}; sending batches of {self._most_calls} calls, one at a time")
        return full

    async def _until_known(self, ask: Callable[[], Awaitable[T | None]]) -> T:
        faults, wait = 0, QUIET_SECONDS
        while True:
            try:
                if (answer := await ask()) is not None:
                    return answer
                faults = 0
            except BatchQueueFull:
                raise
            except PassingFault as fault:
                if (faults := faults + 1) > self._model.retries:
                    raise ModelUnusable(
                        f"The batch of model {self._name!r} cannot be checked: {fault}.",
                        hint="It stays submitted; resume later to collect it.",
                    ) from None
            await asyncio.sleep(wait)
            wait = min(wait * 1.5, _LONGEST_WAIT)

    async def _settle(self, batch: Batch, entries: list[Entry], lines: dict[str, Any], absent: Exception) -> Outcomes:
        readings = json.loads(batch.reading)

        async def settle(entry: Entry) -> Reply | Exception:
            choices, stop, *rest = readings[entry.id]
            reading = Reading(tuple(choices), tuple(stop), *rest)
            try:
                if entry.id not in lines:
                    raise absent.with_traceback(None)
                reply = reading.as_asked(self._api.read(lines[entry.id], reading, entry.max_tokens), entry.max_tokens)
            except ReplyInError as error:
                return await self._budgets.settle_error_reply(entry, self._tariff, error.reply)
            except (PassingFault, CallFailed, ModelUnusable) as failure:
                await self._budgets.settle_failure(entry, self._tariff, failure)
                return failure
            await self._budgets.settle(entry, self._tariff, reply, reply.usage)
            return reply

        outcomes = await asyncio.gather(*map(settle, entries))
        await self._database.write_async(lambda connection: batches.finish(connection, batch.id))
        return {entry.id: outcome for entry, outcome in zip(entries, outcomes, strict=True)}
