"""`compare`: two models' answers set side by side, instance by instance."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rubricsmith.domain.instances import Instance
from rubricsmith.domain.records import Record
from rubricsmith.domain.verifiers import VERIFIERS
from rubricsmith.errors import UserError
from rubricsmith.evaluation.grading import Grader
from rubricsmith.evaluation.judging_runs import for_each, judging_run
from rubricsmith.evaluation.plan import Plan
from rubricsmith.models.gateway import Gateway
from rubricsmith.scoring.answers import Answer
from rubricsmith.scoring.pairwise import Preference, prefer
from rubricsmith.scoring.together import all_finished
from rubricsmith.stats.means import estimate_with_intervals
from rubricsmith.store.database import Database

_OUTCOMES = {1: "win", -1: "loss", 0: "tie", None: "abstention"}


class Pairing(Record):
    id: str
    outcome: str
    """For the first model: `win`, `loss`, `tie` or `abstention`."""
    reason: str


class HeadToHead(Record):
    a: str
    b: str
    release: str | None
    judges: list[str]
    wins: int
    losses: int
    ties: int
    abstentions: int
    win_rate: float | None
    """The first model's, with a tie as half a win."""
    interval: tuple[float, float] | None
    ties_by_position: int
    """Ties in which a judge chose the same place in both orders."""
    unanswered: int
    """Instances left out because a model's answer to them is not stored."""
    instances: list[Pairing]
    calls: int
    cost_usd: float | None


async def compare_models(
    database: Database, open_gateway: Callable[..., Gateway], plan: Plan, budget: float | None
) -> HeadToHead:
    """Of several samples, a model's first is compared."""
    if len(plan.entrants) != 2:
        raise UserError("It takes two different models to compare.", hint="Name both, as in `compare small large`.")
    a, b = plan.entrants
    answered = {(instance.id, instance.content_hash) for instance in b.instances}
    shared = [instance for instance in a.instances if (instance.id, instance.content_hash) in answered]
    if not shared:
        raise UserError(
            f"{a.name} and {b.name} have answered no instance in common.", hint="Evaluate both on one release."
        )
    async with judging_run(database, open_gateway, "compare", budget, plan.models) as gateway:
        await gateway.require_tools(entrant.name for entrant in plan.entrants if entrant.needs_tools)
        grader = Grader(gateway, gateway.prompts, plan)
        answers = [await for_each(gateway, plan.models, shared, partial(grader.answer, one)) for one in (a, b)]

        async def decide(pair: tuple[Instance, Answer, Answer]) -> Preference:
            judges = plan.settings.judges if pair[0].needs_judge else (VERIFIERS,)
            return _of_jury(await all_finished(prefer(gateway, judge, *pair) for judge in judges))

        found = await for_each(gateway, plan.models, list(zip(shared, *answers, strict=True)), decide)
    leads = [preference.lead for preference in found]
    shares = (np.array([leads], dtype=np.float64) + 1) / 2
    (rate,) = estimate_with_intervals(shares, (0, 1), sources=plan.draws(shared))
    return HeadToHead(
        a=a.name,
        b=b.name,
        release=plan.release_label or None,
        judges=list(plan.settings.judges),
        wins=leads.count(1),
        losses=leads.count(-1),
        ties=leads.count(0),
        abstentions=leads.count(None),
        win_rate=rate.mean,
        interval=None if rate.low is None or rate.high is None else (rate.low, rate.high),
        ties_by_position=sum(preference.by_position for preference in found),
        unanswered=len(plan.instances) - len(shared),
        instances=[
            Pairing(id=instance.id, outcome=_OUTCOMES[preference.lead], reason=preference.reason)
            for instance, preference in zip(shared, found, strict=True)
        ],
        calls=gateway.calls,
        cost_usd=gateway.cost_usd,
    )


def _of_jury(preferences: list[Preference]) -> Preference:
    """The side with more judges wins."""
    votes = [preference for preference in preferences if preference.lead is not None]
    if not votes:
        return preferences[0]
    lead = int(np.sign(sum(vote.lead or 0 for vote in votes)))
    return next((vote for vote in votes if vote.lead == lead), Preference(0, "The judges disagree."))
