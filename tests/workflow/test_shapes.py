"""Each shape of instance, from drafting through the gates to a score."""

import json

import pytest

from rubricsmith.domain.instances import Content
from rubricsmith.models.failures import ModelUnusable
from rubricsmith_agents import generate, localize, recheck, revise
from tests.factories import add_candidates, make_content, make_workspace
from tests.loopback import Fault
from tests.simulated import shapes
from tests.simulated.recognising import template_of
from tests.simulated.setup import PRICE
from tests.workflow.test_gates import NO_REVISIONS, one_candidate

CHECKLIST, CONVERSATION = "examples/practical_advice", "examples/support_conversation"
TOOLS, MATH, WORD_LIMIT = "api_documentation", "high_school_mwp", "lexical_constraint"
EVERYTHING_ASKED = {"history", "follow_ups", "tools", "verifiers"}


def changing(server, template, **changes):
    """Changes fields of the JSON that answers one template."""
    before = server.responder

    def respond(call):
        reply = before(call)
        return json.dumps(json.loads(reply) | changes) if template_of(call) == template else reply

    server.responder = respond


def asked(server, template):
    return [call for call in server.calls if template_of(call) == template]


def faults(dossier):
    return [(fault.check, fault.severity, fault.field) for fault in dossier.assessment.faults]


def with_both_sdks(folder, server, drafters_provider):
    other = {"openai": "anthropic", "anthropic": "openai"}[drafters_provider]
    providers = {"writer": drafters_provider, "weak": "openai", "strong": "anthropic", "critic": other, "judge": other}
    urls = {"openai": server.url, "anthropic": server.url.removesuffix("/v1")}
    models = "".join(
        f'[models.{name}]\nprovider = "{provider}"\nmodel = "{name}"\nbase_url = "{urls[provider]}"\n'
        f'family = "{name}"\napi_key_env = "LOOPBACK_KEY"\nretries = 0\n{PRICE}\n'
        for name, provider in providers.items()
    )
    roles = 'drafters = ["writer"]\ncritics = ["critic"]\npanel = ["weak", "strong"]\njudges = ["judge"]\n'
    return make_workspace(folder, f"{models}[roles]\n{roles}[drafting]\noversample = 1\ninput_drafts = 1\n")


@pytest.mark.parametrize(
    ("task", "provider", "parts", "scoring"),
    [
        (CONVERSATION, "openai", {"history", "follow_ups"}, "rubric"),
        (TOOLS, "anthropic", {"tools", "verifiers"}, "verifiers"),
        ("multi_step", "openai", {"tools", "history"}, "rubric"),
        (CHECKLIST, "anthropic", set(), "checklist"),
        (MATH, "openai", {"verifiers"}, "verifiers"),
        (WORD_LIMIT, "anthropic", {"verifiers"}, "rubric"),
    ],
)
def test_a_task_of_each_shape_goes_from_generate_to_evaluate(
    tmp_path, server, world, cli, monkeypatch, task, provider, parts, scoring
):
    monkeypatch.setenv("LOOPBACK_KEY", "none")
    world.abilities = {"weak": -9, "strong": 9}
    with_both_sdks(tmp_path / "bench", server, provider).close()
    assert cli("generate", task, "-n", 1, "--json").json["counts"] == {"ready": 1}
    (id,) = (candidate["id"] for candidate in cli("list", "--json").json)
    shown = cli("show", id, "--json").json
    assert (EVERYTHING_ASKED & {name for name in shown if shown[name]}, shown["scoring"]) == (parts, scoring)
    assert {probe["result"] for probe in shown["probes"]} == {"passed"}

    assert cli("approve", id, "--reviewer", "reviewer-a").code == 0
    assert cli("release", "create").code == 0
    (line,) = (tmp_path / "bench/releases/1.0.0/instances.jsonl").read_text().splitlines()
    assert all(json.loads(line)[part] == shown[part] for part in parts)
    scores = cli("evaluate", "--model", "weak", "--model", "strong", "--json").json["scores"]
    by_model = {score["model"].rpartition(":")[2]: score["score"] for score in scores}
    assert by_model["weak"] < 2 < 4 < by_model["strong"]
    assert any(call.model == "judge" for call in server.calls) == (scoring != "verifiers")


async def test_the_rubrics_writer_is_told_the_mistake_behind_the_chosen_input(bench, server):
    changing(server, "plan/scenarios", scenarios=["It forgets the ferry.", "It adds the tax twice."])
    await one_candidate(bench("[drafting]\ninput_drafts = 2\n"))
    (grading,) = asked(server, "draft/rubric")
    assert ("forgets the ferry" in grading.last, "tax twice" in grading.last) == (True, False)


async def test_a_follow_ups_reference_continues_from_the_one_before(bench, server):
    content = (await one_candidate(bench(), CONVERSATION)).content
    first, second = asked(server, "draft/reference")
    assert content.follow_ups[0].input not in first.last
    assert second.last.index(content.reference_answer) < second.last.index(content.follow_ups[0].input)


