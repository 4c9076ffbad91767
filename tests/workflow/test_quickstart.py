import asyncio

import pytest

from rubricsmith.files.catalog import built_in
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith_tui.cli import context, quickstart, review
from tests.review.driving import reviewing
from tests.simulated.recognising import template_of

ONE_TRY = "[gates]\nmax_revisions = 0\n"


@pytest.fixture
def workspace(bench, monkeypatch):
    opened = bench(ONE_TRY)
    monkeypatch.setattr(quickstart, "_open", lambda _: opened)
    return opened


def spoil(server, world, drafts):
    """The first `drafts` drafts get a damaged formula."""
    seen = []

    def respond(call):
        if template_of(call) == "draft/input":
            seen.append(call)
        world.faults = {"latex_damage": 1} if len(seen) <= drafts else {}
        return world(call)

    server.responder = respond


@pytest.mark.parametrize(
    ("spoilt", "code", "counts"),
    [(0, 0, {"ready": 2}), (4, 0, {"filtered": 4, "ready": 1}), (99, 1, {"filtered": 9})],
)
def test_it_drafts_until_one_is_ready_or_its_spare_drafts_are_gone(workspace, cli, server, world, spoilt, code, counts):
    spoil(server, world, spoilt)
    result = cli("--json", "quickstart")
    assert (result.code, result.json["counts"], result.json["calls"]) == (code, counts, len(server.calls))


def test_review_opens_on_the_first_candidate_and_the_next_arrives_in_it(workspace, cli, server, world, monkeypatch):
    async def sit(drafting):
        assert [candidate.status for candidate in workspace.candidates()].count("ready") == 1
        async with reviewing(workspace, drafting=drafting) as driver:
            first = driver.open_id
            await driver.press("a")
            await driver.until(lambda: driver.open_id not in (None, first) and driver.app.at_rest)
            await driver.until(lambda: not driver.app.controller.jobs.activities)

    spoil(server, world, 1)
    monkeypatch.setattr(context, "interactive", lambda: True)
    monkeypatch.setattr(review, "open_review", lambda _, drafting: asyncio.run(sit(drafting)))
    assert cli("quickstart", "-n", 3).code == 0
    assert sorted(candidate.status for candidate in workspace.candidates()) == ["approved", "filtered", "ready"]


def test_drafts_that_could_not_be_written_are_not_said_to_have_failed_a_gate(workspace, cli, server, world):
    server.responder = lambda call: "" if template_of(call) == "draft/input" else world(call)
    result = cli("--json", "quickstart")
    assert (result.code, list(result.json["counts"])) == (1, ["incomplete"])
    assert "incomplete" in result.json["shortfall"]


def test_a_small_drafter_sees_the_brief_that_each_example_follows():
    task = built_in("starter", "short_message")
    values = {"examples": task.examples, "brief": None, "passage": None, "language": "English", "note": ""}
    assert PromptLibrary().render("draft/small_input", task=task, **values)[1].content == (
        "Write a request. Reader: neighbour. Event: garden party. Day: Tuesday. "
        "Ask them to bring: a folding chair. Thanks in: Portuguese."
    )
