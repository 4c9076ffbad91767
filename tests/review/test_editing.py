import shlex
import sys
from contextlib import nullcontext

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubricsmith.domain.instances import ChecklistItem
from rubricsmith.domain.queue import Query
from rubricsmith.store import runs
from rubricsmith_tui.review import form, outside_editor
from tests.factories import add_candidates, make_content
from tests.review.driving import LARGE, reviewing


def use_editor(tui, monkeypatch, old, new):
    script = (
        f"import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace({old!r}, {new!r}))"
    )
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-S", "-c", script]))
    monkeypatch.setattr(tui.app, "suspend", nullcontext)


async def test_an_invalid_edit_stays_in_the_form_until_it_is_put_right(workspace, ids):
    async with reviewing(workspace) as tui:
        await tui.press("e", *"Hi. ", "tab", "f7", "backspace", "tab", "ctrl+s")
        assert "Reference answer must not be empty" in tui.text
        assert workspace.candidate(ids[0]).revision == 1
        await tui.press(*"Walk.", "ctrl+s", "l")
        assert "{+Hi.+} Put" in tui.text
        original = make_content(0)
        assert workspace.dossier(ids[0]).content == make_content(
            input=f"Hi. {original.input}", reference_answer="Walk."
        )
        await tui.press("e", "x", "escape")
        assert "unsaved changes" in tui.text
        await tui.press("escape", "u")
    assert workspace.dossier(ids[0]).content == original


async def test_an_edit_that_meets_another_is_kept_and_overwrites_nothing(workspace, ids):
    async with reviewing(workspace) as tui:
        await tui.press("e", *"Hi. ")
        workspace.reviewer("bo").edit(ids[0], make_content(reference_answer="Bo's reference."))
        await tui.press("ctrl+s")
        assert workspace.candidate(ids[0]).revision == 2
        await tui.press("e", "ctrl+s")
    merged = workspace.dossier(ids[0]).content
    assert (merged.input[:7], merged.reference_answer) == ("Hi. Put", "Bo's reference.")


async def test_an_invalid_file_from_the_editor_is_kept_for_correction(workspace, ids, monkeypatch):
    async with reviewing(workspace) as tui:
        use_editor(tui, monkeypatch, "input: |-\n  Put", "inputt: |-\n  Sort")
        await tui.press("E")
        assert "Open the editor again?" in tui.text
        await tui.press("n")
        use_editor(tui, monkeypatch, "inputt", "input")
        await tui.press("E")
        assert workspace.dossier(ids[0]).content.input.startswith("Sort these errands")
        monkeypatch.setenv("EDITOR", "no-such-editor")
        await tui.press("E")
        await tui.until(lambda: "could not be started" in tui.notices)
    assert workspace.candidate(ids[0]).revision == 2


async def test_an_edited_instance_keeps_its_approved_text_until_the_edit_is_approved(workspace):
    (id,) = add_candidates(workspace, [make_content()])
    workspace.reviewer("bo").approve(id, force=True)
    async with reviewing(workspace, query=Query(status="approved")) as tui:
        await tui.press("e", *"Hi. ", "ctrl+s")
        assert "the edit awaits approval" in tui.text
        assert next(workspace.instances()).content == make_content()
        await tui.press("a", "y")
    assert next(workspace.instances()).input.startswith("Hi. ")


async def test_an_edit_is_rechecked_in_the_background(tested):
    async with reviewing(tested, size=LARGE) as tui:
        id = tui.open_id
        await tui.press("e", "tab", "tab", *"Really: ", "ctrl+s", "y")
        await tui.until(lambda: f"{id} is ready" in tui.notices)
        await tui.sees("No gate found a fault")
        assert (tui.open_id, tested.candidate(id).revision) == (id, 2)


async def test_review_goes_on_while_the_drafter_revises(tested):
    async with reviewing(tested) as tui:
        id = tui.open_id
        await tui.press("v", *"Name the shops", "enter", "a")
        assert [candidate.id != id for candidate in tested.candidates("approved")] == [True]
        await tui.until(lambda: f"{id} is ready" in tui.notices)
        first, second = tested.dossier(id).revisions
        assert "Name the shops" in second.note
        await tui.press("u", "u")
    assert tested.dossier(id).content == first.content != second.content


