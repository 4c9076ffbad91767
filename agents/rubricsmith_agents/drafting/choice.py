"""Finds the drafter, and the material, that were assigned to a candidate."""

from rubricsmith.candidates import Candidate
from rubricsmith.store import revisions
from rubricsmith_agents.drafting.capable import CapableDrafter
from rubricsmith_agents.drafting.drafter import Drafter
from rubricsmith_agents.drafting.small import SmallDrafter
from rubricsmith_agents.orders import Background
from rubricsmith_agents.state import Context


async def drafter_for(context: Context, candidate: Candidate) -> Drafter:
    """An import has no drafter, and one that has left the config may not be called: the first stands in."""
    setup = context.setup(candidate)
    model = setup.named(candidate.origin.drafter) or setup.config.role("drafters")[0]
    background = context.order.backgrounds.get(setup.task.name) or Background(spec=setup.task)
    examples = []
    if sources := candidate.origin.examples:
        examples = await context.workspace.database.read_async(
            lambda connection: [revisions.one(connection, source.id, source.revision).content for source in sources]
        )
    examples = [*examples, *background.spec.examples][: context.order.drafting.examples]
    kind = SmallDrafter if setup.is_small(model) else CapableDrafter
    return kind(context, candidate, model, background, examples)
