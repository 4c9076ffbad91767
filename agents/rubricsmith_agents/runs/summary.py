"""What a run came to."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from rubricsmith.domain.candidates import Assessment
from rubricsmith.domain.targets import TARGET_PASSED
from rubricsmith.gates.ranking import jury_agreement
from rubricsmith.runs.engine import Setback
from rubricsmith.store import candidates, revisions, spending
from rubricsmith.store.runs import Run
from rubricsmith.workspace import Workspace
from rubricsmith_agents.orders import AnyOrder, Audit, Generation, Localization, Recheck
from rubricsmith_agents.runs.aims import target_results, too_able
from rubricsmith_agents.runs.audits import audit_findings, ranked
from rubricsmith_agents.runs.localization import departures, passed_over, still_missing
from rubricsmith_agents.runs.results import RunResult
from rubricsmith_agents.runs.roles import critic_warnings, drafter_warnings, jury_warnings
from rubricsmith_agents.runs.schedules import reached_a_person

_RESUME = "`rubricsmith resume` carries on."


def summarize(
    workspace: Workspace, run: Run, order: AnyOrder, interruption: Setback | None, stuck: Mapping[str, str]
) -> RunResult:
    counts: Counter[str] = Counter()
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    scored, findings, delivered = [], [], 0
    with workspace.database.snapshot() as connection:
        spent = spending.total(connection, run=run.id)
        targets = target_results(connection, run.id, order) if isinstance(order, Generation) else ()
        ids = order.ids if isinstance(order, Recheck) else candidates.ids(connection, candidates.Filter(run=run.id))
        for id in (*ids, *(order.existing if isinstance(order, Localization) else ())):
            candidate = candidates.get(connection, id)
            assessment = revisions.latest_assessment(connection, candidate)
            counts[candidate.status] += 1
            delivered += reached_a_person(candidate)
            scored.append(Assessment(status=assessment.status, panel_scores=assessment.panel_scores))
            if candidate.reason:
                reasons[candidate.status][candidate.reason] += 1
            if isinstance(order, Audit) and candidate.approved_revision:
                held = revisions.one(connection, id, candidate.approved_revision).assessment
                findings += audit_findings(candidate.instance_id or id, held.faults)

    example = next((f"{id} is incomplete: {message}" for id, message in stuck.items()), "")
    if interruption:
        shortfall = interruption.message if interruption.kind == "budget" else f"{interruption.message} {_RESUME}"
    elif isinstance(order, Localization):
        shortfall = still_missing(workspace, run.id, order, example)
    elif isinstance(order, Generation):
        shortfall = _too_few(order, delivered, counts.total(), reasons["filtered"], example)
    else:
        shortfall = example and f"{len(stuck)} of {len(order.ids)} could not be checked. {example}"
    return RunResult(
        run=run.id,
        counts=counts,
        calls=spent.calls,
        cost_usd=spent.cost_usd,
        reasons={status: dict(checks.most_common()) for status, checks in reasons.items() if checks},
        judge_alpha=jury_agreement(scored),
        shortfall=shortfall or None,
        warnings=(
            *(passed_over(order) if isinstance(order, Localization) else drafter_warnings(workspace, order)),
            *critic_warnings(workspace, order),
            *jury_warnings(workspace, order),
        ),
        findings=ranked(findings),
        target=max(targets, key=lambda each: each.confirmed_score or 0, default=None),
        targets=targets,
        saturated=order.saturated if isinstance(order, Generation) else None,
        **(departures(workspace, run.id, order) if isinstance(order, Localization) else {}),
    )


def _too_few(order: Generation, delivered: int, attempts: int, filtered: Counter[str], stuck: str) -> str:
    wanted = sum(quota.wanted for quota in order.quotas)
    if delivered >= wanted:
        return ""
    copies = filtered["duplicate"] + filtered["paraphrase"] + filtered["copied_rubric"]
    if 2 * copies >= attempts - delivered > 0:
        advice = (
            f"The drafter keeps repeating itself ({copies} copies). Give the task more axes, or add another drafter."
        )
    elif 2 * filtered[TARGET_PASSED] >= attempts - delivered > 0:
        advice = too_able(order, filtered[TARGET_PASSED])
    elif stuck:
        advice = f"{stuck} Once that is put right, {_RESUME}"
    else:
        more = "--max-attempts allows more" if order.saturated is None else "another `refresh` tries again"
        advice = f"`rubricsmith list --status filtered` shows why; {more}."
    return f"Only {delivered} of {wanted} reached review in {attempts} attempts. {advice}"
