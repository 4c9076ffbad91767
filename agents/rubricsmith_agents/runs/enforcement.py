"""Holds the candidates that wait for review to guidelines that were adopted after they were drafted."""

import asyncio
from collections.abc import Sequence

from rubricsmith.domain.arguments import listed
from rubricsmith.domain.candidates import REACHES_A_PERSON
from rubricsmith.domain.findings import GUIDELINES_UNCHECKED
from rubricsmith.domain.messages import Usage
from rubricsmith.gates.decide import breaches_in
from rubricsmith.models.prices import estimate_cost
from rubricsmith.review.deciding import drafted
from rubricsmith.store import candidates, revisions
from rubricsmith.workspace import Workspace
from rubricsmith_agents.orders import Enforcement, Recheck
from rubricsmith_agents.runs.estimates import Estimate, estimate
from rubricsmith_agents.runs.execution import start
from rubricsmith_agents.runs.results import OnProgress, RunResult
from rubricsmith_agents.state import is_the_drafters

_CHECK, _REVISION = Usage(1500, 200), Usage(2500, 700)


async def enforce_guidelines(
    workspace: Workspace,
    ids: str | Sequence[str] | None = None,
    *,
    budget: float | None = None,
    on_progress: OnProgress | None = None,
) -> RunResult:
    """Checks waiting candidates against the guidelines, and revises those that break one.

    One that a person has written, edited or voted on is only flagged.
    """
    order = await asyncio.to_thread(_order, workspace, ids)
    if not order.ids:
        return RunResult(run=None)
    return await start(workspace, "enforce", order, budget=budget, on_progress=on_progress)


def estimate_enforcement(workspace: Workspace, ids: str | Sequence[str] | None = None) -> Estimate:
    """The checks, one call for each candidate. `high_usd` adds a revision and the gates again for every one."""
    order, config = _order(workspace, ids), workspace.config
    count, gates = len(order.ids), estimate(workspace, Recheck(ids=order.ids))

    def cost(names: Sequence[str], each: Usage) -> float | None:
        usage = Usage(count * each.input_tokens, count * each.output_tokens)
        return estimate_cost(config.models[names[0]], usage, calls=count) if names and count else 0

    checks = cost(config.roles.critics, _CHECK)
    parts = [checks, cost(config.roles.drafters, _REVISION), gates.cost_usd]
    return Estimate(
        basis="defaults",
        expected_yield=1,
        attempts=count,
        calls=count,
        input_tokens=count * _CHECK.input_tokens,
        output_tokens=count * _CHECK.output_tokens,
        cost_usd=checks,
        low_usd=checks,
        high_usd=None if None in parts else sum(filter(None, parts)),
        unpriced_models=gates.unpriced_models,
    )


def awaiting_guidelines(workspace: Workspace) -> list[str]:
    """The waiting candidates that lack a check against a guideline, or have a breach that their drafter may mend."""
    workspace.apply_settings()
    ids = []
    with workspace.database.snapshot() as connection:
        for row, assessment in list(revisions.assessed(connection, candidates.Filter(REACHES_A_PERSON))):
            if any(finding.check == GUIDELINES_UNCHECKED for finding in assessment.findings) or (
                breaches_in(assessment, (candidate := candidates.from_row(row)).origin)
                and is_the_drafters(candidate, history := revisions.history(connection, row.id))
                and not history[-1].fixes
            ):
                ids.append(row.id)
    return ids[::-1]


def _order(workspace: Workspace, ids: str | Sequence[str] | None) -> Enforcement:
    chosen = (
        awaiting_guidelines(workspace) if ids is None else [drafted(workspace.candidate(i)).id for i in listed(ids)]
    )
    return Enforcement(
        ids=tuple(dict.fromkeys(chosen)), abilities=workspace.abilities(), drafting=workspace.config.drafting
    )
