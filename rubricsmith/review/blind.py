"""Scoring panel answers before seeing the judges, and how well each judge agrees with those scores."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean, median
from typing import TYPE_CHECKING

from rubricsmith.domain.hashing import digest
from rubricsmith.errors import UserError
from rubricsmith.gates.panel import PanelAnswer
from rubricsmith.review.dossier import Dossier
from rubricsmith.store import blind_scores
from rubricsmith.store.blind_scores import BlindScore
from rubricsmith.store.database import Database

if TYPE_CHECKING:
    from rubricsmith.stats.agreement import Agreement


@dataclass(frozen=True)
class Scorecard:
    """One reviewer's blind scores on one revision."""

    given: dict[str, int] = field(default_factory=dict)
    """By the identity of the model that answered."""
    remaining: tuple[PanelAnswer, ...] = ()
    """What they can still score blind, in an order that does not give the models away."""


class BlindScoring:
    def __init__(self, database: Database, reviewer: str) -> None:
        self._database, self._reviewer = database, reviewer
        self._revealed: set[str] = set()

    def reveal(self, id: str) -> None:
        """Notes that the judges' view of a candidate was shown, after which no score on it is blind."""
        if id not in self._revealed and not self._database.read_only:
            # The screen calls this as it paints, and must not wait for the disk.
            self._database.write_soon(partial(blind_scores.reveal, reviewer=self._reviewer, candidate=id))
        self._revealed.add(id)

    def scorecard(self, dossier: Dossier) -> Scorecard:
        if not dossier.answers:
            return Scorecard()
        candidate, me = dossier.candidate, self._reviewer.casefold()
        with self._database.snapshot() as connection:
            stored = blind_scores.listing(connection, candidate.id)
            revealed = candidate.id in self._revealed or blind_scores.is_revealed(connection, me, candidate.id)
        mine = [score for score in stored if score.reviewer.casefold() == me]
        given = {score.model: score.score for score in mine if score.revision == candidate.revision}
        met_before = len(mine) > len(given) or any(each.reviewer.casefold() == me for each in dossier.decisions)
        if met_before or revealed:
            return Scorecard(given)
        remaining = [answer for answer in dossier.answers if answer.scores and answer.identity not in given]
        return Scorecard(given, tuple(sorted(remaining, key=lambda each: digest(candidate.id, me, each.identity))))

    def score(self, dossier: Dossier, answer: PanelAnswer, score: int) -> BlindScore:
        candidate = dossier.candidate
        if score not in range(1, 6):
            raise UserError(f"{score} is not a score.", hint="Give a whole number from 1 to 5.")
        if answer not in self.scorecard(dossier).remaining:
            raise UserError(f"This answer to {candidate.id} cannot be scored blind.", hint="Try another candidate.")
        samples = defaultdict(list)
        for verdict in answer.verdicts:
            if verdict.score is not None:
                samples[verdict.judge_identity].append(verdict.score)
        given = BlindScore(
            candidate=candidate.id,
            revision=candidate.revision,
            reviewer=self._reviewer,
            model=answer.identity,
            score=score,
            judges={judge: median(scores) for judge, scores in samples.items()},
            created_at=time.time(),
        )
        self._database.write(partial(blind_scores.save, score=given))
        return given


def agreement_with_people(scores: Sequence[BlindScore]) -> dict[str, "Agreement"]:
    """By judge identity. An answer that several people scored counts once, at their mean."""
    import numpy as np  # It would slow the review screen's start.

    from rubricsmith.stats.agreement import measure_agreement

    by_answer = defaultdict(list)
    for score in scores:
        by_answer[score.candidate, score.revision, score.model].append(score)
    pairs = defaultdict(list)
    for given in by_answer.values():
        for judge, verdict in {judge: verdict for each in given for judge, verdict in each.judges.items()}.items():
            pairs[judge].append((verdict, fmean(each.score for each in given)))
    return {judge: measure_agreement(*np.array(pairs[judge]).T) for judge in sorted(pairs)}
