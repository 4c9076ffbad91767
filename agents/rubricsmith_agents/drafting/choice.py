"""Finds the drafter, and the material, that were assigned to a candidate."""

from rubricsmith.domain.candidates import Candidate
from rubricsmith.files.catalog import built_in
from rubricsmith_agents.drafting.backgrounds import material_for
from rubricsmith_agents.drafting.capable import CapableDrafter
from rubricsmith_agents.drafting.drafter import Drafter
from rubricsmith_agents.drafting.small import SmallDrafter
from rubricsmith_agents.orders import Background
from rubricsmith_agents.state import Context


async def drafter_for(context: Context, candidate: Candidate) -> Drafter:
    """An import has no drafter, and one that has left the config may not be called: the first stands in."""
    setup = context.setup(candidate)
    model = setup.named(candidate.origin.drafter) or setup.config.role("drafters")[0]
    background, examples = await context.database.read_async(
        lambda connection: material_for(connection, context.run, candidate)
    )
    background = background or Background(spec=setup.task)
    examples = [*examples, *background.spec.examples][: context.drafting.examples]
    if setup.is_small(model) and candidate.origin.given and not examples:
        # It can only continue a pattern, and a task made from a person's questions has no example yet.
        examples = list(built_in("starter", "short_message").examples)
    kind = SmallDrafter if setup.is_small(model) else CapableDrafter
    return kind(context, candidate, model, background, examples)
