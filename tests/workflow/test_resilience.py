import asyncio
import json
import os
import signal
import socket
import subprocess
import threading
from collections import Counter
from contextlib import contextmanager

import pytest

import rubricsmith_agents as agents
from rubricsmith.errors import ConflictError
from rubricsmith.store import leases, spending
from rubricsmith.store.database import Database
from tests.factories import make_instance
from tests.loopback import Answer, Fault
from tests.simulated.commands import start_command
from tests.simulated.setup import PRICE, simulated_workspace

TASK = "planning/travel_plan"
COMMANDS = {"generate": ("generate", TASK, "-n", 3), "audit": ("audit",)}
ONE_AT_A_TIME = f"retries = 0\nconcurrency = 1\n{PRICE}"


def write_instances(workspace, **fields):
    path = workspace.root / "instances.jsonl"
    path.write_text("".join(json.dumps(make_instance(n).model_dump() | fields) + "\n" for n in range(3)))
    return path


def ready_for(command, workspace):
    if command == "audit":
        workspace.import_instances(write_instances(workspace), as_="benchmark")
    return workspace


def repeated(server):
    """The calls that the server has answered more than once."""
    answered = Counter(call.fingerprint for call in server.calls if call.fault is None)
    return [call for call in server.calls if answered[call.fingerprint] > 1]


def passed_every_gate(workspace):
    return [workspace.dossier(c.id).assessment.status == "ready" for c in workspace.candidates()]


