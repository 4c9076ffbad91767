"""Runs that store no scores. The ledger keeps their calls, so giving the command again resumes one."""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar

from rubricsmith.errors import UserError
from rubricsmith.models.failures import CallFailed
from rubricsmith.models.gateway import Gateway
from rubricsmith.runs.engine import Engine, Finished, Listed, Setback
from rubricsmith.store import runs
from rubricsmith.store.database import Database

Item = TypeVar("Item")
Result = TypeVar("Result")


class Unfinished(UserError):
    exit_code = 1


@asynccontextmanager
async def judging_run(
    database: Database,
    open_gateway: Callable[..., Gateway],
    command: str,
    budget: float | None,
    models: Collection[str],
) -> AsyncIterator[Gateway]:
    run = await database.write_async(partial(runs.start, command=command, settings={}, budget=budget))
    await database.write_async(partial(runs.finish, id=run.id))  # It leaves nothing for `resume` to offer.
    async with open_gateway(run=run.id, budget=budget) as gateway:
        await gateway.preflight(models)
        yield gateway


async def for_each(
    gateway: Gateway, models: Collection[str], items: Sequence[Item], work: Callable[[Item], Awaitable[Result]]
) -> list[Result]:
    """The results in order, or an error if any is missing: a figure from part of them would mislead."""
    engine: Engine[int, None] = Engine()
    results: dict[int, Result] = {}

    async def one(place: int) -> Finished[None]:
        try:
            results[place] = await work(items[place])
        except CallFailed as error:
            return Finished(None, Setback.of(error))
        return Finished(None)

    window = sum(gateway.models[name].concurrency for name in models)
    await engine.run(Listed(range(len(items))), one, max(window, 1))
    if engine.error:
        raise engine.error
    if engine.setbacks:
        raise Unfinished(
            f"Only {len(results):,} of {len(items):,} were finished: {engine.setbacks[0][1].message}",
            hint="Run the command again. Finished calls are not paid for twice.",
        )
    return [results[place] for place in range(len(items))]
