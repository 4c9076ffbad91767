"""What keeps a run cheap, and what a dry run says of it."""

import json

import pytest

from rubricsmith.models import batching
from rubricsmith_agents import generate, recheck
from tests.simulated.lifelike import ABILITIES, LifelikeWorld, VendorServer
from tests.simulated.recognising import template_of
from tests.simulated.world import MENDED
from tests.workflow.test_gates import NO_REVISIONS, TASK, models_called, one_candidate

QUICK = 'quick_judges = ["weak", "middle"]\n'
JURY = {"judge", "judge2", "judge3"}


def judges_called(server, since=0):
    return {call.model for call in server.calls[since:] if template_of(call) == "judge/rubric"}


def quick_judges_say(server, world, reply):
    def respond(call):
        return reply(call) if template_of(call) == "judge/rubric" and call.model not in JURY else world(call)

    server.responder = respond


@pytest.fixture
def _clear_panel(world):
    world.abilities = {"weak": -9, "middle": 9, "strong": 9}


@pytest.mark.usefixtures("_clear_panel")
async def test_quick_judges_pass_a_clear_case_and_are_named_as_its_judges(bench, server):
    dossier = await one_candidate(bench(QUICK))
    assert (dossier.candidate.status, judges_called(server)) == ("ready", {"weak", "middle"})
    assert dossier.assessment.models["judges"] == ("compatible:weak", "compatible:middle")
    assert [answer.score for answer in dossier.answers] == [1, 5, 5]


@pytest.mark.parametrize(
    "fault", ["probe_reworded", "probe_damaged", "probe_empty", "too_easy", "too_hard", "inverted"]
)
async def test_a_fault_that_quick_judges_see_is_the_jurys_to_find(bench, world, fault):
    world.faults = {fault: 1}
    dossier = await one_candidate(bench(QUICK + NO_REVISIONS))
    assert [finding.check for finding in dossier.assessment.faults] == [fault]
    deciding = [probe.answer for probe in dossier.probes if probe.result == "failed"] or dossier.answers
    assert {verdict.judge for answer in deciding for verdict in answer.verdicts} <= JURY


@pytest.mark.parametrize(
    "reply",
    [
        lambda call: json.dumps({"feedback": "Poor.", "score": 1}),
        lambda call: json.dumps({"feedback": "Fine.", "score": 5}),
        lambda call: json.dumps({"feedback": "Well.", "score": 1 if call.model == "weak" else 5}),
        lambda call: "I would rather not say.",
    ],
    ids=["harsh", "lenient", "split", "silent"],
)
async def test_poor_quick_judges_neither_fail_nor_flag_a_sound_candidate(bench, server, world, reply):
    quick_judges_say(server, world, reply)
    dossier = await one_candidate(bench(QUICK))
    assert (dossier.candidate.status, len(dossier.revisions)) == ("ready", 1)
    assert MENDED not in dossier.content.model_dump_json()


async def test_a_damaged_answer_before_the_jury_is_held_against_the_jurys_own_mark(bench, server, world):
    def fours_from_the_jury(call):
        is_four = "(damaged" in call.text or ("(reworded" in call.text and call.model in JURY)
        is_verdict = template_of(call) == "judge/rubric"
        return json.dumps({"feedback": "Good.", "score": 4}) if is_verdict and is_four else world(call)

    server.responder = fours_from_the_jury
    (fault,) = (await one_candidate(bench(QUICK + NO_REVISIONS))).assessment.faults
    assert (fault.check, "should score below 4" in fault.message) == ("probe_damaged", True)


async def test_adding_quick_judges_keeps_the_jurys_evidence(bench, server):
    before = await one_candidate(bench())
    workspace, calls = bench(QUICK), len(server.calls)
    workspace.apply_settings()
    await recheck(workspace, before.candidate.id)
    after = workspace.dossier(before.candidate.id)
    assert (after.candidate.status, after.answers, models_called(server, calls)) == ("ready", before.answers, set())


@pytest.mark.usefixtures("_clear_panel")
async def test_an_exhaustive_recheck_puts_the_jury_in_the_quick_judges_place(bench, server):
    workspace = bench(QUICK)
    id, calls = (await one_candidate(workspace)).candidate.id, len(server.calls)
    await recheck(workspace, id, exhaustive=True)
    dossier = workspace.dossier(id)
    shown = (*dossier.answers, *(probe.answer for probe in dossier.probes))
    assert judges_called(server, calls) == {verdict.judge for answer in shown for verdict in answer.verdicts} == JURY


async def test_no_second_input_is_written_when_the_first_is_unlike_the_benchmark(bench, server):
    await generate(bench("[drafting]\ninput_drafts = 3\n"), TASK, 1)
    assert [template_of(call) for call in server.calls].count("draft/input") == 1


@pytest.fixture
def vendors(tmp_path, cli):
    """A workspace from the `mixed` preset, whose models answer at realistic lengths."""
    with VendorServer(LifelikeWorld(abilities=ABILITIES, answer_noise=0.5, judge_noise=0.5)) as server:
        (tmp_path / "bench").mkdir()
        cli("init", "--preset", "mixed")
        config = tmp_path / "bench" / "rubricsmith.toml"
        config.write_text(server.configure(config.read_text()))
        yield server


@pytest.mark.parametrize("task", [TASK, "instruction_following/semantic_constraint", "reasoning/high_school_mwp"])
def test_a_dry_run_foresees_a_simulated_run(vendors, cli, task):
    command = ("generate", task, "-n", 4, "--max-attempts", 4, "--json")
    expected, run = cli(*command, "--dry-run").json, cli(*command).json
    assert expected["low_usd"] < vendors.bill_usd < expected["high_usd"]
    # The estimate allows for revisions and counts on no cache, and this world has no faulty draft.
    assert run["cost_usd"] < expected["cost_usd"] < 1.5 * run["cost_usd"]
    assert expected["calls"] == pytest.approx(run["calls"], rel=0.25)


def test_a_dry_run_counts_the_language_reasoning_and_batches(vendors, cli, tmp_path):
    def dry_run(*options):
        return cli("generate", TASK, "-n", 10, "--dry-run", "--json", *options).json

    english, german, thai = (dry_run("--language", language) for language in ("en", "de", "th"))
    assert english["cost_usd"] < german["cost_usd"] < thai["cost_usd"]
    assert dry_run("--batch")["cost_usd"] == pytest.approx(english["cost_usd"] / 2)
    assert "of them reasoning" in cli("generate", TASK, "-n", 10, "--dry-run").out
    config = tmp_path / "bench" / "rubricsmith.toml"
    config.write_text(config.read_text().replace('"low"', '"high"'))
    assert dry_run()["reasoning_tokens"] > 3 * english["reasoning_tokens"] > 0


def test_generate_and_audit_send_every_call_in_a_batch(vendors, cli, monkeypatch):
    monkeypatch.setattr(batching, "QUIET_SECONDS", 0.03)
    run = cli("generate", TASK, "-n", 3, "--batch", "--json").json
    assert run["counts"].get("ready", 0) + run["counts"].get("flagged", 0) == 3
    assert run["cost_usd"] == pytest.approx(vendors.bill_usd)
    cli("approve", cli("list", "--status", "ready", "--json").json[0]["id"], "--reviewer", "ana")
    assert cli("audit", "--exhaustive", "--batch", "--json").json["calls"] > 0
    assert all(call.batched for call in vendors.calls)
    assert len(vendors.batches.submitted) < len(vendors.calls)
    assert "Leave --ray out" in cli("audit", "--batch", "--ray", "local").err
