"""Which model inspects a candidate, and which gives the second opinion."""

from rubricsmith.config.settings import Config
from rubricsmith.scoring.jury import family_of


def first_critic(config: Config, drafters_family: str) -> str | None:
    """Models are blind to their own mistakes, so the first critic from another family than the drafter's."""
    return min(config.roles.critics, key=lambda name: family_of(config.models[name]) == drafters_family, default=None)


def second_critic(config: Config, first: str, drafters_family: str = "") -> str | None:
    """Another critic, or failing that a judge that can write; of another family where there is one."""
    models, own = config.models, config.models[first]
    # A small model cannot follow what a capable one found.
    critics = [name for name in config.roles.critics if name != first and (own.is_small or not models[name].is_small)]
    judges = [
        name
        for name in config.roles.judges
        if models[name].model != own.model and models[name].judge_style == "rubric" and not models[name].is_small
    ]
    return min(
        critics or judges,
        key=lambda name: (family_of(models[name]) == family_of(own), family_of(models[name]) == drafters_family),
        default=None,
    )
