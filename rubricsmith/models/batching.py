"""Gathers one model's pending calls into the provider's batches, and collects them, after a restart too."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from rubricsmith.models.calls import Call, as_asked
from rubricsmith.models.config import ModelConfig
from rubricsmith.models.failures import CallFailed, ModelUnusable, PassingFault, ReplyInError
from rubricsmith.models.messages import Reply
from rubricsmith.models.prices import tariff_for
from rubricsmith.models.providers.batch_api import BatchApi
from rubricsmith.models.providers.interface import OnStatus
from rubricsmith.models.purse import Purse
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


class Batcher:
    def __init__(
        self, name: str, model: ModelConfig, api: BatchApi, purse: Purse, database: Database, on_status: OnStatus
    ) -> None:
        self._name, self._model, self._api, self._purse = name, model, api, purse
        self._database, self._on_status = database, on_status
        self._tariff = tariff_for(model, batch=True)
        self._gathering: Gathering | None = None
        self._tasks: dict[str, asyncio.Task[Outcomes]] = {}

    async def send(self, call: Call) -> Reply:
        """One try, as part of the next batch."""
        entry = await self._purse.reserve(call, self._tariff)
        gathering = self._gathering
        if not gathering or gathering.closed or len(gathering.calls) >= _MOST_CALLS or gathering.size >= _MOST_BYTES:
            gathering = self._gathering = Gathering()
            self._tasks[gathering.id] = asyncio.create_task(self._gather_and_submit(gathering))
        gathering.calls[entry] = call
        gathering.size += call.worst_case.input_tokens
        try:
            outcome = (await asyncio.shield(self._tasks[gathering.id]))[entry.id]
        except asyncio.CancelledError:
            if not gathering.closed:
                del gathering.calls[entry]
                await self._purse.release(entry)
            raise
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def take_over(self, batch: Batch) -> None:
        """Starts to collect a batch that an earlier process submitted, unless a living one is doing so."""
        if batch.id not in self._tasks:
            await self._purse.open()
            entries = await self._database.write_async(lambda c: batches.adopt(c, batch.id, self._purse.holder))
            if entries is not None and batch.id not in self._tasks:
                self._on_status(f"{self._name}: found a submitted batch of {batch.size} calls")
                self._tasks[batch.id] = asyncio.create_task(self._collect(batch, entries, batch.receipt))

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
        gathering.closed = True
        if not (entries := list(gathering.calls)):
            return {}
        calls = {entry.id: call for entry, call in gathering.calls.items()}
        reading = json.dumps({call_id: [call.request.choices, call.request.stop] for call_id, call in calls.items()})
        batch = await self._database.write_async(lambda c: batches.begin(c, gathering.id, entries, reading))
        try:
            receipt = await self._api.submit(batch, calls)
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
        # A confirmed batch that has vanished was probably charged; an unconfirmed one never arrived.
        gone = PassingFault("the provider does not have the batch", billed=receipt is not None)
        return await self._settle(batch, entries, {}, gone)

    async def _until_known(self, ask: Callable[[], Awaitable[T | None]]) -> T:
        faults, wait = 0, QUIET_SECONDS
        while True:
            try:
                if (answer := await ask()) is not None:
                    return answer
                faults = 0
            except PassingFault as fault:
                if (faults := faults + 1) > self._model.retries:
                    raise ModelUnusable(
                        f"The batch of model {self._name!r} cannot be checked: {fault}.",
                        hint="It stays submitted; resume later to collect it.",
                    ) from None
            await asyncio.sleep(wait)
            wait = min(wait * 1.5, _LONGEST_WAIT)

    async def _settle(self, batch: Batch, entries: list[Entry], lines: dict[str, Any], absent: Exception) -> Outcomes:
        reading = json.loads(batch.reading)

        async def settle(entry: Entry) -> Reply | Exception:
            choices, stop = map(tuple, reading[entry.id])
            try:
                if entry.id not in lines:
                    raise absent.with_traceback(None)
                reply = as_asked(self._api.read(lines[entry.id], choices), entry.max_tokens, stop)
            except ReplyInError as error:
                return await self._purse.settle_error_reply(entry, self._tariff, error.reply)
            except (PassingFault, CallFailed, ModelUnusable) as failure:
                await self._purse.settle_failure(entry, self._tariff, failure)
                return failure
            await self._purse.settle(entry, self._tariff, reply, reply.usage)
            return reply

        outcomes = await asyncio.gather(*map(settle, entries))
        await self._database.write_async(lambda connection: batches.finish(connection, batch.id))
        return {entry.id: outcome for entry, outcome in zip(entries, outcomes, strict=True)}
