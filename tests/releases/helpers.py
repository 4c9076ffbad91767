"""Files to import, and the steps of review that lead to another release."""

import json

from rubricsmith.domain.candidates import UNCHECKED
from rubricsmith.domain.instances import ChecklistItem, Instance
from rubricsmith.domain.votes import Quorum
from rubricsmith.store import decisions, revisions
from tests.factories import add_candidates, make_content, make_instance

ONE_APPROVAL = Quorum(1, lambda name: True)

AWKWARD_TEXTS = (
    "Fill in {{x}} and {{ env.HOME }}, keep {% raw %} and {# this #} and {answer} and #} and ${y} and $& and }}.",
    'First paragraph.\n\nSecond paragraph, with {"a": {"b": [1]}} and a backslash \\n and a "quote".\n\n\n',
    "  =SUM(A1:A3) 한국어 العربية 👩‍🔧 line\u2028separator\r\nand CRLF\ttab; [bold]x[/bold] <response>",
    "file://promptfooconfig.yaml",
    "007",
)


def awkward_instances():
    """Text that templates, spreadsheets and line readers like to change. The last has no system prompt."""
    instances = []
    for index, text in enumerate(AWKWARD_TEXTS):
        rubric = make_content(index).score_rubric.model_copy(update={"criteria": f"Criteria {index}: {text}"})
        changes = {"system_prompt": text, "input": text, "reference_answer": text, "score_rubric": rubric}
        instances.append(make_instance(index, **changes))
    checklist = (ChecklistItem(question="Is it {{short}}?", weight=2.5),)
    return [*instances, make_instance(0, capability="safety", task="honesty", system_prompt="", checklist=checklist)]


def shaped_instances():
    """One of each shape, by its id."""
    rubric = {"reference_answer": "Take the train.", "score_rubric": make_content(0).score_rubric}
    city = {"type": "object", "properties": {"city": {"type": "string", "description": "As {{x}} {% y"}}}
    tools = [{"name": "weather.now", "description": "The weather.", "parameters": city}]
    called = {"kind": "tool_calls", "calls": [{"name": "weather.now", "arguments": {"city": ["Oslo"], "n": ["", 1]}}]}
    items = [
        {"question": "Is it true?", "weight": 5, "tags": ["axis:accuracy"]},
        {"question": "Is it long?", "weight": 3},
    ]
    items.append({"question": "It is rude, which is true.", "weight": -2})
    greeting = [{"role": "user", "content": "Hi {{x}}."}, {"role": "assistant", "content": "Hello."}]
    lookup = {"role": "assistant", "tool_calls": [{"name": "weather.now", "arguments": {"city": "Rome"}}]}
    short = {"kind": "python", "code": "def check(answer):\n    return len(answer.split()) < 4"}
    shapes = {
        "plain": rubric,
        "history": rubric | {"system_prompt": "Be brief.", "history": greeting, "tags": ["a, b"]},
        "checklist": {"checklist": items, "history": greeting, "metadata": {"n": 1, "by": {"x": [None, "2"]}}},
        "capped": {"checklist": items, "verifiers": [{"kind": "regex", "pattern": "never"}], "source_id": "plain"},
        "math": {"verifiers": [{"kind": "math", "value": "\\sqrt{2}/2"}, short], "metadata": {"n": "one"}},
        "choice": {"verifiers": [{"kind": "choice", "value": "B"}, {"kind": "exact", "value": "007"}]},
        "json": {"verifiers": [{"kind": "json_schema", "schema": {"type": "object", "required": ["a"]}}]},
        "crash": {"verifiers": [{"kind": "python", "code": "def check(answer):\n    return 1 / 0"}]},
        "tools": {"tools": tools, "verifiers": [called]},
        "judged_tools": rubric | {"tools": tools, "history": [greeting[0], lookup, {"role": "tool", "content": "9"}]},
        "follow_ups": rubric | {"tools": tools, "follow_ups": [{"input": "Why?", "reference_answer": "So."}]},
        "later_checklist": {"checklist": items, "follow_ups": [{"input": "Why?"}], "verifiers": [short]},
    }
    place = {"capability": "shapes", "task": "all"}
    return {
        id: Instance(id=id, instance_idx=index, input=f"Question on {id}.", **place, **fields)
        for index, (id, fields) in enumerate(shapes.items())
    }


def rows_of(instances):
    return [instance.model_dump(mode="json") for instance in instances]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def fill(workspace, instances, **options):
    """Imports them into the benchmark."""
    return workspace.import_instances(write_jsonl(workspace.root.parent / "seed.jsonl", rows_of(instances)), **options)


def approve(workspace, id, reviewer="reviewer-a", **details):
    seen = workspace.candidate(id)
    return workspace.database.write(
        lambda connection: decisions.vote(connection, seen, "approve", ONE_APPROVAL, reviewer=reviewer, **details)
    )


def approve_new(workspace, seed):
    return approve(workspace, add_candidates(workspace, [make_content(seed)])[0]).instance_id


def edit(workspace, id, *, author="reviewer-a", approved=True, **changes):
    seen = workspace.candidate(id)

    def append(connection):
        content = revisions.one(connection, seen.id, seen.revision).content.model_copy(update=changes)
        revisions.append(connection, seen, content, UNCHECKED, author=author, note="")

    workspace.database.write(append)
    if approved:
        approve(workspace, id)


def retire(workspace, id):
    seen = workspace.candidate(id)
    workspace.database.write(lambda connection: decisions.retire(connection, seen, reviewer="reviewer-a", reason="old"))


def ids_in(release):
    return [instance.id for instance in release.instances()]


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
