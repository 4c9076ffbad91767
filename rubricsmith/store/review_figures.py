"""Reads across all candidates, for the dashboard and the report."""

import json
from collections.abc import Iterator

from sqlalchemy import Connection, select

from rubricsmith.candidates import Assessment
from rubricsmith.store.tables import ON_LATEST_REVISION, candidates, decisions, revisions


def latest_assessments(connection: Connection) -> Iterator[Assessment]:
    query = select(revisions.c.assessment).select_from(candidates.join(revisions, ON_LATEST_REVISION))
    for text in connection.scalars(query.execution_options(yield_per=500)):
        yield Assessment.model_validate_json(text)


def reasons_given(connection: Connection, limit: int | None = None) -> list[str]:
    """The reason of each rejection and retirement that has not been undone, latest first."""
    undone = select(decisions.c.undoes).where(decisions.c.undoes.is_not(None))
    query = select(decisions.c.reason).where(decisions.c.action.in_(("reject", "retire")), ~decisions.c.id.in_(undone))
    return [json.loads(reason) for reason in connection.scalars(query.order_by(decisions.c.id.desc()).limit(limit))]
