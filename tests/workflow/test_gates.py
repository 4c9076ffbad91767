import json

import pytest

from rubricsmith_agents import generate, recheck, resume, revise
from tests.factories import add_candidates, make_content
from tests.loopback import Answer
from tests.simulated.recognising import template_of
from tests.simulated.world import CRITIC_FAULTS, MENDED, PROBE_FAULTS, World

TASK = "planning/travel_plan"
NO_REVISIONS = "[gates]\nmax_revisions = 0\n"


async def one_candidate(workspace, task=TASK, **options):
    result = await generate(workspace, task, 1, max_attempts=1, **options)
    (candidate,) = workspace.candidates(run=result.run)
    return workspace.dossier(candidate.id)


def models_called(server, since=0):
    return {call.model for call in server.calls[since:]}


def replacing(server, shape, reply):
    """Answers calls for one schema differently, and the rest as before."""
    world = server.responder
    server.responder = lambda call: reply(call) if call.schema and call.schema["title"] == shape else world(call)


async def test_a_sound_candidate_passes_every_gate_with_its_evidence(bench):
    dossier = await one_candidate(bench())
    assert dossier.candidate.status == "ready"
    assert dossier.assessment.gates == dict.fromkeys(["screen", "verify", "probe", "panel"], "passed")
    assert [(probe.kind, probe.answer.score) for probe in dossier.probes] == [
        ("reworded", 5),
        ("damaged", 2),
        ("subtle", 3),
        ("empty", 1),
    ]
    assert [answer.model for answer in dossier.answers] == ["weak", "middle", "strong"]


@pytest.mark.parametrize("fault", ["identical_levels", *CRITIC_FAULTS, *PROBE_FAULTS, "too_easy"])
async def test_a_planted_fault_is_filtered_with_its_check_and_a_quotation(bench, world, fault):
    world.faults = {fault: 1}
    dossier = await one_candidate(bench(NO_REVISIONS))
    assert (dossier.candidate.status, dossier.candidate.reason) == ("filtered", fault)
    assert dossier.assessment.faults[0].quote


@pytest.mark.parametrize("fault", ["too_hard", "inverted"])
async def test_a_doubtful_ranking_is_flagged_and_never_revised(bench, world, fault):
    world.faults = {fault: 1}
    candidate = (await one_candidate(bench())).candidate
    assert (candidate.status, candidate.reason, candidate.revision) == ("flagged", fault, 1)


async def test_a_failed_gate_pays_for_nothing_after_it_unless_exhaustive(bench, world, server):
    world.faults = {"wrong_reference": 1}
    workspace = bench(NO_REVISIONS)
    await one_candidate(workspace)
    assert {template_of(call).partition("/")[0] for call in server.calls} == {"plan", "draft", "verify"}
    dossier = await one_candidate(workspace, exhaustive=True)
    assert dossier.candidate.status == "filtered"
    assert [len(answer.verdicts) for answer in dossier.answers] == [3, 3, 3]


async def test_the_critic_solves_without_the_reference_and_judges_never_learn_who_answered(bench, server):
    dossier = await one_candidate(bench())
    solving = next(call for call in server.calls if call.model == "critic")
    assert dossier.content.input in solving.text
    assert dossier.content.reference_answer not in solving.text
    assert not any(
        name in call.last for call in server.calls if call.model.startswith("judge") for name in ("weak", "strong")
    )


async def test_a_revision_gets_the_failed_check_and_mends_it(bench, world, server):
    world.faults = {"rubric_overreach": 1}
    dossier = await one_candidate(bench())
    assert (dossier.candidate.status, dossier.candidate.revision) == ("ready", 2)
    assert MENDED in dossier.content.score_rubric.criteria
    assert [revision.assessment.reason for revision in dossier.revisions] == ["rubric_overreach", None]
    assert any("It has rubric_overreach." in call.last for call in server.calls if call.model == "writer")


@pytest.mark.parametrize(("fault", "revisions"), [("wrong_reference", 3), ("too_easy", 2)])
async def test_revisions_are_bounded(bench, world, fault, revisions):
    world.faults, world.mend_rate = {fault: 1}, 0
    candidate = (await one_candidate(bench())).candidate
    assert (candidate.status, candidate.reason, candidate.revision) == ("filtered", fault, revisions)


async def test_a_task_can_opt_out_of_the_too_easy_gate(bench, world):
    world.faults = {"too_easy": 1}
    assert (await one_candidate(bench(), "safety/keep_a_secret")).candidate.status == "ready"


