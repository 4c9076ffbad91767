import shutil
from typing import get_args

import pytest

from rubricsmith.domain.candidates import UNCHECKED, Origin, Source
from rubricsmith.errors import UserError
from rubricsmith.exporting.exports import Format
from rubricsmith.files.parquet import read_parquet
from rubricsmith.store import candidates
from rubricsmith.store import releases as release_store
from tests.factories import make_content, make_instance, make_workspace, words
from tests.releases.helpers import approve, edit, files_in, fill, ids_in, retire, rows_of, write_jsonl


def with_share(workspace, share):
    return make_workspace(workspace.root, f"private_share = {share}\n")


def draft(workspace, seed, **origin):
    origin = Origin(kind="localized" if "localized_from" in origin else "drafted", drafter="openai:m", **origin)
    new = candidates.NewCandidate("a", "b", "en", origin, content=make_content(seed), assessment=UNCHECKED)
    return approve(workspace, workspace.database.write(lambda connection: candidates.add(connection, [new]))[0])


def source(candidate):
    return Source(id=candidate.id, revision=1, instance_id=candidate.instance_id)


def test_the_split_is_stable_whatever_the_share_becomes(workspace):
    with with_share(workspace, 0.3) as bench:
        fill(bench, [make_instance(index) for index in range(100)])
        public = set(ids_in(bench.releases.create()))
        private = set(ids_in(bench.releases.get(private=True)))
    assert (len(public | private), public & private, 18 <= len(private) <= 42) == (100, set(), True)
    for index, share in ((100, 0.9), (101, 0)):
        with with_share(workspace, share) as bench:
            fill(bench, [make_instance(index)])
            assert set(ids_in(bench.releases.create())) >= public
            assert set(ids_in(bench.releases.get(private=True))) >= private


def test_an_example_of_a_public_draft_stays_public_and_a_translation_follows_its_original(workspace):
    fill(workspace, [make_instance(0)])
    fill(workspace, [make_instance(1)], private=True)
    example, secret = workspace.candidates()
    draft(workspace, "draft", examples=(source(example),))
    translation = draft(workspace, "translation", localized_from=source(secret))
    with with_share(workspace, 0.9999) as bench:
        assert ids_in(bench.releases.create()) == [example.instance_id]
        assert translation.instance_id in ids_in(bench.releases.get(private=True))


def test_nothing_public_shows_a_private_instance(cli, workspace, first, hub, tmp_path):
    secrets = [make_instance(index, input=f"SECRET input {index}") for index in (50, 51)]
    fill(workspace, secrets, private=True, credit="SECRET source")
    draft(workspace, "slipped", examples=(source(workspace.candidate(secrets[0].id)),))
    shown = [cli("release", "create").out]
    shown.append(cli("release", "errata", "1.1.0", secrets[0].id, "--note", "SECRET fault").err)
    edit(workspace, secrets[0].id, author="SECRET editor", input="SECRET edit")
    retire(workspace, secrets[1].id)
    assert cli("release", "create", "--only", secrets[0].id, "--json").json["version"] == "2.0.0"
    assert cli("release", "create", "--json").json["private"] == 1
    for version in ("1.1.0", "3.0.0"):
        shown += [cli("release", "diff", "1.0.0", version, *flag).out for flag in ((), ("--json",))]
        shown.append(cli("release", "errata", version).out)
        assert cli("release", "push", version, "lab/bench").code == 0
        for format in get_args(Format):
            outcome = cli("export", version, "--format", format, "--out", tmp_path / "out" / version / format)
            assert outcome.code == 0
            shown.append(outcome.err)
    shown += [str(list(read_parquet(path))) for path in (tmp_path / "out").rglob("*.parquet")]
    for files in (
        files_in(tmp_path / "out"),
        files_in(first.path.parent),
        *hub.repositories["lab/bench"].commits.values(),
    ):
        shown += [data.decode(errors="replace") for data in files.values()]
    hashes = [entry.sha256 for entry in workspace.releases.get("1.1.0", private=True).entries()]
    for secret in ("SECRET", *hashes, *(instance.id for instance in secrets), secrets[0].reference_answer):
        assert not [text for text in shown if secret in text], secret
    assert "SECRET edit" in cli("release", "diff", "1.1.0", "3.0.0", "--private-split", "--json").out
    assert "SECRET fault" in cli("release", "errata", "1.1.0", "--private-split").out


@pytest.fixture
def split(workspace, first):
    fill(workspace, [make_instance(50)], private=True)
    return workspace.releases.get(workspace.releases.create().version, private=True)


def test_the_private_split_is_exported_only_when_asked_for_and_never_mixed(cli, split, tmp_path):
    cli("export", "--format", "inspect", "--out", tmp_path / "out", "--private-split")
    assert (tmp_path / "out/data.jsonl").read_text().count("\n") == 1
    assert cli("export", "--format", "huggingface", "--out", tmp_path / "out").code == 2


