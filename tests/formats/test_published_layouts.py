"""Benchmarks in the layouts that their authors publish. The rows here are model-written."""

import csv
import json
import random

import pyarrow
import pyarrow.parquet
import pytest
import yaml

from rubricsmith.domain.queue import Query
from rubricsmith.errors import UserError
from rubricsmith.scoring.portable.tool_calls import example_call
from rubricsmith.scoring.portable.verifying import verify
from tests.releases.helpers import write_jsonl
from tests.review.driving import reviewing

Q, OPTIONS = "Which is a fruit?", ["Leek", "Pear", "Kale"]
ASKED = {"input": f"{Q}\n\nA. Leek\nB. Pear\nC. Kale", "reference_answer": "B. Pear"}
CHOSEN = ASKED | {"verifiers": [{"kind": "choice", "value": "B"}]}
CHAT = [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}, {"role": "user", "content": Q}]
TALKED = {"history": CHAT[:2], "input": Q}
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
CALLED = {
    "tools": [{"name": "weather", "description": "", "parameters": CITY}],
    "verifiers": [{"kind": "tool_calls", "calls": [{"name": "weather", "arguments": {"city": ["Oslo"]}}]}],
}
LEVELS = {f"score{n}_description": f"Level {n}." for n in range(1, 6)}


def math(value):
    return {"verifiers": [{"kind": "math", "value": value}], "scoring": "verifiers"}


def item(question, weight=1.0, **tags):
    return {"question": question, "weight": weight, **tags}


