"""Evidence about a candidate, by the hash of what it was made from."""

from sqlalchemy import Connection, bindparam, delete, select, text

from rubricsmith.store.tables import evidence

_OF_CANDIDATE = select(evidence.c.key, evidence.c.data).where(evidence.c.candidate == bindparam("id"))
_KEEP = text(
    f"INSERT INTO {evidence.name} (candidate, key, data) VALUES (:id, :key, :data) "
    "ON CONFLICT (candidate, key) DO UPDATE SET data = excluded.data"
)


def of_candidate(connection: Connection, id: str) -> dict[str, str]:
    """JSON by key, for every revision."""
    return {row.key: row.data for row in connection.execute(_OF_CANDIDATE, {"id": id})}


def keep(connection: Connection, id: str, key: str, data: str) -> None:
    connection.execute(_KEEP, {"id": id, "key": key, "data": data})


def refile(connection: Connection, id: str, old: str, key: str, data: str) -> None:
    connection.execute(delete(evidence).where(evidence.c.candidate == id, evidence.c.key == old))
    keep(connection, id, key, data)
