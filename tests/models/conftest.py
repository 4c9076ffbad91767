import pytest

from rubricsmith.config.models import ModelConfig
from rubricsmith.models import batching, devices, sender
from rubricsmith.models.gateway import Gateway
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.store.database import Database


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(sender, "FIRST_WAIT", 0.002)
    monkeypatch.setattr(batching, "QUIET_SECONDS", 0.1)
    monkeypatch.setattr(devices, "LINGER_SECONDS", 0.2)


@pytest.fixture(scope="session")
def _empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "ledger.db"
    Database(path).close()
    return path.read_bytes()


@pytest.fixture
def database(tmp_path, _empty_database):
    (tmp_path / "ledger.db").write_bytes(_empty_database)
    opened = Database(tmp_path / "ledger.db")
    yield opened
    opened.close()


@pytest.fixture
def connect(database):
    """`connect(table, **options)` is a gateway to a model named `m`; `others` maps more names to tables."""

    def gateway(table, others=None, **options):
        models = {name: ModelConfig(**settings) for name, settings in {"m": table, **(others or {})}.items()}
        return Gateway(models, database, PromptLibrary(), **options)

    return gateway
