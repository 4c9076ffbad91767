"""What the duplicate checks have seen. It lives here so that every process sees the same, in the same order."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from typing import Any

from sqlalchemy import BigInteger, Connection, Row, bindparam, delete, func, insert, or_, select, update
from sqlmodel import Field, SQLModel

from rubricsmith.domain.candidates import Origin
from rubricsmith.domain.instances import Content
from rubricsmith.store import contents
from rubricsmith.store.tables import ON_LATEST_REVISION, candidates, revisions, table_of

# An anchor that more texts hold is a stock phrase or a template. Keeping only its first holders bounds every look-up.
MOST_HOLDERS = 6
METHOD = 3
"""The version of the way that anchors are computed. Fingerprints of an earlier one are filed again."""


class FingerprintRow(SQLModel, table=True):
    """One version of one candidate. Ids give the order of registration."""

    __tablename__ = "fingerprints"

    id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    candidate: str = Field(index=True)
    task: str = Field(index=True)
    language: str
    digest: str
    content: str
    method: int = Field(default=METHOD, index=True, sa_column_kwargs={"server_default": "1"})


class AnchorRow(SQLModel, table=True):
    __tablename__ = "fingerprint_anchors"
    __table_args__ = ({"sqlite_with_rowid": False},)

    anchor: int = Field(primary_key=True, sa_type=BigInteger)
    # The candidate's first fingerprint, so that its revisions take no further places.
    holder: int = Field(primary_key=True)


class CaughtUpRow(SQLModel, table=True):
    """The stored revision of a candidate that is known to be registered."""

    __tablename__ = "fingerprinted_revisions"

    candidate: str = Field(primary_key=True)
    revision: int


class EmbeddingRow(SQLModel, table=True):
    __tablename__ = "embeddings"

    model: str = Field(primary_key=True)
    digest: str = Field(primary_key=True)
    vector: bytes


fingerprints = table_of(FingerprintRow)
anchors = table_of(AnchorRow)
caught_up = table_of(CaughtUpRow)
embeddings = table_of(EmbeddingRow)

_origin = lru_cache(maxsize=64)(Origin.model_validate_json)

_ANCHORS_AT_ONCE = 5_000
_DIGESTS = (
    select(*fingerprints.c["candidate", "id", "digest"])
    .where(fingerprints.c.candidate.in_(bindparam("candidates", expanding=True)))
    .order_by(fingerprints.c.id)
)
_LAST_ID = select(func.max(fingerprints.c.id))
_LAST_CANDIDATE = select(func.max(candidates.c.seq))
_held = fingerprints.alias()
_VERSIONS = (
    select(fingerprints, candidates.c.instance_id, candidates.c.status, candidates.c.origin)
    .join(_held, _held.c.candidate == fingerprints.c.candidate)
    .outerjoin(candidates, candidates.c.id == fingerprints.c.candidate)
    .where(_held.c.id.in_(bindparam("ids", expanding=True)))
    .order_by(fingerprints.c.id)
)
_UNREGISTERED = (
    select(*candidates.c["seq", "id", "capability", "task", "language", "revision"], revisions.c.content)
    .outerjoin(caught_up, caught_up.c.candidate == candidates.c.id)
    .outerjoin(revisions, ON_LATEST_REVISION)
    .where(candidates.c.seq > bindparam("after"))
    .where(or_(caught_up.c.revision.is_(None), caught_up.c.revision != candidates.c.revision))
    .order_by(candidates.c.seq)
    .limit(bindparam("limit"))
)


@dataclass(frozen=True)
class Fingerprint:
    candidate: str
    task: str
    language: str
    digest: str
    content: Content
    input_anchors: list[int]
    rubric_anchors: list[int]


@dataclass(frozen=True)
class Registered:
    """A candidate with every version of it that was registered. It need not be in the candidate store."""

    id: str
    instance_id: str | None
    language: str
    status: str | None
    origin: Origin | None
    versions: dict[int, Content]
    """By fingerprint id, oldest first."""

    @property
    def content(self) -> Content:
        return next(reversed(self.versions.values()))


def register(connection: Connection, arrivals: Sequence[Fingerprint], *, only_if_unseen: bool = False) -> None:
    """Makes each its candidate's current version. No two may be of one candidate."""
    known, id = _versions(connection, arrivals), next_id(connection)
    rows, holding = [], []
    for new in arrivals:
        versions = known.get(new.candidate, [])
        if all(version.digest != new.digest for version in (versions if only_if_unseen else versions[-1:])):
            place = {"id": id, "candidate": new.candidate, "task": new.task, "language": new.language}
            rows.append(place | {"digest": new.digest, "content": new.content.model_dump_json()})
            holding.append((new, versions[0].id if versions else id))
            id += 1
    if rows:
        connection.execute(insert(fingerprints), rows)
        _add_anchors(connection, holding)


def _versions(connection: Connection, of: Iterable[Fingerprint]) -> dict[str, list[Row[Any]]]:
    """The id and digest of each candidate's fingerprints, oldest first."""
    found: dict[str, list[Row[Any]]] = {}
    for row in connection.execute(_DIGESTS, {"candidates": [each.candidate for each in of]}):
        found.setdefault(row.candidate, []).append(row)
    return found


def outdated(connection: Connection, *, limit: int) -> list[tuple[int, str, str, str, Content]]:
    """The id, candidate, task, language and content of the oldest fingerprints that an earlier method filed."""
    query = select(fingerprints).where(fingerprints.c.method < METHOD).order_by(*fingerprints.c["method", "id"])
    return [
        (row.id, row.candidate, row.task, row.language, Content.model_validate_json(row.content))
        for row in connection.execute(query.limit(limit))
    ]


