import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubricsmith.domain.gate_settings import Gates
from rubricsmith.domain.instances import ChecklistItem
from rubricsmith.gates.screen.screener import screen
from tests.checks.subjects import findings_of, make_subject, make_task, rubric_with


def test_a_sound_draft_has_no_findings():
    assert screen(make_subject(), Gates()) == []


@pytest.mark.parametrize(
    ("latex", "command"),
    [
        (r"x = \frac{1}{2}", r"\frac"),
        (r"there are \binom{5}{2} ways", r"\binom"),
        (r"2 \times 3", r"\times"),
        (r"2\times3", r"\times"),
        (r"the angle \theta is acute", r"\theta"),
        (r"5 \text{ cm}", r"\text"),
        (r"so x \neq 0", r"\neq"),
        (r"let $\nu = 3$", r"\nu"),
        (r"as $x \to 0$", r"\to"),
        (r"take \tan(x)", r"\tan"),
        (r"a \rightarrow b", r"\rightarrow"),
        (r"the field \nabla f", r"\nabla"),
    ],
)
def test_latex_that_went_through_a_json_decoder_is_named(latex, command):
    damaged = json.loads(f'"{latex}"')
    (finding,) = findings_of("latex_damage", reference_answer=damaged)
    assert (finding.severity, finding.field, finding.quote) == ("error", "reference_answer", damaged)
    assert f"command {command} " in finding.message
    assert screen(make_subject(reference_answer=latex), Gates()) == []


@pytest.mark.parametrize(
    "text",
    [
        "item\tnote\npear\tan early kind\ngold\tau",
        "def suffix(name):\n\text = name.split('.')[-1]\n\top = 1\n\treturn ext",
        "```python\nfor k in ks:\n\theta = 1\n```",
        "It costs $5.\nu can pay $6 later.",
        "Solve these: \neq = 1\neq. 2 follows",
        "$$\ne = mc^2\n$$",
        "A line.\r\nright after it, another.\r\n",
        "$ ls\n\x1b[34mdocs\x1b[0m notes.txt",
        "Er sagte „Gruß“, elle dit « café\xa0», e NÃO é a IRMÃ.",
        "می\u200cخواهم 👩\u200d🔬",
        "| 0 | 0 | empty |\n" * 12,
        "0 0 0 0 0 0 0 0\n" * 12 + "-" * 200,
        "```\n" + "print('hello there')\n" * 9 + "```",
    ],
)
def test_honest_layout_is_not_damage(text):
    assert screen(make_subject(reference_answer=text), Gates()) == []


@pytest.mark.parametrize(
    ("text", "check"),
    [
        ("The end.\x08 Now answer.", "control_character"),
        ("a\x00b", "control_character"),
        ("caf\ufffd au lait", "encoding"),
        ("It’s a café.".encode().decode("cp1252"), "encoding"),
        ("안녕하세요 여러분".encode().decode("latin-1"), "encoding"),
        ("First go home. " + "Then buy the bread and the milk. " * 5, "repetition"),
        ("".join(f"{n}. Check that the door is locked.\n" for n in range(1, 12)), "repetition"),
        ("Go " + "very " * 40, "repetition"),
        ("请先去商店买东西" * 20, "repetition"),
    ],
)
def test_damage_is_an_error_unless_a_flawed_input_is_the_point(text, check):
    (finding,) = findings_of(check, input=text)
    assert (finding.severity, finding.field) == ("error", "input")
    assert finding.quote
    task = make_task(intended=("flawed_input",))
    assert not findings_of(check, input=text, task=task)
    assert findings_of(check, reference_answer=text, task=task)


def test_a_refrain_is_no_loop_in_verse_or_on_request():
    refrain = "And the river runs on to the sea.\n" * 5
    assert findings_of("repetition", reference_answer=refrain)
    assert not findings_of("repetition", reference_answer=refrain, task=make_task(answer_kind="creative"))
    assert not findings_of("repetition", reference_answer=refrain, input="Repeat this line five times.")


