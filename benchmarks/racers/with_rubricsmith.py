"""The whole `evaluate --responses` command: reading the file, grading, storing replies and scores, and printing."""

import io
import json
from contextlib import redirect_stdout

from timing import CONCURRENCY, race

from rubricsmith import Workspace
from rubricsmith_tui.cli.app import run


def prepare(url, records, folder):
    folder.mkdir()
    (folder / "rubricsmith.toml").write_text(
        f'[benchmark]\nname = "race"\n[roles]\njudges = ["judge"]\n[models.judge]\nprovider = "compatible"\n'
        f'model = "judge"\nbase_url = "{url}"\nconcurrency = {CONCURRENCY}\nprice = {{ input = 1.0, output = 4.0 }}\n'
    )
    with Workspace(folder) as workspace:
        workspace.overview()  # Makes the database.
    responses = folder / "responses.json"
    responses.write_text(json.dumps({record["id"]: record for record in records}))

    def grade():
        with redirect_stdout(io.StringIO()) as out:
            run(["--json", "-C", str(folder), "evaluate", "--responses", str(responses), "--budget", "1000"])
        return [row["score"] for row in json.loads(out.getvalue())["scores"]]

    return grade


race(prepare)
