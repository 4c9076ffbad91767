import ast
import random
import socket
import sys
from pathlib import Path

import pytest

from rubricsmith.scoring import portable
from rubricsmith.scoring.portable.sandbox import run_program
from rubricsmith.scoring.portable.verifying import verify


def passes(kind, text, **fields):
    return verify({"kind": kind, **fields}, text).passed


@pytest.mark.parametrize(
    ("value", "text", "wrong"),
    [
        ("18", "She has 9 eggs, so 9*2 = 18 dollars.\n#### 18", "9"),
        ("18", "**18** dollars over 7 days", "7"),
        ("18", "The answer is 18.\n\nAsk if you want 2 more examples!", "2"),
        ("18", "Answer: 18 (9 × 2)", "2"),
        ("18", r"\boxed{18 \text{ dollars}}", "1"),
        ("48", "The answer is forty-eight.", "40"),
        ("18", "答案是18。", "8"),
        ("18", "答案是18，因为9×2=18，共7天。", "7"),
        ("18", "所以一共有十八个。", "1"),
        ("18", "答え：１８個", "1"),
        ("18", "정답은 18입니다.", "1"),
        ("18", "١٨", "81"),
        ("18", "پاسخ ۱۸ است", "81"),
        ("18", "উত্তর হল ১৮।", "1"),
        ("18", "คำตอบคือ ๑๘ บาท", "1"),
        ("35000", "答案是三万五千元。", "3"),
        ("3.5", "答案是三点五", "3"),
        ("0.5", "答案是二分之一", "2"),
        ("20%", "答案是百分之二十", "100"),
        ("3.5", "الإجابة هي ٣٫٥", "35"),
        ("3.5", "Die Antwort ist 3,5.", "35"),
        ("1234.5", "La réponse est 1 234,5 euros.", "234.5"),
        ("1234.5", "Das sind 1.234,50 €", "1.234"),
        ("1200", "Het antwoord is 1.200 euro.", "200"),
        ("1200", "The answer is 1,200", "1.2"),
        ("1.2", "答案是1.200", "1200"),
        ("1000", "1'000", "0"),
        ("100000", "1,00,000", "1"),
        ("-5", "−5", "5"),
        ("-5", "答案是负五", "5"),
        ("-5", "The answer is minus 5", "5"),
        ("-3", "x = - 3", "3"),
        ("1000000", "1e6", "6"),
        ("0.0000002", "0.0000002", "0.0000001"),
        (r"\frac{1}{2}", "0.5", "5"),
        (r"2\sqrt{2}", r"The answer is $\sqrt{8}$", "2"),
        ("x^2+1", "The answer is $1+x^2$", "x^2-1"),
        ("(2,1)", r"\boxed{(2, 1)}", "(1,2)"),
    ],
)
def test_math_reads_the_final_answer(value, text, wrong):
    assert (passes("math", text, value=value), passes("math", text, value=wrong)) == (True, False)


@pytest.mark.parametrize(
    "text", ["It is 17 or 18.", "It is 18 or 17.", "Answer: 18:30", "I cannot say.", r"\boxed{}", "1" * 5000]
)
def test_math_fails_a_hedge_or_no_answer(text):
    assert passes("math", text, value="18") is False


@pytest.mark.parametrize("form", ["{}", "The answer is {}.", "So we get **{}**", "答案是{}。", "${}$", r"\boxed{{{}}}"])
def test_math_takes_a_unit_and_never_a_variable(form):
    expressions = ["2x", "2 x", "2xy", "2a", "2n", "2i", "2k", "2θ", "x + 2", "x-2", "2 - y", "3m + 2", "n/2", "2/n"]
    expressions += ["2^x", "x²", "x^2 + 2", "2(x+2)", "x > 2", "sin(2)"]
    assert [text for text in expressions if passes("math", form.format(text), value="2")] == []
    quantities = ["2", "2m", "2 m", "2cm", "2kg", "2 g", "2h", "x = 2", "2 dollars"]
    assert [text for text in quantities if not passes("math", form.format(text), value="2")] == []


@pytest.mark.parametrize(
    "text",
    [
        *("It is 2x faster.", "She eats 2 a day.", "That is $2/h.", "2 - a fair price", "Plan B - 2", "2 m/s", "2yd"),
        *("The answer is 2, i.e. a pair.", "Son 2 y nada más.", "It takes 2 x-rays.", "a 2-a-day habit", "2 km²"),
    ],
)
def test_math_does_not_take_words_for_variables(text):
    assert passes("math", text, value="2")


