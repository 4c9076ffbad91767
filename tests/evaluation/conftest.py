import pytest

from tests.evaluation.benches import INSTANCES, configure, release, respond


@pytest.fixture
def bench(tmp_path, server):
    """A workspace with a release of four instances."""
    server.responder = respond
    with configure(tmp_path / "bench", server) as workspace:
        release(workspace, INSTANCES)
        yield workspace
