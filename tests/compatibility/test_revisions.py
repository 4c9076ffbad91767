import shutil
from pathlib import Path

from rubricsmith import Workspace


def test_format_1_revisions_learn_what_they_were_written_to_fix(tmp_path):
    with Workspace(shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "bench")) as workspace:
        assert [revision.fixes for revision in workspace.dossier("c0b6cm4").revisions] == [(), ("rubric_overreach",)]
        assert [revision.fixes for revision in workspace.dossier("ch7qe6g").revisions] == [(), ()]
