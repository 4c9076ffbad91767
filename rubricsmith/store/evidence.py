"""Evidence about a candidate, by the hash of what it was made from."""

from sqlalchemy import Connection, bindparam, insert, select

from rubricsmith.store.tables import evidence

_OF_CANDIDATE = select(evidence.c.key, evidence.c.data).where(evidence.c.candidate == bindparam("id"))
_ONE = select(evidence.c.data).where(evidence.c.candidate == bindparam("id"), evidence.c.key == bindparam("key"))
_INSERT = insert(evidence)


def of_candidate(connection: Connection, id: str) -> dict[str, str]:
    """JSON by key, for every revision."""
    return dict(connection.execute(_OF_CANDIDATE, {"id": id}))


def keep(connection: Connection, id: str, key: str, kind: str, data: str) -> str:
    """Returns what is stored under the key: the first to write it wins."""
    stored: str | None = connection.scalar(_ONE, {"id": id, "key": key})
    if stored is None:
        connection.execute(_INSERT, {"candidate": id, "key": key, "kind": kind, "data": data})
    return stored or data
