import asyncio

from rubricsmith.domain.queue import Query
from rubricsmith.store import blind_scores
from rubricsmith.workspace import Workspace
from rubricsmith_tui.review import controller
from tests.factories import add_candidates, make_content
from tests.review.driving import LARGE, reviewing


def statuses(workspace, ids):
    return [workspace.candidate(id).status for id in ids]


async def test_one_key_approves_a_ready_candidate_and_undo_brings_it_back(tested):
    async with reviewing(tested) as tui:
        first = tui.open_id
        await tui.press("a")
        assert tested.candidate(first).status == "approved"
        assert f"Approved {first} as planning_travel_plan_0" in tui.text
        assert tui.open_id != first
        await tui.press("u")
        assert (tui.open_id, tested.candidate(first).status) == (first, "ready")


async def test_keys_typed_ahead_all_land_and_each_on_a_candidate_that_was_painted(workspace, ids, monkeypatch):
    painted, unseen = set(), []
    async with reviewing(workspace) as tui:
        display, decide = tui.app._display, tui.app.controller.session._record

        def record_frame(screen, frame):
            if frame is not None and not tui.app._batch_count:
                painted.update(id for id in ids if f"{id} ·" in tui.text)
            display(screen, frame)

        def record_decision(action, seen, decided, **details):
            unseen.extend(each.id for each in seen if each.id not in painted | {ids[0]})
            return decide(action, seen, decided, **details)

        monkeypatch.setattr(tui.app, "_display", record_frame)
        monkeypatch.setattr(tui.app.controller.session, "_record", record_decision)
        await tui.press(*"ayrsays a quaX", "backspace", *"rry", "enter", *"sayq")
        assert tui.app.return_code == 0
    assert statuses(workspace, ids) == ["approved", "rejected", "flagged", "approved"]
    assert workspace.dossier(ids[1]).decisions[0].reason == "says a quarry"
    assert unseen == []


async def test_an_override_takes_y_and_nothing_else_and_is_recorded(workspace, ids):
    async with reviewing(workspace) as tui:
        await tui.press("a", "a", "enter")
        assert f"Approve {ids[0]} anyway?" in tui.text
        await tui.press("n")
        assert statuses(workspace, ids) == ["flagged"] * 4
        await tui.press("a", "y")
    (decision,) = workspace.dossier(ids[0]).decisions
    assert (decision.reviewer, decision.overrode) == ("ada", ("unchecked",))


async def test_a_rejection_needs_a_reason_which_can_be_picked_or_pasted(workspace, ids):
    async with reviewing(workspace) as tui:
        await tui.press("r", "enter")
        assert "Type a reason" in tui.text
        await tui.press(*"easy", "down", "enter", "r")
        await tui.paste("Two\r\nlines \x1b[31m")
        await tui.press("enter", "r", "escape")
    reasons = [[decision.reason for decision in workspace.dossier(id).decisions] for id in ids[:3]]
    assert reasons == [["It is too easy"], ["Two lines ␛[31m"], []]


async def test_a_candidate_that_changed_is_shown_again_and_what_was_typed_ahead_is_dropped(tested):
    async with reviewing(tested) as tui:
        id = tui.open_id
        await asyncio.to_thread(tested.reviewer("bo").edit, id, make_content(input="A new errand from Bo."))
        await tui.press(*"ayay")
        await tui.until(lambda: "revised by someone else" in tui.notices)
        assert "A new errand from Bo." in tui.text
    assert tested.candidates("approved") == []


async def test_two_open_reviews_work_on_different_candidates(workspace, ids):
    async with reviewing(workspace, "ada") as ada, reviewing(workspace, "bo") as bo:
        assert [ada.open_id, bo.open_id] == ids[:2]
        await asyncio.gather(ada.press(*"ayay"), bo.press(*"rno", "enter"))
    decided = [[each.reviewer for each in workspace.dossier(id).decisions] for id in ids]
    assert decided[:2] == [["ada"], ["bo"]]
    assert sorted(decided[2:]) == [[], ["ada"]]


