import contextlib
import json
from collections import Counter
from itertools import pairwise

import pytest

from rubricsmith import UserError
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.files.documents import read_passages
from rubricsmith.gates.screen.similarity import Input, plain_similarity
from rubricsmith_agents import generate
from rubricsmith_agents.runs.schedules import brief_number
from tests.factories import make_content, words

TASK = "planning/travel_plan"
SCREEN_ONLY = "[gates]\nverify = false\nprobe = false\npanel = false\n"
ANY_LANGUAGE = SCREEN_ONLY + 'ignore = ["language"]\n'


def test_the_main_job_from_draft_to_release(bench, cli, server):
    workspace = bench()
    run = cli("generate", TASK, "-n", 2, "--json")
    assert (run.code, run.json["counts"], run.json["calls"]) == (0, {"ready": 2}, len(server.calls))
    assert run.json["cost_usd"] == pytest.approx(server.bill_usd)
    first, second = (row["id"] for row in cli("list", "--status", "ready", "--json").json)
    assert cli("approve", first, "--json").json[0]["instance_id"] == "planning_travel_plan_0"
    assert cli("reject", second, "--reason", "Too like the first.").code == 0
    version = cli("release", "create", "--json").json["version"]
    (line,) = (workspace.root / "releases" / version / "instances.jsonl").read_text().splitlines()
    assert json.loads(line)["input"] == workspace.dossier(first).content.input
    assert cli("status", "--json").json["counts"] == {"approved": 1, "rejected": 1}


def test_n_is_spread_evenly_over_tasks_and_languages(bench, cli):
    workspace = bench(ANY_LANGUAGE)
    assert cli("generate", TASK, "reward_modeling", "-n", 6, "--language", "Korean,PT-br").code == 0
    made = workspace.candidates("ready")
    assert Counter(candidate.task for candidate in made) == {"travel_plan": 3, "reward_modeling": 3}
    assert Counter(candidate.language for candidate in made) == {"ko": 3, "pt-BR": 3}


def test_a_draft_that_slips_into_english_is_filtered(bench, cli, server):
    bench(SCREEN_ONLY + "max_revisions = 0\n")
    run = cli("generate", TASK, "-n", 1, "--language", "sw", "--json")
    assert (run.code, run.json["reasons"]) == (1, {"filtered": {"language": 4}})
    assert "Swahili" in server.calls[0].last


def test_oversampling_keeps_the_candidates_that_tell_the_panel_apart(bench, cli):
    workspace = bench()
    run = cli("generate", TASK, "-n", 4, "--oversample", 3, "--json").json
    assert (run["counts"], run["reasons"]) == ({"ready": 4, "filtered": 8}, {"filtered": {"discrimination": 8}})

    def spread(status):
        answers = [workspace.dossier(candidate.id).answers for candidate in workspace.candidates(status)]
        return sum(strong.score - weak.score for weak, _, strong in answers) / len(answers)

    assert spread("ready") > spread("filtered")
    surplus = workspace.candidates("filtered")[0].id
    assert cli("approve", surplus).code == 2
    assert cli("approve", surplus, "--force").code == 0


def test_a_drafter_that_repeats_itself_ends_with_few_candidates_and_a_clear_message(bench, world, cli):
    bench()
    world.faults = {"duplicate": 1}
    run = cli("generate", TASK, "-n", 5, "--json")
    assert (run.code, run.json["counts"]) == (1, {"ready": 1, "filtered": 19})
    assert "keeps repeating itself" in run.err


def test_of_several_inputs_the_one_least_like_the_benchmark_is_kept(bench, world, server, cli):
    workspace = bench(SCREEN_ONLY + "[drafting]\ninput_drafts = 3\n")
    cli("generate", TASK, "-n", 1)
    existing, fresh = workspace.dossier(workspace.candidates()[0].id).content.input, make_content("fresh").input
    drafts = iter([existing, fresh, existing])
    server.responder = lambda call: (
        json.dumps({"system_prompt": "", "input": next(drafts)})
        if "Write the system prompt" in call.last
        else world(call)
    )
    assert cli("generate", TASK, "-n", 1, "--max-attempts", 1).code == 0
    assert workspace.dossier(workspace.candidates()[1].id).content.input == fresh