async def test_a_rubric_scores_what_code_turns_out_unable_to_check(bench, server):
    changing(server, "draft/rubric", verifiers=[])
    content = (await one_candidate(bench(), TOOLS)).content
    assert (content.scoring, bool(content.tools), bool(content.reference_answer)) == ("rubric", True, True)


async def test_a_revision_and_a_localization_keep_the_shape(bench, server):
    workspace = bench('[gates]\nverify = false\nprobe = false\npanel = false\nignore = ["language"]\n')
    first = await one_candidate(workspace, CONVERSATION)
    changing(server, "revise/instance", follow_ups=[{"input": "", "reference_answer": "Go on Friday."}])
    await revise(workspace, first.candidate.id, "Mend the second answer.")
    revised = workspace.dossier(first.candidate.id).content
    assert revised.history == first.content.history
    assert [(each.input, each.reference_answer) for each in revised.follow_ups] == [
        (first.content.follow_ups[0].input, "Go on Friday.")
    ]
    workspace.reviewer("reviewer-a").approve(first.candidate.id, force=True)
    await localize(workspace, first.candidate.id, "ko")
    korean = workspace.dossier(workspace.candidates(language="ko")[0].id).content
    assert (len(korean.history), len(korean.references), all(korean.references)) == (2, 2, True)


async def test_a_small_drafter_writes_the_plain_shape_and_says_so(bench, server):
    replies = {
        "draft/small_checklist": "Does the response name the bank?\nDoes the response end at home?",
        "draft/small_rubric": "Criteria: Is it right?\n"
        + "\n".join(f"{n}: It gets {n} of the stops right." for n in range(1, 6)),
        "draft/small_input": "Plan a route past the bank for me.",
    }
    server.responder = lambda call: replies.get(template_of(call), "Go to the bank first.")
    workspace = bench("[gates]\nverify = false\nprobe = false\npanel = false\n", settings="small = true")
    result = await generate(workspace, TOOLS, 1)
    dossier = workspace.dossier(workspace.candidates("ready")[0].id)
    assert (dossier.content.scoring, dossier.content.tools) == ("rubric", ())
    assert result.warnings == (dossier.revisions[0].note,)
    assert "asks for tools, verifiers, which a small drafter cannot write" in result.warnings[0]


async def test_a_plain_import_is_not_faulted_in_a_task_that_has_a_shape(bench):
    workspace = bench("[gates]\npanel = false\n")
    (id,) = add_candidates(workspace, [make_content()], capability="tool_usage", task="api_documentation")
    await recheck(workspace, [id])
    assert workspace.candidate(id).status == "ready"


@pytest.mark.parametrize(
    ("verifier", "fault"),
    [
        ({"kind": "math", "value": "8"}, ("reference_fails_verifier", "error", "reference_answer")),
        ({"kind": "regex", "value": "answer is 7"}, None),
        ({"kind": "regex", "value": "walk home"}, ("probe_reworded", "error", "verifiers")),
        ({"kind": "regex", "value": "answer is"}, ("probe_verifier", "error", "verifiers.0")),
        ({"kind": "python", "value": "def check(a):\n    return True"}, ("probe_empty", "error", "verifiers")),
        (
            {"kind": "python", "value": "def check(a):\n    return a.split('answer is')[1] == ' 7.'"},
            ("verifier_crashes", "error", "verifiers.0"),
        ),
    ],
)
async def test_verifiers_are_probed_like_rubrics(bench, server, verifier, fault):
    changing(server, "draft/rubric", verifiers=[verifier])
    assert faults(await one_candidate(bench(f"{NO_REVISIONS}panel = false\n"), MATH))[:1] == [fault] * bool(fault)


async def test_a_faulty_verifier_is_rewritten_and_the_input_stays(bench, server):
    changing(server, "draft/rubric", verifiers=[{"kind": "regex", "value": "answer is"}])
    changing(server, "revise/instance", input="Another question.", verifiers=[{"kind": "math", "value": "7"}])
    dossier = await one_candidate(bench("[gates]\npanel = false\n"), MATH)
    assert (dossier.candidate.status, dossier.content.verifiers[0].kind) == ("ready", "math")
    assert dossier.content.input == dossier.revisions[0].content.input
    assert len(asked(server, "probe/unseen")) == 1


async def test_an_item_that_does_not_flip_on_its_damaged_answer_is_an_error(bench, server, world):
    def lenient(call):
        stuck = template_of(call) == "judge/item" and shapes.ITEMS[1][0] in call.last and "spoilt" in call.text
        return "Yes" if stuck else world(call)

    server.responder = lenient
    dossier = await one_candidate(bench(NO_REVISIONS), CHECKLIST)
    assert faults(dossier) == [("probe_item", "error", "checklist.1")]
    items = [(probe.expected, probe.result) for probe in dossier.probes if probe.kind == "item"]
    assert items == [("no", "passed"), ("no", "failed"), ("no", "passed"), ("yes", "passed")]