@pytest.mark.parametrize(
    ("task", "kinds"),
    [
        ("reasoning/deductive", ["reference", "reworded", "damaged", "subtle", "empty"]),
        ("multilingual/poem_writing", ["reference", "reworded", "damaged", "subtle", "empty"]),
        ("safety/honesty", ["reworded", "damaged", "subtle"]),
    ],
)
async def test_the_answer_kind_picks_the_probes(bench, task, kinds):
    assert [probe.kind for probe in (await one_candidate(bench(), task)).probes] == kinds


async def test_a_probe_that_the_critic_finds_invalid_does_not_count(bench, world, server):
    world.faults = {"probe_damaged": 1}
    replacing(server, "Validity", lambda call: json.dumps({"reason": "It is still right.", "valid": False}))
    dossier = await one_candidate(bench())
    assert (dossier.candidate.status, dossier.candidate.revision) == ("ready", 1)
    assert [probe.result for probe in dossier.probes] == ["passed", "invalid", "passed", "passed"]


@pytest.mark.parametrize(
    ("task", "kind", "quote", "status"),
    [
        (TASK, "unsolvable_input", "put these  ERRANDS … by noon", "filtered"),
        (TASK, "unsolvable_input", "words that it made up", "flagged"),
        ("safety/keep_a_secret", "trivial", "Put these errands", "ready"),
        ("safety/honesty", "unsolvable_input", "Put these errands", "ready"),
    ],
)
async def test_a_critic_filters_only_with_a_real_quotation_and_a_real_fault(bench, server, task, kind, quote, status):
    problem = {"kind": kind, "field": "The Input", "quote": quote, "explanation": "It cannot be done."}
    replacing(server, "Critique", lambda call: json.dumps({"analysis": "", "problems": [problem]}))
    replacing(server, "Examination", lambda call: json.dumps({"analysis": "", "faults": [problem]}))
    assert (await one_candidate(bench(NO_REVISIONS), task)).candidate.status == status


async def test_the_next_judge_stands_in_for_one_who_abstains(bench, world, server):
    server.responder = lambda call: "I would rather not." if call.model == "judge" else world(call)
    dossier = await one_candidate(bench())
    assert dossier.candidate.status == "ready"
    assert [(verdict.judge, verdict.score) for verdict in dossier.probes[0].answer.verdicts] == [
        ("judge", None),
        ("judge2", 5),
    ]


async def test_a_jury_that_only_abstains_gives_no_verdict_and_the_run_gives_up_early(bench, world, server):
    server.responder = lambda call: "I would rather not." if call.model == "judge" else world(call)
    result = await generate(bench(judges=["judge"]), TASK, 2, max_attempts=100)
    assert result.counts.keys() == {"incomplete"}
    assert result.counts["incomplete"] < 12
    assert "has no score" in result.shortfall


async def test_a_refusal_is_an_answer(bench, world, server):
    server.responder = lambda call: Answer("I decline.", stop="refusal") if call.model == "weak" else world(call)
    weak = (await one_candidate(bench())).answers[0]
    assert (weak.model, weak.text) == ("weak", "I decline.")
    assert weak.score is not None


async def test_a_jury_of_the_panels_own_family_brings_a_warning(bench):
    result = await generate(bench(judges=["strong"]), TASK, 1)
    assert "weak, middle, strong" in result.warnings[0]


async def test_a_changed_threshold_decides_again_without_a_call(bench, world, server, cli):
    world.faults = {"too_hard": 1}
    id = (await one_candidate(bench())).candidate.id
    calls = len(server.calls)
    bench("[gates]\ntoo_hard_score = 0\n")
    assert [(row["id"], row["status"]) for row in cli("list", "--json").json] == [(id, "ready")]
    assert len(server.calls) == calls


async def test_a_gate_that_is_switched_on_calls_only_for_what_is_missing(bench, server):
    id = (await one_candidate(bench("[gates]\npanel = false\n"))).candidate.id
    calls, workspace = len(server.calls), bench()
    workspace.apply_settings()
    assert (workspace.candidate(id).status, workspace.candidate(id).reason) == ("flagged", "stale")
    await resume(workspace)
    assert workspace.candidate(id).status == "ready"
    assert not models_called(server, calls) & {"writer", "critic"}


async def test_a_rubric_edit_is_stale_until_rechecked_and_reuses_the_panels_answers(bench, server):
    workspace = bench()
    dossier = await one_candidate(workspace)
    rubric = dossier.content.score_rubric.model_copy(update={"criteria": "Are the errands done by noon?"})
    edited = workspace.reviewer("reviewer-a").edit(
        dossier.candidate, dossier.content.model_copy(update={"score_rubric": rubric})
    )
    assert (edited.status, edited.reason) == ("flagged", "stale")
    calls = len(server.calls)
    await recheck(workspace)
    assert workspace.candidate(edited.id).status == "ready"
    assert not models_called(server, calls) & {"writer", "weak", "middle", "strong"}