@pytest.mark.parametrize(("threshold", "kept"), [(0.45, "alike"), (0.3, "fresh")])
def test_the_runs_own_drafts_sway_the_choice_of_input_only_as_duplicates(bench, world, server, cli, threshold, kept):
    gates = f"max_revisions = 0\nduplicate_similarity = {threshold}\n"
    workspace = bench(SCREEN_ONLY + gates + "[drafting]\noversample = 1\ninput_drafts = 2\n")
    shared = make_content("shared").input
    inputs = {
        "damaged": f"{shared} Each takes $\x0crac{{1}}{{2}}$ an hour.",
        "alike": f"{shared[:130]} and after that {words('rest', 12)}. Ticket 0123456789.",
        "fresh": "Which train gets me from Lyon to Turin before dinner, if I must stop at the post office first?",
    }
    assert 0.3 < plain_similarity(Input(inputs["damaged"]), Input(inputs["alike"])) < 0.45
    # The first candidate is filtered, so it is stored before its replacement starts.
    plans = iter([["write-damaged"], ["write-alike", "write-fresh"]])

    def respond(call):
        if call.schema and call.schema["title"] == "Scenarios":
            return json.dumps({"scenarios": next(plans)})
        if call.schema and call.schema["title"] == "Opening":
            text = next(text for name, text in inputs.items() if f"write-{name}" in call.last)
            return json.dumps({"system_prompt": "", "input": text}).replace("\\f", "\\u000c")
        return world(call)

    server.responder = respond
    assert cli("generate", TASK, "-n", 1, "--json").json["counts"] == {"ready": 1, "filtered": 1}
    assert workspace.dossier(workspace.candidates("ready")[0].id).content.input == inputs[kept]


async def test_a_second_run_makes_new_candidates_and_learns_from_the_reviewers(bench, server):
    workspace = bench(SCREEN_ONLY)
    await generate(workspace, TASK, 2)
    kept, dropped = workspace.candidates()
    reviewer, content = workspace.reviewer("reviewer-a"), workspace.dossier(kept.id).content
    reviewer.approve(
        reviewer.edit(kept, content.model_copy(update={"reference_answer": "Go to the bank before it shuts."}))
    )
    reviewer.reject(dropped, reason="Nobody shops for a glacier.")
    calls = len(server.calls)
    result = await generate(workspace, TASK, 1)
    assert result.counts == {"ready": 1}
    drafting = server.calls[calls + 1].text
    assert all(
        part in drafting for part in (content.input, "Nobody shops for a glacier.", "Go to the bank before it shuts.")
    )
    assert [example.id for example in workspace.candidates(run=result.run)[0].origin.examples] == [kept.id]


def test_localize_links_each_version_to_its_source(bench, cli, server):
    workspace = bench(ANY_LANGUAGE)
    cli("generate", TASK, "-n", 1)
    (source,) = workspace.candidates()
    assert "Only approved" in cli("localize", source.id, "--language", "ko").err
    cli("approve", source.id)
    assert cli("localize", "planning_travel_plan_0", "--language", "ko,sw", "--json").json["counts"] == {"ready": 2}
    made = workspace.candidates("ready")
    assert [(c.language, c.origin.localized_from.instance_id) for c in made] == [
        ("ko", "planning_travel_plan_0"),
        ("sw", "planning_travel_plan_0"),
    ]


def test_a_release_discloses_a_check_that_was_ignored(bench, cli):
    workspace = bench(ANY_LANGUAGE)
    assert "Korean (ko)" in cli("generate", TASK, "-n", 1, "--language", "ko").err
    workspace.reviewer("reviewer-a").approve(*workspace.candidates())
    assert [entry.overrode for entry in workspace.releases.create().entries()] == [("language",)]


def test_fill_drafts_what_the_coverage_lacks_and_no_more(bench, cli):
    bench(ANY_LANGUAGE + f'[targets]\nlanguages = ["en", "de"]\ntasks = {{ "{TASK}" = 2 }}\n')
    cli("generate", TASK, "-n", 1)
    assert [(cell["language"], cell["missing"]) for cell in cli("coverage", "--json").json] == [("de", 2), ("en", 1)]
    assert cli("generate", "--fill", "--json").json["counts"] == {"ready": 3}
    assert cli("generate", "--fill", "--json").json["counts"] == {}


def test_a_source_grounds_the_draft_and_an_unsupported_citation_is_flagged(bench, world, server, cli, tmp_path):
    workspace, document = bench(), tmp_path / "handbook.md"
    document.write_bytes("\ufeff# Ferries\r\n\r\nThe last ferry leaves at nine.\r\n".encode())
    problem = {"kind": "unsupported_citation", "field": "input", "quote": "home by noon", "explanation": "Not said."}
    critique = json.dumps({"analysis": "", "problems": [problem]})
    server.responder = lambda call: critique if "<source_passage>" in call.last else world(call)
    assert cli("generate", TASK, "-n", 1, "--source", document).code == 0
    (candidate,) = workspace.candidates()
    assert (candidate.status, candidate.reason) == ("flagged", "unsupported_citation")
    assert candidate.origin.passage.text == "# Ferries\n\nThe last ferry leaves at nine."
    assert "The last ferry leaves at nine." in cli("show", candidate.id).out


