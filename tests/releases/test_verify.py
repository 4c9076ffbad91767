import hashlib
import json
import shutil

import pytest

from tests.factories import make_workspace
from tests.releases.helpers import approve_new, files_in


def forge(release):
    """Edits the card and recomputes every hash in the folder."""
    card, manifest, sums = (release.path / name for name in ("README.md", "manifest.json", "SHA256SUMS"))
    hashes = lambda: [hashlib.sha256(path.read_bytes()).hexdigest() for path in (card, manifest)]  # noqa: E731
    old = hashes()
    card.write_text(card.read_text() + "Endorsed by everyone.\n")
    manifest.write_text(manifest.read_text().replace(old[0], hashes()[0]))
    sums.write_text(sums.read_text().replace(old[0], hashes()[0]).replace(old[1], hashes()[1]))


def test_any_changed_or_missing_file_is_found(workspace, first):
    for name, data in files_in(first.path).items():
        middle = len(data) // 2
        for damaged in (data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :], data + b"\n", data[:-1], b""):
            (first.path / name).write_bytes(damaged)
            assert workspace.releases.verify("1.0.0"), name
        (first.path / name).unlink()
        assert workspace.releases.verify("1.0.0"), name
        (first.path / name).write_bytes(data)
    assert workspace.releases.verify("1.0.0") == []


def test_verify_names_the_edited_instance_and_a_stray_file(cli, first):
    assert cli("release", "verify", "1.0.0").code == 0
    data = first.path / "instances.jsonl"
    lines = data.read_text().splitlines(keepends=True)
    data.write_text(lines[0] + lines[1].replace("noon", "dusk") + lines[2])
    (first.path / "extra.jsonl").touch()
    outcome = cli("release", "verify", "1.0.0", "--json")
    assert outcome.code == 1
    assert outcome.json["problems"] == [
        "extra.jsonl does not belong to the release.",
        "instances.jsonl was changed, at planning_travel_plan_1.",
    ]


def test_a_tampered_release_is_not_exported_imported_or_built_on(cli, workspace, first, tmp_path):
    (first.path / "instances.jsonl").write_text("")
    approve_new(workspace, "new")
    for command in (
        ("export", "--format", "csv", "--out", tmp_path / "x"),
        ("import", first.path),
        ("release", "create"),
    ):
        outcome = cli(*command)
        assert (outcome.code, "instances.jsonl was changed" in outcome.err) == (1, True)


def test_recomputed_hashes_are_caught_by_the_database_and_by_the_next_release(cli, workspace, first, tmp_path):
    approve_new(workspace, "new")
    workspace.releases.create()
    forge(first)
    assert "this workspace recorded" in cli("release", "verify", "1.0.0").out
    shutil.copytree(workspace.root, tmp_path / "clone", ignore=shutil.ignore_patterns(".rubricsmith"))
    outcome = cli("release", "verify", "1.0.0", at=tmp_path / "clone")
    assert (outcome.code, "release 1.1.0 recorded" in outcome.out) == (1, True)


def test_a_renamed_folder_is_found(cli, first):
    first.path.rename(first.path.with_name("2.0.0"))
    assert "it is release 1.0.0" in cli("release", "verify", "2.0.0").out


def test_converted_line_ends_change_nothing(cli, workspace, first, tmp_path):
    instances = list(first.instances())
    for name, data in files_in(first.path).items():
        (first.path / name).write_bytes(data.replace(b"\n", b"\r\n"))
    assert workspace.releases.verify() == []
    assert list(workspace.releases.get().instances()) == instances
    assert cli("export", "--format", "huggingface", "--out", tmp_path / "hf").code == 0
    approve_new(workspace, "new")
    assert b"\r" not in b"".join(files_in(workspace.releases.create().path).values())


@pytest.mark.parametrize("command", [("release", "verify", "1.0.0"), ("release", "list"), ("release", "create")])
def test_a_newer_format_is_refused_by_name(cli, first, command):
    (first.path / "manifest.json").write_text(json.dumps({"format": "rubricsmith-release", "format_version": 3}))
    outcome = cli(*command)
    assert (outcome.code, "format 3" in outcome.err, "Upgrade" in outcome.err) == (2, True, True)


def test_a_newer_format_is_not_imported(cli, first, tmp_path):
    manifest = first.path / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"format_version": 1', '"format_version": 3'))
    with make_workspace(tmp_path / "other") as other:
        assert "Upgrade" in cli("import", first.path, at=other.root).err
