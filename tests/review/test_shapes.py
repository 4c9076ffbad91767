"""Reading and editing the turns, tools, signed checklists and verifiers of an instance."""

import re

import pytest

from rubricsmith.domain.instances import Content
from rubricsmith_tui.review import form, outside_editor
from tests.factories import add_candidates, make_content, make_instance
from tests.releases.helpers import fill
from tests.review.driving import LARGE, SMALL, reviewing
from tests.review.test_editing import use_editor

NIGHTS = {"type": "integer", "minimum": 1, "default": None, "description": "How long [bold]the stay is."}
SHAPED = Content(
    tools=[
        {
            "name": "book_room",
            "description": "Books a room.",
            "parameters": {"properties": {"nights": NIGHTS, "code": {}}, "required": ["nights"], "strict": False},
        }
    ],
    history=[
        {"role": "user", "content": "Book me one night in Ghent."},
        {"role": "assistant", "tool_calls": [{"name": "book_room", "arguments": {"nights": 1}}]},
        {"role": "tool", "content": "sold out"},
        {"role": "assistant", "content": "That night is sold out."},
    ],
    input="What about next week?",
    follow_ups=[{"input": "Make it two nights.", "reference_answer": "Booking two nights."}],
    checklist=[
        {"question": "Does it confirm the dates?", "weight": 5, "tags": ["accuracy", "a, b"]},
        {"question": "Does it invent a price?", "weight": -8},
    ],
    verifiers=[
        {"kind": "tool_calls", "calls": [{"name": "book_room", "arguments": {"nights": [2], "code": ["1e5", ""]}}]},
        {"kind": "python", "code": "def check(answer):\n    return len(answer) < 400\n"},
    ],
    source_id="travel_3",
    tags=["hotel"],
    metadata={"ticket": 41, "zip": "007"},
)
SEEN = (
    *("book_room", "How long [bold]the stay is.", "Book me one night in Ghent.", 'book_room({"nights": 1})'),
    *("sold out", "Make it two nights.", "Booking two nights.", "-8 Does it invent a price?", "accuracy"),
    *('book_room(nights=2, code="1e5" | left out)', "return len(answer) < 400", "travel_3", "hotel", "41"),
)


async def test_the_screen_and_show_give_every_field(workspace, cli):
    (id,) = add_candidates(workspace, [SHAPED])
    async with reviewing(workspace, size=LARGE) as tui:
        assert [text for text in SEEN if text not in tui.text] == []
    assert [text for text in SEEN if text not in cli("show", id).out] == []
    shown = cli("show", id, "--json").json
    assert Content(**{name: shown[name] for name in Content.model_fields}) == SHAPED


def test_every_box_and_the_editors_file_read_back_as_they_were(tmp_path):
    assert form.with_changes(SHAPED, form.texts_of(SHAPED)) == SHAPED
    (tmp_path / "edit.yaml").write_text(outside_editor._as_yaml(SHAPED))
    assert outside_editor.read_draft(tmp_path / "edit.yaml", SHAPED) == SHAPED


async def test_a_plain_instance_gains_a_verifier_and_a_turn_in_the_form(workspace, ids):
    async with reviewing(workspace, size=LARGE) as tui:
        await tui.press("e", *["tab"] * 8, *"[-3; safety] Is it rude?", "tab", *"- {kind: maths, value: 18}", "ctrl+s")
        assert "Verifiers, item 1" in tui.text
        await tui.press("f7", *"- {kind: math, value: 18}", "tab", *"follow_ups: [{input: Why}]", "enter", "ctrl+s")
        await tui.sees("kind: math")
    assert workspace.dossier(ids[0]).content == make_content(
        checklist=[{"question": "Is it rude?", "weight": -3, "tags": ["safety"]}],
        verifiers=[{"kind": "math", "value": "18"}],
        follow_ups=[{"input": "Why"}],
    )


async def test_an_expected_value_is_changed_in_the_editor_and_shows_in_the_history(workspace, cli, monkeypatch):
    (id,) = add_candidates(workspace, [SHAPED])
    async with reviewing(workspace) as tui:
        use_editor(tui, monkeypatch, "- 2\n", "- 3\n")
        await tui.press("E")
    assert workspace.dossier(id).content.verifiers[0].calls[0].arguments == {"nights": [3], "code": ["1e5", ""]}
    assert re.search(r"\[-2\s*-]\s*{\+3", cli("show", id).out)


@pytest.mark.parametrize(
    ("box", "text", "message"),
    [
        ("other", "scoring: rubric", "score_rubric: is missing"),
        ("other", "tag: [a]", "Did you mean 'tags'?"),
        ("history", "- role: user\n content: hi", "History, line 2"),
        ("checklist", "[0] Is it kind?", "Checklist, item 1, weight: must not be 0"),
    ],
)
def test_a_mistake_is_named_with_its_box(box, text, message):
    with pytest.raises(form.FieldError) as caught:
        form.with_changes(SHAPED, {box: text})
    assert (caught.value.field, message in caught.value.message) == (box, True)


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_a_localized_candidate_is_reviewed_with_its_source(workspace, size):
    source = make_instance(input="Where is the [bold]bank?")
    fill(workspace, [source])
    link = {"source_id": source.id, "localization": "adapt", "source_hash": source.content_hash}
    add_candidates(workspace, [make_content(system_prompt="", input="Wo ist die Bank?", **link)], language="de")
    async with reviewing(workspace, size=size) as driver:
        for text in (f"Adapted from {source.id}", "Wo ist die Bank?", "Where is the [bold]bank?"):
            assert text in driver.text
