"""The end of a run: discrimination is judged on the batch, because a few scores on one instance are mostly noise."""

from rubricsmith.domain.candidates import REACHES_A_PERSON, Assessment, Candidate
from rubricsmith.domain.findings import Finding
from rubricsmith.gates.decide import surplus_key
from rubricsmith.gates.ranking import most_discriminating, priorities
from rubricsmith.store import Connection, candidates, evidence, leases, revisions
from rubricsmith_agents.orders import Generation
from rubricsmith_agents.runs.schedules import quota_key, reached_a_person


def keep_the_best(connection: Connection, run: str, order: Generation) -> None:
    """Filters each quota's surplus among the candidates that nobody has decided, and orders the rest for review."""
    places = {quota_key(quota): quota.wanted for quota in order.quotas}
    batches: dict[object, dict[str, Assessment]] = {key: {} for key in places}
    on_screen = leases.held_by_others(connection, "")
    for row, assessment in revisions.assessed(connection, candidates.Filter(run=run)):
        candidate = candidates.from_row(row)
        is_taken = f"review:{candidate.id}" in on_screen or _is_touched(connection, candidate)
        if candidate.status in REACHES_A_PERSON and not is_taken:
            scores_only = Assessment(status=assessment.status, panel_scores=assessment.panel_scores)
            batches[quota_key(candidate)][candidate.id] = scores_only
        elif reached_a_person(candidate):
            places[quota_key(candidate)] -= 1

    for key, room in places.items():
        ids, batch = list(batches[key])[::-1], list(batches[key].values())[::-1]
        if len(batch) > room:
            kept = most_discriminating(batch, max(room, 0), order.abilities)
            message = (
                f"Of {len(batch)} sound candidates, {len(kept)} were kept that tell the panel apart as well or better."
            )
            for position in sorted(set(range(len(ids))) - kept):
                _filter(connection, ids[position], Finding(check="discrimination", severity="error", message=message))
        revisions.set_priorities(connection, dict(zip(ids, priorities(batch, order.abilities), strict=True)))


def _is_touched(connection: Connection, candidate: Candidate) -> bool:
    """Whether a person has decided on it, edited it or asked for a revision."""
    rewrites = revisions.history(connection, candidate.id)[1:] if candidate.revision > 1 else []
    return bool(candidate.last_decision) or any(not rewrite.fixes for rewrite in rewrites)


def _filter(connection: Connection, id: str, finding: Finding) -> None:
    row = candidates.row_of(connection, id)
    revision = revisions.one(connection, id, row.revision)
    scores = ", ".join(f"{model} {scores[0]:.2g}" for model, scores in revision.assessment.panel_scores.items())
    finding = finding.model_copy(update={"quote": scores})
    evidence.keep(connection, id, surplus_key(revision.content), finding.model_dump_json())
    filtered = revision.assessment.model_copy(
        update={"status": "filtered", "findings": (*revision.assessment.findings, finding)}
    )
    revisions.assess(connection, id, row.revision, filtered, settings_key=row.settings_key, priority=0)
