"""The examples on the manual's look-up pages run. `test_docs.py` follows the pages that tell one story."""

import ast
import asyncio
import io
import json
import re
import shlex
import tomllib

import openpyxl
import pytest
import yaml

from rubricsmith import Workspace
from rubricsmith.config.settings import Config
from rubricsmith.evaluation.doctor import known_answers
from rubricsmith_agents import generate
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.app import app
from rubricsmith_tui.review.app import ReviewApp
from tests.evaluation.benches import grade
from tests.factories import add_candidates, make_content, make_instance, make_workspace
from tests.review.driving import Driver
from tests.simulated.recognising import template_of
from tests.simulated.setup import simulated_workspace
from tests.simulated.tastes import TASTES, HabitWorld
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


def save_sheet(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


def pass_the_doctor(cli, server):
    """Its answers of known quality are not the simulated world's."""
    usual, good = server.responder, [answer for _, answer, _ in known_answers()]

    def respond(call):
        return grade(5 if any(each in call.last for each in good) else 1) if "judge" in call.model else usual(call)

    server.responder = respond
    assert (outcome := cli("doctor")).code == 0, outcome.out
    server.responder = usual


@pytest.fixture
def reviews(monkeypatch):
    """`review` opens without a terminal. The keys in this list are pressed each time, and then it quits."""
    keys, run = [], ReviewApp.run

    async def press(pilot):
        driver = Driver(pilot.app, pilot)
        await driver.rest()
        await driver.press(*keys)
        pilot.app.exit()

    monkeypatch.setattr(context, "interactive", lambda: True)
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setattr(ReviewApp, "run", lambda app: run(app, headless=True, auto_pilot=press))
    return keys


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


def test_the_readme(cli, server, reviews, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    init, *later = commands("../README.md", [("30", "2")])
    assert init == next(commands("tutorial.md"))
    assert cli(*init, at=tmp_path).code == 0
    monkeypatch.chdir("my-bench")
    # The preset's models are hosted.
    server.responder = World()
    save_sheet("../questions.xlsx", ["Question"], ["How long do I have to return a kettle?"])
    reviews.append("a")
    with simulated_workspace(tmp_path / "my-bench", server.url, '[gates]\nignore = ["language"]\n') as workspace:
        for words in later:
            assert (outcome := cli(*words, at=workspace.root)).code == 0, f"{words}\n{outcome.err}"
        assert [each.input for each in workspace.instances()] == ["How long do I have to return a kettle?"]
        assert [release.version for release in workspace.releases.list()] == ["1.0.0"]
        assert {each.language for each in workspace.candidates(capability="legal")} == {"ko", "sw"}


def test_importing(workspace, cli, hub, tmp_path, monkeypatch):
    monkeypatch.chdir(workspace.root)
    area = {"name": "area", "parameters": {"type": "dict", "properties": {"side": {"type": "integer"}}}}
    asked = [[{"role": "user", "content": "What is the area of a square whose side is 3?"}]]
    files = {
        "biggen.json": [make_instance(0).model_dump(mode="json")],
        "gsm8k_test.jsonl": {"question": "I have 6 hens and buy 2. How many are there?", "answer": "6 + 2\n#### 8"},
        "questions.json": {"id": "area_0", "question": asked, "function": [area]},
        "possible_answers.json": [{"id": "area_0", "ground_truth": [{"area": {"side": [3]}}]}],
    }
    for name, rows in files.items():
        (workspace.root / name).write_text(json.dumps(rows))
    save_sheet("drafts.xlsx", ["Question", "Gold"], ["How many days' notice must a tenant give?", 60])
    with make_workspace(tmp_path / "other-bench") as other:
        other.reviewer("reviewer-a").approve(*add_candidates(other, [make_content(1)], task="errands"), force=True)
        other.releases.create()
    hub.add("OWNER/NAME", {"test.jsonl": make_instance(2).model_dump_json().encode()})
    run_all(cli, "how-to/import.md", [("../other-bench/releases/1.2.0", "../other-bench/releases/1.0.0")])
    assert {each.id: each.scoring for each in workspace.instances()} == {
        "planning_travel_plan_0": "rubric",
        "reasoning_gsm8k_0": "verifiers",
        "area_0": "verifiers",
        "planning_errands_0": "rubric",
        "planning_travel_plan_2": "rubric",
    }
    (draft,) = workspace.candidates(capability="law")
    assert (draft.status, draft.title) == ("incomplete", "How many days' notice must a tenant give?")


def test_reviewing(released, cli, server, reviews):
    server.responder = HabitWorld()
    (released.root / "guidelines.yaml").write_text(*blocks("how-to/review.md", "yaml"))
    ids = add_candidates(released, map(make_content, range(7, 11)))
    released.reviewer("reviewer-a").reject(*ids[:3], reason=TASTES[0].reason)
    run_all(cli, "how-to/review.md")
    assert "guidelines/suggest" in map(template_of, server.calls)


def test_the_parts_of_a_task_specification_are_accepted(workspace):
    parts = [*blocks("how-to/add-a-capability.md", "yaml"), *blocks("how-to/your-own-material.md", "yaml")]
    (workspace.root / "tasks").mkdir(exist_ok=True)
    for n, part in enumerate(parts):
        (workspace.root / "tasks" / f"{n}.yaml").write_text(f"capability: help\ntask: t{n}\nmeasures: Help.\n{part}")
    for n, part in enumerate(parts):
        spec = workspace.catalog.get("help", f"t{n}").model_dump(mode="json")
        assert yaml.safe_load(part).items() <= spec.items()


def test_costs_and_reports(released, cli):
    assert cli("evaluate", "--model", "weak", "strong").code == 0
    rows = re.findall(r"(?m)^\w+,.*\n", blocks("statistics.md", "console")[1])
    (released.root / "scores.csv").write_text("".join(rows))
    run_all(cli, "costs.md")
    run_all(cli, "statistics.md")
    assert "strong" in (released.root / "report.html").read_text(encoding="utf-8")


def test_evaluating(released, cli, server):
    pass_the_doctor(cli, server)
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


def test_checking_the_judges(released, cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", type("Keyboard", (io.StringIO,), {"isatty": lambda _: True})("2\n5\nq\n"))
    page = "how-to/check-the-judges.md"
    (released.root / "scored.csv").write_text(*blocks(page, "csv"))
    assert cli("evaluate", "--responses", "scored.csv").code == 0
    rows = (f"q{n},m,{judge},{1 + (n + shift) % 9 // 2}\n" for n in range(9) for shift, judge in enumerate("jkl"))
    (released.root / "scores.csv").write_text("item,model,judge,score\n" + "".join(rows))
    run_all(cli, page, [*MODELS, ("expert-1", "k"), ("expert-2", "l")])
    assert cli("calibrate", "--json").json["answers"] == 2


def test_releasing(released, cli, hub, tmp_path):
    reviewer, fourth = released.reviewer("reviewer-a"), "planning_travel_plan_1"
    reviewer.approve(*add_candidates(released, [make_content(7)]), force=True)
    for words in commands("how-to/release.md", [("law_contracts_4", fourth), ("my-bench-again", tmp_path / "again")]):
        if "--only" in words:
            reviewer.retire(fourth, reason="It cites a repealed section.")
        assert (outcome := cli(*words)).code == 0, f"{words}\n{outcome.err}"
    assert "release/manifest.json" in hub.repositories["OWNER/NAME"].files("1.1.0")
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


def test_a_file_of_responses_may_hold_tool_calls_and_follow_ups(released, cli):
    eggs, weather = map(json.loads, blocks("scoring.md", "json")[1:3])
    eggs["verifiers"] = [{"kind": "math", "value": "13"}]
    rows = [eggs | {"id": "eggs_0"}, weather | {"id": "weather_0"}]
    (released.root / "rows.json").write_text(json.dumps(rows))
    released.import_instances(released.root / "rows.json")
    released.releases.create()
    (released.root / "responses.json").write_text(blocks("how-to/evaluate.md", "json")[1])
    outcome = cli("evaluate", "--responses", "responses.json", "--json")
    assert outcome.code == 0, outcome.err
    assert outcome.json["models"][0]["score"] == 5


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
