"""Each config example in the manual, from `generate` to `evaluate`, with its address turned to the loopback server."""

import json
import re
import shlex
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.factories import make_workspace
from tests.simulated.setup import PRICE, simulated_workspace
from tests.simulated.world import World

DOCS = Path(__file__).parents[2] / "docs"
KEY = "made-up-key-0123456789"
QUICK = "[drafting]\ninput_drafts = 1\noversample = 1\n"
ROUTES = ["azure", "bedrock", "vertex", "gemini", "openrouter", "litellm", "ollama", "gateway"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(name)} = {as_toml(part)}" for name, part in value.items()) + "}"
    return json.dumps(value)


def draft_and_release(cli):
    assert cli("generate", "travel_plan", "-n", 1, "--json").json["counts"] == {"ready": 1}
    [ready] = cli("list", "--status", "ready", "--json").json
    assert cli("approve", ready["id"]).code == cli("release", "create").code == 0


@pytest.mark.parametrize("route", ROUTES)
def test_an_example_drafts_checks_answers_and_judges(route, server, cli, tmp_path, monkeypatch):
    examples = {name: t for block in blocks("models.md", "toml") for name, t in tomllib.loads(block)["models"].items()}
    table = examples[route]
    if route == "azure":
        table["base_url"] = server.root_url + urlsplit(table["base_url"]).path
    else:
        table["base_url"] = server.model(provider=table["provider"])["base_url"]
    # Explicit credentials, so that no SDK looks for a cloud's own.
    table["api_key_env"] = table.get("api_key_env", "TEST_KEY")
    for variable in [table["api_key_env"], *table.get("headers_env", {}).values()]:
        monkeypatch.setenv(variable, KEY)
    server.api_key, server.responder = KEY, World(abilities={table["model"]: 1.2})
    settings = "".join(f"{name} = {as_toml(value)}\n" for name, value in table.items())
    roles = 'drafters = ["m"]\ncritics = ["m"]\njudges = ["m"]\npanel = ["m"]\n'
    make_workspace(tmp_path / "bench", f"[models.m]\n{settings}[roles]\n{roles}{QUICK}").close()
    assert cli("generate", "travel_plan", "-n", 1).code == 0
    [drafted] = [row for row in cli("list", "--json").json if row["status"] != "filtered"]
    assert cli("approve", drafted["id"], "--force").code == cli("release", "create").code == 0
    assert cli("evaluate", "--model", "m", "--out", tmp_path / "graded.json").code == 0
    [graded] = json.loads((tmp_path / "graded.json").read_text()).values()
    assert graded["score"] >= 3
    endpoint = {"azure": "responses", "gateway": "responses", "bedrock": "messages", "vertex": "messages"}
    assert {call.endpoint for call in server.calls} == {endpoint.get(route, "chat")}


def test_the_how_to_evaluates_an_application_and_sees_its_code_change(server, cli, tmp_path, monkeypatch):
    page, world = "how-to/evaluate-an-application.md", World()
    verdict = json.dumps({"feedback": "Fine.", "score": 4})
    server.responder = lambda call: verdict if "You asked" in call.text else world(call)
    simulated_workspace(tmp_path / "bench", server.url, QUICK + blocks(page, "toml")[0], settings=PRICE).close()
    monkeypatch.chdir(tmp_path / "bench")
    draft_and_release(cli)
    for advice in ("whatever closes first", "the bank"):
        Path("app.py").write_text(blocks(page, "python")[0].replace("whatever closes first", advice))
        for line in blocks(page, "sh")[0].splitlines():
            outcome = cli(*shlex.split(line)[1:])
            assert outcome.code == 0, outcome.err
        [graded] = json.loads(Path("graded.json").read_text()).values()
        assert (graded["response"].startswith(f"Start with {advice}."), graded["score"]) == (True, 4)
