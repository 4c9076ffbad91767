"""What a reviewer says on the screen, and what the screen asks before it spends."""

import asyncio

import pytest

import rubricsmith_agents as agents
from rubricsmith.domain.queue import Query
from rubricsmith.store.tables import candidates, decisions
from tests.factories import add_candidates, make_content, make_workspace
from tests.loopback import Fault
from tests.review.driving import reviewing
from tests.simulated.setup import simulated_workspace
from tests.simulated.tastes import SETTINGS, TASTES, HabitWorld

TOWN = TASTES[0]


@pytest.fixture
def careless(tmp_path, server):
    """Three ready candidates, none of which names its town."""
    server.responder = HabitWorld(habit_rate=1)
    with simulated_workspace(tmp_path / "bench", server.url, SETTINGS) as workspace:
        asyncio.run(agents.generate(workspace, "planning/travel_plan", 3))
        yield workspace


async def test_one_key_makes_a_reason_a_guideline_and_what_waits_is_revised(careless, server):
    async with reviewing(careless) as tui:
        await tui.press("r", *TOWN.rule, "enter")
        assert "n makes it a guideline" in tui.text
        calls = len(server.calls)
        await tui.press("n", "enter", "down", "enter")
        assert [(each.text, each.task) for each in careless.guidelines.all()] == [(TOWN.rule, "planning")]
        assert "Recheck 2 waiting candidates?" in tui.text
        assert ("$0." in tui.text, len(server.calls)) == (True, calls)
        await tui.press("y")
        await tui.sees("has been revised since you opened it")
        await tui.press("c")
        assert "revision 2" in tui.text
    assert [TOWN.habit in careless.dossier(each.id).content.input for each in careless.candidates()].count(False) == 2


async def test_a_reason_about_a_private_candidate_is_not_offered_as_the_rule(workspace, ids):
    workspace.database.write(lambda connection: connection.execute(candidates.update().values(private=True)))
    async with reviewing(workspace) as tui:
        await tui.press("r", *"Zofia", "enter", "n", "enter")
        assert "That candidate is private" in tui.text
        assert "Type the rule." in tui.text


async def test_models_check_edits_only_after_the_price_is_accepted_once(careless, server):
    calls = len(server.calls)
    async with reviewing(careless) as tui:
        await tui.press("e", "X", "ctrl+s")
        assert "Have models check your edits?" in tui.text
        assert "$0." in tui.text
        await tui.press("n", "s", "e", "Y", "ctrl+s")
        assert "Have models" not in tui.text
    assert (sorted(each.revision for each in careless.candidates()), len(server.calls)) == ([1, 2, 2], calls)


async def test_an_edit_after_an_offline_audit_calls_no_model_unasked(careless, server):
    (id,) = add_candidates(careless, [make_content(reference_answer="So 2 + 2 = 5.")], task="personal_assistant")
    careless.reviewer("bo").approve(id, force=True)
    agents.audit_offline(careless)
    calls = len(server.calls)
    async with reviewing(careless, query=Query("approved")) as tui:
        await tui.press("p")
        assert "Have models check your edits?" in tui.text
        await tui.press("n")
    assert (careless.candidate(id).revision, len(server.calls)) == (2, calls)


async def test_a_short_candidate_and_its_evidence_take_two_small_screens(tested):
    async with reviewing(tested) as tui:
        assert all(words in tui.text for words in ("You help people plan", "Does the response get home", "1 of 3"))
        assert " more " not in tui.lines[2]
        await tui.press("space")
        assert all(words in tui.text for words in ("No gate found a fault", "strong", "fluent, empty answer"))


async def test_a_toast_leaves_the_status_line_in_sight(workspace, ids):
    async with reviewing(workspace, notifications=True) as tui:
        await tui.press("s", "v")
        await tui.sees("No drafters are configured")
        assert tui.lines[-2].split() == ["Skipped", f"{ids[0]}.", "u", "undoes"]
        await tui.press("/")
        await tui.until(lambda: "No drafters are configured" in "".join(tui.lines[:12]))


async def test_a_disputed_candidate_opens_with_the_objection(tmp_path):
    with make_workspace(tmp_path, "[review]\napprovals = 2\n") as workspace:
        (id,) = add_candidates(workspace, [make_content()])
        workspace.reviewer("bo").approve(id, force=True)
        workspace.reviewer("cy").reject(id, reason="No ferry runs at night.")
        async with reviewing(workspace) as tui:
            assert "cy objects  No ferry runs at night." in tui.lines[2]


async def test_find_and_replace_works_through_every_field(workspace):
    (id,) = add_candidates(
        workspace, [make_content(input="Meet Ann (a.m.).\nAnn is late.", reference_answer="Ann, am")]
    )
    async with reviewing(workspace) as tui:
        await tui.press("e", "ctrl+f", *"Ann", "enter", "enter")
        assert "2 of 3, in Input" in tui.text
        await tui.press("tab", *"Bea", "enter")
        assert "Replaced 3 in 2 fields" in tui.text
        await tui.press("ctrl+s")
    content = workspace.dossier(id).content
    assert (content.input, content.reference_answer) == ("Meet Bea (a.m.).\nBea is late.", "Bea, am")


