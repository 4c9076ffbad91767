import pytest

from tests.cluster.postgres_server import postgres_server


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture
def url(postgres):
    """Of an empty database."""
    return postgres.new_database()
