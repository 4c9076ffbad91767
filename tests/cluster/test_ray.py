"""Runs on a real Ray cluster over a real PostgreSQL, with simulated models."""

import json
import os
import signal
import socket
import time
from collections import Counter
from pathlib import Path

import pytest

from rubricsmith import Workspace
from rubricsmith.maintenance.moving import move_to_postgres
from rubricsmith.store import spending
from tests.cluster.postgres_server import sql
from tests.cluster.ray_nodes import ray_nodes
from tests.simulated import commands
from tests.simulated.setup import PRICE, simulated_workspace
from tests.simulated.world import World

pytestmark = pytest.mark.cluster

KEY = "a-key-that-only-the-nodes-have"
SETTINGS = f'retries = 0\n{PRICE}\napi_key_env = "NODE_KEY"\n'
ONE_DRAFT = "[drafting]\noversample = 1\ninput_drafts = 1\n"
SCREEN_ONLY = "[gates]\nverify = false\nprobe = false\npanel = false\nmax_revisions = 0\n"


@pytest.fixture(scope="module")
def cluster(postgres):
    with ray_nodes(NODE_KEY=KEY) as nodes:
        nodes.add()
        nodes.second = nodes.add()
        yield nodes


@pytest.fixture
def bench(tmp_path, server, url):
    server.responder, server.api_key = World(), KEY
    opened = []

    def make(toml="", settings=SETTINGS + "concurrency = 4"):
        with simulated_workspace(tmp_path / "bench", server.url, ONE_DRAFT + toml, settings=settings) as local:
            move_to_postgres(local.root, local.database, url)
        opened.append(Workspace(local.root))
        return opened[0]

    yield make
    opened[0].close()


@pytest.fixture
def start(tmp_path, cluster, monkeypatch):
    """Starts a command on the cluster, from a process that has no API key."""
    needed = [name for name in os.environ if name.startswith(("RAY_", "PG"))]
    monkeypatch.setattr(commands, "PASSED_ON", (*commands.PASSED_ON, *needed))
    started = []

    def command(*arguments, address=cluster.address):
        started.append(commands.start_command(tmp_path / "bench", *arguments, "--ray", address))
        return started[-1]

    yield command
    for process in started:
        process.kill()
        process.communicate()


def finish(process, code=0):
    out, err = process.communicate(timeout=600)
    assert process.returncode == code, err
    return json.loads(out) if out else None, err


def until(condition, process):
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)


def repeats(server):
    return len(server.calls) - len({call.fingerprint for call in server.calls})


def test_the_cluster_keeps_to_loopback(cluster):
    assert {address.removeprefix("::ffff:") for address in cluster.addresses()} - {"::1"} == {"127.0.0.1"}


def test_a_node_that_dies_in_the_middle_loses_and_doubles_nothing(bench, start, cluster, server, url):
    workspace, server.latency = bench(), 0.05
    budget = 0.75
    run = start("generate", "travel_plan", "-n", 24, "--budget", budget)
    until(lambda: len(server.calls) > 120, run)
    assert sql(url, "SELECT count(DISTINCT holder) FROM leases WHERE resource LIKE 'work:%'") == [(2,)]
    assert any("ray::Actor" in title for title in cluster.kill(cluster.second))
    try:
        result, err = finish(run)
    finally:
        cluster.second = cluster.add()

    assert (result["counts"], "restarted a lost worker" in err) == ({"ready": 24}, True)
    assert sql(url, "SELECT count(*), count(DISTINCT candidate), count(DISTINCT content) FROM revisions") == [(24,) * 3]
    assert sql(url, "SELECT key FROM calls WHERE reply IS NOT NULL GROUP BY key HAVING count(*) > 1") == []
    # Only a call whose outcome died with the node is made again, and it stays counted at its worst case.
    spent = workspace.database.read(spending.total)
    assert repeats(server) <= spent.lost_calls <= 8 * 2
    assert server.bill_usd - 1e-9 <= result["cost_usd"] <= budget


