import json

import pytest

from tests.factories import make_instance, make_workspace
from tests.releases.helpers import approve_new, rows_of


def jsonl(*indices):
    return "".join(json.dumps(row) + "\n" for row in rows_of(map(make_instance, indices))).encode()


def test_push_is_private_and_tagged_and_can_be_imported_elsewhere(cli, first, hub, tmp_path):
    assert cli("release", "push", "1.0.0", "lab/bench", "--json").json["private"] is True
    repository = hub.repositories["lab/bench"]
    assert repository.private
    assert {"README.md", "data/test.parquet", "release/manifest.json"} <= repository.files("1.0.0").keys()
    with make_workspace(tmp_path / "other") as other:
        assert cli("import", "hf:lab/bench@1.0.0", "--json", at=other.root).json["imported"] == 3
        assert list(other.instances()) == list(first.instances())
        assert {candidate.origin.license for candidate in other.candidates()} == {"CC-BY-4.0"}


def test_push_to_a_public_data_set_must_say_so(cli, first, hub):
    repository = hub.add("lab/bench", {})
    refused = cli("release", "push", "1.0.0", "lab/bench")
    assert (refused.code, "--public" in refused.err, repository.files()) == (2, True, {})
    assert cli("release", "push", "1.0.0", "lab/bench", "--public", "--json").json["private"] is False


def test_pushing_again_adds_errata_and_leaves_the_tag(cli, first, hub):
    cli("release", "push", "1.0.0", "lab/bench")
    cli("release", "errata", "1.0.0", "planning_travel_plan_1", "--note", "The train leaves at nine.")
    assert "leaves at nine" in cli("release", "push", "1.0.0", "lab/bench").err
    repository = hub.repositories["lab/bench"]
    assert b"leaves at nine" in repository.files()["README.md"]
    assert b"leaves at nine" not in repository.files("1.0.0")["README.md"]


def test_another_release_cannot_take_a_pushed_version(cli, first, hub, tmp_path):
    cli("release", "push", "1.0.0", "lab/bench")
    before = dict(hub.repositories["lab/bench"].refs)
    with make_workspace(tmp_path / "other") as other:
        approve_new(other, "different")
        other.releases.create()
    assert "another release 1.0.0" in cli("release", "push", "1.0.0", "lab/bench", at=other.root).err
    assert hub.repositories["lab/bench"].refs == before


def test_push_without_a_token_says_how_to_log_in(cli, first, hub, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    outcome = cli("release", "push", "1.0.0", "lab/bench")
    assert (outcome.code, "hf auth login" in outcome.err, hub.repositories) == (2, True, {})


def test_import_reads_the_files_and_licence_that_the_card_names(cli, workspace, hub):
    card = b"---\nlicense: cc-by-sa-4.0\nconfigs:\n- config_name: default\n  data_files:\n  - split: test\n    path: data/test-*\n---\n"  # noqa: E501
    files = {"README.md": card, "data/test-0.jsonl": jsonl(0), "data/test-1.jsonl": jsonl(1), "old.jsonl": jsonl(2)}
    sha = hub.add("lab/bench", files).refs["main"]
    assert cli("import", "hf:lab/bench", "--json").json["imported"] == 2
    origin = workspace.candidate("planning_travel_plan_1").origin
    assert (origin.source, origin.license) == (f"hf:lab/bench@{sha}", "CC-BY-SA-4.0")
    assert cli("import", "hf:lab/bench/old.jsonl", "--json").json["imported"] == 1


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("hf:bench", "OWNER/NAME"),
        ("hf:lab/missing", "no data set lab/missing"),
        ("hf:lab/bench@v9", "no such revision"),
        ("hf:lab/bench", "several configurations: a, b"),
        ("hf:lab/bench/nothing.csv", "bad.jsonl"),
        ("hf:lab/bench/bad.jsonl", "hf:lab/bench/bad.jsonl, line 1"),
    ],
)
def test_import_names_what_is_wrong(cli, workspace, hub, address, words):
    card = b"---\nconfigs:\n- config_name: a\n- config_name: b\n---\n"
    hub.add("lab/bench", {"README.md": card, "bad.jsonl": b"{}\n"})
    outcome = cli("import", address)
    assert outcome.code == 2
    assert words in outcome.err


def test_a_hub_that_is_down_is_one_sentence(cli, workspace, hub):
    hub.shutdown()
    hub.server_close()
    outcome = cli("import", "hf:lab/bench")
    assert (outcome.code, "could not be reached" in outcome.err) == (1, True)


def test_pushing_an_older_release_leaves_main_at_the_newest(cli, first, workspace, hub):
    approve_new(workspace, "new")
    workspace.releases.create()
    assert [cli("release", "push", version, "lab/bench").code for version in ("1.1.0", "1.0.0", "1.0.0")] == [0, 0, 0]
    files = hub.repositories["lab/bench"].files
    assert [json.loads(files(at)["release/manifest.json"])["version"] for at in ("main", "1.0.0")] == ["1.1.0", "1.0.0"]


@pytest.mark.parametrize(
    ("setting", "indices"),
    [
        ("data_files: data/*.jsonl", [0]),
        ("data_files: data/**/*.jsonl", [0, 1]),
        ("data_files: ./*.jsonl", [3, 4]),
        ("data_files: '*.jsonl'\n  data_dir: data/old", [1]),
        ("description: no files named", [3]),
    ],
)
def test_import_picks_the_files_that_datasets_would(cli, workspace, hub, setting, indices):
    names = ["data/a.jsonl", "data/old/b.jsonl", "data/.hidden/c.jsonl", "test.jsonl", "latest.jsonl"]
    card = f"---\nconfigs:\n- config_name: default\n  {setting}\n---\n".encode()
    hub.add("lab/bench", {"README.md": card} | {name: jsonl(index) for index, name in enumerate(names)})
    cli("import", "hf:lab/bench")
    assert sorted(instance.instance_idx for instance in workspace.instances()) == indices


@pytest.mark.parametrize(
    ("stated", "license"),
    [
        ("odbl", "ODbL-1.0"),
        ("[mit, llama3.1]", "MIT AND LicenseRef-llama3.1"),
        ("other\nlicense_name: house-terms", "LicenseRef-house-terms"),
        ("unknown", None),
    ],
)
def test_import_keeps_every_licence(cli, workspace, hub, stated, license):
    hub.add("lab/bench", {"README.md": f"---\nlicense: {stated}\n---\n".encode(), "a.jsonl": jsonl(0)})
    cli("import", "hf:lab/bench")
    assert workspace.candidates()[0].origin.license == license
