import json

import pytest

from rubricsmith_agents import generate, localize
from rubricsmith_tui.cli import context
from tests.factories import make_instance
from tests.releases.helpers import edit, fill
from tests.simulated.recognising import template_of
from tests.simulated.translating import translated
from tests.workflow.test_shapes import asked, changing, faults

SOURCE = "planning_travel_plan_0"
ONLY_VERIFY = "[gates]\nprobe = false\npanel = false\nmax_revisions = 0\n"
BUDGET = "Plan a day of errands for me, and tell me how to stay under a budget of 450 dollars."


@pytest.fixture
def seeded(bench):
    def open_with(toml=ONLY_VERIFY):
        workspace = bench(toml)
        other = make_instance(0, capability="reasoning", task="deductive")
        fill(workspace, [make_instance(0, input=BUDGET), make_instance(1), other])
        return workspace

    return open_with


def versions(workspace):
    return [each for each in workspace.candidates() if each.origin.kind == "localized"]


async def first_version(workspace, mode="translate"):
    await localize(workspace, SOURCE, "ko", mode=mode)
    return workspace.dossier(versions(workspace)[0].id)


def test_each_run_does_only_what_is_missing(seeded, cli, server):
    workspace = seeded()
    priced = cli("localize", "--all", "--language", "ko", "--dry-run")
    assert "$" in priced.out
    assert not server.calls
    assert not versions(workspace)
    for names in (["reasoning"], [SOURCE], ["planning/travel_plan"]):
        assert cli("localize", *names, "--language", "ko", "--json").json["counts"] == {"ready": 1}
    calls = len(server.calls)
    assert cli("localize", "--all", "--language", "ko").code == 0
    assert (len(server.calls), len(versions(workspace))) == (calls, 3)
    assert cli("localize", "--all", "--language", "ko", "--mode", "translate", "--json").json["counts"] == {"ready": 3}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--language", "ko"], "Nothing to localize"),
        (["planning", "--all", "--language", "ko"], "together with names"),
        (["planing", "--language", "ko"], "Nor is it an id"),
        (["safety", "--language", "ko"], "no approved instance in safety"),
        ([SOURCE, "--language", "en"], "already in en"),
    ],
)
def test_a_wrong_request_is_refused_before_any_call(seeded, cli, server, arguments, message):
    seeded()
    refused = cli("localize", *arguments)
    assert refused.code
    assert message in refused.err
    assert not server.calls


def test_a_run_that_met_its_budget_is_resumed(seeded, cli, server):
    workspace = seeded()
    assert cli("localize", "--all", "--language", "ko", "--budget", 0.0001).code
    assert server.bill_usd <= 0.0001
    assert cli("resume", "--budget", 5).code == 0
    assert [each.status for each in versions(workspace)] == ["ready"] * 3
    assert len(asked(server, "draft/localize")) == 3


async def test_an_edit_of_the_source_brings_its_version_up_to_date(seeded, server):
    workspace = seeded()
    first = await first_version(workspace)
    (approved,) = workspace.reviewer("reviewer-a").approve(first.candidate)
    edit(workspace, SOURCE, input=BUDGET.replace("450", "620"))
    assert not workspace.dossier(approved.id).original.is_current
    assert any("source has been edited" in each for each in workspace.releases.make(dry_run=True).warnings)

    result = await localize(workspace, SOURCE, "ko", mode="translate")
    assert list(result.updated) == [approved.instance_id]
    assert len(versions(workspace)) == 1
    assert first.content.input in asked(server, "draft/localize")[-1].text
    assert "620" in workspace.dossier(approved.id).content.input
    # The benchmark keeps the approved text until someone has read the update.
    assert "450" in next(each.input for each in workspace.instances() if each.language == "ko")
    calls = len(server.calls)
    await localize(workspace, SOURCE, "ko", mode="translate")
    assert len(server.calls) == calls


def test_what_is_left_out_says_why_and_is_not_tried_again_unasked(seeded, cli, server):
    seeded()
    changing(server, "draft/localize", outcome="left_out", reason="It is about English spelling.")
    first = cli("localize", SOURCE, "--language", "ko")
    assert first.code == 0
    assert f"Left out: {SOURCE} (ko). It is about English spelling." in first.err
    assert "--retry" in cli("localize", SOURCE, "--language", "ko").err
    assert len(server.calls) == 1
    cli("localize", SOURCE, "--language", "ko", "--retry")
    assert len(asked(server, "draft/localize")) == 2


async def test_what_cannot_be_translated_is_adapted_and_says_why(seeded, server):
    workspace = seeded()
    changing(server, "draft/localize", outcome="adapted", reason="It rests on a pun.")
    result = await localize(workspace, SOURCE, "ko", mode="translate")
    assert [(each.id, each.reason) for each in result.adapted] == [(SOURCE, "It rests on a pun.")]
    assert workspace.dossier(versions(workspace)[0].id).content.localization == "adapt"
    assert (await localize(workspace, SOURCE, "ko", mode="translate")).run is None


