import signal
import subprocess
import sys
import threading

import pytest

from rubricsmith.store import runs, scores
from tests.evaluation.benches import INSTANCES, configure, release, respond
from tests.factories import make_instance
from tests.loopback import Fault


def open_runs(workspace):
    return workspace.database.read(lambda connection: runs.listing(connection, unfinished=True))


@pytest.fixture
def resume(bench, cli):
    def finish(*options):
        result = cli("--json", "resume", *options)
        assert (result.code, open_runs(bench)) == (0, [])
        return [row["score"] for row in result.json["scores"]]

    return finish


def test_a_failed_call_is_no_score_and_a_later_release_does_not_change_the_run(bench, cli, server, resume):
    def failing(call):
        return Fault("server_error") if call.model == "judge-1" and INSTANCES[0].input in call.text else respond(call)

    server.responder = failing
    result = cli("--json", "evaluate", "--model", "weak")
    assert (result.code, result.json["unfinished"], result.json["abstentions"]) == (1, 1, 0)
    assert [score.score for score in bench.database.read(scores.listing)] == [2, 2, 2]

    release(bench, [make_instance(7)])
    server.responder = respond
    server.calls.clear()
    assert (resume(), len(server.calls)) == ([2] * 4, 1)


def test_a_budget_is_never_passed_and_the_run_resumes_with_more(bench, cli, server, resume):
    limits = {"concurrency": 1, "max_tokens": 1000}
    server.responder = lambda call: respond(call) + " " * 3000
    configure(bench.root, server, weak=limits, judge=limits)
    result = cli("--json", "evaluate", "--model", "weak", "--budget", 0.02)
    assert (result.code, 0 < server.bill_usd <= 0.02, result.json["unfinished"] > 0) == (1, True, True)
    assert (resume("--budget", 1), len(server.calls)) == ([2] * 4, 8)


def test_a_spent_quota_stops_the_run_with_its_cause(bench, cli, server):
    server.responder = lambda call: Fault("quota")
    result = cli("evaluate", "--model", "weak")
    assert (result.code, "quota" in result.err, bench.database.read(scores.listing)) == (2, True, [])


def test_a_run_that_could_not_start_leaves_nothing_to_resume(bench, cli, server):
    server.models = ["judge-1"]
    assert (cli("evaluate", "--model", "weak").code, open_runs(bench)) == (2, [])


@pytest.mark.parametrize(("how", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_after_a_kill_only_the_call_in_flight_is_repeated(bench, server, resume, how, code):
    configure(bench.root, server, judge={"concurrency": 1})
    stuck = threading.Event()

    def stall_on_the_last_call(call):
        if len(server.calls) < 8:
            return respond(call)
        stuck.set()
        return Fault("hang")

    server.responder = stall_on_the_last_call
    program = "from rubricsmith_tui.cli.app import main; main()"
    command = [sys.executable, "-c", program, "-C", bench.root, "evaluate", "--model", "weak"]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        try:
            assert stuck.wait(120)
            while len(bench.database.read(scores.listing)) < 3:
                with pytest.raises(subprocess.TimeoutExpired):
                    process.wait(0.05)
            process.send_signal(how)
            assert process.wait(60) == code
        finally:
            process.kill()
    server.responder = respond
    assert (resume(), len(server.calls)) == ([2] * 4, 9)
