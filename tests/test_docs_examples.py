"""The examples on the manual's look-up pages run. `test_docs.py` follows the pages that tell one story."""

import ast
import asyncio
import json
import re
import shlex
import tomllib

import pytest

from rubricsmith import Workspace
from rubricsmith.config.settings import Config
from rubricsmith_agents import generate
from rubricsmith_tui.cli.app import app
from tests.factories import add_candidates, make_content, make_instance
from tests.simulated.recognising import template_of
from tests.simulated.setup import simulated_workspace
from tests.simulated.world import World
from tests.test_docs import MANUAL, ROOT

PAGES = [page for page in MANUAL if page.parent.name != "reference"]
MODELS = [("small", "weak"), ("large", "strong"), ("cheap", "judge2")]


def blocks(page, *languages):
    found = re.findall(r"```(\w*)\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    return [block for language, block in found if language in languages]


def commands(page, renames=()):
    for line in "".join(blocks(page, "sh", "console")).splitlines():
        words = shlex.split(line.removeprefix("$ "), comments=True) if re.match(r"(\$ )?rubricsmith ", line) else []
        if words:
            yield [dict(renames).get(word, word) for word in words[1 : [*words, "&&"].index("&&")]]


def run_all(cli, page, renames=(), *, unless=lambda words: False, codes=(0,)):
    for words in commands(page, renames):
        if not unless(words):
            outcome = cli(*words)
            assert outcome.code in codes, f"{words}\n{outcome.err}"


@pytest.fixture
def released(tmp_path, server, monkeypatch):
    world, tie = World(), json.dumps({"feedback": "They are alike.", "better": "tie"})
    server.responder = lambda call: tie if template_of(call) == "judge/pair" else world(call)
    with simulated_workspace(tmp_path / "bench", server.url) as workspace:
        monkeypatch.chdir(workspace.root)
        asyncio.run(generate(workspace, "travel_plan", 2))
        workspace.reviewer("reviewer-a").approve(*workspace.candidates("ready"))
        workspace.releases.create()
        yield workspace


def test_every_command_in_the_manual_is_understood():
    lines = [words for page in PAGES for words in commands(page)]
    assert len(lines) > 80
    for words in lines:
        app.parse_args([word for word in words if word != "--json"], exit_on_error=False, print_error=False)


def test_every_setting_in_the_manual_is_accepted():
    for block in (block for page in PAGES for block in blocks(page, "toml")):
        settings = tomllib.loads(block)
        named = [name for names in settings.get("roles", {}).values() for name in names if isinstance(names, list)]
        others = {name: {"provider": "openai", "model": name} for name in named}
        Config.model_validate({"benchmark": {"name": "b"}} | settings | {"models": others | settings.get("models", {})})


def test_evaluating(released, cli):
    (released.root / "responses.json").write_text(blocks("how-to/evaluate.md", "json")[0])
    run_all(cli, "how-to/evaluate.md", MODELS, unless=lambda words: words == ["doctor"])
    assert "Take the early train." in (released.root / "graded.json").read_text()
    (example,) = blocks("how-to/evaluate.md", "python")
    for old, new in [("my-bench", "."), *MODELS]:
        example = example.replace(old, new)
    names = {"Workspace": Workspace}
    asyncio.run(eval(compile(example, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names))
    assert len(names["evaluation"].standings()) == 2


def test_evaluating_an_application(released, cli):
    page = "how-to/evaluate-an-application.md"
    (released.root / "app.py").write_text(*blocks(page, "python"))
    with (released.root / "rubricsmith.toml").open("a") as config:
        config.write(*blocks(page, "toml"))
    run_all(cli, page)
    assert "Start with whatever closes first." in (released.root / "graded.json").read_text()


def test_checking_the_judges(released, cli):
    page = "how-to/check-the-judges.md"
    (released.root / "scored.csv").write_text(*blocks(page, "csv"))
    assert cli("evaluate", "--responses", "scored.csv").code == 0
    rows = (f"q{n},m,{judge},{1 + (n + shift) % 9 // 2}\n" for n in range(9) for shift, judge in enumerate("jkl"))
    (released.root / "scores.csv").write_text("item,model,judge,score\n" + "".join(rows))
    run_all(cli, page, [*MODELS, ("expert-1", "k"), ("expert-2", "l")], unless=lambda words: "--score" in words)


def test_releasing(released, cli, tmp_path):
    reviewer, fourth = released.reviewer("reviewer-a"), "planning_travel_plan_1"
    reviewer.approve(*add_candidates(released, [make_content(7)]), force=True)
    for words in commands("how-to/release.md", [("law_contracts_4", fourth), ("my-bench-again", tmp_path / "again")]):
        if "--only" in words:
            reviewer.retire(fourth, reason="It cites a repealed section.")
        if "push" not in words:
            assert (outcome := cli(*words)).code == 0, f"{words}\n{outcome.err}"
    with Workspace(tmp_path / "again") as restored:
        assert [release.version for release in restored.releases.list()] == ["1.0.0", "1.1.0", "2.0.0"]


def test_auditing(released, cli):
    wrong = make_content(7, reference_answer="Half of them is 48 / 2 = 25.")
    released.reviewer("reviewer-a").approve(
        *add_candidates(released, [wrong, make_content(8), make_content(8)]), force=True
    )
    ids = [
        ("reasoning_competition_mwp_6", "planning_travel_plan_2"),
        ("planning_reward_modeling_2", "planning_travel_plan_4"),
    ]
    assert cli("audit", "--offline").code == 1
    run_all(cli, "how-to/audit.md", ids, unless=lambda words: words[0] == "audit")
    run_all(cli, "how-to/audit.md", unless=lambda words: words[0] != "audit", codes=(0, 1))
    assert "48 / 2 = 25" in (released.root / "findings.html").read_text()


def test_the_shapes_import(workspace, tmp_path):
    asked = {"capability": "planning", "task": "travel_plan", "input": "What should I do about a burn?"}
    rows = [asked | json.loads(block) for block in blocks("scoring.md", "json")]
    rows = [row if {"verifiers", "checklist"} & row.keys() else make_instance(9).model_dump() | row for row in rows]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    workspace.import_instances(tmp_path / "rows.json")
    assert sorted(each.scoring for each in workspace.instances()) == ["checklist", "rubric", "verifiers", "verifiers"]


def test_a_check_of_your_own(workspace, cli):
    (workspace.root / "house_rules.py").write_text(*blocks("screen.md", "python"))
    with (workspace.root / "rubricsmith.toml").open("a") as config:
        config.write(blocks("screen.md", "toml")[-1])
    ids = add_candidates(workspace, [make_content(input="Plan a trip and send it to desk@example.org today.")])
    workspace.reviewer("reviewer-a").approve(*ids, force=True)
    assert "email_address" in [each["check"] for each in cli("audit", "--offline", "--json").json["findings"]]


def test_the_statistics():
    names = {}
    exec("\n".join(blocks("statistics.md", "python")), names)
    assert list(names["select_items"](names["scores"], keep=2)) == [0, 2]
    assert names["low"] < names["estimate"] < names["high"]