def stored_calls(workspace):
    return workspace.database.read(spending.total).calls


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(("how", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_after_a_kill_only_the_calls_in_flight_are_repeated(bench, world, server, cli, command, how, code):
    workspace, stuck = ready_for(command, bench()), threading.Semaphore(0)

    def stall_at_the_panel(call):
        if call.model not in world.abilities:
            return world(call)
        stuck.release()
        return Fault("hang")

    server.responder = stall_at_the_panel
    with start_command(workspace.root, *COMMANDS[command]) as process:
        try:
            assert all(stuck.acquire(timeout=120) for _ in range(9))
            second = cli("resume")
            process.send_signal(how)
            _, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (second.code, "Another process is working on run" in second.err) == (1, True)
    assert (process.returncode, "Traceback" in err) == (code, False)
    if how == signal.SIGINT:
        assert ("rubricsmith resume" in err, workspace.candidates("running")) == (True, [])

    server.responder = world
    assert (cli("resume").code, passed_every_gate(workspace), repeated(server)) == (0, [True] * 3, [])


@pytest.fixture
def disk_is_full(monkeypatch):
    """While it is set, SQLite may not grow the file, and fails as it does on a full disk."""
    full, transaction = threading.Event(), Database.transaction

    @contextmanager
    def limited(database):
        with transaction(database) as connection:
            connection.exec_driver_sql(f"PRAGMA max_page_count = {1 if full.is_set() else 2**30}")
            yield connection

    monkeypatch.setattr(Database, "transaction", limited)
    return full


@pytest.mark.parametrize("command", [*COMMANDS, "evaluate"])
def test_a_full_disk_stops_the_spending_and_the_run_resumes(bench, world, server, cli, disk_is_full, command):
    workspace = ready_for(command, bench(settings=ONE_AT_A_TIME))

    def fill_the_disk(call):
        if len(server.calls) == 4:
            disk_is_full.set()
        return Answer(world(call), reasoning="x" * 3500 * disk_is_full.is_set())

    server.responder = fill_the_disk
    responses = write_instances(workspace, response="Go home first.")
    stopped = cli(*COMMANDS.get(command, ("evaluate", "--responses", responses)))
    assert (stopped.code, "disk is full" in stopped.err, "resume" in stopped.err) == (1, True, True)
    lost = len(server.calls) - stored_calls(workspace)
    assert 0 < lost <= 6, "each of three models can have one call on the wire and one being stored"

    disk_is_full.clear()
    server.responder = world
    assert (cli("resume").code, workspace.run_to_resume()) == (0, None)
    assert (len(repeated(server)), len(server.calls) - stored_calls(workspace)) == (2 * lost, lost)
    assert passed_every_gate(workspace) == ([] if command == "evaluate" else [True] * 3)


def test_a_suspended_process_keeps_its_leases_until_it_ends(workspace, monkeypatch):
    def acquired_by(holder):
        return workspace.database.write(lambda connection: leases.acquire(connection, "run:any", holder))

    monkeypatch.setattr(leases, "LEASE_SECONDS", -1)
    with subprocess.Popen(["sleep", "60"]) as process:
        try:
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            assert acquired_by(f"{socket.gethostname()} {process.pid} 0")
            assert not acquired_by(leases.new_holder())
        finally:
            process.kill()
    assert acquired_by(leases.new_holder())


async def test_the_order_in_which_replies_arrive_changes_no_draft(tmp_path, server, world):
    drafts = []
    for settings in (ONE_AT_A_TIME, PRICE):
        gates = "[gates]\nverify = false\nprobe = false\npanel = false"
        with simulated_workspace(tmp_path / str(len(drafts)), server.url, gates, settings=settings) as workspace:
            await agents.generate(workspace, TASK, 12)
            drafts.append([workspace.dossier(candidate.id).content for candidate in workspace.candidates()])
    assert drafts[0] == drafts[1]


async def test_a_resumed_candidate_records_its_panel_weakest_first(bench, world, server):
    workspace = bench()
    server.responder = lambda call: Fault("server_error") if call.model == "weak" else world(call)
    await agents.generate(workspace, TASK, 1)
    server.responder = world
    await agents.resume(workspace)
    (revision,) = workspace.dossier(workspace.candidates()[0].id).revisions
    assert revision.assessment.models["panel"] == tuple(f"compatible:{name}" for name in world.abilities)


async def test_two_runs_never_work_on_one_candidate(bench, world, server):
    first, second = ready_for("audit", bench()), bench()
    go_on = threading.Event()

    async def wait_for_the_second_run(call):
        await asyncio.to_thread(go_on.wait, 60)
        return world(call)

    server.responder = wait_for_the_second_run
    working = asyncio.create_task(agents.audit(first))
    try:
        while len(server.calls) < 3:  # noqa: ASYNC110 (the server is in another thread)
            await asyncio.sleep(0.01)
        with pytest.raises(ConflictError):
            await agents.resume(second)
        turned_away = await agents.audit(second)
    finally:
        go_on.set()
    assert (turned_away.calls, "Another process is working on" in turned_away.shortfall) == (0, True)
    assert ((await working).shortfall, repeated(server)) == (None, [])


@pytest.mark.parametrize(
    ("fault", "cause"), [("bad_key", "key"), ("unknown_model", "does not serve"), ("quota", "quota")]
)
def test_a_model_that_becomes_unusable_stops_the_run_at_once(bench, world, server, cli, fault, cause):
    workspace = bench(settings=f"concurrency = 1\n{PRICE}")
    server.responder = lambda call: Fault(fault) if call.model == "critic" else world(call)
    stopped = cli("generate", TASK, "-n", 3)
    assert (stopped.code, cause in stopped.err, "'critic'" in stopped.err) == (2, True, True)
    assert sum(call.model == "critic" for call in server.calls) == 1
    assert [candidate.status for candidate in workspace.candidates()] == ["incomplete"] * 3

    server.responder = world
    assert (cli("resume").code, passed_every_gate(workspace), repeated(server)) == (0, [True] * 3, [])


def test_a_server_that_keeps_failing_stops_the_run_and_condemns_nothing(bench, world, server, cli):
    bench(settings=ONE_AT_A_TIME)
    server.responder = lambda call: Fault("server_error")
    stopped = cli("--json", "generate", TASK, "-n", 100)
    assert (stopped.code, list(stopped.json["counts"]), "resume" in stopped.err) == (1, ["incomplete"], True)
    assert len(server.calls) < 40


@pytest.mark.parametrize(
    ("model", "fault", "reason"),
    [
        *((model, "too_long", "prompt_too_long") for model in ("writer", "critic")),
        ("strong", "bad_request", "call_refused"),
    ],
)
async def test_a_prompt_that_a_model_will_not_take_affects_one_candidate(bench, world, server, model, fault, reason):
    workspace, refusals = bench(), [Fault(fault)]
    server.responder = lambda call: refusals.pop() if refusals and call.model == model else world(call)
    result = await agents.generate(workspace, TASK, 2)
    assert (result.counts, result.reasons) == ({"ready": 2, "incomplete": 1}, {"incomplete": {reason: 1}})
    assert (result.shortfall, workspace.run_to_resume()) == (None, None)


@pytest.mark.parametrize(("model", "notes"), [("strong", ["partial_panel"]), ("judge", [])])
async def test_others_stand_in_for_a_panel_model_or_judge_that_the_prompt_does_not_fit(
    bench, world, server, model, notes
):
    workspace = bench()
    server.responder = lambda call: Fault("too_long") if call.model == model else world(call)
    await agents.generate(workspace, TASK, 1)
    (candidate,) = workspace.candidates("ready")
    assert [finding.check for finding in workspace.dossier(candidate.id).assessment.findings] == notes


@pytest.mark.parametrize("reasoning_tokens", [0, 900])
def test_a_budget_that_binds_finishes_what_it_starts_and_resumes_with_more(bench, world, server, cli, reasoning_tokens):
    """With reasoning, a candidate costs more than was estimated for it."""
    workspace, budget = bench(settings=f"max_tokens = 1200\n{PRICE}"), 0.3 if reasoning_tokens else 0.05
    server.responder = lambda call: Answer(world(call), reasoning="hmm " * reasoning_tokens)
    stopped = cli("--json", "generate", TASK, "-n", 7, "--budget", budget)
    assert (stopped.code, "--budget" in stopped.err, budget / 2 < server.bill_usd <= budget) == (1, True, True)
    assert (stopped.json["counts"].pop("incomplete"), stopped.json["counts"]["ready"] >= 3) == (1, True)
    assert (cli("resume").code, server.bill_usd <= budget) == (1, True)

    assert (cli("resume", "--budget", 5).code, passed_every_gate(workspace), repeated(server)) == (0, [True] * 7, [])
    assert workspace.database.read(spending.total).cost_usd == pytest.approx(server.bill_usd)


@pytest.mark.parametrize("model", ["writer", "critic", "strong", "judge"])
def test_raising_max_tokens_repeats_only_the_calls_that_were_cut_off(bench, world, server, cli, model):
    def ramble(call):
        rambles = call.model == model and (model == "strong" or call.schema)
        return Answer(world(call), reasoning="hmm " * (600 if rambles else 0))

    server.responder = ramble
    bench(settings="max_tokens = 500", judges=["judge"])
    cli("generate", TASK, "-n", 1, "--max-attempts", 1)
    complete = {(call.model, call.text, bool(call.schema)) for call in server.calls if not ramble(call).reasoning}
    server.calls.clear()

    workspace = bench(settings="max_tokens = 1000", judges=["judge"])
    assert (cli("resume").code, passed_every_gate(workspace)) == (0, [True])
    assert [bool(answer.scores) for answer in workspace.dossier(workspace.candidates()[0].id).answers] == [True] * 3
    assert complete.isdisjoint((call.model, call.text, bool(call.schema)) for call in server.calls)


@pytest.mark.parametrize(("model", "reply"), [("writer", "Hmm."), ("critic", ""), ("judge", "Hmm.")])
def test_resume_asks_anew_after_unusable_replies(bench, world, server, cli, model, reply):
    server.responder = lambda call: reply if call.model == model else world(call)
    workspace = bench(judges=["judge"])
    cli("generate", TASK, "-n", 1, "--max-attempts", 1)
    first = sum(call.model == model for call in server.calls)
    assert (cli("resume").code, [candidate.status for candidate in workspace.candidates()]) == (1, ["incomplete"])
    assert first < sum(call.model == model for call in server.calls) <= 2 * first

    server.responder = world
    assert (cli("resume").code, passed_every_gate(workspace)) == (0, [True])
