import re
import shutil

import pytest
import yaml

from rubricsmith.domain.candidates import Assessment, Origin, Source
from rubricsmith.domain.licenses import conflict
from rubricsmith.store import candidates, revisions
from rubricsmith.workspace import Workspace
from tests.evaluation.benches import configure, respond
from tests.factories import make_content, make_instance, make_workspace
from tests.releases.helpers import approve, edit, fill

TESTED = Assessment(
    status="flagged",
    gates={"screen": "passed", "verify": "passed", "probe": "passed", "panel": "flagged"},
    models={"critics": ("anthropic:critic",), "panel": ("vllm:small", "openai:large"), "judges": ("openai:judge",)},
    prompts={"judge/rubric": "beef"},
)


@pytest.fixture
def drafted(tmp_path):
    """A release in which a model drafted one instance from a share-alike example that has since been retired."""
    config = 'license = "apache-2.0"\nfunding = "A **public** grant."\naccess = "No lab saw it early."\n'
    with make_workspace(tmp_path / "bench", config) as workspace:
        fill(workspace, [make_instance(0)], license="CC BY-SA 4.0")
        example = Source(id=workspace.candidates()[0].id, revision=1)
        origin = Origin(kind="drafted", drafter="openai:drafter", examples=(example,), prompts={"draft/input": "cafe"})
        new = candidates.NewCandidate("a", "b", "ko", origin, content=make_content(), assessment=TESTED)
        (id,) = workspace.database.write(lambda connection: candidates.add(connection, [new]))
        approve(workspace, id, overrode=["too_hard"])
        workspace.reviewer("reviewer-a").retire(example.id, reason="Replaced.")
        return workspace.releases.create()


def test_the_manifest_gives_each_instance_its_history(drafted):
    (entry,) = drafted.entries()
    assert entry.model_dump(mode="json", exclude={"sha256"}, exclude_defaults=True) == {
        "id": "a_b_0",
        "origin": "drafted",
        "precursors": [{"id": "planning_travel_plan_0", "relation": "example", "license": "CC-BY-SA-4.0"}],
        "models": {"drafters": ["openai:drafter"], **TESTED.model_dump(mode="json")["models"]},
        "prompts": {"draft/input": "cafe", "judge/rubric": "beef"},
        "reviewers": ["reviewer-a"],
        "approved": "one_by_one",
        "gates": TESTED.gates,
        "overrode": ["too_hard"],
    }
    assert [(task.task, task.instances, task.highest_index) for task in drafted.manifest.tasks] == [
        ("b", 1, 0),
        ("travel_plan", 0, 0),
    ]


def test_the_card_discloses_models_reviewers_bias_funding_and_licence_conflicts(drafted):
    card = (drafted.path / "README.md").read_text()
    for words in (
        "drafted or rewrote 1 of 1 instance",
        "| openai:drafter | 1 |",
        "| reviewer-a | 1 |",
        "| panel | vllm:small | 1 |",
        "Selection bias",
        "Funding: A **public** grant.",
        "Access: No lab saw it early.",
        "served as examples or originals for 1 drafted instance. CC-BY-SA-4.0 is share-alike",
        drafted.manifest.benchmark.canary,
    ):
        assert words in card
    assert yaml.safe_load(card.split("---\n")[1])["license"] == "apache-2.0"


def test_an_imported_release_still_discloses_its_drafters_and_licence(cli, drafted, tmp_path):
    with make_workspace(tmp_path / "other") as other:
        cli("import", drafted.path, at=other.root)
        (entry,) = other.releases.create().entries()
    assert (entry.origin, entry.source, entry.license) == ("imported", "test-bench 1.0.0", "Apache-2.0")
    assert (entry.models["drafters"], entry.precursors[0].license) == (("openai:drafter",), "CC-BY-SA-4.0")


