"""A reviewer says a thing once."""

import pytest

from rubricsmith import UserError, Workspace
from rubricsmith_agents import enforce_guidelines, estimate_enforcement, generate, recheck, revise, suggest_guidelines
from tests.factories import add_candidates, make_content
from tests.simulated.recognising import template_of
from tests.simulated.tastes import LANGUAGES, SETTINGS, TASKS, TASTES, HabitWorld, review, strays

TASK = "planning/travel_plan"
TOWN, BUDGET, POLITE = TASTES


@pytest.fixture
def world(server):
    server.responder = HabitWorld(habit_rate=1, heeds=0)
    return server.responder


def sent(server, template, since=0):
    return [call for call in server.calls[since:] if template_of(call) == template]


def text_of(workspace, candidate):
    return workspace.dossier(candidate.id).content.input


def make_private(workspace, id):
    from rubricsmith.store.tables import candidates

    workspace.database.write(lambda c: c.execute(candidates.update().where(candidates.c.id == id).values(private=True)))


async def test_guidelines_distilled_from_one_run_raise_the_approval_rate_of_the_next(bench, world, server):
    world.habit_rate, world.heeds = 0.6, 0.8
    workspace = bench(SETTINGS)
    first = await generate(workspace, TASKS, 18, languages=LANGUAGES)
    assert review(workspace, first.run) < 0.6

    suggestions = await suggest_guidelines(workspace)
    assert {(s.text, s.task, s.language) for s in suggestions} == {taste[2:] for taste in TASTES}
    assert all(workspace.candidate(each.id).status == "rejected" for s in suggestions for each in s.support)
    assert not workspace.guidelines.all()
    for each in suggestions:
        workspace.add_guideline(each.text, task=each.task, language=each.language)
    assert await suggest_guidelines(workspace) == []

    calls = len(server.calls)
    second = await generate(workspace, TASKS, 12, languages=LANGUAGES)
    assert review(workspace, second.run) >= 0.9
    assert all(any(taste.rule in call.text for call in sent(server, "draft/input", calls)) for taste in TASTES)
    assert not strays(workspace, server.calls[calls:])


@pytest.mark.parametrize("taste", TASTES)
async def test_the_simulation_notices_a_rule_outside_its_scope(bench, server, taste):
    workspace = bench(SETTINGS)
    workspace.add_guideline(taste.rule)
    await generate(workspace, "reasoning/legal_reason", 1)
    assert strays(workspace, server.calls)


async def test_a_draft_that_breaks_a_guideline_is_revised_before_the_panel_is_paid(bench, server):
    workspace = bench()
    workspace.add_guideline(TOWN.rule)
    await generate(workspace, TASK, 1)
    (candidate,) = workspace.candidates("ready")
    first, second = workspace.dossier(candidate.id).revisions
    assert [(f.check, f.quote) for f in first.assessment.faults] == [("guideline", TOWN.habit)]
    assert TOWN.rule in first.assessment.faults[0].message
    assert TOWN.habit not in second.content.input
    assert [call.model for call in server.calls].count("strong") == 1


async def test_a_breach_that_cannot_be_mended_reaches_a_person_fully_tested(bench, world):
    world.mend_rate = 0
    workspace = bench()
    workspace.add_guideline(TOWN.rule)
    workspace.add_guideline(BUDGET.rule)
    await generate(workspace, TASK, 1)
    (candidate,) = workspace.candidates("flagged")
    dossier = workspace.dossier(candidate.id)
    assert (candidate.reason, dossier.assessment.gates["panel"]) == ("guideline", "passed")
    workspace.reviewer().dismiss(candidate, dossier.assessment.faults[0])
    assert [fault.quote for fault in workspace.dossier(candidate.id).assessment.faults] == [BUDGET.habit]


async def test_a_breach_with_an_invented_quotation_only_flags(bench, world):
    breach = {"guideline": 1, "field": "input", "quote": "Never written.", "explanation": "No town."}
    world._verify_guidelines = lambda call, dice: {"analysis": "", "breaches": [breach, breach | {"guideline": 7}]}
    workspace = bench(SETTINGS)
    workspace.add_guideline(TOWN.rule)
    await generate(workspace, TASK, 1)
    (candidate,) = workspace.candidates("flagged")
    assert (candidate.revision, len(workspace.dossier(candidate.id).assessment.faults)) == (1, 1)


async def test_a_recheck_revises_what_waits_but_never_a_persons_words(bench, server):
    workspace = bench(SETTINGS)
    await generate(workspace, [TASK, "legal_reason"], 4)
    drafted, edited = workspace.candidates(task="travel_plan")
    content = workspace.dossier(edited.id).content
    workspace.reviewer("ada").edit(edited, content.model_copy(update={"reference_answer": "Go to the bank first."}))
    (imported,) = add_candidates(workspace, [make_content(input=f"Plan my walk to the pier. {TOWN.habit}")])
    await recheck(workspace)

    workspace.add_guideline(TOWN.rule, task="planning")
    calls, expected = len(server.calls), estimate_enforcement(workspace)
    assert (expected.attempts, len(server.calls), len(workspace.candidates("ready"))) == (3, calls, 5)
    assert (expected.calls, 0 < 3 * expected.cost_usd < expected.high_usd) == (3, True)
    result = await enforce_guidelines(workspace)
    assert result.counts == {"ready": 1, "flagged": 2}
    assert TOWN.habit not in text_of(workspace, drafted)
    assert [workspace.candidate(id).revision for id in (edited.id, imported)] == [2, 1]
    assert len(sent(server, "verify/critique", calls)) == 1
    assert estimate_enforcement(workspace).attempts == 0

    workspace.add_guideline(BUDGET.rule, task=TASK)
    assert workspace.dossier(imported).assessment.reason == "guideline"
    assert workspace.reviewer("ada").approve(drafted.id)[0].status == "approved"


