"""Workers that are Ray actors. Ray places them, restarts them, and repeats the calls that they held."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from typing import Any, TypeVar

import ray
from ray.exceptions import RayError, RayTaskError

from rubricsmith.domain.candidates import Candidate
from rubricsmith.errors import UserError
from rubricsmith.models.providers.interface import OnStatus
from rubricsmith.runs.engine import Finished
from rubricsmith.store import leases
from rubricsmith.store.runs import Run
from rubricsmith.workspace import Workspace
from rubricsmith_agents.cluster.actor import Actor, Assignment, Reference, Status
from rubricsmith_agents.cluster.workspace_copy import pack

T = TypeVar("T")

# More would only queue for the database's write lock, and use up PostgreSQL's default of 100 connections.
_MOST_WORKERS = 8
# A worker that dies this often is killed by its work, such as a check that runs out of memory.
_RESTARTS = 5
_POLL_SECONDS = 0.5
_SECONDS_TO_STOP = 10
# A worker mostly waits. A sliver of a CPU keeps it off nodes that offer none, and lets it restart on a busy one.
_PLACEMENT = {"num_cpus": 0.01, "scheduling_strategy": "SPREAD"}


class ClusterFailed(UserError):
    """Ray could not keep a worker running."""

    exit_code = 1


class RayPool:
    def __init__(self, actors: list[Any], assignment: Reference, on_status: OnStatus) -> None:
        self._assignment, self._on_status = assignment, on_status
        self._load = dict.fromkeys(actors, 0)
        self._latest: dict[Any, Status] = {}
        self._spent: dict[str, tuple[int, float | None]] = {}

    @property
    def steps(self) -> Mapping[str, int]:
        return sum((Counter(status.steps) for status in self._latest.values()), Counter())

    @property
    def spent(self) -> tuple[int, float | None]:
        costs = [cost for _, cost in self._spent.values()]
        return sum(calls for calls, _ in self._spent.values()), None if None in costs else sum(filter(None, costs))

    async def work(self, id: str) -> Finished[Candidate]:
        # Each worker has an equal share of every model's concurrency, so each should hold as many candidates.
        actor = min(self._load, key=self._load.__getitem__)
        self._load[actor] += 1
        try:
            outcome: tuple[Finished[Candidate], Status] = await _result(actor.work.remote(self._assignment, id))
        except asyncio.CancelledError:
            # The run is stopping, and is about to mark this candidate as interrupted.
            await _at_best([actor.halt.remote()], _SECONDS_TO_STOP)
            raise
        finally:
            self._load[actor] -= 1
        self._note(actor, outcome[1])
        return outcome[0]

    async def poll(self, actor: Any) -> None:
        self._note(actor, await _result(actor.status.remote(self._assignment)))

    async def watch(self, actor: Any) -> None:
        # The same error reaches the run through `work`.
        with suppress(UserError):
            while True:
                await asyncio.sleep(_POLL_SECONDS)
                await self.poll(actor)

    def _note(self, actor: Any, status: Status) -> None:
        if actor in self._latest and status.process not in self._spent:
            self._on_status("Ray restarted a lost worker, which takes its candidates up again")
        self._latest[actor], self._spent[status.process] = status, status.spent
        for notice in status.notices:
            self._on_status(notice)


@asynccontextmanager
async def open_pool(workspace: Workspace, run: Run, models: list[str], on_status: OnStatus) -> AsyncIterator[RayPool]:
    """Starts the workers, and has each check the models from its own node."""
    configs = [workspace.config.models[name] for name in models]
    cpus = int(ray.cluster_resources().get("CPU", 0))
    # Every worker needs at least one of each model's connections.
    count = max(min(cpus, _MOST_WORKERS, *(model.concurrency for model in configs)), 1)
    on_status(f"Starting {count} Ray worker{'s' * (count > 1)}; they wait if the cluster has no free CPU")
    copy = await asyncio.to_thread(pack, workspace)
    assignment = (ray.put(Assignment(version("rubricsmith"), copy, run, models, count)),)
    remote = ray.remote(max_restarts=_RESTARTS, max_task_retries=-1, max_concurrency=10_000, **_PLACEMENT)(Actor)
    # Actors end with this process, so a holder that names it frees their leases at once after `kill -9`.
    actors = [remote.remote(leases.new_holder()) for _ in range(count)]
    pool, watchers, interrupted = RayPool(actors, assignment, on_status), [], False
    try:
        await asyncio.gather(*map(pool.poll, actors))
        watchers = [asyncio.create_task(pool.watch(actor)) for actor in actors]
        yield pool
    except (asyncio.CancelledError, KeyboardInterrupt):
        interrupted = True
        raise
    finally:
        for watcher in watchers:
            watcher.cancel()
        paying = 0 if interrupted or not watchers else max((model.timeout for model in configs), default=0)
        try:
            await _at_best([actor.close.remote(interrupted) for actor in actors], paying + _SECONDS_TO_STOP)
        finally:
            for actor in actors:
                ray.kill(actor)


async def _result(call: Awaitable[T]) -> T:
    try:
        return await call
    except RayError as error:
        if isinstance(error, RayTaskError) and isinstance(error.cause, UserError | OSError):
            raise error.cause from None
        cause = str(error).strip().splitlines()[-1].rstrip(".")
        raise ClusterFailed(
            f"A Ray worker failed: {cause}.",
            hint="Every node needs rubricsmith with its `ray` extra; `rubricsmith resume` then carries on.",
        ) from error


async def _at_best(calls: list[Awaitable[Any]], seconds: float) -> None:
    """Waits for calls whose failure changes nothing, since their actors may be gone."""
    with suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(*calls, return_exceptions=True), seconds)