def test_the_panel_stays_disclosed_after_an_edit_and_after_an_offline_audit_in_a_clone(drafted, tmp_path):
    (before,) = drafted.entries()
    shutil.copytree(tmp_path / "bench", tmp_path / "clone", ignore=shutil.ignore_patterns(".rubricsmith"))
    with Workspace(tmp_path / "bench") as workspace:
        edit(workspace, "a_b_0", input="Tidied.")
        (edited,) = workspace.releases.create().entries()
    assert (edited.models, edited.gates, edited.editors) == (before.models, {}, ("reviewer-a",))
    with Workspace(tmp_path / "clone") as clone:
        id, offline = (
            clone.candidate("a_b_0").id,
            Assessment(status="incomplete", gates={"screen": "flagged", "verify": "missing"}),
        )
        clone.database.write(
            lambda connection: revisions.assess(connection, id, 1, offline, settings_key="", priority=0)
        )
        (audited,) = clone.releases.create().entries()
    assert (audited.models, audited.gates) == (before.models, before.gates | {"screen": "flagged"})


def test_the_card_tells_a_consumer_what_it_measures_what_is_wrong_and_how_it_was_reviewed(cli, workspace):
    broken = make_instance(1, reference_answer="It is \x0crac{1}{2} of the day, so go early.")
    fill(workspace, [make_instance(0, input="Plan this:\n```\n</details>\n```"), broken], license="MIT")
    workspace.releases.create()
    workspace.releases.add_errata("1.0.0", [broken.id], "The fraction is garbled.")
    cli("audit", "--offline", at=workspace.root)
    new = [
        candidates.NewCandidate("a", "b", "ko", Origin(kind="drafted"), content=make_content(n), assessment=TESTED)
        for n in range(5, 8)
    ]
    first, *rest = workspace.database.write(lambda connection: candidates.add(connection, new))
    workspace.reviewer("reviewer-a").approve(first, force=True)
    workspace.reviewer("reviewer-a").approve(*rest, force=True)
    card = (workspace.releases.create().path / "README.md").read_text()
    for words in (
        f"- **travel_plan** (2): {workspace.catalog.get('planning', 'travel_plan').measures.split()[0]}",
        f"- {broken.id}: The fraction is garbled.",
        f"latex damage check found a fault in 1 instance: {broken.id}.",
        "| Approved one by one | 1 |\n| Approved in bulk, and so perhaps not read | 2 |\n| Imported straight",
        "@misc{testbench",
    ):
        assert words in card
    assert f"This is {broken.id}" not in card


def test_an_example_cannot_leave_its_fence(workspace):
    fill(workspace, [make_instance(0, input="Plan this:\n```\n<b>x</b>")])
    assert "````text\nPlan this:\n```\n<b>x</b>\n````" in (workspace.releases.create().path / "README.md").read_text()


def test_the_cards_commands_grade_a_model_from_the_folder_alone(cli, drafted, tmp_path, server):
    server.responder = respond
    target = re.search(r"cp -r FOLDER (\S+)", (drafted.path / "README.md").read_text())[1]
    configure(tmp_path / "grading", server).close()
    shutil.copytree(drafted.path, tmp_path / target)
    assert cli("evaluate", "--model", "weak", "--json", at=tmp_path / "grading").json["models"][0]["score"] == 2


def test_names_stay_text_in_the_card(workspace):
    fill(workspace, [make_instance(0, capability="<script>a|b", task="[x](http://y) {{ 7*7 }}")])
    card = (workspace.releases.create().path / "README.md").read_text()
    assert r"| \<script\>a\|b | Not stated. | 1 | 1 |" in card
    assert r"- **\[x\](http://y) {{ 7\*7 }}** (1)" in card
    assert "<script>" not in card
    assert "No licence is recorded for 1 imported instance" in card


@pytest.mark.parametrize(
    ("source", "benchmark", "demand"),
    [
        ("CC-BY-SA-4.0", "CC-BY-SA-4.0", None),
        ("CC-BY-SA-3.0", "CC-BY-SA-4.0", None),
        ("CC-BY-SA-4.0", "CC-BY-SA-3.0", "is share-alike"),
        ("CC-BY-SA-4.0", "CC-BY-NC-SA-4.0", "is share-alike"),
        ("CC-BY-SA-4.0", None, "is share-alike"),
        ("CC-BY-NC-4.0", "MIT", "forbids commercial use"),
        ("CC-BY-ND-4.0", "MIT", "forbids sharing adaptations"),
        ("CC-BY-SA-4.0 OR Apache-2.0", "MIT", None),
        ("CC-BY-4.0", "MIT", None),
    ],
)
def test_licence_conflicts(source, benchmark, demand):
    assert conflict(source, benchmark) == demand
