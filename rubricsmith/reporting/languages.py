"""What a language costs each model: its scores on translations, paired with its scores on their sources."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from rubricsmith.domain.instances import Instance
from rubricsmith.domain.languages import language_name
from rubricsmith.domain.phrasing import counted
from rubricsmith.domain.records import Record
from rubricsmith.reporting.grid import SCALE, Grid
from rubricsmith.reporting.layout import Cell, Table, cells, columns, figure, span
from rubricsmith.stats.matrices import mean_present
from rubricsmith.stats.means import estimate_with_intervals


class LanguageGap(Record):
    language: str
    model: str
    source_score: float
    score: float
    gap: float
    """The score on the translations less that on their sources, with its 95% interval."""
    low: float | None
    high: float | None
    n: int
    """The pairs in which the model has both scores."""


def measure_gaps(grid: Grid, instances: Iterable[Instance]) -> tuple[list[LanguageGap], list[str]]:
    """With a warning of the translations that are no longer parallel. An adapted instance never was."""
    scored = {each.instance_id for each in grid.instances}
    pairs, outdated = defaultdict(list), 0
    for instance in instances:
        if instance.localization != "translate" or instance.source_id not in scored:
            continue
        own = grid.columns.get((instance.id, instance.content_hash))
        source = grid.columns.get((instance.source_id, instance.source_hash))
        if own is not None and source is not None:
            pairs[instance.language].append((source, own))
        outdated += own is not None and source is None
    widest, gaps = SCALE[1] - SCALE[0], []
    for language, places in sorted(pairs.items()):
        sources, own_columns = np.array(places).T
        before, after = grid.scores[:, sources], grid.scores[:, own_columns]
        differences = after - before
        starts = mean_present(np.where(np.isnan(differences), np.nan, before), axis=1)
        estimates = estimate_with_intervals(differences, (-widest, widest), sources=grid.sources[sources])
        gaps += [
            LanguageGap(
                language=language,
                model=model,
                source_score=start,
                score=start + each.mean,
                gap=each.mean,
                low=each.low,
                high=each.high,
                n=each.n,
            )
            for model, start, each in zip(grid.models, starts, estimates, strict=True)
            if each.mean is not None
        ]
    warning = f"The language gaps leave out {counted(outdated, 'translation')} made from another text of the source."
    return gaps, [warning] * bool(outdated)


def gap_tables(gaps: Sequence[LanguageGap]) -> list[Table]:
    rows = [
        [
            *cells(f"{language_name(each.language)}: {each.model}", figure(each.source_score), figure(each.score)),
            Cell(figure(each.gap, "+.2f"), strong=(each.low or 0) > 0 or (each.high or 0) < 0),
            *cells(span(each.low, each.high, "+.2f"), f"{each.n:,}"),
        ]
        for each in gaps
    ]
    note = (
        "Each translated instance is paired with its source; adapted ones are not. Bold where the interval leaves "
        "out 0. A judge that is harsher in one language widens its gap too."
    )
    headings = columns("Language and model", "Sources", "Translations", "Gap", "95% interval", "Pairs")
    return [Table(headings, rows, "The gap to the source", note)] if rows else []
