"""How many candidates a second PostgreSQL's write lock allows: `python -m benchmarks.write_lock` (`postgres` extra).

One process takes candidates through the real workflow, on simulated models that reply at once, and its writes are
noted. They are then made again on an empty database, back to back and with nothing else running. Only one process
holds the lock at a time, so that rate bounds a cluster of any size.
"""

import asyncio
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from sqlalchemy import Connection, event

from rubricsmith import Workspace
from rubricsmith.maintenance.moving import move_to_postgres
from rubricsmith.store.database import Database
from rubricsmith_agents import generate
from tests.cluster.postgres_server import postgres_server, sql
from tests.loopback.process import ServerProcess
from tests.simulated.setup import PRICE, simulated_workspace
from tests.simulated.world import World

Change = Callable[[Connection], object]

CANDIDATES = 200
# Writes share a commit when they queue for the lock, as they do on a busy cluster.
WRITES_A_COMMIT = 16

world = World()


def in_one_process(workspace: Workspace) -> list[Change]:
    database, changes = workspace.database, []
    submit = database._submit
    with patch.object(database, "_submit", lambda change: (changes.append(change), submit(change))[1]):
        started, cpu = time.perf_counter(), time.process_time()
        result = asyncio.run(generate(workspace, ["planning"], CANDIDATES, oversample=1))
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    assert sum(result.counts.values()) == CANDIDATES, result.counts
    print(f"A candidate: {result.calls / CANDIDATES:.1f} calls, {cpu / CANDIDATES * 1000:.0f} ms of CPU")
    print(f"One process: {CANDIDATES / seconds:.1f} candidates/s")
    return changes


def back_to_back(changes: list[Change], url: str) -> None:
    statements, size = [], "SELECT pg_database_size(current_database())"
    with closing(Database(url)) as database:
        ((empty,),) = sql(url, size)
        event.listen(database.engine, "after_cursor_execute", lambda *_: statements.append(1))
        started = time.perf_counter()
        for start in range(0, len(changes), WRITES_A_COMMIT):
            with database.transaction() as connection:
                for change in changes[start : start + WRITES_A_COMMIT]:
                    change(connection)
        seconds = time.perf_counter() - started
    assert sql(url, "SELECT count(*) FROM candidates WHERE status IN ('ready', 'flagged')") == [(CANDIDATES,)]
    kilobytes = (sql(url, size)[0][0] - empty) / CANDIDATES / 1000
    print(
        f"The lock: {CANDIDATES / seconds:.1f} candidates/s, each of {len(changes) / CANDIDATES:.0f} writes, "
        f"{len(statements) / CANDIDATES:.0f} statements and {kilobytes:.0f} kB"
    )


def main() -> None:
    with postgres_server() as postgres, ServerProcess("benchmarks.write_lock:world") as models:
        with tempfile.TemporaryDirectory() as folder:
            # Priced models write the most, since each call is reserved and then settled.
            with simulated_workspace(Path(folder), models.url, settings=PRICE) as local:
                move_to_postgres(local.root, local.database, postgres.new_database())
            with Workspace(folder) as workspace:
                changes = in_one_process(workspace)
        back_to_back(changes, postgres.new_database())


if __name__ == "__main__":
    main()
