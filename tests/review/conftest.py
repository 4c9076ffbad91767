import asyncio
import shutil

import pytest

import rubricsmith_agents as agents
from rubricsmith.workspace import Workspace
from rubricsmith_tui.review import app
from tests.factories import add_candidates, make_content
from tests.loopback import LoopbackServer
from tests.simulated.setup import simulated_workspace
from tests.simulated.world import World


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setattr(app, "POLL_SECONDS", 0.1)


@pytest.fixture
def ids(workspace):
    """Four unchecked candidates, in the order of the queue."""
    return add_candidates(workspace, [make_content(seed) for seed in range(4)])


@pytest.fixture(scope="session")
def simulated_models():
    with LoopbackServer(World()) as running:
        yield running


@pytest.fixture(scope="session")
def _generated(simulated_models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    with simulated_workspace(folder, simulated_models.url) as workspace:
        asyncio.run(agents.generate(workspace, "planning/travel_plan", 3, oversample=1))
        assert len(workspace.candidates("ready")) == 3
    return folder


@pytest.fixture
def tested(_generated, simulated_models, tmp_path):
    """A workspace with three ready candidates, and simulated evidence from every gate."""
    with Workspace(shutil.copytree(_generated, tmp_path / "bench")) as workspace:
        yield workspace
    simulated_models.latency = 0
