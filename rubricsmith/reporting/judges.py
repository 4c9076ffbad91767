"""How each judge behaves, and how well it agrees with people."""

from collections import Counter
from collections.abc import Mapping

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.records import Record
from rubricsmith.reporting.grid import Grid
from rubricsmith.review.blind import agreement_with_people
from rubricsmith.stats.agreement import Agreement
from rubricsmith.stats.bias import Effect, length_effect, own_family_effect
from rubricsmith.stats.matrices import mean_present, number_or_none
from rubricsmith.store.blind_scores import BlindScore


class JudgeProfile(Record):
    judge: str
    mean: float | None
    verdicts: int
    abstentions: int
    length_bias: Effect | None
    own_family_bias: Effect | None


class ReviewerAgreement(Agreement):
    """The judge is the first rater, and the reviewers' mean blind score the second."""

    judge: str


def profile_judges(grid: Grid) -> list[JudgeProfile]:
    judged = [score for score in grid.stored if score.outcome not in ("failed", "not_asked")]
    verdicts = Counter(score.judge for score in judged)
    abstentions = Counter(score.judge for score in judged if score.score is None)
    return [
        JudgeProfile(
            judge=judge,
            mean=number_or_none(mean_present(grid.by_judge[row])),
            verdicts=verdicts[judge],
            abstentions=abstentions[judge],
            length_bias=length_effect(grid.by_judge[row], grid.lengths, grid.sources),
            own_family_bias=own_family_effect(
                grid.by_judge, row, grid.judge_families, grid.model_families, grid.sources
            ),
        )
        for row, judge in enumerate(grid.judges)
    ]


def compare_with_reviewers(models: Mapping[str, ModelConfig], blind: list[BlindScore]) -> list[ReviewerAgreement]:
    """On the panel's answers to candidates, which is where reviewers score blind."""
    names = {model.label: name for name, model in models.items()}
    by_identity = agreement_with_people(blind)
    return [
        ReviewerAgreement(judge=names.get(identity, identity), **dict(own)) for identity, own in by_identity.items()
    ]


def own_family_warnings(grid: Grid) -> list[str]:
    families = dict(zip(grid.judges, grid.judge_families, strict=True))
    at_home = [
        model
        for model, family in zip(grid.models, grid.model_families, strict=True)
        if {families[judge] for judge in grid.judges_of(model)} == {family}
    ]
    return [f"Scored only by judges of their own family, which may favour them: {', '.join(at_home)}."] * bool(at_home)
