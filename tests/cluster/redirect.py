"""Makes this process open a schema on a PostgreSQL server wherever it would open a SQLite file."""

import os
from pathlib import Path

from rubricsmith.domain.hashing import digest
from rubricsmith.store import database, postgres
from tests.cluster.postgres_server import sql

SERVER_VARIABLE = "TEST_POSTGRES_URL"

_as_asked = database._connect


def redirect():
    database._connect = _connect
    database._refuse_emptied = lambda path: None


def _connect(place):
    if isinstance(place, str) or _is_from_a_backup(place):
        return _as_asked(place)
    url, schema = os.environ[SERVER_VARIABLE], f"test_{digest(str(place))[:16]}"
    # An empty file stands for the schema, so that a test which deletes the file gets a new database.
    if not place.exists():
        sql(url, f"DROP SCHEMA IF EXISTS {schema} CASCADE")
        place.touch()
    sql(url, f"CREATE SCHEMA IF NOT EXISTS {schema}")
    return postgres.connect(f"{url}?options=-csearch_path%3D{schema}")


def _is_from_a_backup(path: Path):
    """A backup holds a SQLite file, whatever the workspace is on."""
    return (
        path.stat().st_size > 0 if path.exists() else path.name == "workspace.db" and path.parent.name != ".rubricsmith"
    )