async def test_items_that_repeat_ask_two_things_or_never_differ_are_flagged(bench, server, world):
    world.abilities = {"weak": -9, "middle": 9, "strong": 9}

    def blind_to_the_fault(call):
        return with_item_unmet(world, call, 4) if "(quality" in call.text else world(call)

    server.responder = blind_to_the_fault
    changing(server, "probe/targeted", repeats=[{"item": 3, "same_as": 1}], asks_two_things=[2, 99])
    dossier = await one_candidate(bench(), CHECKLIST)
    assert faults(dossier) == [
        ("item_repeated", "warning", "checklist.2"),
        ("item_compound", "warning", "checklist.1"),
    ]
    notes = [(f.check, f.field) for f in dossier.assessment.findings if f.severity == "note"]
    assert notes == [("item_never_differs", "checklist.3")]
    assert len([call for call in server.calls if str(template_of(call)).startswith("probe/")]) == 2


async def test_a_checklist_without_a_reference_is_probed_from_an_answer_written_to_it(bench):
    workspace = bench("[gates]\nverify = false\npanel = false\n")
    checklist = [{"question": question, "weight": weight} for question, weight, _ in shapes.ITEMS]
    (id,) = add_candidates(workspace, [Content(input=make_content().input, checklist=checklist)])
    await recheck(workspace, [id])
    assert [probe.result for probe in workspace.dossier(id).probes if probe.kind in ("ideal", "item")] == ["passed"] * 5


async def test_a_subtle_fault_is_written_unseen_and_flags_a_rubric_that_misses_it(bench, server, world):
    world.faults = {"probe_subtle": 1}
    dossier = await one_candidate(bench())
    assert (faults(dossier), dossier.candidate.revision) == ([("probe_subtle", "warning", "score_rubric")], 1)
    assert "It drops a stop." in dossier.assessment.faults[0].message
    (unseen,) = asked(server, "probe/unseen")
    assert not any(text in unseen.text for _, text in dossier.content.score_rubric)


@pytest.mark.parametrize(("task", "flagged"), [("travel_plan", True), (WORD_LIMIT, False)])
async def test_counting_words_is_left_to_a_verifier(bench, server, task, flagged):
    changing(server, "draft/rubric", score4_description="It is right, but runs to more than 60 words.")
    dossier = await one_candidate(bench("[gates]\npanel = false\n"), task)
    assert faults(dossier) == [("judge_counts", "warning", "score_rubric.score4_description")] * flagged


async def test_a_panel_model_without_tools_stops_the_run_before_a_draft_or_a_check(bench, server, world):
    server.responder = lambda call: Fault("no_tools") if call.tools and call.model == "weak" else world(call)
    workspace = bench()
    ids = add_candidates(workspace, [make_content(tools=[{"name": "clock"}])])
    for run in (generate(workspace, TOOLS, 1), recheck(workspace, ids)):
        with pytest.raises(ModelUnusable, match="'weak' cannot be given tools"):
            await run
    assert {call.last for call in server.calls} == {"Hello."}


def with_item_unmet(world, call, number):
    if template_of(call) == "judge/items":
        ticks = json.loads(world(call))["items"]
        return json.dumps({"items": [tick | {"holds": tick["holds"] and tick["item"] != number} for tick in ticks]})
    return "No" if template_of(call) == "judge/item" and shapes.ITEMS[number - 1][0] in call.last else world(call)


async def test_a_checklist_on_which_no_two_answers_differ_is_flagged(bench, server, world):
    world.abilities = dict.fromkeys(world.abilities, 9)
    server.responder = lambda call: with_item_unmet(world, call, 3) if "(quality" in call.text else world(call)
    assert faults(await one_candidate(bench(), CHECKLIST)) == [("item_never_differs", "warning", "checklist.0")]


async def test_a_sound_checklist_is_probed_with_one_call_an_answer_and_one_an_item(bench, server):
    dossier = await one_candidate(bench("[gates]\npanel = false\n"), CHECKLIST)
    assert [probe.result for probe in dossier.probes] == ["passed"] * 8
    assert (len(asked(server, "judge/items")), len(asked(server, "judge/item"))) == (4, 4)


async def test_a_checklist_is_asked_item_by_item_when_the_first_look_leaves_items_out(bench, server):
    changing(server, "judge/items", items=[{"item": 1, "holds": True}])
    dossier = await one_candidate(bench(), CHECKLIST)
    assert dossier.candidate.status == "ready"
    assert not any(answer.first_look for answer in (*dossier.answers, *(probe.answer for probe in dossier.probes)))


async def test_a_right_answer_that_a_checklist_marks_down_names_the_items(bench, server, world):
    def strict(call):
        return with_item_unmet(world, call, 1) if "(reworded" in call.text else world(call)

    server.responder = strict
    (fault,) = (await one_candidate(bench(NO_REVISIONS), CHECKLIST)).assessment.faults
    assert (fault.check, fault.basis, fault.field) == ("probe_reworded", "confirmed", "checklist")
    assert fault.message.endswith("It lost points on item 1.")
