"""Starting from a person's questions, or from logs."""

import csv
import json
import random

import pytest

from rubricsmith.importing import read_log
from tests.factories import words
from tests.simulated.recognising import template_of

COMPLETE = ("--as", "candidates", "--complete")
SCREEN_ONLY = "[gates]\nverify = false\nprobe = false\npanel = false\n"
SUBJECTS = {
    "refund": "Can I get a refund for the {} that I returned, and when will the money reach my bank?",
    "router": "My router drops the wifi signal whenever the {} is switched on. Which channel should it use?",
    "bread": "How long should bread dough rise before I bake it with {} in a hot oven?",
}
PRIVATE = ("maria.keller@post.test", "415-555-0132", "4111 1111 1111 1111", "48291057", "ghp_" + "aB3dE6gH9jK2mN5pQ8sT")


def write_sheet(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("Question", "Answer", "Notes"), *rows])
    return path


def write_log(path, subjects, each, extra=lambda number: {}):
    with path.open("w") as file:
        for number in range(each * len(subjects)):
            question = SUBJECTS[subjects[number % len(subjects)]].format(words(f"{path.name}{number}", 2))
            messages = [{"role": "user", "content": question}, {"role": "assistant", "content": "I cannot say."}]
            print(json.dumps({"messages": messages, **extra(number)}), file=file)
    return path


def contents(workspace):
    return [workspace.dossier(candidate.id).content for candidate in workspace.candidates()]


def test_thirty_rows_reach_review_with_every_given_cell_unchanged(bench, cli, server, world, tmp_path):
    workspace = bench()
    problem = {
        "kind": "wrong_reference",
        "field": "reference_answer",
        "quote": "costs 70 euros",
        "explanation": "It is 68.",
        "effect": "right_answer_loses",
        "consequence": "The right price loses.",
        "trial_answer": "68",
        "fix": [{"old": "70", "new": "68"}],
    }
    critique = json.dumps({"analysis": "", "problems": [problem]})
    server.responder = lambda call: (
        critique if template_of(call) == "verify/critique" and "70 euros" in call.last else world(call)
    )
    rows = [
        (
            f" {SUBJECTS['refund' if n % 2 else 'router'].format(words(n, 1))}\n“Thanks”\u00a0",
            ("", f"Within {n} days.  ", "Yes, and it takes as long as your bank needs, which is most often a week.")[
                n % 3
            ],
            "must mention the deadline" if n % 10 == 1 else "",
        )
        for n in range(30)
    ]
    rows[5] = (SUBJECTS["refund"].format("lamp at 80 euros less 15%"), "It costs 70 euros.", "")
    sheet = write_sheet(tmp_path / "experts.csv", rows)
    assert cli("import", sheet, *COMPLETE, "--dry-run", "--json").json["attempts"] == 30
    assert not server.calls
    assert not workspace.candidates()

    result = cli("import", sheet, *COMPLETE, "--json").json
    assert (result["imported"], result["shortfall"], len(result["new_tasks"]) > 1) == (30, None, True)
    assert all(candidate.queued for candidate in workspace.candidates())
    findings = [workspace.dossier(candidate.id).assessment.findings for candidate in workspace.candidates()]
    assert sum(any(finding.check == "duplicate" for finding in own) for own in findings) > 10
    for (question, answer, _), content in zip(rows, contents(workspace), strict=True):
        assert (content.input, content.reference_answer) == (question, answer or content.reference_answer)
        assert content.score_rubric
    asked = [(template_of(call), call.last) for call in server.calls]
    assert sum(template == "draft/reference" for template, _ in asked) == 10
    assert sum(template == "draft/rubric" and "mention the deadline" in text for template, text in asked) == 3
    tasks = [candidate.task for candidate in workspace.candidates()]
    assert not set(tasks[::2]) & set(tasks[1::2])

    wrong = workspace.candidates()[5]
    assert "wrong_reference" in [finding.check for finding in workspace.dossier(wrong.id).assessment.faults]
    assert cli("fix", wrong.id, "--reviewer", "a").code == 0
    assert workspace.dossier(wrong.id).content.reference_answer == "It costs 68 euros."

    write_sheet(sheet, [*rows, (SUBJECTS["refund"].format("kettle"), "", "")])
    again = cli("import", sheet, *COMPLETE, "--json").json
    assert (again["imported"], again["unchanged"], again["new_tasks"]) == (1, 30, [])
    assert workspace.candidates()[-1].task in tasks[1::2]


