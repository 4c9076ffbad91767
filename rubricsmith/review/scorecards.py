"""Scoring panel answers before seeing the judges."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import median

from rubricsmith.candidates import Candidate
from rubricsmith.dossier import Dossier
from rubricsmith.errors import UserError
from rubricsmith.gates.panel import PanelAnswer
from rubricsmith.hashing import digest
from rubricsmith.review.undo import Step, Steps
from rubricsmith.store import blind_scores
from rubricsmith.store.blind_scores import BlindScore
from rubricsmith.store.database import Database


@dataclass(frozen=True)
class Scorecard:
    """One reviewer's blind scores on one revision."""

    given: dict[str, int] = field(default_factory=dict)
    """By the identity of the model that answered."""
    remaining: tuple[PanelAnswer, ...] = ()
    """What they can still score blind, in an order that does not give the models away."""


class BlindScoring:
    def __init__(self, database: Database, reviewer: str, steps: Steps) -> None:
        self._database, self._reviewer, self._steps = database, reviewer, steps
        self._revealed: set[str] = set()

    def reveal(self, id: str) -> None:
        """Notes that the judges' view of a candidate was shown, after which no score on it is blind."""
        self._revealed.add(id)

    def scorecard(self, dossier: Dossier) -> Scorecard:
        if not dossier.answers:
            return Scorecard()
        candidate, me = dossier.candidate, self._reviewer.casefold()
        stored = self._database.read(partial(blind_scores.listing, candidate=candidate.id))
        mine = [score for score in stored if score.reviewer.casefold() == me]
        given = {score.model: score.score for score in mine if score.revision == candidate.revision}
        met_before = len(mine) > len(given) or any(each.reviewer.casefold() == me for each in dossier.decisions)
        if met_before or candidate.id in self._revealed:
            return Scorecard(given)
        remaining = [answer for answer in dossier.answers if answer.scores and answer.identity not in given]
        return Scorecard(given, tuple(sorted(remaining, key=lambda each: digest(candidate.id, me, each.identity))))

    def score(self, dossier: Dossier, answer: PanelAnswer, score: int) -> None:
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

        def withdraw(after: Sequence[Candidate]) -> Sequence[Candidate]:
            self._database.write(partial(blind_scores.remove, score=given))
            return after

        self._steps.add(Step("score", [candidate], [candidate], withdraw))
