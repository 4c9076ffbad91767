"""The link between an instance and its versions in other languages."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import Connection, or_, select

from rubricsmith.domain.candidates import NO_DRAFT, Candidate, Revision
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.instances import Content
from rubricsmith.domain.originals import Original
from rubricsmith.store import evidence, revisions
from rubricsmith.store.candidates import from_row, get, row_of
from rubricsmith.store.tables import candidates


class Version(NamedTuple):
    candidate: Candidate
    history: list[Revision]
    original: str
    """The original's id as a candidate."""


def original_of(connection: Connection, candidate: Candidate, content: Content | None, latest: bool) -> Original | None:
    """The text that `content` was made from, or the `latest` that was approved. None if the instance is not here."""
    source = _source(connection, candidate, content)
    if source is None:
        return None
    content = None if latest else content
    history = revisions.history(connection, source.id)
    made_from = held = history[(source.approved_revision or source.revision) - 1]
    if content and content.source_hash:
        # A clone has only the released text, so it may lack the one that was localized.
        made_from = next((r for r in (held, *history) if r.content.content_hash == content.source_hash), held)
    elif content and (link := candidate.origin.localized_from):
        made_from = history[link.revision - 1]
    made_from_hash = (content and content.source_hash) or made_from.content.content_hash
    return Original(
        id=source.instance_id or source.id,
        language=source.language,
        content=made_from.content,
        is_current=made_from_hash == held.content.content_hash,
        panel_scores=made_from.assessment.panel_scores,
    )


def versions(connection: Connection, languages: Collection[str]) -> Iterator[Version]:
    """Every candidate in these languages that was localized from one here, oldest first."""
    query = select(candidates).where(candidates.c.language.in_(languages)).order_by("seq")
    for candidate in map(from_row, connection.execute(query).all()):
        history = revisions.history(connection, candidate.id)
        if source := _source(connection, candidate, history[-1].content if history else None):
            yield Version(candidate, history, source.id)


def leave_out(connection: Connection, id: str, reason: Finding) -> Candidate:
    """Filters a candidate that has no draft."""
    evidence.keep(connection, id, NO_DRAFT, reason.model_dump_json())
    revisions.change(connection, row_of(connection, id), gate_status="filtered", reason=reason.check)
    return get(connection, id)


def _source(connection: Connection, candidate: Candidate, content: Content | None) -> Candidate | None:
    link = candidate.origin.localized_from
    name = link.id if link else content.source_id if content and content.localization else None
    if name is None:
        return None
    named = or_(candidates.c.id == name, candidates.c.instance_id == name)
    row = connection.execute(select(candidates).where(named, candidates.c.revision > 0)).first()
    return from_row(row) if row and row.id != candidate.id else None