def test_an_imported_private_split_stays_private(cli, split, tmp_path):
    with make_workspace(tmp_path / "other") as other:
        cli("import", split.path, at=other.root)
        assert [candidate.private for candidate in other.candidates()] == [True]


def test_verify_covers_the_private_split(workspace, split):
    (split.path / "instances.jsonl").write_text("")
    assert workspace.releases.verify()[0].startswith("In the private split, instances.jsonl was changed")


def test_importing_again_as_private_holds_back_what_it_still_can(workspace, first):
    fill(workspace, [make_instance(3)])
    assert fill(workspace, [make_instance(2), make_instance(3)], private=True).still_public == 1
    assert [candidate.private for candidate in workspace.candidates()] == [False, False, False, True]


SECRET = "A café owner in Porto owes 3 suppliers and can pay only one this week. Which should it be, and why?"


def public_inputs(workspace):
    return [instance.input for instance in workspace.releases.create().instances()]


@pytest.mark.parametrize(
    "changes",
    [
        {"input": SECRET.replace("suppliers", "supliers")},
        {"input": SECRET.upper().replace("É", "E").replace(" ", "  ")},
        {"input": f"Answer briefly. {SECRET} Thanks!", "reference_answer": "The baker.", "system_prompt": ""},
        {"input": SECRET, "task": "other"},
        {"input": "Which supplier comes first?"},
    ],
)
@pytest.mark.parametrize("copy_first", [False, True])
def test_a_copy_of_private_text_is_held_back(workspace, first, changes, copy_first):
    reference = "Pay the flour merchant, because the bakery cannot open without him and the others will wait a month."
    secret = make_instance(50, input=SECRET, reference_answer=reference)
    copy = make_instance(50, **{"reference_answer": reference} | changes)
    for instance in (copy, secret) if copy_first else (secret, copy):
        fill(workspace, [instance], private=instance is secret, renumber=True)
    fill(workspace, [make_instance(70)])
    assert public_inputs(workspace) == [make_instance(index).input for index in (0, 1, 2, 70)]


@pytest.mark.parametrize(
    "changes",
    [
        {"system_prompt": f"Keep this case in mind. {SECRET}"},
        {"checklist": [{"question": SECRET}]},
        {"score_rubric": make_content(7).score_rubric.model_copy(update={"criteria": SECRET})},
    ],
)
def test_a_private_input_in_a_system_prompt_or_a_rubric_is_held_back(workspace, changes):
    fill(workspace, [make_instance(50, input=SECRET)], private=True)
    fill(workspace, [make_instance(0), make_instance(1, **changes)])
    assert public_inputs(workspace) == [make_instance(0).input]


def test_a_rubric_on_the_topic_of_a_private_input_is_no_copy(workspace):
    secret = "What are the main differences between renewable and non-renewable energy sources?"
    checklist = [{"question": "Does it choose between renewable and non-renewable energy sources?"}]
    fill(workspace, [make_instance(50, input=secret)], private=True)
    stock = [make_instance(n, input=f"What are the main differences between {words(n, 9)}?") for n in range(2, 8)]
    fill(workspace, [make_instance(1, checklist=checklist), *stock])
    assert len(public_inputs(workspace)) == 7


def test_rows_that_share_only_a_template_are_not_copies(workspace):
    def rows(numbers):
        ask = "Read the instructions with care and give only the result. What is {} + 7?"
        return [make_instance(n, input=ask.format(n), reference_answer=f"It is {n + 7}.") for n in numbers]

    fill(workspace, rows(range(8)), private=True)
    fill(workspace, rows(range(8, 120)))
    assert len(public_inputs(workspace)) == 112


def test_the_original_of_a_private_translation_is_private(workspace, first):
    fill(workspace, [make_instance(3)])
    translation = draft(workspace, "translation", localized_from=source(workspace.candidates()[-1]))
    workspace.releases.settle_private_split([translation.id])
    assert len(public_inputs(workspace)) == 3


def test_private_text_edited_into_a_released_instance_stops_the_release(workspace, first):
    fill(workspace, [make_instance(50, input=SECRET)], private=True)
    edit(workspace, "planning_travel_plan_1", input=SECRET + " Be brief.")
    with pytest.raises(UserError, match="edited into planning_travel_plan_1"):
        workspace.releases.create()
    edit(workspace, "planning_travel_plan_1", input="Something else altogether.")
    assert "Something else altogether." in public_inputs(workspace)


def test_a_private_copy_of_released_text_is_reported_and_stops_nothing(workspace, first, caplog):
    fill(workspace, [make_instance(50, input=make_instance(0).input)], private=True)
    assert (len(public_inputs(workspace)), "holds a copy" in caplog.text) == (3, True)