def refile(connection: Connection, fresh: Mapping[int, Fingerprint]) -> None:
    """Adds new anchors to fingerprints, by id. The old ones stay, since an anchor only suggests a comparison."""
    known = _versions(connection, fresh.values())
    _add_anchors(connection, [(new, known[new.candidate][0].id) for new in fresh.values()])
    connection.execute(update(fingerprints).where(fingerprints.c.id.in_(list(fresh))).values(method=METHOD))


def _add_anchors(connection: Connection, holding: Sequence[tuple[Fingerprint, int]]) -> None:
    wanted = [(anchor, holder) for new, holder in holding for anchor in new.input_anchors + new.rubric_anchors]
    held = set(holders(connection, {anchor for anchor, _ in wanted}))
    counts, rows = Counter(anchor for anchor, _ in held), []
    # In the table's order, each of its pages is visited once. The sort is stable, so the first holders stay first.
    for pair in sorted(wanted, key=itemgetter(0)):
        if pair not in held and (count := counts.get(pair[0], 0)) < MOST_HOLDERS:
            counts[pair[0]] = count + 1
            held.add(pair)
            rows.append(f"({pair[0]:d},{pair[1]:d})")
    for start in range(0, len(rows), _ANCHORS_AT_ONCE):
        values = ",".join(rows[start : start + _ANCHORS_AT_ONCE])
        connection.exec_driver_sql(f"INSERT INTO {anchors.name} (anchor, holder) VALUES {values}")


def next_id(connection: Connection) -> int:
    return int(connection.scalar(_LAST_ID) or 0) + 1


def first_if_current(connection: Connection, new: Fingerprint) -> int | None:
    """The candidate's first fingerprint, if `register` has nothing to do. An audit then needs no write lock."""
    versions = _versions(connection, [new]).get(new.candidate)
    return versions[0].id if versions and versions[-1].digest == new.digest else None


def holders(connection: Connection, wanted: Collection[int]) -> list[tuple[int, int]]:
    """Pairs of an anchor and a candidate's first fingerprint."""
    found: list[tuple[int, int]] = []
    # Binding so many integers takes longer than the look-up, so here and in the insert they are written out.
    written = [f"{anchor:d}" for anchor in sorted(wanted)]
    for start in range(0, len(written), _ANCHORS_AT_ONCE):
        values = ",".join(written[start : start + _ANCHORS_AT_ONCE])
        query = f"SELECT anchor, holder FROM {anchors.name} WHERE anchor IN ({values})"
        found += map(tuple, connection.exec_driver_sql(query).all())
    return found


def registered(connection: Connection, ids: Collection[int]) -> list[Registered]:
    """The candidates that these fingerprints belong to, in order of registration."""
    rows: dict[str, list[Row[Any]]] = {}
    for row in connection.execute(_VERSIONS, {"ids": list(ids)}):
        rows.setdefault(row.candidate, []).append(row)
    return [
        Registered(
            id=candidate,
            instance_id=versions[-1].instance_id,
            language=versions[-1].language,
            status=versions[-1].status,
            origin=_origin(versions[-1].origin) if versions[-1].origin else None,
            versions={row.id: contents.from_json_again(row.content) for row in versions},
        )
        for candidate, versions in rows.items()
    ]


def unregistered(connection: Connection, *, after: int, limit: int) -> tuple[Sequence[Any], int]:
    """Stored candidates past `after` whose revision may not be registered, and the `after` to go on from.

    One that has no draft yet has no `content`.
    """
    last = connection.scalar(_LAST_CANDIDATE) or 0
    rows = connection.execute(_UNREGISTERED, {"after": after, "limit": limit}).all() if last > after else []
    return rows, rows[-1].seq if len(rows) == limit else last


def catch_up(connection: Connection, stored: Sequence[tuple[Fingerprint, int]]) -> None:
    """Registers stored revisions, each given with its number."""
    # A candidate may have been screened with newer text since its revision was read.
    register(connection, [new for new, _ in stored], only_if_unseen=True)
    connection.execute(delete(caught_up).where(caught_up.c.candidate.in_([new.candidate for new, _ in stored])))
    connection.execute(insert(caught_up), [{"candidate": new.candidate, "revision": number} for new, number in stored])


def of_task(connection: Connection, task: str, *, after: int, limit: int) -> list[tuple[int, str, Content]]:
    """The id, candidate and content of a task's fingerprints past `after`."""
    query = select(*fingerprints.c["id", "candidate", "content"]).where(fingerprints.c.task == task)
    rows = connection.execute(query.where(fingerprints.c.id > after).order_by(fingerprints.c.id).limit(limit))
    return [(id, candidate, contents.from_json(content)) for id, candidate, content in rows]


def vectors(connection: Connection, model: str, digests: Collection[str]) -> dict[str, bytes]:
    query = select(*embeddings.c["digest", "vector"]).where(embeddings.c.model == model)
    return {row.digest: row.vector for row in connection.execute(query.where(embeddings.c.digest.in_(digests)))}


def save_vectors(connection: Connection, model: str, new: dict[str, bytes]) -> None:
    known = vectors(connection, model, list(new))
    if rows := [{"model": model, "digest": key, "vector": new[key]} for key in new if key not in known]:
        connection.execute(insert(embeddings), rows)
