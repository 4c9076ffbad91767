import asyncio
import json
import shutil
from collections import Counter

import pytest

from rubricsmith.domain.tasks import TaskSpec
from rubricsmith_agents import generate
from tests.review.driving import reviewing
from tests.simulated.hardness import TARGET, HardWorld
from tests.simulated.recognising import template_of

TASK = "planning/travel_plan"
LEAN = "[gates]\npanel = false\nprobe = false\n"
REFRESH = ("refresh", "--model", TARGET, "--json")
TOWNS = TaskSpec(
    capability="errands", task="towns", measures="Order.", axes={"town": [f"town {letter}" for letter in "abcdef"]}
)


@pytest.fixture
def world(server):
    server.responder = HardWorld()
    return server.responder


@pytest.fixture
def released(bench, cli, world):
    """A release of two instances that the target aces and one that it fails. Returns the ids of the two."""
    workspace = bench(LEAN)
    cli("generate", TASK, "-n", 2)
    world.load = 20
    cli("generate", TASK, "-n", 1)
    approved = workspace.reviewer("ada").approve(*workspace.candidates())
    cli("release", "create")
    return workspace, [candidate.instance_id for candidate in approved[:2]]


def test_refresh_drafts_linked_successors_and_retires_nothing_by_itself(released, cli, server):
    workspace, aced = released
    assert "evaluate --model strong" in " ".join(cli(*REFRESH).err.split())
    cli("evaluate", "--model", TARGET)
    paid = len(server.calls)
    preview = cli(*REFRESH, "--dry-run").json
    assert (preview["saturated"], preview["successors"], len(server.calls)) == (aced, 2, paid)

    run = cli(*REFRESH).json
    assert (run["saturated"], run["counts"]) == (aced, {"ready": 2})
    assert run["target"]["confirmed_score"] <= 2
    assert run["calls"] < preview["calls"] < 3 * run["calls"]
    assert cli(*REFRESH, "--dry-run").json["calls"] == 0
    assert all("The bank comes first." in c.last for c in server.calls if template_of(c) == "harden/instance")
    successors = workspace.candidates("ready")
    assert sorted(workspace.dossier(each.id).content.source_id for each in successors) == aced

    again = cli(*REFRESH).json
    assert (again["run"], again["saturated"]) == (None, aced)
    old = successors[0].origin.succeeds.instance_id
    assert f"rubricsmith retire {old} --reason" in " ".join(cli("approve", successors[0].id).err.split())
    assert workspace.candidate(old).status == "approved"
    release = workspace.releases.create()
    (entry,) = (entry for entry in release.entries() if entry.models.get("targets"))
    assert [(each.id, each.relation) for each in entry.precursors] == [(old, "hardened_from")]


def keeping_the_input(world):
    def respond(call):
        reply = world(call)
        if template_of(call) != "harden/instance":
            return reply
        same = call.last.partition("<input>\n")[2].partition("\n</input>")[0]
        return json.dumps(json.loads(reply) | {"input": same.replace("Load -20", "Load 20")})

    return respond


def test_a_successor_may_resemble_its_instance(released, cli, server, world):
    cli("evaluate", "--model", TARGET)
    server.responder = keeping_the_input(world)
    assert cli(*REFRESH, "--limit", 1).json["counts"] == {"ready": 1}


def test_a_few_answers_call_for_no_successor(released, cli, tmp_path):
    _, aced = released
    (path := tmp_path / "few.jsonl").write_text(json.dumps({"id": aced[0], "model": TARGET, "response": "(quality 5)"}))
    cli("evaluate", "--responses", path)
    run = cli(*REFRESH).json
    assert (run["run"], run["saturated"]) == (None, [])
    assert "only 1 of 3" in run["warnings"][0]


def test_the_successor_of_a_private_instance_is_private(bench, cli):
    workspace = bench(LEAN)
    cli("generate", TASK, "-n", 2)
    first, _ = workspace.reviewer("ada").approve(*workspace.candidates())
    workspace.releases.settle_private_split([first.id])
    cli("release", "create")
    cli("evaluate", "--model", TARGET)
    cli("evaluate", "--model", TARGET, "--private-split")
    assert cli(*REFRESH).json["counts"] == {"ready": 2}
    pairs = {
        (new.private, workspace.candidate(new.origin.succeeds.id).private) for new in workspace.candidates("ready")
    }
    assert pairs == {(True, True), (False, False)}