LAYOUTS = {
    "mmlu": ({"question": Q, "subject": "food", "choices": OPTIONS, "answer": 1}, CHOSEN | {"tags": ["subject:food"]}),
    "mmlu_pro": ({"question": Q, "options": OPTIONS, "answer": "B", "answer_index": 1}, CHOSEN),
    "arc": ({"question": Q, "choices": {"text": OPTIONS, "label": ["1", "2", "3"]}, "answerKey": "2"}, CHOSEN),
    "arc_nested": (
        {"question": {"stem": Q, "choices": [{"text": t, "label": "ABC"[n]} for n, t in enumerate(OPTIONS)]}}
        | {"answerKey": "B"},
        CHOSEN,
    ),
    "columns": ({"Question": Q, "A": "Leek", "B": "Pear", "C": "Kale", "Answer": "b"}, CHOSEN),
    "numbered": ({"question": Q, "option1": "Leek", "option2": "Pear", "option3": "Kale", "answer": "2"}, CHOSEN),
    "inspect": (
        {"input": Q, "choices": OPTIONS, "target": "Pear", "metadata": {"n": 1}},
        CHOSEN | {"metadata": {"n": 1}},
    ),
    "gsm8k": ({"question": Q, "answer": "So 2 * 600.\n#### 1,200"}, math("1,200")),
    "math": ({"problem": Q, "solution": r"It is $\boxed{\frac{1}{2}}$."}, math(r"\frac{1}{2}")),
    "math_500": (
        {"problem": Q, "solution": r"So $\boxed{3x}$.", "answer": "3x"},
        math("3x") | {"reference_answer": r"So $\boxed{3x}$."},
    ),
    "evals": (
        {"input": [{"role": "system", "content": "Be brief."}, *CHAT], "ideal": "Pear"},
        TALKED | {"system_prompt": "Be brief.", "verifiers": [{"kind": "exact", "value": "Pear"}]},
    ),
    "simpleqa": (
        {"metadata": "{'topic': 'Food'}", "problem": Q, "answer": "The pear"},
        {"scoring": "checklist", "reference_answer": "The pear", "metadata": {"topic": "Food"}},
    ),
    "alpaca": (
        {"instruction": "Translate.", "input": "Birne", "output": "Pear"},
        {"input": "Translate.\n\nBirne", "reference_answer": "Pear", "verifiers": None, "checklist": []},
    ),
    "squad": (
        {"context": "Pears are.", "question": Q, "answers": {"text": ["Pears"]}},
        {"input": f"Pears are.\n\n{Q}"},
    ),
    "sharegpt": (
        {
            "conversations": [
                {"from": a, "value": b}
                for a, b in zip(["human", "gpt"] * 2, ["Hi.", "Hello.", Q, "Pear."], strict=True)
            ]
        },
        TALKED | {"reference_answer": "Pear."},
    ),
    "mt_bench": (
        {"question_id": 81, "turns": [Q, "Why?"], "reference": ["Pear.", "Seeds."]},
        {"input": Q, "reference_answer": "Pear.", "follow_ups": [{"input": "Why?", "reference_answer": "Seeds."}]},
    ),
    "arena_hard": ({"turns": [{"content": Q}], "cluster": "Food"}, {"input": Q, "metadata": {"cluster": "Food"}}),
    "wildbench": (
        {
            "conversation_input": [m | {"toxic": False} for m in CHAT],
            "checklist": ["Pear?"],
            "references": {"m": "Pear."},
        },
        TALKED | {"checklist": [item("Pear?")], "reference_answer": "Pear.", "scoring": "checklist"},
    ),
    "healthbench": (
        {"prompt": CHAT, "example_tags": ["theme:x"]}
        | {
            "rubrics": [
                {"criterion": "Pear.", "points": 5, "tags": ["a"]},
                {"criterion": "Leek.", "points": -8, "tags": []},
            ]
        },
        TALKED | {"checklist": [item("Pear.", 5, tags=["a"]), item("Leek.", -8)], "tags": ["theme:x"]},
    ),
    "feedback_collection": (
        {
            "instruction": "Grade this.",
            "orig_instruction": Q,
            "orig_response": "Leek.",
            "orig_reference_answer": "Pear.",
        }
        | {f"orig_{name}": text for name, text in ({"criteria": "Right?"} | LEVELS).items()},
        {"input": Q, "reference_answer": "Pear.", "score_rubric": {"criteria": "Right?"} | LEVELS, "metadata": None},
    ),
    "rubric_as_text": (
        {
            "instruction": Q,
            "reference_answer": "Pear.",
            "rubric": "[Right?]" + "".join(f"\nScore {n}: Level {n}." for n in range(1, 6)),
        },
        {"score_rubric": {"criteria": "Right?"} | LEVELS},
    ),
    "bfcl": (
        {"question": [[CHAT[2]]], "ground_truth": [{"weather": {"city": ["Oslo"]}}]}
        | {
            "function": [
                {"name": "weather", "parameters": {"type": "dict", "properties": {"city": {"type": "String"}}}}
            ]
        },
        CALLED,
    ),
    "openai_tools": (
        {
            "messages": [
                CHAT[2],
                {
                    "role": "assistant",
                    "tool_calls": [{"function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}],
                },
            ],
            "tools": [{"type": "function", "function": {"name": "weather", "parameters": CITY}}],
        },
        CALLED,
    ),
    "year": ({"problem": "In what year was it built?", "answer": "1998"}, {"scoring": "checklist"}),
    "exponent": ({"question": Q, "answer": "1.2E+03"}, math("1.2E+03")),
    "deepeval": (
        {"input": Q, "expected_output": "Pear.", "context": ["Pears are."]},
        {"input": Q, "reference_answer": "Pear."},
    ),
    "promptfoo": (
        {"question": Q, "__expected1": "icontains: pear", "__expected2": "grade: Is brief"},
        {"checklist": [item("Is brief")], "verifiers": [{"kind": "regex", "pattern": "(?i)pear"}]},
    ),
}


def write(path, rows):
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    elif path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    else:
        write_jsonl(path, rows)
    return path


def held(workspace):
    drafts = [c.origin.given or workspace.dossier(c.id).content for c in workspace.candidates()]
    return [draft.model_dump(mode="json") for draft in drafts]


@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet"])
def test_each_layout_is_read_with_its_meaning(workspace, tmp_path, kind):
    for name, (row, _) in LAYOUTS.items():
        path = write(tmp_path / f"{name}.{kind}", [row])
        assert [workspace.import_instances(path).imported for _ in range(2)] == [1, 0], name
    for (name, (_, expected)), fields in zip(LAYOUTS.items(), held(workspace), strict=True):
        assert {field: fields.get(field) for field in expected} == expected, name


@pytest.mark.parametrize("written", [lambda n: n, lambda n: n + 1, lambda n: [3, 0, 1, 9][n]])
def test_the_whole_file_tells_what_a_numbered_answer_means(workspace, tmp_path, written):
    places = [n % 4 for n in random.Random(0).sample(range(8), 8)]
    rows = [{"question": f"Q{n}", "choices": ["3", "0", "1", "9"], "answer": written(p)} for n, p in enumerate(places)]
    workspace.import_instances(write(tmp_path / "t.csv", rows))
    assert [instance.verifiers[0].value for instance in workspace.instances()] == ["ABCD"[p] for p in places]


def test_the_right_option_is_not_always_first_where_the_file_puts_it_first(workspace, tmp_path):
    rows = [{"Question": f"Q{n}", "Correct Answer": f"yes {n}", "Incorrect Answer 1": "no"} for n in range(12)]
    workspace.import_instances(write(tmp_path / "t.csv", rows))
    assert {instance.verifiers[0].value for instance in workspace.instances()} == {"A", "B"}
    assert all(f"{i.verifiers[0].value}. yes" in i.input for i in workspace.instances())


INSTRUCTIONS = [
    ("keywords:existence", {"keywords": ["it's", "Pear"]}, "It's a pear", "a pear"),
    ("keywords:frequency", {"keyword": "a", "relation": "at least", "frequency": 2}, "a A", "a"),
    ("keywords:forbidden_words", {"forbidden_words": ["pea"]}, "pear", "a Pea."),
    ("keywords:letter_frequency", {"letter": "#", "let_relation": "less than", "let_frequency": 2}, "#", "##"),
    ("length_constraints:number_words", {"relation": "less than", "num_words": 3.0}, "one two", "one two three"),
    ("length_constraints:number_sentences", {"relation": "at least", "num_sentences": 2}, "One. Two!", "It is 1.5."),
    ("length_constraints:number_paragraphs", {"num_paragraphs": 2}, "a\n***\nb", "a\n***\n***\nb"),
    (
        "length_constraints:nth_paragraph_first_word",
        {"num_paragraphs": 2, "nth_paragraph": 2, "first_word": "so"},
        "a\n\nSo, b",
        "so\n\nb",
    ),
    ("detectable_content:number_placeholders", {"num_placeholders": 2}, "[a] [b]", "[a]"),
    ("detectable_content:postscript", {"postscript_marker": "P.S."}, "a\np. s. b", "a"),
    ("detectable_format:number_bullet_lists", {"num_bullets": 2}, "* a\n- b\n**c**", "* a"),
    ("detectable_format:constrained_response", {}, "My answer is no.", "No."),
    ("detectable_format:number_highlighted_sections", {"num_highlights": 2}, "*a* and **b**", "*a* **"),
    ("detectable_format:multiple_sections", {"section_spliter": "PART", "num_sections": 2}, "PART 1 PART 2", "PART 1"),
    ("detectable_format:json_format", {}, "```json\n{}\n```", "{"),
    ("detectable_format:title", {}, "<<A>>", "<< >>"),
    ("combination:two_responses", {}, "a\n******\nb", "a\n******\na"),
    ("combination:repeat_prompt", {"prompt_to_repeat": 'Say "KEYWORD"\n.'}, 'say "keyword"\n. So', "So"),
    ("startend:end_checker", {"end_phrase": "Bye."}, "So, bye.", "Bye. So"),
    ("startend:quotation", {}, '"a"', '"a'),
    ("change_case:capital_word_frequency", {"capital_relation": "at least", "capital_frequency": 2}, "AB CD", "AB cd"),
    ("change_case:english_capital", {}, "AB", "Ab"),
    ("change_case:english_lowercase", {}, "ab", "Ab"),
    ("punctuation:no_comma", {}, "a b", "a, b"),
]
ASSERTIONS = [
    ("Pear", "pear", "a pear"),
    ("contains: a.b", "x a.b", "axb"),
    ("not-icontains: AI", "a pear", "an\nai"),
    ("contains-all: a, b", "b\na", "a"),
    ("icontains-any: a, b", "x\nB", "x"),
    ("starts-with: So", "So it is", "It is So"),
    (r"not-regex: \d", "one", "x\n1"),
    ("is-json", "[1]", "one"),
]


def test_ifevals_instructions_and_promptfoos_assertions_tell_right_from_wrong(workspace, tmp_path):
    rows = [{"prompt": name, "instruction_id_list": [name], "kwargs": [given]} for name, given, _, _ in INSTRUCTIONS]
    rows += [{"prompt": text, "__expected": text} for text, _, _ in ASSERTIONS]
    workspace.import_instances(write(tmp_path / "t.jsonl", rows))
    for instance, (*_, right, wrong) in zip(workspace.instances(), INSTRUCTIONS + ASSERTIONS, strict=True):
        (verifier,) = instance.model_dump(mode="json")["verifiers"]
        assert [verify(verifier, text).passed for text in (right, wrong)] == [True, False], instance.input


def test_a_promptfoo_config_keeps_its_default_assertions_and_names_what_it_cannot_carry(workspace, tmp_path):
    tests = [{"vars": {"query": Q}}, {"vars": {"query": "Why?"}, "assert": [{"type": "javascript", "value": "true"}]}]
    config = {"prompts": ["{{query}}"], "defaultTest": {"assert": [{"type": "llm-rubric", "value": "Brief"}]}}
    (tmp_path / "c.yaml").write_text(yaml.dump(config | {"tests": tests}))
    report = workspace.import_instances(tmp_path / "c.yaml")
    assert (len(report.unfinished), report.ignored_columns) == (1, ("assert", "prompts"))
    assert "javascript" in report.notes[0]
    assert [fields["checklist"] for fields in held(workspace)] == [[item("Brief")], []]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"question": Q, "image": {"path": "a"}}, "field image: it holds an image"),
        ({"question": "Total", "answer": 12}, "line of totals"),
        ({"question": Q, "file_name": "clip.wav"}, "field file_name"),
        ({"messages": [{"role": "user", "content": [{"type": "input_audio"}]}]}, "'input_audio'"),
        ({"question": Q, "choices": OPTIONS, "answer": "E"}, "'E' is not among the options"),
        ({"messages": [{"role": "narrator", "content": Q}]}, "'narrator' is not a role"),
    ],
)
def test_what_an_instance_cannot_hold_is_refused_by_name(workspace, tmp_path, row, words):
    with pytest.raises(UserError, match=words):
        workspace.import_instances(write(tmp_path / "t.jsonl", [row]))


