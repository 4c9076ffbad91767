"""One gateway's money: reserves each call's worst case under the budgets, and settles what it really cost."""

import asyncio
import math
import secrets
import time
from contextlib import suppress
from dataclasses import replace

from rubricsmith.domain.arguments import checked_budget
from rubricsmith.domain.messages import Reply, Usage
from rubricsmith.errors import StorageError
from rubricsmith.models.calls import Call
from rubricsmith.models.failures import BudgetExhausted, PassingFault, PromptTooLong
from rubricsmith.models.prices import Tariff
from rubricsmith.store import leases, ledger
from rubricsmith.store.database import Database
from rubricsmith.store.ledger import NANO, WORKSPACE, Entry

# Another process's calls settle without telling this one.
_POLL_SECONDS = 0.25


class Budgets:
    def __init__(
        self, database: Database, run: str | None, budget: float | None, workspace_budget: float | None
    ) -> None:
        checked_budget(budget)
        # A budget needs an account to count against, even outside a run.
        self.run = run or (None if budget is None else f"unnamed-{secrets.token_hex(4)}")
        budgets = {ledger.account_of(self.run): budget} | {WORKSPACE: workspace_budget}
        self.caps = {name: round(usd * NANO) for name, usd in budgets.items() if usd is not None}
        self._leases = leases.Holder(database)
        self.holder = self._leases.name
        self.calls = 0
        self.cost: int | None = 0
        self._database = database
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()

    def entry_for(self, call: Call) -> Entry:
        # Ids rise with time, which keeps inserts at the end of the table's index.
        call_id, request = f"{time.time_ns():x}{secrets.token_hex(5)}", call.request
        label, sources = call.model.label, " ".join(sorted(call.model.sources))
        return Entry(call_id, call.key, label, self.run, request.candidate, request.purpose, call.max_tokens, sources)

    async def reserve(self, call: Call, tariff: Tariff | None) -> Entry:
        """Waits while only other calls' reservations are in the way."""
        await self.open()
        entry = self.entry_for(call)
        cost = math.ceil(tariff.most(call.worst_case) * NANO) if tariff else None
        entry = replace(entry, reserved=cost or 0)
        if not self._queue.locked() and await self._try(entry, cost):
            return entry
        async with self._queue:
            while True:
                self._settled.clear()
                if await self._try(entry, cost):
                    return entry
                await self._require_room(cost or 0)
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._settled.wait(), _POLL_SECONDS)

    async def settle(self, entry: Entry, tariff: Tariff | None, reply: Reply | None, usage: Usage | None) -> None:
        """Without the server's count of tokens, the call stays counted at its worst case."""
        if tariff is None:
            cost = None
        elif usage and usage.input_tokens:
            cost = round(tariff.cost(usage) * NANO)
        else:
            cost = entry.reserved or 0
        await self._record(entry, reply, usage or Usage(), cost)

    async def _record(self, entry: Entry, reply: Reply | None, usage: Usage, cost: int | None) -> None:
        if await self._database.write_async(lambda c: ledger.settle(c, entry, reply, usage, cost)):
            self.calls += reply is not None
            self.cost = None if self.cost is None or cost is None else self.cost + cost
        self._settled.set()

    async def settle_failure(self, entry: Entry, tariff: Tariff | None, failure: Exception) -> None:
        billed = failure.billed if isinstance(failure, PassingFault | PromptTooLong) else False
        if billed:
            await self.settle(entry, tariff, None, billed if isinstance(billed, Usage) else None)
        else:
            await self.release(entry)

    async def settle_error_reply(self, entry: Entry, tariff: Tariff | None, reply: Reply) -> Reply:
        """A blocked prompt costs nothing. A cut-off used its tokens, although the error does not count them."""
        reply = replace(reply, max_tokens=entry.max_tokens)
        cost = (entry.reserved or 0) if reply.cut_off else 0
        await self._record(entry, reply, Usage(), cost if tariff else None)
        return reply

    async def release(self, entry: Entry) -> None:
        if entry.reserved is not None:
            await self._database.write_async(lambda connection: ledger.release(connection, entry))
            self._settled.set()

    async def remaining(self) -> dict[str, int]:
        spent = await self._database.read_async(lambda connection: ledger.spent(connection, self.run))
        return {name: max(cap - spent[name], 0) for name, cap in self.caps.items()}

    async def open(self) -> None:
        if not self._leases.is_renewing:
            self._leases.keep_renewing()
            # Writes keep their order, so those who do not wait for this one still come after it.
            await self._database.write_async(lambda c: ledger.start_spending(c, self.run, self.holder))

    async def close(self) -> None:
        if self._leases.is_renewing:
            with suppress(StorageError):
                await asyncio.to_thread(self._leases.let_go)

    async def _try(self, entry: Entry, cost: int | None) -> bool:
        try:
            return await self._database.write_async(lambda c: ledger.reserve(c, entry, self.holder, cost, self.caps))
        except asyncio.CancelledError:
            # The write goes ahead regardless, and the call will never be sent.
            await self.release(entry)
            raise

    async def _require_room(self, cost: int) -> None:
        for name, left in (await self.remaining()).items():
            if cost > left:
                whose = "workspace" if name == WORKSPACE else "run"
                fix = "Raise workspace_usd under [budget]" if name == WORKSPACE else "Give a larger --budget"
                raise BudgetExhausted(
                    f"The {whose}'s budget of ${self.caps[name] / NANO:g} has ${left / NANO:.4f} left, "
                    f"and the next call could cost ${cost / NANO:.4f}.",
                    hint=f"{fix} to carry on; finished calls are not paid for again.",
                )
