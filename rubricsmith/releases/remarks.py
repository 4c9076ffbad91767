"""What people write about instances goes into git, so it must give no private one away."""

import re
from collections.abc import Collection, Iterator

from rubricsmith.errors import UserError
from rubricsmith.store import Connection
from rubricsmith.store import releases as store
from rubricsmith.store.database import Database

# About six words of English, or ten characters of Chinese.
_TELLING_BYTES = 30
# An imported id such as 7 may as well be a count.
_SHORTEST_ID = 6


def telling(database: Database, remarks: Collection[str], also_private: Collection[str] = ()) -> set[str]:
    """Those that quote a private instance or name its id. Words that a public instance has too give nothing away."""
    if not any(remarks):
        return set()
    pieces = {remark: _pieces(remark) for remark in remarks}
    with database.snapshot() as connection:
        private = {m.id: m.instance_id for m in store.members(connection) if m.private or m.id in also_private}
        wanted = set[bytes]().union(*pieces.values())
        quoted: set[bytes] = set()
        for text in _texts(connection, private, among=True) if private and wanted else ():
            quoted |= {piece for piece in wanted if piece in text}
        for text in _texts(connection, private, among=False) if quoted else ():
            quoted = {piece for piece in quoted if piece not in text}
    ids = [id for id in private.values() if id and len(id) >= _SHORTEST_ID]
    return {
        remark
        for remark in remarks
        if pieces[remark] & quoted or any(id in remark and re.search(rf"{re.escape(id)}(?!\w)", remark) for id in ids)
    }


def refuse_telling(database: Database, remark: str, noun: str, also_private: Collection[str] = ()) -> None:
    if telling(database, [remark], also_private):
        raise UserError(
            f"The {noun} quotes a private instance or names its id, and would go into git.",
            hint="Say it in general words.",
        )


def _texts(connection: Connection, ids: Collection[str], *, among: bool) -> Iterator[bytes]:
    for id, versions in store.texts(connection):
        if (id in ids) == among:
            yield b" ".join(_squeezed(text) for content in versions for text in content.texts().values())


def _pieces(remark: str) -> set[bytes]:
    squeezed = _squeezed(remark)
    return {squeezed[start : start + _TELLING_BYTES] for start in range(len(squeezed) - _TELLING_BYTES + 1)}


def _squeezed(text: str) -> bytes:
    return "".join(filter(str.isalnum, text.casefold())).encode()