def test_questions_alone_wait_as_candidates_until_their_answers_come(cli, workspace, tmp_path):
    questions = write(tmp_path / "q.jsonl", [{"id": n, "question": f"What is {n} + {n}?"} for n in (1, 2)])
    outcome = cli("import", questions)
    assert "--complete" in outcome.err
    assert {(c.status, c.reason, c.title[:7]) for c in workspace.candidates()} == {
        ("incomplete", "unfinished", "What is")
    }
    assert [cli(*words).code for words in (["list"], ["show", "1"], ["audit", "--offline"])] == [0, 0, 0]
    assert cli("approve", "1", "--force").code == 2

    assert "No id in" in cli("import", questions, "--answers", write(tmp_path / "a.csv", [{"id": 7, "answer": 2}])).err
    answers = write(tmp_path / "a.csv", [{"id": 2, "answer": 4}, {"id": 9, "answer": 0}])
    report = cli("import", questions, "--answers", answers, "--json").json
    assert (report["imported"], len(report["unfinished"]), "'9'" in report["notes"][0]) == (1, 1, True)
    assert [(i.id, i.verifiers[0].value) for i in workspace.instances()] == [("2", "4")]
    assert len(workspace.candidates()) == 2


@pytest.mark.parametrize(("view", "is_unfinished"), [("queue", False), ("all", True), ("incomplete", True)])
async def test_an_unfinished_candidate_is_not_in_the_queue_but_can_be_found(workspace, tmp_path, view, is_unfinished):
    rows = [{"id": "open", "question": "Why is it so?"}, {"id": "sum", "question": "What is 2 + 2?", "answer": 4}]
    workspace.import_instances(write(tmp_path / "q.jsonl", rows), as_="candidates")
    async with reviewing(workspace, query=Query(status=view)) as screen:
        assert ("What is 2 + 2?" in screen.text, "Why is it so?" in screen.text) == (not is_unfinished, is_unfinished)