async def test_a_bulk_reason_takes_one_place_and_feedback_stays_in_its_language(bench, server):
    workspace = bench(SETTINGS)
    reviewer = workspace.reviewer("ada")
    careful, *batch = add_candidates(workspace, [make_content(seed) for seed in range(12)])
    (korean,) = add_candidates(workspace, [make_content("ko")], language="ko")
    reviewer.reject(careful, reason="No ferry runs at night.")
    reviewer.reject(korean, reason="The honorifics are wrong.")
    reviewer.reject(*batch, reason="Too many in this batch.")
    await generate(workspace, TASK, 1)
    await revise(workspace, workspace.candidates("ready")[0].id, "Give opening hours.", reviewer="ada")

    await generate(workspace, TASK, 2, languages=["en", "ko"])
    english, in_korean = sorted(sent(server, "draft/input")[-2:], key=lambda call: "Korean" in call.last)
    said = ("No ferry runs at night.", "Too many in this batch.", "Give opening hours.", "honorifics")
    assert [english.text.count(words) for words in said] == [1, 1, 1, 0]
    assert [in_korean.text.count(words) for words in said] == [0, 0, 0, 1]


async def test_private_text_reaches_no_guideline(bench, server):
    workspace = bench(SETTINGS)
    secret = make_content("secret", input="Zofia Brandt must reach the Karlovo clinic before her dialysis at nine.")
    private, public = add_candidates(workspace, [secret, make_content("open")])
    make_private(workspace, private)
    workspace.reviewer().reject(private, reason=f"{TOWN.reason} Karlovo is a district.")
    workspace.reviewer().reject(public, reason=TOWN.reason)
    (suggestion,) = await suggest_guidelines(workspace)
    assert [each.id for each in suggestion.support] == [public]
    assert "Karlovo" not in server.calls[-1].text
    with pytest.raises(UserError, match="private"):
        workspace.add_guideline("Never write 'must reach the KARLOVO clinic before her dialysis'.")
    workspace.add_guideline("No level may say that it breaks most of the stated rules.")
    assert "KARLOVO" not in workspace.guidelines.path.read_text()


def test_the_commands_add_list_and_keep_comments(workspace, cli):
    assert cli("guidelines", "list", "--json").json == cli("guidelines", "suggest", "--json").json == []
    workspace.guidelines.path.write_text("# Ours.\n  - No riddles.  # Agreed in May.\n")
    for _ in range(2):
        added = cli("guidelines", "add", "Prices: in reais, #1.", "--task", "Travel_Plan", "--language", "Portuguese")
        assert added.code == 0
    assert cli("guidelines", "list", "--json").json == [
        {"text": "No riddles.", "task": None, "language": None},
        {"text": "Prices: in reais, #1.", "task": TASK, "language": "pt"},
    ]
    assert "# Agreed in May." in workspace.guidelines.path.read_text()
    assert "Did you mean 'planning'?" in cli("guidelines", "add", "A rule.", "--task", "planing").err
    assert cli("guidelines", "add", " ").code == cli("guidelines", "add", "A rule.", "--language", "xx1").code == 2


@pytest.mark.parametrize(
    ("scope", "tag", "covered"),
    [("pt", "pt-BR", True), ("pt-BR", "pt", False), ("pt-BR", "pt-PT", False), ("zh-TW", "zh-Hant-TW", True)],
)
def test_a_language_covers_its_regions(workspace, scope, tag, covered):
    workspace.add_guideline("A rule.", language=scope)
    assert bool(workspace.assessor.setup("planning", "travel_plan").rules_in(tag)) == covered


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_reads_and_grows_however_it_was_saved(workspace, encoding):
    workspace.guidelines.path.write_bytes(
        "- text: 존댓말을\r\n    쓰세요\r\n  language: Korean\r\n  task:".encode(encoding)
    )
    workspace.add_guideline("no")
    assert [(g.text, g.language) for g in Workspace(workspace.root).guidelines.all()] == [
        ("존댓말을 쓰세요", "ko"),
        ("no", None),
    ]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("- text: A rule.\n  langauge: ko\n", "Did you mean 'language'?"),
        ("- A rule.\n- text: Another.\n  task: travel\n", "entry 2"),
        ("- Units: metric only.\n", "Quote a rule that holds a colon"),
        ("- text: Never cite case #12 again.\n", "line 1"),
        ("text: A rule.\n", "must be a list"),
    ],
)
def test_a_mistake_in_the_file_is_named_and_nothing_is_lost(workspace, cli, typed, message):
    workspace.guidelines.path.write_text(typed)
    result = cli("guidelines", "add", "One more.")
    assert (result.code, workspace.guidelines.path.read_text()) == (2, typed)
    assert "guidelines.yaml" in result.err
    assert message in result.err
