import pytest

from tests.factories import make_instance
from tests.releases.helpers import fill


@pytest.fixture
def first(workspace):
    """Release 1.0.0, with three instances."""
    fill(workspace, [make_instance(index) for index in range(3)], license="CC-BY-4.0")
    return workspace.releases.create()
