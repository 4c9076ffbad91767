"""The instances whose harder successors have been approved."""

from collections.abc import Iterable

from rubricsmith.domain.candidates import Candidate
from rubricsmith.store import candidates
from rubricsmith.store.database import Database

REPLACED = "Saturated, and replaced by a harder instance."


def replaced_by(database: Database, successors: Iterable[Candidate]) -> list[Candidate]:
    """Those that are still in the benchmark, though one of these has been approved in their place."""
    sources = (new.origin.succeeds for new in successors if new.status == "approved")
    ids = dict.fromkeys(source.id for source in sources if source)
    with database.snapshot() as connection:
        return [old for id in ids if (old := candidates.get(connection, id)).status == "approved"]


def how_to_retire(replaced: Iterable[Candidate]) -> str:
    ids = " ".join(old.instance_id or old.id for old in replaced)
    return f'To retire what has been replaced: `rubricsmith retire {ids} --reason "{REPLACED}"`'
