import pytest
from pydantic import ValidationError

import rubricsmith
from rubricsmith import Content, ToolCall
from rubricsmith.domain.records import explain
from rubricsmith.store import contents
from tests.factories import make_content

MATH = [{"kind": "math", "value": 18}]
CALLS = [
    {"id": id, "type": "function", "function": {"name": "weather", "arguments": f'{{"city": "{city}"}}'}}
    for id, city in (("a", "Oslo"), ("b", "Rome"))
]
HISTORY = [
    {"role": "user", "content": [{"type": "text", "text": "Oslo or Rome?"}]},
    {"role": "assistant", "content": None, "refusal": None, "tool_calls": CALLS},
    {"role": "tool", "tool_call_id": "b", "name": "weather", "content": "sun"},
    {"role": "tool", "tool_call_id": "a", "content": "sleet"},
]


def test_scoring_is_inferred_where_there_is_no_rubric():
    items = [{"question": "Is it kind?"}, {"question": "Is it rude?", "weight": -8}]
    assert Content(input="?", verifiers=MATH).scoring == "verifiers"
    assert Content(input="?", verifiers=MATH, checklist=items).scoring == "checklist"
    assert make_content(verifiers=MATH, checklist=items).scoring == "rubric"


def test_an_openai_log_is_read_with_each_result_after_its_own_call():
    history = make_content(history=HISTORY).history
    assert [message.content for message in history] == ["Oslo or Rome?", "", "sleet", "sun"]
    assert history[1].tool_calls == (ToolCall("weather", {"city": "Oslo"}), ToolCall("weather", {"city": "Rome"}))


def test_every_shape_survives_the_store():
    content = make_content(
        history=HISTORY,
        follow_ups=[{"input": "And tomorrow?"}],
        tools=[{"type": "function", "function": {"name": "weather", "strict": True}}],
        checklist=[{"question": "Is it rude?", "weight": -2, "tags": ["tone"]}],
        verifiers=[
            *MATH,
            {"kind": "json_schema", "schema": {"type": "object"}},
            {"kind": "tool_calls", "calls": [{"name": "weather", "arguments": {"city": ["Oslo", ""]}}]},
            {"kind": "python", "code": "def check(answer):\n    return True"},
        ],
        metadata={"ticket": {"number": 7}},
    )
    stored = contents.from_json(contents.to_json(content))
    assert {stored} == {content}
    assert stored.model_dump()["verifiers"][1] == {"kind": "json_schema", "schema": {"type": "object"}}
    assert {"history.0", "follow_ups.0.input", "checklist.0"} <= stored.texts().keys()


def test_labels_change_no_hash_and_all_that_is_graded_does():
    plain = make_content(checklist=[{"question": "Kind?"}])
    labelled = make_content(
        checklist=[{"question": "Kind?", "tags": ["tone"]}], tags=["easy"], metadata={"a": 1}, source_id="x_y_0"
    )
    assert (labelled.content_hash, labelled.texts()) == (plain.content_hash, plain.texts())
    changes = {"history": HISTORY, "follow_ups": [{"input": "?"}], "tools": [{"name": "f"}], "verifiers": MATH}
    changed = [Content(**dict(plain) | {name: value}) for name, value in (changes | {"scoring": "checklist"}).items()]
    assert len({content.content_hash for content in (plain, *changed)}) == 6


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"score_rubric": None}, "score_rubric: is missing"),
        ({"reference_answer": " "}, "reference_answer: must not be empty"),
        ({"scoring": "verifiers"}, "verifiers: must not be empty"),
        ({"scoring": "checklist", "checklist": [{"question": "?", "weight": -1}]}, "checklist: needs an item"),
        ({"checklist": [{"question": "?", "weight": 0}]}, "checklist.0.weight: must not be 0"),
        ({"history": [{"role": "system", "content": "Hi"}]}, "belongs in `system_prompt`"),
        ({"history": [{"role": "user", "content": [{"type": "image_url"}]}]}, "of type 'image_url'"),
        ({"history": HISTORY[:3]}, "followed by a `tool` message"),
        ({"history": HISTORY[2:]}, "no call before it"),
        ({"tools": [{"name": "f"}, {"name": "f"}]}, "two tools are called 'f'"),
        ({"verifiers": [{"kind": "regex", "pattern": "("}]}, "not a Python regular expression"),
        ({"verifiers": [{"kind": "json_schema", "schema": {"type": "dict"}}]}, "not a JSON Schema"),
        ({"verifiers": [{"kind": "python", "code": "x = 1"}]}, "must define `check"),
        ({"verifiers": [{"kind": "tool_calls", "calls": [{"name": "f", "arguments": {"x": 1}}]}]}, "needs a list"),
        (
            {"tools": [{"name": "weather"}], "verifiers": [{"kind": "tool_calls", "calls": [{"name": "wether"}]}]},
            "Did you mean 'weather'",
        ),
    ],
)
def test_a_fault_is_named(changes, message):
    with pytest.raises(ValidationError) as raised:
        make_content(**changes)
    assert message in explain(raised.value)


def test_every_public_name_can_be_imported():
    assert [getattr(rubricsmith, name).__name__ for name in rubricsmith.__all__] == rubricsmith.__all__
