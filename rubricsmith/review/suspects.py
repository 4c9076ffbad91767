"""Puts the instances that a report calls inverted or saturated before a reviewer."""

from collections.abc import Iterable
from functools import partial

from rubricsmith.domain.findings import Finding
from rubricsmith.errors import UserError
from rubricsmith.gates.assessor import Assessor
from rubricsmith.gates.decide import suspicion_key
from rubricsmith.store import candidates, evidence, revisions
from rubricsmith.store.database import Database


def queue_suspects(database: Database, assessor: Assessor, suspects: Iterable[tuple[str, str, Finding]]) -> list[str]:
    """Each is an instance's id, the hash of the text that was graded, and the finding. Returns the ids that now wait.

    They stay approved meanwhile. One that has changed since, or that a person kept despite this finding, is left alone.
    """
    waiting = []
    for id, content_hash, finding in suspects:
        with database.snapshot() as connection:
            try:
                candidate = candidates.get(connection, id)
            except UserError:
                continue
            if candidate.status != "approved" or not candidate.approved_revision:
                continue
            content = revisions.one(connection, candidate.id, candidate.approved_revision).content
        if content.content_hash == content_hash:
            key, data = suspicion_key(content), finding.model_dump_json()
            database.write(partial(evidence.keep, id=candidate.id, key=key, data=data))
            if assessor.reassess(candidate, candidate.approved_revision).queued:
                waiting.append(id)
    return waiting
