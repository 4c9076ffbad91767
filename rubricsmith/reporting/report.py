"""Every figure of a report, as one value."""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from rubricsmith.config.settings import Config
from rubricsmith.domain.records import Record
from rubricsmith.evaluation.people import rated_answers
from rubricsmith.evaluation.settings import ProtocolName
from rubricsmith.evaluation.stored import human_scores
from rubricsmith.releases.collection import Releases
from rubricsmith.reporting.answers import answers_behind
from rubricsmith.reporting.basis import Basis, SetAside, choose_basis, label_of
from rubricsmith.reporting.change import Change, measure_change
from rubricsmith.reporting.findings import CheckPrecision, measure_checks
from rubricsmith.reporting.grid import Grid
from rubricsmith.reporting.hardness import CarryOver, WeakSpot, find_weak_spots, measure_carry_over
from rubricsmith.reporting.judges import (
    JudgeProfile,
    own_family_warnings,
    profile_judges,
)
from rubricsmith.reporting.languages import LanguageGap, measure_gaps
from rubricsmith.reporting.leaderboard import (
    Breakdown,
    Comparison,
    Standing,
    Suspect,
    break_down,
    break_down_by_tag,
    find_inverted,
    find_saturated,
    list_comparisons,
    rank_models,
)
from rubricsmith.reporting.making import Drafter, Funnel, measure_making
from rubricsmith.reporting.people import Corrected, ReviewerAgreement, compare_with_people, correct_scores
from rubricsmith.reporting.repeats import Turns, Variation, measure_variation, score_turns
from rubricsmith.review.dashboard import funnel
from rubricsmith.stats import krippendorff_alpha
from rubricsmith.stats.analysis import EVENED_OUT, JudgePair, compare_judges, uneven_judging
from rubricsmith.stats.comparisons import Separability
from rubricsmith.store import evaluated, scores
from rubricsmith.store.candidates import Filter, matching
from rubricsmith.store.database import Database


class Report(Record):
    benchmark: str
    description: str
    release: str | None
    release_sha256: str | None
    protocol: ProtocolName
    mean_of_capabilities: bool
    instances: int
    """Those that some model has been graded on."""
    verified: int
    """Of those, the ones that verifiers score without a judge."""
    jury: list[str]
    """The judges whose scores count."""
    warnings: list[str]
    leaderboard: list[Standing]
    corrected: list[Corrected]
    set_aside: list[SetAside]
    comparisons: list[Comparison]
    capabilities: list[Breakdown]
    tasks: list[Breakdown]
    languages: list[Breakdown]
    language_gaps: list[LanguageGap]
    tags: list[Breakdown]
    weak_spots: list[WeakSpot]
    carry_over: list[CarryOver]
    variation: list[Variation]
    turns: list[Turns]
    separability: Separability
    saturated: list[Suspect]
    inverted: list[Suspect]
    alpha: float | None
    judge_pairs: list[JudgePair]
    reviewer_agreement: list[ReviewerAgreement]
    judges: list[JudgeProfile]
    funnel: Funnel
    checks: list[CheckPrecision]
    drafters: list[Drafter]
    change: Change | None
    answers: dict[str, Any] | None = Field(default=None, exclude=True, repr=False)
    """For the page, if they were asked for."""


def build_report(
    database: Database,
    config: Config,
    releases: Releases,
    release: str | None = None,
    *,
    private: bool = False,
    protocol: ProtocolName | None = None,
    judges: Collection[str] = (),
    answers: bool = False,
) -> Report:
    """Calls no model. By default: the latest evaluated release, its last protocol, and the judges of every model."""
    candidates = database.read(lambda connection: matching(connection, Filter()))
    basis = choose_basis(
        releases,
        database.read(partial(scores.listing, remarks=answers)),
        candidates,
        version=release,
        private=private,
        protocol=protocol,
        jury=judges,
    )
    grid, graded = basis.grid, basis.release
    about = graded.manifest.benchmark if graded else config.benchmark
    tests = grid.paired_tests()
    comparisons = list_comparisons(grid, tests)
    ratings = grid.by_judge.reshape(len(grid.judges), grid.scores.size)
    making, drafters = measure_making(database, candidates, funnel(database))
    change = measure_change(*basis.previous, graded, grid) if graded and basis.previous else None
    tries = database.read(partial(evaluated.list_refinements, release=label_of(graded), protocol=basis.protocol))
    gaps, unpaired = measure_gaps(grid, graded.instances() if graded and graded.manifest.format_version > 1 else ())
    return Report(
        benchmark=about.name,
        description=about.description,
        release=label_of(graded) or None,
        release_sha256=graded.sha256 if graded else None,
        protocol=basis.protocol,
        mean_of_capabilities=grid.by_capability,
        instances=len(grid.instances),
        verified=int(grid.verified.any(axis=0).sum()),
        jury=grid.jury,
        warnings=[*basis.warnings, *_warnings(basis), *unpaired, *(change.warnings if change else ())],
        leaderboard=rank_models(grid, comparisons, graded.entries() if graded else ()),
        corrected=correct_scores(grid, human_scores(database)),
        set_aside=basis.set_aside,
        comparisons=comparisons,
        capabilities=break_down(grid, [instance.capability for instance in grid.instances]),
        tasks=break_down(grid, [f"{instance.capability}/{instance.task}" for instance in grid.instances]),
        languages=break_down(grid, [instance.language for instance in grid.instances]),
        language_gaps=gaps,
        tags=break_down_by_tag(grid),
        weak_spots=database.read(lambda connection: find_weak_spots(connection, grid, graded, candidates)),
        carry_over=measure_carry_over(grid, graded.entries() if graded else ()),
        variation=measure_variation(grid),
        turns=score_turns(grid, tries),
        separability=tests.separability,
        saturated=find_saturated(grid),
        inverted=find_inverted(grid, config.gates.inversion_margin),
        alpha=krippendorff_alpha(ratings),
        judge_pairs=compare_judges(grid.judges, ratings),
        reviewer_agreement=compare_with_people(rated_answers(database, config.models)),
        judges=profile_judges(grid),
        funnel=making,
        checks=measure_checks(database),
        drafters=drafters,
        change=change,
        answers=answers_behind(database, grid, tries, private=private) if answers and grid.stored else None,
    )


def _coverage(grid: Grid) -> list[str]:
    lacking = int(np.sum(np.sum(~np.isnan(grid.scores), axis=1) < grid.count_scored()))
    warning = f"Models that lack some scores: {lacking:,} of {len(grid.models):,}. Ranks rest on shared instances only."
    return [warning] * bool(lacking)


def _warnings(basis: Basis) -> list[str]:
    grid, release = basis.grid, basis.release
    warnings = [
        *(f"{uneven} {EVENED_OUT}" for uneven in uneven_judging(grid.jury, grid.models, grid.by_judge[grid.seated])),
        *_coverage(grid),
        *own_family_warnings(grid),
    ]
    if release and 0 < len(grid.instances) < release.manifest.instances:
        warnings.append(f"Only {len(grid.instances):,} of the {release.manifest.instances:,} instances were evaluated.")
    if errata := release.errata() if release else []:
        ids = ", ".join(dict.fromkeys(erratum.id or "the whole release" for erratum in errata))
        warnings.append(f"Errata are filed against {ids}; those scores still count.")
    return warnings
