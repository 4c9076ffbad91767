"""Evaluates the three SmolLM2 models on short instances: `python -m benchmarks.evaluate_smollm [FOLDER]`.

The workspace is kept when a folder is named, and a second run there takes its replies from the ledger.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.short_instances import EMBEDDED_CONFIG, short_instances
from rubricsmith_tui.cli.app import run
from tests.factories import make_workspace


def measure(folder: Path) -> int:
    with make_workspace(folder, EMBEDDED_CONFIG) as workspace:
        if workspace.releases.latest() is None:
            source = folder / "short_instances.jsonl"
            lines = (instance.model_dump_json() + "\n" for instance, _ in short_instances())
            source.write_text("".join(lines), encoding="utf-8")
            workspace.import_instances(str(source), license="Apache-2.0")
            workspace.releases.create()
    evaluate = ["evaluate", "--model", "small", "medium", "large", "--out", str(folder / "graded.json")]
    return run(["-C", str(folder), *evaluate]) or run(["-C", str(folder), "report"])


def main() -> int:
    if sys.argv[1:]:
        return measure(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as folder:
        return measure(Path(folder))


if __name__ == "__main__":
    sys.exit(main())
