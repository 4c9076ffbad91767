"""Keeps a model to its requests and tokens per minute, together with every process on the same database."""

import asyncio

from rubricsmith.models.calls import Call
from rubricsmith.models.config import ModelConfig
from rubricsmith.models.messages import Usage, estimate_tokens
from rubricsmith.store import paces
from rubricsmith.store.database import Database

# A call that used less than its estimate gives tokens back, which shortens the wait.
_LONGEST_SLEEP = 0.5


class Pacer:
    def __init__(self, model: ModelConfig, database: Database) -> None:
        self._requests, self._tokens = f"requests:{model.label}", f"tokens:{model.label}"
        self._model = model
        self._database = database
        self._queue = asyncio.Lock()

    async def wait(self, call: Call) -> None:
        shares = {}
        if self._model.requests_per_minute:
            shares[self._requests] = 1 / self._model.requests_per_minute
        if self._model.tokens_per_minute:
            shares[self._tokens] = _expected_tokens(call) / self._model.tokens_per_minute
        if shares:
            async with self._queue:
                while wait := await self._database.write_async(lambda c: paces.take(c, shares)):  # noqa: ASYNC110
                    await asyncio.sleep(min(wait, _LONGEST_SLEEP))

    async def correct(self, call: Call, usage: Usage) -> None:
        """Replaces the call's estimate with what it really used."""
        if limit := self._model.tokens_per_minute:
            share = (usage.input_tokens + usage.output_tokens - _expected_tokens(call)) / limit
            await self._database.write_async(lambda connection: paces.correct(connection, self._tokens, share))


def _expected_tokens(call: Call) -> int:
    return estimate_tokens(call.request.messages) + call.max_tokens
