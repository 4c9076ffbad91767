import json
import os
from dataclasses import dataclass

import pytest

from benchmarks.data import SHARED
from rubricsmith_tui.cli.app import run
from tests.factories import make_workspace

pytest_plugins = ["tests.loopback.fixtures"]

_PROVIDER_PREFIXES = (
    "OPENAI_",
    "ANTHROPIC_",
    "AZURE_OPENAI_",
    "AWS_",
    "GOOGLE_",
    "LANGSMITH_",
    "LANGCHAIN_",
    "HF_TOKEN",
    "RUBRICSMITH_",
)


@pytest.fixture(autouse=True)
def _no_provider_variables(monkeypatch):
    for name in list(os.environ):
        if name.startswith(_PROVIDER_PREFIXES):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return SHARED


@pytest.fixture
def workspace(tmp_path):
    with make_workspace(tmp_path / "bench") as opened:
        yield opened


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, capsys):
    """Runs a command line in this process, on the folder of the `workspace` fixture unless `at` names another."""

    def invoke(*arguments, at=tmp_path / "bench"):
        capsys.readouterr()
        code = run(["-C", str(at), *map(str, arguments)])
        return Outcome(code, *capsys.readouterr())

    return invoke