def test_the_budget_holds_across_workers_and_a_lost_node_and_resume_finishes(bench, start, cluster, server):
    bench()
    server.latency, budget = 0.05, 0.2
    run = start("generate", "travel_plan", "-n", 24, "--budget", budget)
    until(lambda: len(server.calls) > 20, run)
    cluster.kill(cluster.second)
    try:
        stopped, err = finish(run, 1)
    finally:
        cluster.second = cluster.add()
    assert "budget" in err
    assert 0 < server.bill_usd - 1e-9 <= stopped["cost_usd"] <= budget
    assert finish(start("resume", "--budget", 5))[0]["counts"] == {"ready": 24}


def test_rate_limits_concurrency_and_duplicates_hold_across_workers(bench, start, server, url):
    bench(SCREEN_ONLY, SETTINGS + "concurrency = 4\nrequests_per_minute = 300")
    server.responder, server.latency = World(faults={"duplicate": 1}), 0.2
    result, _ = finish(start("generate", "travel_plan", "-n", 16, "--max-attempts", 16), 1)
    assert (result["counts"], result["reasons"]) == ({"ready": 1, "filtered": 15}, {"filtered": {"duplicate": 15}})
    times = [call.received for call in server.calls]
    # Five a second, after a first burst of one second's worth. Limits of their own would let the workers make ten.
    assert len(times) - 7 <= 5 * (max(times) - min(times))
    assert server.peak_in_flight <= 4


def test_workers_use_the_workspaces_files_without_its_folder(bench, start, server):
    root = bench(SCREEN_ONLY + "[screening]\nchecks = ['rules:where']\n").root
    (root / "rules.py").write_text(
        "import os\nfrom rubricsmith import Finding\n"
        "def where(subject):\n    return Finding(check='where', severity='note', message=f'{os.getpid()} {__file__}')\n"
    )
    (root / "tasks").mkdir()
    (root / "tasks" / "own.yaml").write_text(
        "capability: house\ntask: errands\nmeasures: Ordering the purple errands.\n"
    )
    _, err = finish(start("generate", "errands", "-n", 4, address="auto"))
    assert "core_worker" not in err
    assert "purple errands" in server.calls[0].text
    with Workspace(root) as workspace:
        findings = [f for c in workspace.candidates() for f in workspace.dossier(c.id).assessment.findings]
    places = Counter(finding.message for finding in findings if finding.check == "where")
    assert list(places.values()) == [2, 2]
    # Each worker read a copy of its own, and has removed it.
    assert not any(Path(place.partition(" ")[2]).exists() for place in places)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_at_once(bench, start, server, stop):
    workspace, server.latency = bench(), 0.05
    run = start("generate", "travel_plan", "-n", 6)
    until(lambda: len(server.calls) > 30, run)
    run.send_signal(stop)
    finish(run, 130 if stop == signal.SIGINT else -stop)
    if stop == signal.SIGINT:
        assert workspace.candidates("running") == []
    assert finish(start("resume"))[0]["counts"] == {"ready": 6}
    assert repeats(server) <= 8 * 4


def test_a_key_that_a_node_lacks_stops_the_run_before_any_call(bench, start, server):
    bench(settings=SETTINGS.replace("NODE_KEY", "ABSENT_KEY"))
    _, err = finish(start("generate", "travel_plan", "-n", 1), 2)
    assert (f"On node {socket.gethostname()}" in err, "ABSENT_KEY" in err, server.calls) == (True, True, [])


def test_an_address_without_a_cluster_gets_a_sentence(bench, start):
    bench()
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = f"127.0.0.1:{unused.getsockname()[1]}"
        for address, cause in [(closed, "No Ray cluster answers"), (f"ray://{closed}", "not the address")]:
            _, err = finish(start("generate", "travel_plan", "-n", 1, address=address), 2)
            assert (cause in err, len(err.splitlines())) == (True, 2)
