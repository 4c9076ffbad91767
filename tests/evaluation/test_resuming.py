import asyncio
import signal
import subprocess
import sys
import threading

import pytest

from rubricsmith.evaluation.runner import resume_evaluation
from rubricsmith.store import runs, scores
from tests.evaluation.benches import INSTANCES, configure, release, respond
from tests.factories import make_instance
from tests.loopback import Fault


def open_runs(workspace):
    return workspace.database.read(lambda connection: runs.listing(connection, unfinished=True))


def resume(workspace):
    (run,) = open_runs(workspace)
    evaluation = asyncio.run(resume_evaluation(workspace, run))
    assert open_runs(workspace) == []
    return [graded.score for graded in evaluation.in_order()]


def test_a_failed_call_is_no_score_and_a_later_release_does_not_change_the_run(bench, cli, server):
    def failing(call):
        return Fault("server_error") if call.model == "judge-1" and INSTANCES[0].input in call.text else respond(call)

    server.responder = failing
    result = cli("--json", "evaluate", "--model", "weak")
    assert (result.code, result.json["unfinished"], result.json["abstentions"]) == (1, 1, 0)
    assert [score.score for score in bench.database.read(scores.listing)] == [2, 2, 2]

    release(bench, [make_instance(7)])
    server.responder = respond
    server.calls.clear()
    assert (resume(bench), len(server.calls)) == ([2] * 4, 1)


def test_a_budget_is_never_passed_and_the_run_resumes_with_more(bench, cli, server):
    limits = {"concurrency": 1, "max_tokens": 1000}
    server.responder = lambda call: respond(call) + " " * 3000
    with configure(bench.root, server, weak=limits, judge=limits) as workspace:
        result = cli("--json", "evaluate", "--model", "weak", "--budget", 0.02)
        assert (result.code, 0 < server.bill_usd <= 0.02, result.json["unfinished"] > 0) == (1, True, True)
        workspace.database.write(lambda connection: runs.set_budget(connection, result.json["run"], 1))
        assert (resume(workspace), len(server.calls)) == ([2] * 4, 8)


def test_a_spent_quota_stops_the_run_with_its_cause(bench, cli, server):
    server.responder = lambda call: Fault("quota")
    result = cli("evaluate", "--model", "weak")
    assert (result.code, "quota" in result.err, bench.database.read(scores.listing)) == (2, True, [])


def test_a_run_that_could_not_start_leaves_nothing_to_resume(bench, cli, server):
    server.models = ["judge-1"]
    assert (cli("evaluate", "--model", "weak").code, open_runs(bench)) == (2, [])


@pytest.mark.parametrize(("how", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_after_a_kill_only_the_call_in_flight_is_repeated(bench, server, how, code):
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
    assert (resume(bench), len(server.calls)) == ([2] * 4, 9)
