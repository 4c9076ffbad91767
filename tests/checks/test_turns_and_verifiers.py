"""The free checks on turns, tools and verifiers."""

import pytest

from tests.checks.subjects import findings_of, make_task

GERMAN = "Bitte plane meinen Samstag so, dass ich vor dem Mittagessen wieder zu Hause bin und nichts vergesse."
ENGLISH = "And what should I do if the post office is already closed by the time that I get there?"
LOOP = "The printer is out of paper again. " * 8


def earlier(reply, role="assistant"):
    call = [{"role": "assistant", "tool_calls": [{"name": "read_log"}]}] * (role == "tool")
    return [{"role": "user", "content": GERMAN}, *call, {"role": role, "content": reply}]


def fields(check, **changes):
    return [finding.field for finding in findings_of(check, **changes)]


def test_every_turn_but_a_tools_result_must_be_in_the_language():
    german = {"language": "de", "system_prompt": "", "input": GERMAN, "reference_answer": "Zuerst zur Post."}
    assert fields("language", **german, history=earlier(ENGLISH)) == ["history.1"]
    assert fields("language", **german, follow_ups=[{"input": ENGLISH}]) == ["follow_ups.0.input"]
    assert fields("language", **german, history=earlier(ENGLISH, "tool")) == []


def test_damage_is_found_in_any_turn_unless_it_is_meant():
    assert fields("repetition", history=earlier(LOOP)) == ["history.1"]
    assert fields("repetition", history=earlier(LOOP, "tool")) == []
    assert fields("repetition", history=earlier(LOOP), task=make_task(intended=["flawed_input"])) == []
    cut_off = [{"input": "In Python?", "reference_answer": "```python\nfor stop in"}]
    assert fields("structure", follow_ups=cut_off) == ["follow_ups.0.reference_answer"]


def test_the_verifiers_check_the_last_reference():
    verifiers = [{"kind": "math", "value": "18"}]
    assert fields("reference_fails_verifier", verifiers=verifiers, reference_answer="The answer is 18.") == []
    doubled = [{"input": "And for two?", "reference_answer": "The answer is 36."}]
    found = fields("reference_fails_verifier", verifiers=verifiers, reference_answer="18", follow_ups=doubled)
    assert found == ["follow_ups.0.reference_answer"]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"city": ["Rome"], "unit": ["C"], "days": [1, ""]}, None),
        ({"unit": ["C"]}, "requires city"),
        ({"city": ["Rome"], "days": [1]}, "demands days"),
        ({"city": ["Rome"], "unit": ["kelvin"]}, "allows for unit"),
    ],
)
def test_an_expected_call_must_be_one_that_the_tool_takes(arguments, problem):
    parameters = {"properties": {"city": {"type": "string"}, "unit": {"enum": ["C", "F"]}}, "required": ["city"]}
    verifier = {"kind": "tool_calls", "calls": [{"name": "weather", "arguments": arguments}]}
    found = findings_of("unfit_call", tools=[{"name": "weather", "parameters": parameters}], verifiers=[verifier])
    assert [problem in finding.message for finding in found] == [True] * bool(problem)
