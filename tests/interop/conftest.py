import os
import subprocess
from pathlib import Path

import pytest

from rubricsmith.exporting.exports import export
from tests.releases.helpers import awkward_instances, fill

TOOLS = Path(os.environ.get("INTEROP_TOOLS") or Path(__file__).parents[2] / ".tools" / "interop")

_QUIET = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "HF_DATASETS_OFFLINE": "1",
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
}


@pytest.fixture
def release(workspace):
    fill(workspace, awkward_instances(), license="CC-BY-4.0")
    return workspace.releases.create()


@pytest.fixture
def exported(workspace, release, tmp_path):
    def write(format, name="my export"):
        export(release, format, tmp_path / name, root=workspace.root, prompts=workspace.prompts)
        return tmp_path / name

    return write


@pytest.fixture
def tool(tmp_path, server):
    """Runs a program under .tools/interop with a home of its own and none of the caller's variables."""

    def run(program, *arguments, cwd=tmp_path, codes=(0,), **variables):
        # promptfoo reports that its telemetry is off, so what is bound for another host goes to our server instead.
        proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), server.root_url) | {"NO_PROXY": "127.0.0.1"}
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "LANG": "C.UTF-8", **_QUIET, **proxies}
        command = [TOOLS / program, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=cwd, env=environment | variables, capture_output=True, text=True, timeout=600
        )
        assert done.returncode in codes, done.stdout[-3000:] + done.stderr[-3000:]
        return done

    return run