def test_a_revision_changes_only_what_a_model_wrote_and_the_card_says_who_wrote_what(
    bench, cli, server, world, tmp_path
):
    workspace = bench(SCREEN_ONLY)
    world.faults = {"identical_levels": 1}

    def meddle(call):
        if template_of(call) != "revise/instance":
            return world(call)
        return json.dumps(
            json.loads(world(call)) | {"input": "Another question?", "reference_answer": "Another answer."}
        )

    server.responder = meddle
    row = (SUBJECTS["bread"].format("olives"), "About two hours.", "")
    cli("import", write_sheet(tmp_path / "q.csv", [row]), *COMPLETE)
    (candidate,) = workspace.candidates()
    shown = cli("show", candidate.id, "--json").json
    assert (shown["revision"], shown["input"], shown["reference_answer"]) == (2, *row[:2]), shown["findings"]
    assert shown["written_by"] == {
        "input": "person",
        "reference_answer": "person",
        "score_rubric": "model",
        "checklist": "model",
    }
    assert "a person input, reference answer" in " ".join(cli("show", candidate.id).out.split())

    reviewer, content = workspace.reviewer("a"), contents(workspace)[0]
    rubric = content.score_rubric.model_copy(update={"criteria": "Does it give the time?"})
    reviewer.edit(candidate.id, content.model_copy(update={"score_rubric": rubric}))
    reviewer.approve(candidate.id, force=True)
    card = (workspace.releases.create().path / "README.md").read_text()
    assert "| `reference_answer` | 1 | 0 | 0 |\n| `score_rubric` | 0 | 0 | 1 |\n| `checklist` | 0 | 1 | 0 |" in card


def test_private_questions_name_no_task_and_stay_private(bench, cli, tmp_path):
    workspace = bench(SCREEN_ONLY)
    sheet = write_sheet(tmp_path / "q.csv", [(SUBJECTS["bread"].format("salt"), "", "")])
    assert cli("import", sheet, *COMPLETE, "--private-split", "--json").json["new_tasks"] == ["imported/q"]
    assert [(each.queued, each.private) for each in workspace.candidates()] == [(True, True)]


def test_a_run_stopped_by_its_budget_resumes(bench, cli, tmp_path):
    workspace = bench()
    sheet = write_sheet(tmp_path / "q.csv", [(text.format("salt"), "", "") for text in SUBJECTS.values()])
    stopped = cli("import", sheet, *COMPLETE, "--budget", 0.001, "--json")
    assert (stopped.code, stopped.json["imported"]) == (1, 3)
    assert stopped.json["cost_usd"] <= 0.001
    assert cli("resume", "--budget", 5).code == 0
    assert [candidate.queued for candidate in workspace.candidates()] == [True] * 3


def test_rows_that_came_in_unfinished_are_completed_in_place(bench, cli, tmp_path):
    workspace = bench(SCREEN_ONLY)
    sheet = write_sheet(
        tmp_path / "q.csv", [(SUBJECTS["bread"].format("salt"), "", ""), ("What is 6 times 7?", "42", "")]
    )
    assert "--complete" in cli("import", sheet, "--as", "candidates").err
    assert cli("import", sheet, *COMPLETE, "--json").json["unchanged"] == 2
    assert [(each.queued, each.capability) for each in workspace.candidates()] == [(True, "q")] * 2


def test_mt_bench_completes_as_conversations(bench, cli, shared_data):
    workspace, source = bench(SCREEN_ONLY), shared_data / "shapes" / "mtbench_question.jsonl"
    assert cli("import", source, *COMPLETE).code == 0
    for line, content in zip(source.read_text().splitlines(), contents(workspace), strict=True):
        row = json.loads(line)
        assert [content.input, content.follow_ups[0].input] == row["turns"]
        assert all(content.references)
        assert all(
            given in ("", held) for given, held in zip(row.get("reference", ()), content.references, strict=False)
        )


@pytest.mark.parametrize(
    "command", [("import", "{}", *COMPLETE), ("generate", "travel_plan", "-n", "2", "--like", "{}")]
)
def test_neither_a_server_nor_the_workspace_sees_a_logs_personal_data(bench, cli, server, tmp_path, command):
    embedder = f'embedder = "e"\n[models.e]\nprovider = "compatible"\nmodel = "e"\nbase_url = "{server.url}"\n'
    workspace = bench(embedder)
    email, phone, card, account, key = PRIVATE
    (logs := tmp_path / "logs").mkdir()
    for number, subject in enumerate(SUBJECTS.values()):
        turns = [
            f"I am {email}, on {phone}. Account number {account}.",
            f"Is {account} the one?",
            f"{subject} {card} {key}",
        ]
        messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(turns)]
        row = {
            "id": f"{number}{email}",
            "user": email,
            "messages": messages,
            "feedback": {"rating": "down", "comment": f"Ring {phone}"},
        }
        (logs / f"{number}.json").write_text(json.dumps(row))
    outcome = cli(*(part.format(logs) for part in command), "--json")
    assert outcome.json["log"]["personal_data"] == dict.fromkeys(("email", "phone", "account", "card", "key"), 1)
    assert "email 1" in outcome.err
    workspace.close()
    sent = "".join(json.dumps(call.body) for call in server.calls).encode()
    stored = b"".join(path.read_bytes() for path in workspace.root.rglob("*") if path.is_file())
    assert b"person1@example.com" in sent
    assert b"person1@example.com" in stored
    assert not [value for value in PRIVATE if value.encode() in sent + stored]


