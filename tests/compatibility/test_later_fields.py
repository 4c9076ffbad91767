"""A field that a later version adds changes no key or hash while it is unset, and all that it should once it is set."""

from typing import Annotated

import pytest

from rubricsmith import ChecklistItem, Content, Instance
from rubricsmith.domain.candidates import Origin
from rubricsmith.domain.instances import NOT_GRADED, NOT_PROSE
from rubricsmith.gates.case import Case
from rubricsmith.gates.computation import solution
from rubricsmith.gates.decide import surplus_key
from rubricsmith.gates.evidence import Evidence
from rubricsmith.gates.screen_gate import screening_for
from rubricsmith.releases.manifest import instance_fields, instance_sha256
from rubricsmith.scoring.answers import Answer
from tests.factories import make_instance
from tests.simulated.setup import simulated_workspace


class LaterItem(ChecklistItem):
    hint: str = ""


class LaterContent(Content):
    checklist: tuple[LaterItem, ...] = ()
    audience: str = ""
    shelf_mark: Annotated[str, NOT_PROSE, NOT_GRADED] = ""


class LaterInstance(Instance, LaterContent):
    checklist: tuple[LaterItem, ...] = ()


TODAY = make_instance(checklist=(ChecklistItem(question="Does it get home by noon?"),))


@pytest.fixture
def keys(tmp_path):
    with simulated_workspace(tmp_path, "http://127.0.0.1:9/v1") as workspace:
        setup = workspace.assessor.setup("planning", "travel_plan")

    def of(fields, instance_type=LaterInstance, content_type=LaterContent):
        instance = instance_type.model_validate(fields)
        content = content_type.model_validate(
            {name: fields[name] for name in content_type.model_fields if name in fields}
        )
        case = Case(setup, "c", "en", Origin(kind="imported"), content, Evidence({}))
        solution(case, "critic")
        case.answer("weak")
        case.verdict("judge", Answer(text="Walk home."), 0, required=True)
        solved, answered, judged = (need.key for need in case.missing)
        return {
            "release line": list(instance_fields(instance).items()),
            "release hash": instance_sha256(instance),
            "scores": instance.content_hash,
            "texts": {name: text for name, text in content.texts().items() if text},
            "screen": screening_for(case).key,
            "surplus": surplus_key(content),
            "verdict": judged,
            "solution and answer": (solved, answered),
        }

    return of


def changed(before, after):
    return {name for name in before if before[name] != after[name]}


def test_unset_it_changes_nothing(keys):
    assert keys(TODAY.model_dump()) == keys(TODAY.model_dump(), Instance, Content)


@pytest.mark.parametrize(
    "later", [{"audience": "children"}, {"checklist": [{"question": "Does it get home by noon?", "hint": "12:00"}]}]
)
def test_set_it_changes_all_that_could_read_it(keys, later):
    before = keys(TODAY.model_dump())
    assert changed(before, keys(TODAY.model_dump() | later)) == before.keys() - {"solution and answer"}


def test_a_field_that_is_never_graded_keeps_the_scores_and_verdicts(keys):
    moved = changed(keys(TODAY.model_dump()), keys(TODAY.model_dump() | {"shelf_mark": "B7"}))
    assert {"release line", "release hash"} <= moved
    assert not moved & {"scores", "texts", "verdict", "solution and answer"}


def test_format_1_hashes_are_pinned():
    assert (TODAY.content_hash, instance_sha256(TODAY)) == (
        "6206e75d6bf7b2c1b3d7ddcc70059740",
        "2a82304849f050a4ef06e46a808de535585b44d309d8d915a3be61b69286fb2f",
    )
