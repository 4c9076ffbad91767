"""How strong the panel's models are, by what is stored."""

from rubricsmith.config.settings import Config
from rubricsmith.evaluation.history import abilities
from rubricsmith.gates.ranking import abilities_from
from rubricsmith.store import candidates, revisions, scores
from rubricsmith.store.database import Database

_RECENT_CANDIDATES = 1000


def stored_abilities(database: Database, config: Config) -> dict[str, float]:
    """By identity: from evaluations, or else from earlier panels. Empty until one source covers the whole panel."""
    panel = set(config.labels("panel").values())
    evaluated = abilities(config.models.values(), database.read(scores.listing))
    if panel <= evaluated.keys():
        return evaluated
    with database.snapshot() as connection:
        recent = [
            assessment for _, assessment in revisions.assessed(connection, candidates.Filter(), _RECENT_CANDIDATES)
        ]
    return found if panel <= (found := abilities_from(recent)).keys() else {}