@pytest.mark.parametrize("kept_despite_a_fault", [False, True])
async def test_undoing_an_edit_leaves_an_approved_instance_as_it_was(workspace, kept_despite_a_fault):
    (id,) = add_candidates(
        workspace, [make_content(**{"reference_answer": "So 2 + 2 = 5."} if kept_despite_a_fault else {})]
    )
    workspace.reviewer("bo").approve(id, force=True)
    agents.audit_offline(workspace)
    assert workspace.candidate(id).queued == kept_despite_a_fault
    workspace.reviewer("bo").approve(id, force=True)
    async with reviewing(workspace, query=Query("approved")) as tui:
        await tui.press("e", "X", "ctrl+s")
        assert "awaits approval" in tui.text
        await tui.press("escape", "u")
        assert "Undid the edit" in tui.text
        assert "awaits approval" not in tui.text
    assert not workspace.candidate(id).queued


def test_lowering_approvals_admits_what_has_enough_but_settles_no_dispute(tmp_path):
    with make_workspace(tmp_path, "[review]\napprovals = 2\n") as workspace:
        enough, disputed, undone = add_candidates(workspace, [make_content(seed) for seed in range(3)])
        workspace.reviewer("cy").reject(disputed, reason="Wrong.")
        workspace.reviewer("bo").approve(enough, disputed, undone, force=True)
        workspace.reviewer("bo").undo(undone)
        assert workspace.apply_settings() == 0
    with make_workspace(tmp_path) as workspace:
        assert workspace.apply_settings() == 1
        assert [(each.id, each.instance_id) for each in workspace.candidates("approved")] == [
            (enough, "planning_travel_plan_0")
        ]


async def test_the_screen_says_what_lower_approvals_admitted(tmp_path):
    with make_workspace(tmp_path, "[review]\napprovals = 2\n") as workspace:
        enough, _ = add_candidates(workspace, [make_content(seed) for seed in range(2)])
        workspace.reviewer("bo").approve(enough, force=True)
    with make_workspace(tmp_path) as workspace:
        async with reviewing(workspace) as tui:
            assert "Approved 1 candidate whose approvals are now enough." in tui.text


async def test_the_dashboard_gives_approval_and_pace_by_run(careless):
    first, second, third = careless.candidates()
    reviewer = careless.reviewer("ada")
    reviewer.approve(first), reviewer.approve(second), reviewer.reject(third, reason="No.")
    # The third comes after a break.
    for id, at in ((1, 5000), (2, 5042), (3, 9000)):
        careless.database.write(
            lambda c, id=id, at=at: c.execute(decisions.update().filter_by(id=id).values(created_at=at))
        )
    async with reviewing(careless) as tui:
        await tui.press("d")
        assert [first.run, "3", "67%", "42", "0"] in [line.split()[:5] for line in tui.lines]


async def test_an_unfinished_row_can_be_discarded(workspace, cli, tmp_path):
    (tmp_path / "rows.csv").write_text("question\nHow do I reset my router?\nWhere is my parcel?\n")
    first, second = workspace.import_instances(tmp_path / "rows.csv", as_="candidates").unfinished
    async with reviewing(workspace, query=Query("incomplete")) as tui:
        assert "reset my router" in tui.text
        await tui.press("e")
        assert "unfinished" in tui.notices
        await tui.press("l", "l", "r", *"Junk", "enter")
    assert cli("reject", second, "--reason", "Junk").code == cli("undo", second).code == 0
    assert [workspace.candidate(id).status for id in (first, second)] == ["rejected", "incomplete"]
    assert workspace.import_instances(tmp_path / "rows.csv", as_="candidates").unfinished == (second,)


@pytest.mark.parametrize("reply", ["Sorry.", Fault("bad_gateway")])
async def test_a_row_that_the_drafter_could_not_finish_can_be_rejected_for_good(tmp_path, server, reply):
    server.responder = lambda call: reply
    (rows := tmp_path / "rows.csv").write_text("question\nHow do I reset my router?\n")
    with simulated_workspace(tmp_path / "bench", server.url) as workspace:
        (id,) = (await agents.complete(workspace, rows, task="support/routers")).report.unfinished
        status = workspace.candidate(id).status
        async with reviewing(workspace, query=Query(status)) as tui:
            assert "reset my router" in tui.text
            await tui.press("r", *"Junk", "enter", "u")
            assert workspace.candidate(id).status == status
            await tui.press("s", "d", "escape", "r", *"Junk", "enter")
        again = await agents.complete(workspace, rows, task="support/routers")
        assert (again.result.run, again.report.unfinished) == (None, ())
        assert [each.status for each in workspace.candidates()] == ["rejected"]


def test_no_target_is_invented(workspace, ids, cli):
    assert [(cell["target"], cell["missing"]) for cell in cli("coverage", "--json").json] == [(0, 0)]
    assert "more are needed" not in cli("coverage").err
    assert "no target to fill" in cli("generate", "--fill", "--dry-run").err
