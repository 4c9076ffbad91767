import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rubricsmith.scoring.replies import decode_json, without_reasoning
from tests.judging.replies import ANSWERS


@pytest.mark.parametrize(
    "text",
    [
        r"\frac{1}{2} \times \beta",
        r"\theta \neq \rho, \nabla f",
        r"\left( \sqrt{x} \right)",
        r"\text{cm} \underline{a} \boxed{3}",
        r"$x \to y$",
        r"\(a \ne b\)",
        r"50\% of \{1, 2\}",
    ],
)
def test_latex_survives_whether_or_not_it_was_escaped(text):
    assert decode_json(f'{{"a": "{text}"}}') == {"a": text}
    assert decode_json(json.dumps({"a": text})) == {"a": text}


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from([*'\n\t\\"{}é😀 ', "\r\n", "note", "e) x", "the", "ext = 1", "</think>", "```"])))
def test_ordinary_json_keeps_its_meaning(parts):
    value = {"a": "".join(parts)}
    assert decode_json(json.dumps(value)) == value
    assert decode_json(f"<think>{{</think>```json\n{json.dumps(value)}\n```") == value


@pytest.mark.parametrize("reply", ['Sure [see below]: {"a": 1} Done.', '{x}</think>{"a": 1}', '```\n{"a": 1}\n```'])
def test_json_is_found_among_other_text(reply):
    assert decode_json(reply) == {"a": 1}


@pytest.mark.parametrize("reply", ["", "No.", '{"a": {"b": 1}, "c": "cut', '<think>{"a": 1}', "[" * 100_000])
def test_missing_or_unfinished_json_is_an_error(reply):
    with pytest.raises(ValueError, match=r"JSON|string"):
        decode_json(reply)


def test_half_a_surrogate_pair_becomes_a_replacement_character():
    assert decode_json(r'["\ud83d!"]') == ["\ufffd!"]


@pytest.mark.parametrize(("reply", "prompt", "answer"), ANSWERS)
def test_only_leading_reasoning_is_dropped(reply, prompt, answer):
    assert without_reasoning(reply, prompt) == answer
