"""How strong the panel's models are, by what is stored."""

from rubricsmith.evaluation import history
from rubricsmith.ranking import abilities_from
from rubricsmith.store import candidates, revisions, scores
from rubricsmith.workspace import Workspace

_RECENT_CANDIDATES = 1000


def stored_abilities(workspace: Workspace) -> dict[str, float]:
    """By identity: from evaluations, or else from earlier panels. Empty until one source covers the whole panel."""
    panel = set(workspace.config.labels("panel").values())
    evaluated = history.abilities(workspace.config.models.values(), workspace.database.read(scores.listing))
    if panel <= evaluated.keys():
        return evaluated
    with workspace.database.snapshot() as connection:
        recent = [
            assessment for _, assessment in revisions.assessed(connection, candidates.Filter(), _RECENT_CANDIDATES)
        ]
    return found if panel <= (found := abilities_from(recent)).keys() else {}