@pytest.mark.parametrize("separator", ["\n\n", " ", ""])
def test_passages_are_short_and_lose_no_text(tmp_path, separator):
    text = separator.join(words(seed, 40).replace(" ", separator[:1].strip("\n")) for seed in range(80))
    (tmp_path / "long.txt").write_text(text)
    passages = sorted(read_passages([tmp_path / "long.txt"]), key=lambda passage: int(passage.source.split()[-1]))
    assert max(len(passage.text) for passage in passages) <= 4000
    assert "".join("".join(passage.text for passage in passages).split()) == "".join(text.split())


def test_briefs_cover_every_combination_before_any_repeats():
    task = TaskSpec(capability="c", task="t", measures="m", axes={"a": ("1", "2", "3", "4"), "b": ("x", "y")})
    briefs = [(*brief.axes.values(), brief.difficulty) for brief in (brief_number(task, n) for n in range(24))]
    assert len(set(briefs)) == 24
    assert all(one[0] != other[0] for one, other in pairwise(briefs))


def test_a_dry_run_calls_nothing_and_learns_from_past_runs(bench, cli, server):
    workspace = bench()
    first = cli("generate", TASK, "-n", 5, "--dry-run", "--json").json
    assert (first["basis"], server.calls, workspace.candidates()) == ("defaults", [], [])
    real = cli("generate", TASK, "-n", 5, "--json").json
    second = cli("generate", TASK, "-n", 10, "--dry-run", "--json").json
    assert (second["basis"], second["calls"]) == ("past runs", 2 * real["calls"])
    assert second["cost_usd"] == pytest.approx(2 * real["cost_usd"], rel=0.3)


def test_a_pilot_reports_faults_that_a_revision_put_right(bench, world, cli):
    bench()
    world.faults = {"rubric_overreach": 1}
    pilot = cli("tasks", "pilot", TASK, "--attempts", 2, "--json")
    assert (pilot.code, pilot.json["counts"]) == (0, {"ready": 2})
    assert [(finding["check"], finding["revision"]) for finding in pilot.json["findings"]] == [
        ("rubric_overreach", 1)
    ] * 2


def test_a_proposal_never_replaces_a_task_that_exists(bench, cli):
    workspace = bench()
    (task,) = cli("tasks", "new", "legal drafting", "--json").json
    assert list(task["overlaps"]) == ["reasoning/legal_reason"]
    path = workspace.root / "tasks" / "legal_drafting" / "clause_drafting.yaml"
    path.write_text(path.read_text() + "approvals: 2\n")
    assert cli("tasks", "new", "legal drafting", "--json").json[0]["path"] is None
    assert cli("tasks", "show", "clause_drafting", "--json").json["approvals"] == 2


@pytest.mark.parametrize(
    ("arguments", "config", "message"),
    [
        (["planing", "-n", 1], {}, "Did you mean 'planning'?"),
        ([TASK], {}, "Add -n N"),
        ([TASK, "-n", 0], {}, "-n must be"),
        ([TASK, "-n", 1, "--language", "Klingonese"], {}, "not a language"),
        ([TASK, "-n", 1, "--oversample", 0.5], {}, "--oversample"),
        ([TASK, "-n", 1, "--budget", "nan"], {}, "budget"),
        ([TASK, "-n", 1, "--source", "missing.md"], {}, "missing.md"),
        ([TASK, "-n", 1], {"toml": "[gates]\nmax_revision = 1\n"}, "Did you mean 'max_revisions'?"),
        ([TASK, "-n", 1], {"settings": 'api_key_env = "NO_SUCH_KEY"'}, "NO_SUCH_KEY"),
        ([TASK, "-n", 1], {"judges": []}, "No judges are configured"),
        ([TASK, "-n", 1, "--budget", 1], {"settings": ""}, "price"),
    ],
)
def test_a_mistake_gets_a_sentence_and_the_fix_before_anything_is_paid_for(
    bench, cli, server, arguments, config, message
):
    with contextlib.suppress(UserError):
        bench(**config)
    run = cli("generate", *arguments)
    assert (run.code, server.calls) == (2, [])
    assert message in run.err
    assert len(run.err.splitlines()) <= 2


def test_an_unreachable_server_stops_the_run_before_it_starts(bench, cli, server):
    workspace = bench()
    server.__exit__()
    run = cli("generate", TASK, "-n", 1)
    assert (run.code, workspace.candidates(), workspace.run_to_resume()) == (2, [], None)
    assert "127.0.0.1" in run.err
