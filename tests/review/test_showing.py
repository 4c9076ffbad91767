import re
import signal

import pytest
from rich.cells import cell_len

import rubricsmith_agents as agents
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.queue import Query
from rubricsmith_tui.views.instance import exchange_view
from tests.factories import add_candidates, make_content
from tests.review.driving import LARGE, SMALL, reviewing
from tests.review.terminal import REVIEW, Terminal

HOSTILE = "[/bold] [link=x]y[/link] [@click=app.quit]z :smile: \x1b]0;title\x07\x1b[2J\x9b"
AS_SHOWN = "[/bold] [link=x]y[/link] [@click=app.quit]z :smile: ␛]0;title␇␛[2J\\u009b"
SCRIPTS = (
    "서울에서 부산까지 가는 길",
    "แผนการเดินทางไปเชียงใหม่",
    "خطة سفر إلى القاهرة",
    "ঢাকা ভ্রমণের পরিকল্পনা",
    "👩‍👩‍👧 🇰🇷 ✈️",
)
CODE = "```python\ndef f(rows):\n    return rows[0][1]\n```"


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_every_script_and_a_long_input_can_be_read_to_the_end(workspace, size):
    words = [f"word{n:05}" for n in range(1000)]
    add_candidates(workspace, [make_content(input="\n".join([*SCRIPTS, CODE, " ".join(words)]))])
    async with reviewing(workspace, size=size) as tui:
        screens = [tui.text]
        while re.search(r"↓ [\d,]+ more", tui.text):
            assert {cell_len(line) for line in tui.lines} == {size[0]}
            await tui.press("space")
            screens.append(tui.text)
    seen = "\n".join(screens)
    assert cell_len("ঢাকা") == 4
    assert [each for each in (*SCRIPTS, "    return rows[0][1]", *words, "fewest") if each not in seen] == []


async def test_markup_and_escape_codes_are_shown_as_text_everywhere(workspace):
    first, _ = add_candidates(workspace, [make_content(n, input=HOSTILE) for n in range(2)], task="[/b]\x1b[2J")
    workspace.reviewer("[/i]bo").reject(first, reason=HOSTILE)
    async with reviewing(workspace, "[/u]ada", size=(180, 24)) as tui:
        for keys, text in (
            ([], AS_SHOWN[:50]),
            (["r"], AS_SHOWN[:50]),
            (["escape", "e"], AS_SHOWN),
            (["escape", "d"], AS_SHOWN),
            (["escape", "f"], "[/b]␛[2J"),
            (["escape", "/", *"status:rejected", "enter", "h"], "[/i]bo rejected"),
        ):
            await tui.press(*keys)
            await tui.sees(text)
            assert not {"\x1b", "\x07", "\x9b"} & set(tui.text)


async def test_the_evidence_is_beside_the_instance_or_a_key_away(tested):
    async with reviewing(tested, size=LARGE) as tui:
        assert all(part in tui.text for part in ("INPUT", "fewest trips", "FINDINGS", "SCORES", "damaged reference"))
        await tui.pilot.resize_terminal(*SMALL)
        await tui.until(lambda: "FINDINGS" not in tui.text and "Instance  Evidence" in tui.text)
        assert all(hint in tui.lines[-1] for hint in ("a Approve", "? Help", "q Quit"))
        await tui.press("l", "l")
        await tui.until(lambda: "in five of the rules" in tui.text)


def test_the_words_that_a_finding_quotes_are_marked_in_their_field():
    fault = Finding(
        check="wrong_reference", severity="error", message="No.", quote="walk home", field="reference_answer"
    )
    heading, text = exchange_view(make_content(), [fault]).renderables[-1].renderables
    assert "✗ wrong reference" in heading.plain
    assert [text.plain[span.start : span.end] for span in text.spans] == ["walk home"]


def test_show_prints_the_instance_and_its_evidence(tested, cli):
    id = tested.candidates("ready")[0].id
    original = tested.dossier(id).content
    assert all(part in cli("show", id).out for part in ("RUBRIC", "SCORES", "in five of the rules", "ORIGIN"))
    tested.reviewer("ada").edit(id, make_content(input=HOSTILE))
    shown = cli("show", id).out
    assert squeezed(AS_SHOWN) in squeezed(shown)
    assert "\x1b" not in shown

    latest, first = cli("show", id, "--json").json, cli("show", id, "--revision", 1, "--json").json
    assert (latest["id"], latest["task"], latest["input"], latest["revision"]) == (id, "travel_plan", HOSTILE, 2)
    assert (first["input"], first["findings"], len(first["answers"])) == (original.input, [], 3)
    assert [cli("show", id, "--revision", number).code for number in (0, 3)] == [2, 2]


def test_review_without_a_terminal_says_what_to_use_instead(workspace, cli):
    outcome = cli("review")
    assert (outcome.code, outcome.out) == (2, "")
    assert "needs a terminal" in outcome.err
    assert "Did you mean 'ready'" in cli("review", "--status", "redy").err


def test_kill_9_loses_no_decision_and_frees_the_lease(workspace, ids):
    with Terminal(*REVIEW, "-C", workspace.root, "--reviewer", "ada") as terminal:
        terminal.wait_for(ids[0])
        terminal.type("ayrwrong\r")
        terminal.wait_for(ids[2])
        terminal.process.send_signal(signal.SIGKILL)
    assert [candidate.status for candidate in workspace.candidates()] == ["approved", "rejected", "flagged", "flagged"]
    assert workspace.review_session("bo").open(ids, Query()).candidate.id == ids[2]


async def test_a_candidate_laid_out_ahead_is_not_revealed_and_never_shown_out_of_date(tested):
    async with reviewing(tested, size=(200, 60)) as tui:
        controller = tui.app.controller
        await tui.until(lambda: controller._next_pages and controller.screen.panes._right._prepared)
        ahead = controller._next_pages.dossier
        assert controller.session.blind.scorecard(ahead).remaining
        tested.reviewer("bo").edit(ahead.candidate.id, make_content(input="Changed meanwhile."))
        await tui.press("j")
        assert (tui.open_id, "Changed meanwhile." in tui.text) == (ahead.candidate.id, True)


async def test_a_completed_row_shows_who_wrote_each_field_and_its_notes(tested, tmp_path):
    tested.reviewer("a").approve(*[each for each in tested.candidates() if each.queued], force=True)
    (tmp_path / "q.csv").write_text("question,notes\nHow do I appeal a parking fine?,must mention the deadline\n")
    await agents.complete(tested, tmp_path / "q.csv")
    async with reviewing(tested, size=LARGE) as screen:
        assert "a person input" in " ".join(screen.text.split())
        assert "must mention the deadline" in screen.text
