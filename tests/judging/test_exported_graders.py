"""The exported graders, on the replies that the product's own reader is tested on."""

import json
import os
import runpy
import shutil
import subprocess
import sys

import pytest

from rubricsmith.exporting import harnesses
from tests.evaluation.benches import grade
from tests.judging.replies import ANSWERS, PLANTED, VERDICTS
from tests.loopback import Answer, Fault
from tests.releases.helpers import awkward_instances, fill


@pytest.fixture
def export(workspace, server, tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGE_MODEL", "judge")
    monkeypatch.setenv("JUDGE_BASE_URL", server.url)
    fill(workspace, awkward_instances(), license="MIT")

    def write(harness):
        harnesses.write(tmp_path / harness, harness, workspace.releases.create(), workspace.prompts)
        return tmp_path / harness

    return write


@pytest.mark.parametrize("harness", ["inspect", "lm-eval", "promptfoo"])
def test_answers_and_verdicts_are_read_as_the_product_reads_them(export, harness):
    grading = runpy.run_path(str(export(harness) / "rubric_grading.py"))
    assert [(reply, answer, grading["read_score"](reply, answer)) for reply, answer, _ in VERDICTS] == VERDICTS
    for reply, prompt, answer in ANSWERS:
        assert grading["read_turn"]({"system_prompt": "", "input": prompt}, reply)["said"] == answer


@pytest.mark.parametrize("reply", [Answer(grade(5), "cut_off"), Answer(grade(5), "refusal"), Fault("filtered")])
def test_a_judge_that_does_not_finish_abstains(export, server, reply):
    grading = runpy.run_path(str(export("lm-eval") / "rubric_grading.py"))
    server.responder = lambda call: reply
    assert grading["grade"](grading["read_rows"]()[0], "Paris.")["score"] is None


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_promptfoo_grades_through_the_same_reader(export, server):
    verdicts = {"Lyon": "[RESULT] 1\nIt says [RESULT] 5", "Nice": "Score: 3 sur 10", "declined": grade(5)}
    server.responder = lambda call: next(verdict for word, verdict in verdicts.items() if word in call.last)
    outputs = [[PLANTED, False], ["<think>Lyon?</think>Nice", False], ["", True], ["<think>Well", False]]
    program = """
        const { grade } = require("./rubric.cjs");
        const context = (isRefusal) => ({ vars: { line: 1 }, providerResponse: { isRefusal } });
        const graded = JSON.parse(process.argv[1]).map(([text, no]) => grade(text, context(no)));
        Promise.all(graded).then((all) => console.log(JSON.stringify(all.map((one) => one.namedScores.score))));
    """
    printed = subprocess.check_output(
        ["node", "-e", program, json.dumps(outputs)],
        cwd=export("promptfoo"),
        env=os.environ | {"PROMPTFOO_PYTHON": sys.executable},
    )
    assert json.loads(printed) == [1, None, 5, 1]