@pytest.mark.parametrize(("mode", "status"), [("translate", "filtered"), ("adapt", "ready")])
async def test_only_a_translation_must_keep_the_numbers(seeded, server, mode, status):
    changing(server, "draft/localize", input=translated(BUDGET).replace("450", "60만"))
    dossier = await first_version(seeded(), mode)
    assert dossier.candidate.status == status
    assert faults(dossier) == [("changed_number", "error", "input")] * (status == "filtered")
    assert bool(asked(server, "verify/fidelity")) == (status == "ready")


@pytest.mark.parametrize(
    ("seconded", "quote", "severity"),
    [(True, "450 dollars", "error"), (False, "450 dollars", "warning"), (True, "words of neither text", "warning")],
)
async def test_a_difference_filters_only_when_two_critics_quote_it(seeded, server, world, seconded, quote, severity):
    difference = {"kind": "lost_catch", "field": "input", "quote": quote, "explanation": "The budget binds no more."}

    def respond(call):
        if template_of(call) == "verify/fidelity" and (seconded or call.model == "critic"):
            return json.dumps({"analysis": "", "differences": [difference]})
        return world(call)

    server.responder = respond
    dossier = await first_version(seeded())
    assert faults(dossier) == [("lost_catch", severity, "input")]
    assert all(text in asked(server, "verify/fidelity")[0].text for text in (BUDGET, dossier.content.input))


async def test_the_glossary_and_the_style_notes_are_given_and_checked(seeded, server):
    workspace = seeded(f'{ONLY_VERIFY}[glossary.ko]\nerrand = "심부름"\ninvoice = "청구서"\n')
    workspace.add_guideline("Use the polite register.", language="ko")
    workspace.add_guideline("Say Sie, never du.", language="de")
    dossier = await first_version(workspace)
    drafting = asked(server, "draft/localize")[0].text
    assert "errand: 심부름" in drafting
    assert "polite register" in drafting
    assert "청구서" not in drafting
    assert "Say Sie" not in drafting
    assert "polite register" in asked(server, "verify/guidelines")[0].text
    assert faults(dossier) == [("glossary", "warning", "input")]


@pytest.mark.parametrize(("loss", "flagged"), [(0, False), (10, True)])
async def test_a_large_gap_in_the_panels_scores_is_flagged(bench, world, loss, flagged):
    workspace = bench("[gates]\nprobe = false\nignore = ['too_easy']\n")
    world.abilities = {"weak": 1, "middle": 2, "strong": 3}
    await generate(workspace, "travel_plan", n=1)
    workspace.reviewer("reviewer-a").approve(*workspace.candidates())
    world.abilities = {model: ability - loss for model, ability in world.abilities.items()}
    dossier = await first_version(workspace)
    assert dossier.answers
    assert (("language_gap", "warning", "") in faults(dossier)) == flagged


async def test_the_version_of_a_private_instance_is_private(seeded):
    workspace = seeded()
    fill(workspace, [make_instance(2)], private=True)
    await localize(workspace, "planning_travel_plan_2", "ko")
    workspace.reviewer("reviewer-a").approve(*versions(workspace))
    release = workspace.releases.create()
    assert {each.language for each in release.instances()} == {"en"}
    assert [each.language for each in workspace.releases.get(private=True).instances()] == ["en", "ko"]


@pytest.mark.parametrize(("width", "side_by_side"), [(200, True), (60, False)])
async def test_the_source_is_shown_with_its_version(seeded, cli, monkeypatch, width, side_by_side):
    dossier = await first_version(seeded())
    monkeypatch.setattr(context.stdout, "_width", width)
    shown = cli("show", dossier.candidate.id).out
    assert f"Translated from {SOURCE}" in shown
    assert "The same as in the original." in shown
    (line,) = [line for line in shown.splitlines() if "Plan a day of errands" in line]
    assert (translated("Plan a day") in line) == side_by_side


async def test_a_workspace_that_imported_a_translation_can_add_another(seeded):
    workspace = seeded()
    source = workspace.dossier(SOURCE).content
    link = {"source_id": SOURCE, "localization": "translate", "source_hash": source.content_hash}
    fill(
        workspace, [make_instance(5, language="ko", input=translated(BUDGET), score_rubric=source.score_rubric, **link)]
    )
    assert (await localize(workspace, SOURCE, "ko", mode="adapt")).counts == {"ready": 1}


async def test_earlier_tool_calls_stay_where_the_drafter_leaves_them_out(bench):
    call = {"role": "assistant", "content": "", "tool_calls": [{"name": "hours", "arguments": {"shop": "bank"}}]}
    history = [{"role": "user", "content": "When does the bank shut?"}, call, {"role": "tool", "content": "At noon."}]
    fill(workspace := bench(ONLY_VERIFY), [make_instance(0, history=history)])
    kept = (await first_version(workspace)).content.history[1].tool_calls
    assert [(each.name, each.arguments) for each in kept] == [("hours", {"shop": "bank"})]


async def test_a_version_that_is_still_unfinished_does_not_count_as_updated(seeded, server, world):
    workspace, server.responder = seeded(), lambda call: "No."
    assert "`rubricsmith localize` again" in (await localize(workspace, SOURCE, "ko")).shortfall
    assert not (await localize(workspace, SOURCE, "ko")).updated
    server.responder = world
    assert len((await localize(workspace, SOURCE, "ko")).updated) == 1