async def test_new_candidates_appear_and_one_opens_on_an_empty_desk(workspace):
    async with reviewing(workspace, size=(80, 32)) as tui:
        assert "Nothing is waiting for you." in tui.text
        await asyncio.to_thread(add_candidates, workspace, [make_content(input="Fresh from the run.")])
        await tui.sees("INPUT")
        first = tui.open_id
        await asyncio.to_thread(add_candidates, workspace, [make_content(input="One more.")])
        await tui.sees("One more.")
        assert tui.open_id == first


async def test_changed_settings_reach_the_queue_on_opening(tested):
    config = tested.root / "rubricsmith.toml"
    config.write_text(config.read_text() + "[gates]\ntoo_hard_score = 5\n")
    with Workspace(tested.root) as changed:
        async with reviewing(changed, size=(80, 32)) as tui:
            await tui.until(lambda: all("▲ travel_plan" in line for line in tui.lines[1:4]))


async def test_search_filter_and_bulk_actions(workspace, ids):
    korean = add_candidates(workspace, [make_content(n, input=f"서울 {n}") for n in (7, 8)], language="ko")
    async with reviewing(workspace) as tui:
        await tui.press("f", *"korean", "enter", "A")
        assert "Approve 2 candidates?" in tui.text
        await tui.press("y")
        assert statuses(workspace, ids + korean) == ["flagged"] * 4 + ["approved"] * 2
        assert [workspace.dossier(id).decisions[-1].overrode for id in korean] == [("unchecked",)] * 2
        await tui.press("escape", "/", *"서울 8", "enter")
        assert tui.open_id == korean[1]
        await tui.press(*"rold", "enter", "escape", *"Rdull", "enter", "y")
        assert statuses(workspace, ids + korean) == ["rejected"] * 4 + ["approved", "retired"]
        await tui.press(*"uuu")
    assert statuses(workspace, ids + korean) == ["flagged"] * 6


async def test_moving_by_keys_and_mouse_reads_on_through_a_long_queue(workspace, monkeypatch):
    monkeypatch.setattr(controller, "_ROWS_AT_A_TIME", 3)
    monkeypatch.setattr(controller, "_ROWS_AHEAD", 1)
    ids = add_candidates(workspace, [make_content(n, input=f"Errand {n}.") for n in range(12)])
    async with reviewing(workspace, size=(120, 30)) as tui:
        for keys, index in ((["j"] * 5, 5), (["down", "k", "up"], 4), (["G"], 11), (["j"], 11), (["g"], 0)):
            await tui.press(*keys)
            assert tui.open_id == ids[index]
        await tui.click("Errand 2.")
        assert tui.open_id == ids[2]
        await tui.click("Skip")
        assert tui.open_id == ids[3]
        await tui.press("G")
        assert tui.open_id == ids[2]
        await tui.click("History")
        assert "ORIGIN" in tui.text


async def test_blind_scoring_hides_the_judges_until_every_answer_is_scored(tested):
    async with reviewing(tested, size=LARGE, blind=True) as tui:
        for score in "15":
            assert not any(word in tui.text for word in ("SCORES", "weak", "strong", "ready", "judge2"))
            await tui.press(score)
        await tui.press("u", "2", "3")
        assert "you" in next(line for line in tui.lines if "jury" in line)
        await tui.press("4", "d")
        await tui.sees("Pearson")
    assert sorted(each.score for each in tested.database.read(blind_scores.listing)) == [1, 2, 3]


async def test_turning_blind_on_passes_over_a_candidate_whose_judges_were_seen(tested):
    async with reviewing(tested) as tui:
        seen = tui.open_id
        await tui.press("l", "b")
        assert tui.open_id != seen
        await tui.press("5")
        assert "ANSWER 1 OF 3" in tui.text
    assert tested.database.read(blind_scores.listing) == []


async def test_the_palette_runs_commands_and_a_theme_is_remembered(workspace, ids, tmp_path):
    async with reviewing(workspace, query=Query(text=ids[1])) as tui:
        await tui.press("ctrl+p", *"dashb")
        await tui.sees("coverage, funnel")
        await tui.until(lambda: tui.app.screen.query_one("CommandList").highlighted == 0)
        await tui.press("enter")
        await tui.sees("FUNNEL")
        await tui.press("escape", "?")
        await tui.sees("with a reason")
        tui.app.theme = "textual-light"
        choice = tmp_path / "settings/rubricsmith/theme"
        await tui.until(lambda: choice.exists() and choice.read_text() == "textual-light")