def test_any_number_is_read_in_any_digits():
    dice = random.Random(0)
    for _ in range(300):
        value, zero = dice.randint(-(10**7), 10**7), dice.choice("0٠۰०০๐０")
        written = dice.choice([f"{value}", f"{value:,}"]).replace("-", dice.choice("-−"))
        written = written.translate({ord("0") + n: ord(zero) + n for n in range(10)})
        text = dice.choice(["{}", "First 3, then 4.\nThe answer is {}.", "答案是{}。", "\\boxed{{{}}}"]).format(written)
        assert [passes("math", text, value=str(value + off)) for off in (0, 1)] == [True, False], text


@pytest.mark.parametrize(
    ("kind", "value", "text", "passed"),
    [
        ("choice", "B", "b", True),
        ("choice", "B", "A is wrong. So the answer is (B).", True),
        ("choice", "B", "**B. Paris**\n\nBecause A is in Spain.", True),
        ("choice", "B", "答案：Ｂ", True),
        ("choice", "Б", "Ответ: Б", True),
        ("choice", "B", "A or B", False),
        ("choice", "A", "A good question. Answer: C", False),
        ("exact", "Paris", "The answer is **paris**.", True),
        ("exact", "北京", "答案是北京。", True),
        ("exact", "café", "cafe\u0301", True),
        ("exact", "Paris", "Not Paris", False),
        ("exact", "3.5", "35", False),
    ],
)
def test_a_text_or_an_option(kind, value, text, passed):
    assert passes(kind, text, value=value) is passed


@pytest.mark.parametrize(
    ("text", "passed"),
    [('{"n": 1}', True), ('```json\n{"n": 1}\n```', True), ('{"n": "1"}', False), ('{"n": NaN}', False), ("n", False)],
)
def test_json_against_a_schema(text, passed):
    assert passes("json_schema", text, schema={"properties": {"n": {"type": "number"}}}) is passed


def test_a_schema_downloads_nothing(server):
    assert passes("json_schema", "1", schema={"$ref": f"{server.url}/models"}) is None


def test_a_pattern_that_would_never_finish_is_an_abstention_and_the_next_one_runs():
    assert verify({"kind": "regex", "pattern": "^(a+)+$"}, "a" * 60 + "!") == (
        None,
        "it did not finish within 5 seconds",
    )
    assert [passes("regex", text, pattern=r"^\d+$") for text in ("12\n", "x")] == [True, False]


@pytest.mark.parametrize(
    ("made", "passed"),
    [
        ([("add", {"x": 2}), ("add", {"x": 1.0, "unit": "KM"})], True),
        ([("add", {"x": 1}), ("add", {"x": 2})], True),
        ([("add", {"x": 2}), ("add", {"x": 2})], False),
        ([("add", {"x": 1})], False),
        ([("add", {"x": 1}), ("sub", {"x": 1})], False),
        ([("add", {"x": 1}), ("add", {})], False),
        ([("add", {"x": 1}), ("add", {"x": True})], False),
        ([("add", {"x": 1}), ("add", {"x": 1, "y": 1})], False),
        ([("add", {"x": 1}), ("add", '{"x": ')], False),
    ],
)
def test_calls_pair_off_in_any_order(made, passed):
    calls = [{"name": "add", "arguments": {"x": [1, 2]}}, {"name": "add", "arguments": {"x": [1], "unit": ["km", ""]}}]
    made = [{"name": name, "arguments": arguments} for name, arguments in made]
    assert verify({"kind": "tool_calls", "calls": calls}, "", made).passed is passed


def test_code_that_oversteps_is_an_abstention_and_reaches_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PLANTED", "yes")
    (file := tmp_path / "planted.txt").write_text("yes")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for body in (
            "while True: pass",
            "kept = []\n    while True: kept.append('x' * 10**6 + str(len(kept)))",
            "import time\n    time.sleep(600)",
            "return check(answer)",
            f"return open({str(file)!r}).read()",
            f"try: open({str(file)!r})\n    except Exception: pass",
            "import os\n    return os.getenv('PLANTED')",
            f"import socket\n    socket.create_connection({listener.getsockname()!r})",
        ):
            assert passes("python", "", code=f"def check(answer):\n    {body}\n    return True") is None, body
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    code = "def check(answer):\n    return len(answer.split()) < 3"
    assert [passes("python", text, code=code) for text in ("'''\n二", "a b c")] == [True, False]


def test_a_program_gives_what_it_printed_or_its_error():
    assert run_program("print(6 * n)", {"n": 7}).printed == "42\n"
    assert run_program("1 / 0").failure.startswith("ZeroDivisionError")


def test_the_portable_files_import_nothing_else_of_the_project():
    files = list(Path(portable.__file__).parent.glob("*.py"))
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))]
    names = {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    names |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    outside = {name.partition(".")[0] for name in names} - sys.stdlib_module_names
    assert outside == {"jsonschema", "referencing", "math_verify", "pydantic_monty"}