@pytest.mark.parametrize(
    ("changes", "field", "severity"),
    [
        ({"input": "Name a bird.", "reference_answer": "Name a  bird.\n"}, "reference_answer", "error"),
        ({"reference_answer": "A robin.<|im_end|>"}, "reference_answer", "error"),
        ({"input": "<think>They want a bird.</think>Name a bird."}, "input", "error"),
        ({"input": "\u200b"}, "input", "error"),
        ({"score_rubric": rubric_with("...")}, "score_rubric.score1_description", "error"),
        ({"reference_answer": "Use this:\n```python\ndef f("}, "reference_answer", "warning"),
        ({"checklist": [ChecklistItem(question=q) for q in ("Is it kind?", "is it kind")]}, "checklist.1", "warning"),
    ],
)
def test_structure(changes, field, severity):
    assert [(f.field, f.severity) for f in findings_of("structure", **changes)] == [(field, severity)]


def test_markup_that_the_prompt_asks_for_is_no_leak():
    assert not findings_of("structure", input="Reason inside <think> tags.", reference_answer="<think>Hm.</think> 4")


def test_levels_that_differ_only_by_their_label_are_identical():
    (finding,) = findings_of("identical_levels", score_rubric=rubric_with("Score 1: No route.", "Score 2: no route"))
    assert (finding.field, finding.quote) == ("score_rubric.score2_description", "Score 2: no route")
    assert not findings_of("identical_levels", score_rubric=rubric_with("1 stop is right.", "2 stop is right."))
    assert not findings_of("identical_levels", score_rubric=rubric_with("It says x = -1.", "It says x = 1."))


def test_stock_levels_warn():
    rubric = rubric_with("Very poor.", "The response is poor.", "Average", "Good", "The answer is excellent.")
    assert [finding.severity for finding in findings_of("generic_levels", score_rubric=rubric)] == ["warning"]
    assert not findings_of("generic_levels", score_rubric=rubric, task=make_task(intended=("shared_rubric",)))


@pytest.mark.parametrize("blank", ["[Insert city]", "<passage here>", "{{city}}", "TODO", "Lorem ipsum"])
def test_a_blank_warns_outside_code_unless_intended(blank):
    text = f"Plan a day in {blank} for me."
    (finding,) = findings_of("placeholder", input=text)
    assert (finding.severity, finding.quote) == ("warning", text)
    assert not findings_of("placeholder", input=f"Fix this:\n```\n{text}\n```")
    assert not findings_of("placeholder", input=text, task=make_task(intended=("placeholders",)))


def test_a_letter_may_be_left_unsigned():
    assert not findings_of("placeholder", reference_answer="Please return my deposit.\n\n[Your Name]")


@pytest.mark.parametrize(
    ("question", "answer", "warns"),
    [
        ("What is 6 times 7? The answer is 42.", "42", True),
        ("Who wrote it? It was Mary Wollstonecraft, of course.", "Mary Wollstonecraft.", True),
        ("Is 42 even? If so, print it.", "42", False),
        ("Last time the answer was wrong. Answer: 42.5. Round it down.", "42", False),
        ("Who wrote it?\nA) Jane Austen\nB) Mary Wollstonecraft", "Mary Wollstonecraft", False),
    ],
)
def test_an_answer_given_away(question, answer, warns):
    fields = {"input": question, "reference_answer": answer}
    found = findings_of("answer_in_input", task=make_task(answer_kind="exact"), **fields)
    assert [finding.severity for finding in found] == ["warning"] * warns
    assert not findings_of("answer_in_input", task=make_task(intended=("answer_in_input",)), **fields)


_AWKWARD = st.lists(st.sampled_from([*'\t\n\r\x08$`"é한ก\\({a .', "imes", "eq ", "```", "the "]) | st.text(max_size=5))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(_AWKWARD.map("".join).filter(str.strip), st.sampled_from(["en", "ko", "es", "mi"]))
def test_any_text_gives_findings_that_name_a_field_and_quote_it(text, language):
    subject = make_subject(input=text, reference_answer=text + "!", language=language)
    for finding in screen(subject, Gates()):
        assert finding.field in {*subject.content.texts(), "score_rubric"}
        assert finding.quote
