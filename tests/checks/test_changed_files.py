"""A stored screen result goes stale when a contamination file or a custom check changes."""

import os
import sys

import pytest

from rubricsmith import Workspace
from rubricsmith.gates.screen.screen_files import files_digest
from tests.factories import make_instance, make_workspace
from tests.releases.helpers import rows_of, write_jsonl

INSTANCE = make_instance(0)
CHECK = """from rubricsmith.checks import Finding
def check(subject):
    return [Finding(check="mine", severity="error", message="No.")] * {}
"""


def failed_checks(root):
    with Workspace(root) as workspace:
        workspace.apply_settings()
        return {finding.check for finding in workspace.dossier(INSTANCE.id).assessment.findings}


@pytest.mark.parametrize(
    ("setting", "name", "before", "after", "check"),
    [
        ('contamination = ["seen.txt"]', "seen.txt", "Something else.", INSTANCE.input, "contamination"),
        ('checks = ["rules:check"]', "rules.py", CHECK.format(0), CHECK.format(1), "mine"),
    ],
    ids=["contamination", "custom"],
)
def test_an_open_candidate_is_screened_again(tmp_path, monkeypatch, setting, name, before, after, check):
    monkeypatch.setattr(sys, "path", list(sys.path))
    with make_workspace(tmp_path, f"[screening]\n{setting}") as workspace:
        (tmp_path / name).write_text(before)
        workspace.import_instances(write_jsonl(tmp_path / "new.jsonl", rows_of([INSTANCE])), as_="candidates")
        workspace.assessor.reassess(workspace.candidate(INSTANCE.id))
    assert check not in failed_checks(tmp_path)
    (tmp_path / name).write_text(after)
    assert check in failed_checks(tmp_path)
    (tmp_path / name).write_text(before)
    assert check not in failed_checks(tmp_path)


def test_the_digest_follows_new_files_and_imported_helpers_but_not_dates(tmp_path):
    def current():
        return files_digest(["seen"], ["rules:check"], tmp_path)

    (tmp_path / "seen").mkdir()
    digests = set()
    for name, text in [("rules.py", "import brands"), ("brands.py", "A = 1"), ("seen/a.txt", "a"), ("seen/b.txt", "b")]:
        (tmp_path / name).write_text(text)
        digests.add(current())
    assert len(digests) == 4
    os.utime(tmp_path / "seen" / "a.txt", (0, 0))
    (tmp_path / "unrelated.py").write_text("B = 2")
    assert current() in digests
    assert files_digest([], [], tmp_path) == ""


@pytest.mark.parametrize("path", ['"lists/banned.txt"', 'HERE / "lists" / "banned.txt"'])
def test_the_digest_follows_a_file_that_a_check_names(tmp_path, path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "rules.py").write_text(f'words = open({path}).read().strip(".").split("/") + ["", "..", "\\0"]')
    digests = []
    for name, text in [("lists/banned.txt", "dusk"), ("lists/banned.txt", "noon"), ("notes.txt", "Unrelated.")]:
        (tmp_path / name).write_text(text)
        digests.append(files_digest([], ["rules:check"], tmp_path))
    assert digests[0] != digests[1] == digests[2]