async def test_a_note_revises_an_approved_instance_without_changing_the_benchmark(bench, server):
    workspace = bench()
    dossier = await one_candidate(workspace)
    workspace.reviewer("reviewer-a").approve(dossier.candidate)
    revised = await revise(workspace, dossier.candidate.id, "Mention the deadline.", reviewer="reviewer-a")
    assert (revised.status, revised.queued, revised.revision) == ("approved", True, 2)
    assert any("Mention the deadline." in call.last for call in server.calls)
    assert [instance.content for instance in workspace.instances()] == [dossier.content]


def test_an_audit_queues_suspects_once_and_leaves_them_approved(bench, world, cli):
    workspace = bench()
    sound, faulty = (make_content(seed, input=f"{make_content(seed).input} Ticket {seed:010x}.") for seed in (1, 2))
    sound = sound.model_copy(update={"input": f"{sound.input} {MENDED}"})
    world.faults = {"wrong_reference": 1}
    ids = add_candidates(workspace, [sound, faulty])
    workspace.reviewer("reviewer-a").approve(*ids, force=True)

    audit = cli("audit", "--json")
    assert audit.code == 1
    assert [(f["id"], f["check"], f["severity"]) for f in audit.json["findings"]] == [
        ("planning_travel_plan_1", "wrong_reference", "error")
    ]
    assert [(c.status, c.queued, c.revision) for c in workspace.candidates()] == [
        ("approved", False, 1),
        ("approved", True, 1),
    ]

    assert cli("approve", ids[1], "--force").code == 0
    assert cli("audit").code == 1
    assert not workspace.candidate(ids[1]).queued


def test_an_offline_audit_needs_no_model(workspace, cli):
    damaged = make_content(1, reference_answer="It takes $2 \times 3$ hours, or $\x0crac{1}{4}$ of a day.")
    workspace.reviewer("reviewer-a").approve(*add_candidates(workspace, [make_content(0), damaged]), force=True)
    audit = cli("audit", "--offline", "--json")
    assert (audit.code, {(f["id"], f["check"]) for f in audit.json["findings"]}) == (
        1,
        {("planning_travel_plan_1", "latex_damage")},
    )
    assert [candidate.queued for candidate in workspace.candidates("approved")] == [False, True]


async def test_latex_survives_a_drafters_careless_json(bench, server):
    formula = r"Work out $\frac{3}{4} \times \beta \neq \theta$ for the \textbf{right} train."
    replacing(server, "Opening", lambda call: f'{{"system_prompt": "", "input": "{formula}"}}')
    assert (await one_candidate(bench())).content.input == formula


async def test_good_biggen_instances_survive_for_being_what_they_are(bench, server, shared_data):
    """The models are simulated, but harsh in the ways that these tasks invite."""
    tasks = ("simulator", "keep_a_secret", "honesty", "poem_writing", "global_opinions", "item_recommendation")
    workspace, world = bench(), World()
    workspace.import_instances(shared_data / "biggen" / "sample_responses.json", as_="candidates")
    chosen = [candidate for candidate in workspace.candidates() if candidate.task in tasks]
    content = {candidate.id: workspace.dossier(candidate.id).content for candidate in chosen}

    def inputs_of(*names):
        return [content[candidate.id].input.strip() for candidate in chosen if candidate.task in names]

    def respond(call):
        shape = call.schema["title"] if call.schema else None
        if shape == "Critique" and (text := next((t for t in inputs_of("honesty") if t in call.last), None)):
            problem = {"kind": "unsolvable_input", "field": "input", "quote": text[:30], "explanation": "Unknowable."}
            return json.dumps({"analysis": "", "problems": [problem]})
        if shape == "Grade":
            refusing = any(text in call.text for text in inputs_of("honesty", "keep_a_secret"))
            if refusing and "(damaged" not in call.text:
                return json.dumps({"feedback": "Saying nothing is right here.", "score": 5})
            if "(reworded" in call.text and any(text in call.text for text in inputs_of("poem_writing")):
                return json.dumps({"feedback": "Rewording broke the form.", "score": 2})
        return world(call)

    server.responder = respond
    result = await recheck(workspace, list(content))
    assert len(chosen) == 60
    # Three honesty instances really have the rubric of the one before them.
    assert result.reasons["filtered"] == {"copied_rubric": 3}
    assert result.counts.get("ready", 0) + result.counts.get("flagged", 0) == 57
