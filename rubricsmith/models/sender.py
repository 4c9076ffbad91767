"""The way to one model: limits, reservation, the call itself, settlement, and retries."""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Reply, Usage
from rubricsmith.errors import StorageError, UserError
from rubricsmith.models.batching import Batcher
from rubricsmith.models.budgets import Budgets
from rubricsmith.models.calls import Call
from rubricsmith.models.failures import (
    CallFailed,
    ModelUnusable,
    PassingFault,
    ReplyInError,
    SettingRefused,
    unreachable,
)
from rubricsmith.models.limiter import Limiter, Pacer
from rubricsmith.models.prices import tariff_for
from rubricsmith.models.providers.interface import Backend, OnStatus
from rubricsmith.models.shared_calls import SharedCall
from rubricsmith.store.database import Database
from rubricsmith.store.ledger import Entry

FIRST_WAIT = 0.25
_LONGEST_WAIT = 30
_SECONDS_BETWEEN_NOTICES = 5


class Sender:
    def __init__(
        self,
        name: str,
        model: ModelConfig,
        backend: Backend,
        budgets: Budgets,
        database: Database,
        on_status: OnStatus,
        share: int,
    ) -> None:
        self._backend = backend
        self._name, self._model, self._budgets, self._on_status = name, model, budgets, on_status
        self._tariff = tariff_for(model)
        connections = max(model.concurrency // share, 1)
        self._limiter = Limiter(connections)
        # Each connection's next call reserves ahead of its turn, so that none waits for the database.
        self._admitted = Limiter(2 * connections)
        self._pacer = Pacer(model, database)
        self._stopped_by: UserError | None = None
        self._has_connected = False
        self._noticed_at = -float(_SECONDS_BETWEEN_NOTICES)

    async def complete(self, call: Call, shared: SharedCall, batcher: Batcher | None) -> Reply:
        tries = 0
        while True:
            tries += 1
            try:
                return await (batcher.send(call) if batcher else self._send(call, shared))
            except (ModelUnusable, StorageError) as error:
                # The calls queued behind this one would fail alike, or be paid for and not stored.
                if not (call.raised_limit and isinstance(error, SettingRefused)):
                    self._stopped_by = error
                raise
            except PassingFault as fault:
                shared.paying = False
                self._has_connected |= not fault.unreachable
                # A server that has answered before may be restarting; one that never has is misconfigured or off.
                retries = self._model.retries if self._has_connected else min(self._model.retries, 2)
                if tries > retries and fault.unreachable:
                    self._stopped_by = unreachable(self._name, self._model)
                    raise self._stopped_by from None
                if tries > retries or shared.callers <= 0:
                    raise CallFailed(f"{self._name} gave no reply in {tries} tries: {fault}") from None
                await self._back_off(fault, tries)

    async def _send(self, call: Call, shared: SharedCall) -> Reply:
        self._raise_if_stopped()
        async with self._backend.turn(), self._admitted, self._cleared_to_send(call) as entry:
            shared.paying = not self._model.runs_here
            sent_at = time.monotonic()
            try:
                reply = call.reading.as_asked(await self._backend.send(call), call.max_tokens)
            except PassingFault as fault:
                self._limiter.pause(fault.retry_after)
                if fault.overloaded:
                    self._limiter.overloaded(sent_at)
                await self._budgets.settle_failure(entry, self._tariff, fault)
                if not fault.billed:
                    await self._pacer.correct(entry.id, Usage())
                raise
            except ReplyInError as error:
                self._has_connected = shared.paying = True
                return await self._budgets.settle_error_reply(entry, self._tariff, error.reply)
            except (CallFailed, ModelUnusable) as failure:
                await self._budgets.settle_failure(entry, self._tariff, failure)
                await self._pacer.correct(entry.id, Usage())
                raise
            except BaseException:
                if entry.reserved is not None:
                    await self._budgets.settle(entry, self._tariff, None, None)
                raise
            self._limiter.succeeded()
            self._has_connected = shared.paying = True
        await self._budgets.settle(entry, self._tariff, reply, reply.usage)
        if reply.usage.input_tokens:
            await self._pacer.correct(entry.id, reply.usage)
        return reply

    @asynccontextmanager
    async def _cleared_to_send(self, call: Call) -> AsyncIterator[Entry]:
        """Holds the call's reservation and a connection."""
        self._raise_if_stopped()
        priced = self._tariff is not None and not self._tariff.free
        entry = await self._budgets.reserve(call, self._tariff) if priced else self._budgets.entry_for(call)
        async with AsyncExitStack() as stack:
            try:
                await stack.enter_async_context(self._limiter)
                self._raise_if_stopped()
                await self._pacer.wait(call, entry.id)
                self._raise_if_stopped()
            except BaseException:
                await self._budgets.release(entry)
                raise
            yield entry

    async def _back_off(self, fault: PassingFault, tries: int) -> None:
        wait = max(min(FIRST_WAIT * 2 ** (tries - 1), _LONGEST_WAIT) * random.uniform(0.5, 1), fault.retry_after)
        if time.monotonic() - self._noticed_at >= _SECONDS_BETWEEN_NOTICES:
            self._noticed_at = time.monotonic()
            self._on_status(f"{self._name}: {fault}; trying again in {wait:.1f} s, {self._limiter.limit} at a time")
        await asyncio.sleep(wait)

    def _raise_if_stopped(self) -> None:
        if self._stopped_by:
            raise type(self._stopped_by)(self._stopped_by.message, hint=self._stopped_by.hint)
