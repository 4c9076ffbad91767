import pytest

from tests.simulated.setup import simulated_workspace
from tests.simulated.world import World


@pytest.fixture
def world(server):
    server.responder = World()
    return server.responder


@pytest.fixture
def bench(tmp_path, server, world):
    """Opens the workspace of simulated models, with `toml` added to its config. Call it again to change that."""
    opened = []

    def open_with(toml="", **options):
        drafting = "" if "[drafting]" in toml else "\n[drafting]\noversample = 1\ninput_drafts = 1\n"
        opened.append(simulated_workspace(tmp_path / "bench", server.url, toml + drafting, **options))
        return opened[-1]

    yield open_with
    for workspace in opened:
        workspace.close()
