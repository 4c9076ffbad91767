"""Approvals that were too few when they were given, and are enough under today's settings."""

from functools import cache

from rubricsmith.config.settings import Config, quorum_for
from rubricsmith.domain.candidates import Candidate
from rubricsmith.domain.votes import Quorum, tally, votes
from rubricsmith.files.catalog import Catalog
from rubricsmith.store import Connection, candidates, decisions
from rubricsmith.store.database import Database


def admit_those_with_a_quorum(database: Database, config: Config, catalog: Catalog) -> list[Candidate]:
    """Returns those that it admitted. A dispute is left for people to settle."""

    @cache
    def quorum(capability: str, task: str, language: str) -> Quorum:
        return quorum_for(config, catalog.get(capability, task), language)

    def due(connection: Connection) -> list[str]:
        return [
            id
            for (id, revision, *place), history in decisions.of_those_waiting(connection).items()
            if all(vote.action == "approve" for vote in votes(history, revision))
            and tally(votes(history, revision), quorum(*place)) == "approved"
        ]

    def admit(connection: Connection) -> list[Candidate]:
        ids = due(connection)
        for id in ids:
            decisions.admit(connection, id)
        return [candidates.get(connection, id) for id in ids]

    return database.write(admit) if database.read(due) else []
