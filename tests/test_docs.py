"""The manual's commands run, its references are current, and its links lead somewhere."""

import ast
import asyncio
import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from docs.generate import PAGES
from rubricsmith import Workspace
from rubricsmith_agents import generate
from tests.factories import words
from tests.simulated.hardness import HardWorld
from tests.simulated.setup import simulated_workspace
from tests.simulated.world import World

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.fixture
def bench(tmp_path, server, monkeypatch):
    server.responder = World()
    # The simulated drafter writes English whatever it is asked, and one draft for each brief keeps the test quick.
    toml = '[gates]\nignore = ["language"]\n[drafting]\ninput_drafts = 1\n'
    with simulated_workspace(tmp_path / "bench", server.url, toml) as workspace:
        monkeypatch.chdir(workspace.root)
        yield workspace


def follow(page, cli, workspace, renames=()):
    """Runs a page's commands, adds its `toml` blocks to the config, and approves where it says to review."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    for old, new in renames:
        text = text.replace(old, new)
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "toml":
            with (workspace.root / "rubricsmith.toml").open("a") as config:
                config.write(block)
        elif language == "csv":
            (workspace.root / "questions.csv").write_text(block)
        elif block == "rubricsmith review\n":
            workspace.reviewer("reviewer-a").approve(*workspace.candidates("ready"))
        elif language in ("sh", "console") and not block.startswith("rubricsmith init"):
            for line in block.splitlines():
                outcome = cli(*shlex.split(line)[1:])
                assert outcome.code == 0, f"{line}\n{outcome.err}"


def test_the_tutorial(bench, cli, server):
    server.responder = HardWorld()
    models = [("luna sonnet", "weak strong"), ("-n 2 --hard-for sonnet", "-n 1 --hard-for strong")]
    follow("tutorial.md", cli, bench, models)
    assert [release.version for release in bench.releases.list()] == ["1.0.0", "2.0.0"]
    assert "strong" in (bench.root / "report.html").read_text(encoding="utf-8")


def test_starting_from_your_own_material(bench, cli):
    for name, text in {
        "logs/asked.jsonl": "\n".join(json.dumps({"prompt": f"Where is my {words(n, 6)}?"}) for n in range(10)),
        "manuals/a.md": "Post is free.",
    }.items():
        (bench.root / name).parent.mkdir()
        (bench.root / name).write_text(text)
    follow("how-to/your-own-material.md", cli, bench, [("-n 2", "-n 2 --oversample 1")])
    assert [candidate.origin.kind for candidate in bench.candidates()] == ["imported"] * 7 + ["drafted"] * 4


def test_the_workflow_for_ci(bench, cli):
    asyncio.run(generate(bench, "travel_plan", 1, oversample=1))
    bench.reviewer("reviewer-a").approve(*bench.candidates())
    bench.releases.create()
    workflow = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/how-to/ci.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    steps = [step.get("run", "") for step in yaml.safe_load(workflow)["jobs"]["evaluate"]["steps"]]
    for candidate, codes in (("strong", [0, 0]), ("weak", [1, 0])):
        lines = [re.sub("current", "middle", step.replace("candidate", candidate)) for step in steps]
        assert [cli(*line.split()[1:]).code for line in lines if line.startswith("rubricsmith")] == codes


def test_adding_a_capability(bench, cli):
    (bench.root / "handbook.md").write_text("A tenant gives two months' notice.")
    follow("how-to/add-a-capability.md", cli, bench)
    queued = [candidate for candidate in bench.candidates(capability="legal_drafting") if candidate.queued]
    assert len(queued) == 10
    assert queued[-1].origin.passage.source.startswith("handbook.md")


def test_making_it_hard(bench, cli, server):
    server.responder = HardWorld()
    asyncio.run(generate(bench, "travel_plan", 1, oversample=1))
    follow("how-to/make-it-hard.md", cli, bench, [("sonnet", "strong"), ("luna", "weak"), ("-n 2", "-n 1")])
    (successor,) = bench.candidates("ready")
    assert successor.origin.succeeds.instance_id == "planning_travel_plan_0"
    assert [row["model"] for row in cli("report", "--json").json["leaderboard"]] == ["strong"]


def test_adding_a_language(bench, cli):
    asyncio.run(generate(bench, "travel_plan", 1, oversample=1))
    bench.reviewer("reviewer-a").approve(*bench.candidates())
    follow("how-to/add-a-language.md", cli, bench, [("NAME", "strong")])
    assert [gap["language"] for gap in cli("report", "--json").json["language_gaps"]] == ["ko", "sw"]
    cells = cli("coverage", "--json").json
    assert [(cell["language"], cell["approved"] + cell["queued"]) for cell in cells] == [
        ("en", 5),
        ("ko", 5),
        ("sw", 5),
    ]
    korean = bench.candidates("ready", language="ko")[0].id
    assert [
        cli("approve", korean, "--reviewer", name, "--json").json[0]["status"] for name in ("other", "korean-reviewer")
    ] == ["ready", "approved"]


async def test_the_python_example_runs_inside_an_event_loop(bench, capsys):
    example = re.search(
        r"```python\n(.*?)```", (ROOT / "docs" / "python-api.md").read_text(encoding="utf-8"), re.DOTALL
    )[1]
    await eval(compile(example.replace("my-bench", "."), "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), {})
    assert "1.0.0 ['planning_travel_plan_0'" in capsys.readouterr().out
    with Workspace(bench.root) as workspace:
        assert workspace.releases.verify("1.0.0") == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_references_are_current(path):
    assert path.read_text(encoding="utf-8") == PAGES[path](), "run `make docs`"


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings], anchor
