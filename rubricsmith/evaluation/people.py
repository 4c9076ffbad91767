"""People's scores in a workspace: which answer to score next, and how the judges' verdicts line up with the scores."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest
from statistics import fmean

import numpy as np

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.hashing import digest
from rubricsmith.errors import UserError
from rubricsmith.evaluation.stored import StoredAnswer, answer_key, human_scores, read_answers
from rubricsmith.scoring.jury import combine
from rubricsmith.stats.calibration import Ratings
from rubricsmith.store import blind_scores, evaluated, scores
from rubricsmith.store.database import Database
from rubricsmith.store.evaluated import HumanScore
from rubricsmith.store.scores import StoredScore


@dataclass
class Rated:
    """One answer, with the scores that people and judges gave it."""

    item: str
    model: str
    people: dict[str, float]
    judges: dict[str, float | None]
    stored: StoredAnswer | None = None
    """None for a panel's answer, scored in `review`."""


def answers_to_score(database: Database, person: str, count: int) -> list[StoredAnswer]:
    """A random sample of the latest evaluated release's answers, with as many from each model.

    The order is the same for everyone, so a second person's scores show how well people agree.
    """
    stored = database.read(scores.listing)
    if not stored:
        raise UserError("No model has been evaluated yet.", hint="Run `rubricsmith evaluate` first.")
    latest = [score for score in stored if (score.release, score.protocol) == (stored[-1].release, stored[-1].protocol)]
    given, by_model = human_scores(database), defaultdict[str, dict[tuple[str, ...], StoredScore]](dict)
    for score in sorted(latest, key=_lot):
        if person.casefold() not in given.get(answer_key(score), {}) and score.outcome != "not_asked":
            by_model[score.model].setdefault(answer_key(score), score)
    # Shuffled within each round too, or the order would give the models away.
    rounds = (sorted(filter(None, own), key=_lot) for own in zip_longest(*(own.values() for own in by_model.values())))
    drawn = list(chain.from_iterable(rounds))[:count]
    found = [one for one in read_answers(database, drawn) if one.instance and one.answer]
    if drawn and not found:
        raise UserError(
            "These evaluations are from before answers were kept.",
            hint="Run `rubricsmith evaluate` again. Stored replies are not paid for twice.",
        )
    return found


def _lot(score: StoredScore) -> str:
    return digest("blind scoring", score.content_hash, score.model, score.attempt)


def record_score(database: Database, answer: StoredAnswer, person: str, score: float) -> None:
    if not 1 <= score <= 5:
        raise UserError(f"{score} is not a score.", hint="Give a number from 1 to 5.")
    given = HumanScore(*answer_key(answer.place), person.casefold(), score)
    database.write(partial(evaluated.save_human_scores, given=[given]))


def rated_answers(database: Database, models: Mapping[str, ModelConfig]) -> list[Rated]:
    """Every answer that a person has scored and a judge could: each judge's verdict is its latest on that answer."""
    people = human_scores(database)
    stored = [score for score in (database.read(scores.listing) if people else ()) if answer_key(score) in people]
    rated: dict[tuple[str, ...], Rated] = {}
    for one in read_answers(database, [s for s in stored if s.outcome != "failed" and not s.by_verifiers]):
        own = rated.setdefault(
            answer_key(one.place), Rated(one.place.instance_id, one.place.model, one.people, {}, one)
        )
        own.judges |= {judge: combine(verdicts) for judge, verdicts in one.verdicts.items()}
    names = {model.label: name for name, model in models.items()}
    for blind in database.read(blind_scores.listing):
        key = "panel", blind.candidate, str(blind.revision), blind.model
        own = rated.setdefault(key, Rated(blind.candidate, names.get(blind.model, blind.model), {}, {}))
        own.people[blind.reviewer.casefold()] = blind.score
        own.judges |= {names.get(judge, judge): score for judge, score in blind.judges.items()}
    return list(rated.values())


def as_ratings(rated: Sequence[Rated]) -> Ratings:
    def by_name(given: Iterable[Mapping[str, float | None]]) -> dict[str, np.ndarray]:
        each = list(given)
        return {name: np.array([own.get(name) for own in each], np.float64) for name in sorted(set().union(*each))}

    return Ratings(
        items=[one.item for one in rated],
        models=[one.model for one in rated],
        judges=by_name(one.judges for one in rated),
        people=by_name(one.people for one in rated),
    )


def human_mean(answer: StoredAnswer) -> float:
    return fmean(answer.people.values())
