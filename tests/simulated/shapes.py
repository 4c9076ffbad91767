"""The simulated drafter's conversations, tools, checklists and verifiers."""

import json
import re

from tests.factories import words

TOOL = "plan_route"
ITEMS = (
    ("Does the response get home by noon?", 6, "accuracy"),
    ("Does the response say which shop closes first?", 3, "completeness"),
    ("Does the response give a reason for its order?", 2, "completeness"),
    ("Does the response send the reader to a closed shop?", -4, "accuracy"),
)
WORD_LIMIT = "# At most 60 words.\ndef check(answer):\n    return len(answer.split()) <= 60"


def asked_for(call):
    """The fields of the reply, read from the form with which every drafting prompt ends."""
    return set(re.findall(r'"(\w+)":', call.last.rpartition("Reply with JSON only")[2]))


def turns_and_tools(call, ticket):
    stops = {"type": "object", "properties": {"stops": {"type": "integer"}}, "required": ["stops"]}
    parts = {
        "tools": [{"name": TOOL, "description": "Plans a route.", "parameters": json.dumps(stops)}],
        "history": [
            {"role": "user", "content": f"Tomorrow I have to fetch the {words([ticket, 1], 5)}.", "tool_calls": []},
            {"role": "assistant", "content": "I have noted that. When must you be back?", "tool_calls": []},
        ],
        "follow_ups": [f"And what if I also need to collect the {words([ticket, 2], 5)}?"],
    }
    return {name: part for name, part in parts.items() if name in asked_for(call)}


def grading(call, rubric):
    fields = asked_for(call)
    if "criteria" in fields:
        question = {"question": "Does the response get home by noon?", "essential": True}
        return rubric | {"checklist": [question], "verifiers": []}
    if "points" in fields:
        checklist = [dict(zip(("question", "points", "tag"), item, strict=True)) for item in ITEMS]
        return {"checklist": checklist, "verifiers": []}
    if "<tools>" in call.last:
        return {
            "verifiers": [{"kind": "tool_calls", "value": json.dumps([{"name": TOOL, "arguments": {"stops": [7]}}])}]
        }
    return {"verifiers": [{"kind": "math", "value": "7"}]}


def final_result(call):
    """What a reference ends with, in a task that has one right answer."""
    return " The number of stops is 7." if "one right final answer" in call.text else ""