async def test_undo_calls_a_revision_off_for_good(tested, simulated_models):
    simulated_models.latency = 0.5
    async with reviewing(tested) as tui:
        id = tui.open_id
        await tui.press("v", *"Longer", "enter")
        await tui.until(lambda: tested.database.read(runs.listing)[0].command == "revise")
        await tui.press("q")
        assert "Stop them and quit?" in tui.text
        await tui.press("n", "u")
        assert tui.open_id == id
    assert tested.dossier(id).content == tested.dossier(id, 1).content
    assert all(run.finished for run in tested.database.read(runs.listing))


async def test_work_that_cannot_be_done_says_why_and_review_goes_on(workspace, ids):
    async with reviewing(workspace) as tui:
        await tui.press(*"vsay more", "enter")
        await tui.until(lambda: "No drafters are configured" in tui.notices)
        await tui.press("c")
        await tui.until(lambda: f"Checking {ids[0]} failed" in tui.notices)
    assert [candidate.last_decision for candidate in workspace.candidates()] == [0] * 4


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text("a \t\n\x1b\x00\x0c\x85\u2028한", max_size=12), st.booleans())
def test_editing_a_field_keeps_the_characters_that_the_form_shows_as_pictures(text, windows):
    original = f"a{text}".replace("\n", "\r\n" if windows else "\n")
    content = make_content(input=original)
    assert form.with_changes(content, {"input": form.texts_of(content)["input"] + "!"}).input == original + "!"


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["a: b", " ", "\t", "\n", "\r\n", "# c", "---", "\x1b", "\u2028", "'"]), max_size=6))
def test_the_editors_file_reads_back_exactly(tmp_path_factory, pieces):
    text = "".join(pieces)
    content = make_content(system_prompt=text, input=f"{text}a", reference_answer=f"a{text}")
    path = tmp_path_factory.getbasetemp() / "edit.yaml"
    path.write_text(outside_editor._as_yaml(content), encoding="utf-8")
    assert outside_editor.read_draft(path, content) == content


def test_the_checklist_is_a_question_a_line():
    items = (ChecklistItem(question="[1] is cited?"), ChecklistItem(question="Is it short?", weight=2.5))
    content = make_content(checklist=items)
    typed = form.texts_of(content)["checklist"] + "\n\n [0,5] Is it kind? "
    added = ChecklistItem(question="Is it kind?", weight=0.5)
    assert form.with_changes(content, {"checklist": typed}).checklist == (*items, added)
    with pytest.raises(form.FieldError, match="must not be 0"):
        form.with_changes(content, {"checklist": "[0] Is it kind?"})


async def test_r_turns_down_the_edit_of_an_approved_instance_and_keeps_the_instance(workspace, ids):
    reviewer = workspace.reviewer("reviewer-a")
    reviewer.approve(*ids, force=True)
    reviewer.edit(ids[0], make_content("worse"))
    async with reviewing(workspace) as tui:
        await tui.press("r", *"Worse", "enter")
        kept = workspace.dossier(ids[0])
        assert (kept.candidate.status, kept.candidate.queued, kept.content) == ("approved", False, make_content(0))
        await tui.press("u")
    assert workspace.dossier(ids[0]).pending_edit


async def test_one_key_applies_a_fix_and_one_dismisses_and_both_can_be_undone(workspace):
    slip = make_content(reference_answer="Go to [Insert city]. It takes 48 / 2 = 25 minutes.")
    (id,) = add_candidates(workspace, [slip])
    workspace.reviewer("bo").approve(id, force=True)
    list(workspace.assessor.rescreen([id]))
    async with reviewing(workspace, size=LARGE) as tui:
        assert all(shown in tui.text for shown in ("· proved", "[-25-]{+24+}"))
        await tui.press("x", "down", "enter")
        assert "dismissed by ada" in tui.text
        await tui.press("u")
        assert "dismissed by" not in tui.text
        await tui.press("p")
        assert workspace.dossier(id).content.reference_answer.endswith("= 24 minutes.")
        await tui.press("u")
    assert workspace.dossier(id).content == slip
