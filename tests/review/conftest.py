import asyncio

import pytest

import rubricsmith_agents as agents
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


@pytest.fixture
def tested(simulated_models, tmp_path):
    """A workspace with three ready candidates, and simulated evidence from every gate."""
    with simulated_workspace(tmp_path / "bench", simulated_models.url) as workspace:
        asyncio.run(agents.generate(workspace, "planning/travel_plan", 3, oversample=1))
        assert len(workspace.candidates("ready")) == 3
        yield workspace
    simulated_models.latency = 0