def test_scrubbing_can_be_turned_off_and_the_screen_then_flags(bench, cli, tmp_path):
    workspace = bench(SCREEN_ONLY)
    (tmp_path / "log.csv").write_text(f"session_id,prompt,response\n1,Please write to {PRIVATE[0]} about it.,No.\n")
    assert "row 2 looks like a logged conversation with personal data" in cli("import", tmp_path / "log.csv").err
    cli("import", tmp_path / "log.csv", *COMPLETE, "--keep-personal-data")
    assert [(PRIVATE[0] in each.title, each.reason) for each in workspace.candidates()] == [(True, "personal_data")]


@pytest.mark.parametrize(
    ("bad", "good"), [({"rating": 1}, {"rating": 5}), ({"thumbs_down": True}, {}), ({"feedback": "👎"}, {})]
)
def test_a_sample_covers_the_topics_and_favours_bad_feedback(bench, cli, tmp_path, bad, good):
    bench()
    log = write_log(tmp_path / "log.jsonl", list(SUBJECTS), 100, lambda number: bad if number % 10 == 0 else good)
    report = cli("import", log, *COMPLETE, "--sample", 9, "--dry-run", "--json").json["log"]
    assert (report["conversations"], report["chosen"]) == (300, 9)
    assert report["bad_feedback"] >= 6


def test_a_small_topic_is_in_the_sample_and_a_copy_of_the_log_is_filtered(bench, cli, server, world, tmp_path):
    workspace = bench(SCREEN_ONLY)
    log = write_log(tmp_path / "log.jsonl", ["refund"] * 12 + ["router"] * 7 + ["bread"], 5)

    def copy_the_bread(call):
        logged = call.last.partition("<logged_conversation>")[2].partition("</")[0]
        if template_of(call) == "draft/input" and "bread" in logged:
            return json.dumps(json.loads(world(call)) | {"input": f"Hello!{logged.partition('user:')[2]}"})
        return world(call)

    server.responder = copy_the_bread
    cli("generate", "travel_plan", "-n", 4, "--like", log)
    assert {each.reason for each in workspace.candidates() if "bread" in each.origin.like} == {"copied_log"}
    assert len(workspace.candidates("ready")) == 4


def test_coverage_names_the_topic_that_the_benchmark_lacks(workspace, cli, tmp_path):
    dice = random.Random(0)
    rows = [(SUBJECTS[name].format(words(dice.random(), 2)), "42", "") for name in ("refund", "router") * 20]
    assert cli("import", write_sheet(tmp_path / "q.csv", rows)).code == 0
    alike = cli("coverage", "--like", write_log(tmp_path / "a.jsonl", ["refund", "router"], 30), "--json").json
    wider = cli("coverage", "--like", write_log(tmp_path / "b.jsonl", list(SUBJECTS), 20), "--json").json
    assert (alike["material_size"], alike["benchmark_size"], alike["missing"]) == (60, 40, [])
    assert alike["score"] > alike["best"] - 0.15 > wider["score"] + 0.15
    assert all("bread" in example for example in wider["missing"][0]["examples"])
    assert "33% of the material, 0% of the benchmark" in cli("coverage", "--like", tmp_path / "b.jsonl").out


TURNS = [("user", "Is it ready?"), ("assistant", "Not yet."), ("user", "When, then?"), ("assistant", "Soon.")]
MESSAGES = [{"role": role, "content": text} for role, text in TURNS]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("one.json", json.dumps({"title": "A chat", "messages": MESSAGES}, indent=2)),
        ("list.json", json.dumps(MESSAGES)),
        ("calls.jsonl", json.dumps({"request": {"model": "m", "messages": MESSAGES[:3]}, "response": {"choices": []}})),
        ("rows.csv", "Conversation ID,Role,Message\n" + "".join(f'7,{role},"{text}"\n' for role, text in TURNS)),
    ],
)
def test_a_conversation_is_read_in_the_layouts_that_logs_have(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    (row,) = read_log([tmp_path]).pool
    assert row.is_logged
    assert ([turn.content for turn in row.content.history], row.content.input) == (
        ["Is it ready?", "Not yet."],
        "When, then?",
    )


def test_a_conversation_without_a_reference_does_not_make_a_sheet_a_log(bench, cli, tmp_path):
    def sheet(**more):
        bare = {"messages": [{"role": "user", "content": SUBJECTS["bread"].format("seeds")}], "notes": "say an hour"}
        written = {"question": SUBJECTS["router"].format("oven"), "reference": "Move it to channel 11."}
        (path := tmp_path / "sheet.jsonl").write_text(f"{json.dumps(bare | more)}\n{json.dumps(written)}")
        return cli("import", path, *COMPLETE, "--task", "home/help")

    workspace = bench(SCREEN_ONLY)
    for refused in (sheet(session_id="s1"), sheet(notes=f"Ask {PRIVATE[0]}")):
        assert (refused.code, "--sample" in refused.err) == (2, True)
    sheet()
    bare, written = contents(workspace)
    assert (bare.metadata, written.reference_answer) == ({"notes": "say an hour"}, "Move it to channel 11.")