def test_approving_a_successor_on_screen_offers_to_retire_its_instance(released, cli):
    workspace, aced = released
    cli("evaluate", "--model", TARGET)
    cli(*REFRESH, "--limit", 1)

    async def approve():
        async with reviewing(workspace) as tui:
            await tui.press("a")
            assert f"Retire {aced[0]}?" in tui.text
            await tui.press("y")

    asyncio.run(approve())
    assert [workspace.candidate(id).status for id in aced] == ["retired", "approved"]


def test_a_successor_that_lower_approvals_admit_is_not_released_in_silence(released, bench, cli, caplog):
    _, aced = released
    cli("evaluate", "--model", TARGET)
    cli(*REFRESH, "--limit", 1)
    (successor,) = bench(LEAN + "[review]\napprovals = 2\n").candidates("ready")
    assert "retire" not in cli("approve", successor.id).err
    workspace = bench(LEAN)
    cli("status")
    assert f"rubricsmith retire {aced[0]} --reason" in caplog.text
    reminder = f"Still in the benchmark beside a harder successor: {aced[0]}."
    assert any(reminder in warning for warning in workspace.releases.make().warnings)
    workspace.reviewer("ada").retire(aced[1], reason="Old.")
    assert not any(reminder in warning for warning in workspace.releases.make().warnings)


def test_a_clone_knows_a_successor_from_its_text(released, cli, server, world, tmp_path):
    workspace, aced = released
    cli("evaluate", "--model", TARGET)
    server.responder = keeping_the_input(world)
    cli(*REFRESH, "--limit", 1)
    workspace.reviewer("ada").approve(*workspace.candidates("ready"))
    cli("release", "create")
    clone = shutil.copytree(workspace.root, tmp_path / "clone", ignore=shutil.ignore_patterns(".rubricsmith"))
    assert cli("audit", "--offline", at=clone).code == 0
    cli("evaluate", "--model", TARGET, at=clone)
    preview = cli(*REFRESH, "--dry-run", at=clone).json
    assert (preview["saturated"], preview["successors"]) == (aced, 1)


def towns(candidates):
    return Counter(candidate.origin.brief.axes["town"] for candidate in candidates)


def test_a_later_run_goes_where_the_target_failed_and_still_explores(bench, world, server):
    workspace = bench(LEAN + "max_hardenings = 0\n")
    workspace.catalog.add(TOWNS)
    world.weak_spots = {"town c": 40}
    asyncio.run(generate(workspace, TOWNS.name, 12, hard_for=TARGET, max_attempts=12))
    assert set(towns(workspace.candidates()).values()) == {2}

    paid = len(server.calls)
    run = asyncio.run(generate(workspace, TOWNS.name, 12, hard_for=TARGET, max_attempts=12)).run
    later = towns(workspace.candidates(run=run))
    assert 4 <= later["town c"] <= 7
    assert len(later) >= 4
    assert any("overlooks opening hours" in call.last for call in server.calls[paid:] if call.model == "writer")


def test_a_failure_that_does_not_recur_still_steers_the_search(bench, world, server):
    workspace, asked = bench(LEAN + "max_hardenings = 0\n"), Counter()
    workspace.catalog.add(TOWNS)
    world.weak_spots = {"town c": 40}

    def slip_once(call):
        asked[call.text] += 1
        return "An order. (quality 5)" if call.model == TARGET and asked[call.text] > 1 else world(call)

    server.responder = slip_once
    for _ in range(2):
        result = asyncio.run(generate(workspace, TOWNS.name, 12, hard_for=TARGET, max_attempts=12))
    assert result.counts == {"filtered": 12}
    assert towns(workspace.candidates(run=result.run))["town c"] > 12 / 6


def test_an_evaluation_steers_the_search_and_shows_as_a_weak_spot(bench, cli, world):
    workspace = bench("[gates]\npanel = false\nprobe = false\nverify = false\nmax_hardenings = 0\n")
    workspace.catalog.add(TOWNS)
    world.weak_spots = {"town e": 40}
    cli("generate", TOWNS.name, "-n", 18)
    workspace.reviewer("ada").approve(*workspace.candidates())
    cli("release", "create")
    cli("evaluate", "--model", TARGET)
    assert [spot["name"] for spot in cli("report", "--json").json["weak_spots"]] == ["towns, town: town e"]
    run = cli("generate", TOWNS.name, "-n", 8, "--max-attempts", 8, "--hard-for", TARGET, "--json").json["run"]
    assert towns(workspace.candidates(run=run)).most_common(1)[0][0] == "town e"