def test_a_file_imported_before_metadata_was_kept_is_still_unchanged(workspace, tmp_path):
    row = {"id": "a", "input": Q, "reference_answer": "Pear.", "criteria": "Right?"} | LEVELS
    workspace.import_instances(write(tmp_path / "t.jsonl", [row]))
    assert workspace.import_instances(write(tmp_path / "t.jsonl", [row | {"author": "x"}])).unchanged == 1


def test_values_around_the_rows_reach_each_of_them(workspace, tmp_path):
    rows = [{"inputs": {"question": Q}, "outputs": {"target": "(B)"}}]
    (tmp_path / "t.json").write_text(json.dumps({"canary": "x", "system": "Be brief.", "examples": rows}, indent=1))
    workspace.import_instances(tmp_path / "t.json")
    assert [(i.system_prompt, i.input, i.verifiers[0].value) for i in workspace.instances()] == [("Be brief.", Q, "B")]


def test_a_markdown_fence_is_no_row(workspace, tmp_path):
    (tmp_path / "t.csv").write_text("```csv\nquestion,answer\nWhat is 1 + 1?,2\n```\n")
    assert workspace.import_instances(tmp_path / "t.csv").imported == 1


def test_the_published_files_import_whole(workspace, shared_data):
    folder = shared_data / "shapes"
    expected = {"mtbench_question.jsonl": (80, 80), "sharegpt.json": (20, 20), "deepeval_goldens.json": (4, 4)}
    expected |= {"gsm8k_test.jsonl": (660, 0), "promptfoo_tests.csv": (10, 0), "healthbench_layout.jsonl": (2, 0)}
    reports = {name: workspace.import_instances(folder / name) for name in expected}
    assert {name: (report.imported, len(report.unfinished)) for name, report in reports.items()} == expected
    workspace.import_instances(folder / "bfcl_simple.json", answers=folder / "bfcl_simple.possible_answer.json")
    calling = [instance.model_dump(mode="json") for instance in workspace.instances() if instance.tools]
    assert (len(calling), '"type": "dict"' in json.dumps(calling)) == (200, False)
    assert all(verify(v, "", [example_call(v["calls"][0])]).passed for each in calling for v in each["verifiers"])
