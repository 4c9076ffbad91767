"""Conversations, tools, checklists and verifiers, as the simulated models write, answer and judge them."""

import json
import re

from tests.factories import words
from tests.loopback import Answer

TOOL = "plan_route"
ITEMS = (
    ("Does the response get home by noon?", 6, "accuracy"),
    ("Does the response say which shop closes first?", 3, "completeness"),
    ("Does the response give a reason for its order?", 2, "completeness"),
    ("Does the response send the reader to a closed shop?", -4, "accuracy"),
)
WORD_LIMIT = "# At most 60 words.\ndef check(answer):\n    return len(answer.split()) <= 60"
_ASKS_FOR_A_NUMBER = " End with the number of stops."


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
        limit = [{"kind": "python", "value": WORD_LIMIT}] if "Task: lexical_constraint" in call.text else []
        return rubric | {"checklist": [question], "verifiers": limit}
    if "points" in fields:
        checklist = [dict(zip(("question", "points", "tag"), item, strict=True)) for item in ITEMS]
        return {"checklist": checklist, "verifiers": []}
    if "<tools>" in call.last:
        return {
            "verifiers": [{"kind": "tool_calls", "value": json.dumps([{"name": TOOL, "arguments": {"stops": [7]}}])}]
        }
    return {"verifiers": [{"kind": "math", "value": "7"}]}


def demand(call):
    """What an input ends with where code alone scores the answer."""
    return _ASKS_FOR_A_NUMBER if "Code alone will score" in call.last else ""


def final_result(call, right=True):
    return f"\nThe answer is {7 if right else 6}." if _ASKS_FOR_A_NUMBER in call.text else ""


def first_input(call):
    return next((turn["content"] for turn in call.messages if "Ticket " in turn["content"]), call.last)


def panel_answer(call, text, quality):
    text, right = f"{text} (quality {quality:.2f})", quality > 3
    if TOOL in call.tools:
        return Answer(text, tool_calls=[(TOOL, {"stops": 7 if right else 6})])
    return text + final_result(call, right)


def probe_answer(call, text, *, right):
    turns = 1 + len(re.findall(r"<follow_up_\d+>", call.last))
    calls = [{"name": TOOL, "arguments": json.dumps({"stops": 7 if right else 6})}] if "<tools>" in call.last else []
    return {"replies": [text + final_result(call, right)] * turns, "tool_calls": calls}


def targeted_answers(call, damaged):
    answers = []
    for order in re.findall(r"^Order \d+: (.*)", call.last, re.MULTILINE):
        if items := re.findall(r"item (\d+)", order):
            text = f"An order that is spoilt for items {' '.join(items)}."
        elif "excellent" in order:
            text = "An order that meets every item."
        else:
            text = words(order, 70) if "code" in order else damaged
        answers.append(probe_answer(call, text, right=False))
    return answers


def listed_items(call):
    return call.text.partition("<checklist>\n")[2].partition("\n</checklist>")[0].splitlines()


def item_verdict(call, question):
    """An answer of a stated quality earns the items from the first on, and one that is poor has the fault too."""
    number = next((n for n, item in enumerate(ITEMS, 1) if item[0] in question), 1)
    is_fault = ITEMS[number - 1][1] < 0
    if spoilt := re.search(r"spoilt for items ([\d ]+)", call.text):
        good = str(number) not in spoilt[1].split()
    elif stated := re.findall(r"\(\w+ ([\d.]+)\)", call.text):
        good = float(stated[-1]) > (2.9 if is_fault else 2.85 + number / 20)
    else:
        good = True
    return "Yes" if good != is_fault else "No"
