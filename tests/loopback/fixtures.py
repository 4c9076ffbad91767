import pytest

from tests.loopback.server import LoopbackServer


@pytest.fixture
def server():
    with LoopbackServer() as running:
        yield running
