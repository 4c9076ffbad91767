"""Near the cap, money goes to finishing candidates, not to starting them."""

from collections.abc import Iterable
from dataclasses import dataclass

from rubricsmith.models.config import ModelConfig
from rubricsmith.models.gateway import Gateway
from rubricsmith.models.messages import Request, Usage
from rubricsmith.models.prices import estimate_cost
from rubricsmith.models.sampling import token_limit
from rubricsmith_agents.worker import Crew

# The largest call is a revision, whose reservation counts each byte of the prompt as a token.
_LARGEST_PROMPT = 16_000
_LARGEST_REPLY = Request((), 8192, "revise")
# Until a candidate has finished there is only an estimate, and a wordy model can cost several times that.
_CAUTION = 2


@dataclass(frozen=True)
class BudgetPacer:
    gateway: Gateway
    crew: Crew
    spent_before: float
    """By this run, before it was resumed."""
    expected_cost: float | None
    """Of one candidate."""
    headroom: float
    """What must be left for a candidate's last call to be sent at all."""

    async def affordable(self, finished: int) -> int | None:
        """How many candidates the budget can see through, given how many the run has finished; None for any number."""
        remaining = await self.gateway.remaining_usd()
        if remaining is None:
            return None
        # What was spent on candidates still in flight counts too, which errs towards starting fewer.
        spent = self.spent_before + (self.crew.spent[1] or 0)
        each = spent / finished if finished and spent else _CAUTION * (self.expected_cost or 0)
        return int(max(remaining - self.headroom, 0) / each) if each else None


def dearest_call(models: Iterable[ModelConfig]) -> float:
    """About the most that one call of the workflow reserves."""
    costs = (estimate_cost(model, Usage(_LARGEST_PROMPT, token_limit(model, _LARGEST_REPLY))) for model in models)
    return max(filter(None, costs), default=0)
