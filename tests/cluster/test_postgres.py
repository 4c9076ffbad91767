import multiprocessing
import random
import shutil
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing

import pytest

from rubricsmith import UserError, Workspace
from rubricsmith.errors import StorageError
from rubricsmith.store import instance_ids, ledger, runs, schema
from rubricsmith.store.database import Database
from tests.cluster.postgres_server import sql
from tests.cluster.reviewer import decide_all
from tests.factories import add_candidates, make_content

pytestmark = pytest.mark.cluster


@pytest.fixture
def shared(workspace, cli, url):
    assert cli("database", "move", url).code == 0
    with Workspace(workspace.root) as moved:
        yield moved


def test_eight_reviewers_at_once_lose_and_double_nothing(shared, url):
    ids = add_candidates(shared, [make_content(seed) for seed in range(120)])
    # All of them go for the same twenty at once, and then for the rest in orders of their own.
    orders = {f"reviewer {n}": ids[:20] + random.Random(n).sample(ids[20:], 100) for n in range(8)}
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(8, spawn) as pool:
        start = manager.Barrier(8)
        jobs = [pool.submit(decide_all, shared.root, name, order, start) for name, order in orders.items()]
        made = [decision for job in jobs for decision in job.result()]

    assert Counter(id for id, _, _ in made) == Counter(ids)
    assert len({reviewer for _, reviewer, _ in made}) == 8
    assert sorted(sql(url, "SELECT candidate, reviewer, action FROM decisions")) == sorted(made)
    approved = shared.candidates("approved")
    assert {candidate.id for candidate in approved} == {id for id, _, action in made if action == "approve"}
    assert {c.instance_id for c in approved} == {f"planning_travel_plan_{index}" for index in range(len(approved))}


def test_writes_stay_serial_on_a_server_whose_default_isolation_is_stricter(url):
    sql(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET default_transaction_isolation = 'repeatable read'")

    def allocate_some(_):
        with closing(Database(url)) as database:
            return [
                database.write(lambda connection: instance_ids.allocate(connection, "a", "b"))[1] for _ in range(20)
            ]

    with ThreadPoolExecutor(4) as pool:
        assert sorted(index for some in pool.map(allocate_some, range(4)) for index in some) == list(range(80))


def test_large_sums_and_fine_times_keep_their_value(shared):
    cost, run = 5000 * ledger.NANO + 1, runs.new("generate", {}, 0.1)

    def spend(connection):
        runs.add(connection, run)
        ledger.start_spending(connection, run.id, "elsewhere 1 a")
        ledger.reserve(
            connection, ledger.Entry("1", "k", "m", run.id, None, "draft", 1, "default"), "elsewhere 1 a", cost, {}
        )

    shared.database.write(spend)
    assert shared.database.read(lambda connection: ledger.committed(connection, run.id))["workspace"] == cost
    assert shared.database.read(runs.listing) == [run]


@pytest.mark.parametrize("name", ["a\0b", random.Random(0).randbytes(4000).hex()], ids=["NUL", "long"])
def test_a_name_that_cannot_be_stored_is_explained_and_changes_nothing(shared, name):
    (id,) = add_candidates(shared, [make_content()])
    with pytest.raises(UserError, match="cannot store a name"):
        shared.reviewer(name).approve(id, force=True)
    assert shared.candidate(id).status == "flagged"


def test_a_dropped_connection_loses_one_write_at_most_and_says_so(shared, url):
    others = "datname = current_database() AND pid <> pg_backend_pid()"
    drop = f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}"
    add_candidates(shared, [make_content(1)])
    with pytest.raises(StorageError, match="resume"):
        shared.database.write(lambda connection: (sql(url, drop), runs.start(connection, "generate", {}, None)))
    add_candidates(shared, [make_content(2)])
    sql(url, drop)
    assert (len(shared.candidates()), shared.database.read(runs.listing)) == (2, [])


def test_the_tables_are_copied_before_a_migration_and_a_failed_one_changes_nothing(shared, url, tmp_path, monkeypatch):
    add_candidates(shared, [make_content()])
    migrations = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    step = (
        f"from alembic import op\nrevision, down_revision = '9999', {schema.known_revisions()[-1]!r}\ndef upgrade():\n"
    )
    step += "    op.drop_column('candidates', 'title')\n"
    monkeypatch.setattr(schema, "MIGRATIONS", migrations)

    (migrations / "versions" / "9999_next.py").write_text(step + "    raise RuntimeError('halfway')\n")
    with pytest.raises(RuntimeError, match="halfway"):
        Database(url)
    (candidate,) = shared.candidates()

    (migrations / "versions" / "9999_next.py").write_text(step)
    Database(url).close()
    assert sql(url, "SELECT title FROM public_before_9999.candidates") == [(candidate.title,)]


def test_a_backup_restores_to_a_workspace_that_needs_no_server(shared, cli, tmp_path):
    add_candidates(shared, [make_content(seed) for seed in range(3)])
    assert cli("backup", tmp_path / "all.zip").code == 0
    assert cli("restore", tmp_path / "all.zip", tmp_path / "copy").code == 0
    with Workspace(tmp_path / "copy") as copy:
        assert (copy.database.engine.name, copy.candidates()) == ("sqlite", shared.candidates())
