"""Files to import, and the steps of review that lead to another release."""

import json

from rubricsmith.domain.candidates import UNCHECKED
from rubricsmith.domain.instances import ChecklistItem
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