@pytest.mark.parametrize(("format", "name"), [("jsonl", "x.jsonl"), ("csv", "x.csv"), ("biggen", "x.json")])
def test_a_private_export_stays_private_in_another_workspace(cli, split, tmp_path, format, name):
    cli("export", "--format", format, "--out", tmp_path / name, "--private-split")
    with make_workspace(tmp_path / "other") as other:
        other.import_instances(tmp_path / name)
        assert [candidate.private for candidate in other.candidates()] == [True]


def clone_of(workspace, toml=""):
    shutil.copytree(workspace.root / "releases", workspace.root.parent / "clone/releases")
    return make_workspace(workspace.root.parent / "clone", toml)


@pytest.mark.parametrize(("name", "share"), [("rows.jsonl", 0), ("renamed.jsonl", 0.2)])
def test_a_clone_that_imports_the_same_file_publishes_none_of_its_private_rows(workspace, tmp_path, name, share):
    rows = [row | {"id": None, "instance_idx": None} for row in rows_of(map(make_instance, range(60)))]
    with with_share(workspace, 0.2) as bench:
        bench.import_instances(write_jsonl(tmp_path / "rows.jsonl", rows))
        public = public_inputs(bench)
    with clone_of(workspace, f"private_share = {share}\n") as clone:
        clone.import_instances(write_jsonl(tmp_path / name, rows))
        assert (public_inputs(clone), len(public) < 60) == (public, True)


def test_a_private_folder_that_reaches_a_clone_late_is_still_compared(workspace, split):
    with clone_of(workspace) as clone:
        fill(clone, [make_instance(60, input=make_instance(50).input), make_instance(61)], credit="elsewhere")
        shutil.copytree(workspace.root / "private", clone.root / "private")
        assert ids_in(clone.releases.create())[3:] == ["planning_travel_plan_61"]


@pytest.mark.parametrize("copies", [["1.1.0", "2.0.0"], ["2.0.0", "1.1.0"]])
def test_private_splits_that_reach_a_clone_late_stay_in_its_next_release(workspace, split, copies):
    fill(workspace, [make_instance(51)], private=True)
    retire(workspace, "planning_travel_plan_50")
    workspace.releases.create()
    with clone_of(workspace) as clone:
        fill(clone, [make_instance(61)], credit="elsewhere")
        for version in copies:
            shutil.copytree(workspace.root / "private" / version, clone.root / "private" / version)
            clone.releases.make(dry_run=True)
        release = clone.releases.create()
        assert (release.version, ids_in(clone.releases.get(private=True))) == ("2.1.0", ["planning_travel_plan_51"])


def test_a_clone_that_has_released_without_the_split_still_holds_its_rows_back(workspace, tmp_path):
    rows = [row | {"id": None, "instance_idx": None} for row in rows_of(map(make_instance, range(30)))]
    with with_share(workspace, 0.2) as bench:
        bench.import_instances(write_jsonl(tmp_path / "rows.jsonl", rows))
        bench.releases.create()
        secrets = {instance.input for instance in bench.releases.get(private=True).instances()}
    with clone_of(workspace) as clone:
        fill(clone, map(make_instance, range(100, 130)), credit="elsewhere")
        clone.releases.create()
        clone.import_instances(tmp_path / "rows.jsonl")
        assert (len(secrets) > 1, secrets & set(public_inputs(clone))) == (True, set())


def test_a_split_that_an_earlier_version_dropped_comes_back_with_its_folder(workspace, split):
    with clone_of(workspace) as clone:
        clone.database.write(lambda connection: release_store.forget(connection, "1.1.0+without-private"))
        fill(clone, [make_instance(61)], credit="elsewhere")
        assert clone.releases.create().manifest.private_sha256 is None
        shutil.copytree(workspace.root / "private", clone.root / "private")
        fill(clone, [make_instance(62)], credit="elsewhere")
        clone.releases.create()
        assert ids_in(clone.releases.get(private=True)) == ["planning_travel_plan_50"]


@pytest.mark.parametrize("remark", [f"Too like: {SECRET[:60].upper()}", "It repeats planning_travel_plan_50."])
def test_no_reason_or_note_gives_a_private_instance_away(workspace, first, remark):
    fill(workspace, [make_instance(50, input=SECRET)], private=True)
    workspace.reviewer("ada").retire("planning_travel_plan_0", reason=remark)
    workspace.reviewer("ada").retire("planning_travel_plan_1", reason="Unlike planning_travel_plan_500.")
    with pytest.raises(UserError, match="private instance"):
        workspace.releases.create(note=remark)
    made = workspace.releases.make()
    assert [line for line in made.changelog.splitlines() if line.startswith("- Removed")] == [
        "- Removed planning_travel_plan_0",
        "- Removed planning_travel_plan_1: Unlike planning_travel_plan_500.",
    ]
    assert any("no reason for planning_travel_plan_0:" in warning for warning in made.warnings)
    with pytest.raises(UserError, match="private instance"):
        workspace.releases.add_errata(made.version, ["planning_travel_plan_2"], remark)
    workspace.releases.add_errata(made.version, ["planning_travel_plan_50"], remark)
