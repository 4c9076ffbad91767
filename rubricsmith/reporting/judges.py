"""How each judge behaves."""

from collections import Counter

from rubricsmith.domain.records import Record
from rubricsmith.reporting.grid import Grid
from rubricsmith.stats.bias import Effect, length_effect, own_family_effect
from rubricsmith.stats.matrices import mean_present, number_or_none


class JudgeProfile(Record):
    judge: str
    mean: float | None
    verdicts: int
    abstentions: int
    length_bias: Effect | None
    own_family_bias: Effect | None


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


def own_family_warnings(grid: Grid) -> list[str]:
    families = dict(zip(grid.judges, grid.judge_families, strict=True))
    at_home = [
        model
        for model, family in zip(grid.models, grid.model_families, strict=True)
        if {families[judge] for judge in grid.judges_of(model)} == {family}
    ]
    return [f"Scored only by judges of their own family, which may favour them: {', '.join(at_home)}."] * bool(at_home)
