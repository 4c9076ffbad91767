"""Evaluated answers read back, with what the judges and people said of them."""

import json
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from rubricsmith.domain.instances import Instance
from rubricsmith.releases.copies import spelling
from rubricsmith.scoring.answers import Answer
from rubricsmith.scoring.jury import Verdict, combine
from rubricsmith.store import Connection, evaluated, releases, scores
from rubricsmith.store.database import Database
from rubricsmith.store.scores import StoredScore


@dataclass(frozen=True)
class StoredAnswer:
    place: StoredScore
    """One of its scores, which names the release, the instance and the model."""
    instance: Instance | None
    answer: Answer | None
    """Both are None for an evaluation from before answers were kept."""
    verdicts: dict[str, list[Verdict]]
    """By judge."""
    people: dict[str, float]

    @property
    def score(self) -> float | None:
        given = [score for own in self.verdicts.values() if (score := combine(own)) is not None]
        return statistics.median(given) if given else None

    def reasons(self) -> list[dict[str, Any]]:
        return [
            {"judge": judge, "score": one.score, "reason": "\n".join(filter(None, (one.abstention, one.feedback)))}
            for judge, verdicts in self.verdicts.items()
            for one in verdicts
        ]


def answer_key(score: StoredScore) -> tuple[str, str, str]:
    """What a person's score of this answer is stored under."""
    return score.content_hash, score.answer_hash, score.model_identity


def human_scores(database: Database) -> dict[tuple[str, str, str], dict[str, float]]:
    """By answer, and then by person."""
    given: dict[tuple[str, str, str], dict[str, float]] = defaultdict(dict)
    for score in database.read(evaluated.list_human_scores):
        given[score.answer][score.person] = score.score
    return dict(given)


def read_answers(database: Database, stored: Iterable[StoredScore]) -> list[StoredAnswer]:
    """The answers behind these scores. A verdict has its reasons if the scores were listed with their remarks."""
    grouped = defaultdict(list)
    for score in stored:
        grouped[score.release, score.protocol, score.instance_id, score.model, score.attempt].append(score)
    places = [own[-1] for own in grouped.values()]
    hashes = {hash for place in places for hash in (place.content_hash, place.answer_hash)}
    texts, people = database.read(partial(evaluated.read_texts, hashes=hashes)), human_scores(database)
    instances = {
        key: Instance.model_validate(texts[place.content_hash] | _place_of(place))
        for key, place in {(place.instance_id, place.content_hash): place for place in places}.items()
        if place.content_hash in texts
    }
    found = []
    for place, own in zip(places, grouped.values(), strict=True):
        verdicts = defaultdict(list)
        for score in own:
            verdicts[score.judge].append(Verdict(score=score.score, **json.loads(score.remarks or "{}")))
        text = texts.get(place.answer_hash)
        answer = None if text is None else _as_it_ended(Answer.model_validate(text), place)
        instance = instances.get((place.instance_id, place.content_hash))
        found.append(StoredAnswer(place, instance, answer, dict(verdicts), people.get(answer_key(place), {})))
    return found


def _place_of(score: StoredScore) -> dict[str, str]:
    return {"id": score.instance_id, "capability": score.capability, "task": score.task, "language": score.language}


def _as_it_ended(answer: Answer, score: StoredScore) -> Answer:
    """Answers that read the same share a text, though one may have been cut off or never asked for."""
    if answer.outcome == score.outcome or "refusal" in (answer.outcome, score.outcome):
        return answer
    return answer.model_copy(update={"outcome": score.outcome, "reason": "it was not recorded why"})


def answers_to(database: Database, instance_id: str) -> list[StoredAnswer]:
    """Every model's answers to one instance, each from its latest evaluation."""
    stored = database.read(partial(scores.listing, instance_id=instance_id, remarks=True))
    latest = {score.model: (score.release, score.protocol) for score in stored}
    answers = read_answers(database, [one for one in stored if (one.release, one.protocol) == latest[one.model]])
    return sorted(answers, key=lambda one: (one.place.model, one.place.attempt))


def without_private(database: Database, answers: Sequence[StoredAnswer]) -> list[StoredAnswer]:
    """Those that may go in a file that is not private. A responses file may carry a private instance of its own."""
    public = [one for one in answers if not one.place.release.endswith("+private")]
    if all(one.place.release for one in public):
        return public
    private = database.read(_private_inputs)
    return [
        one for one in public if one.place.release or not one.instance or spelling(one.instance.input) not in private
    ]


def _private_inputs(connection: Connection) -> set[str]:
    ids = {member.id for member in releases.members(connection) if member.private}
    found = releases.texts(connection) if ids else ()
    return {spelling(content.input) for id, versions in found if id in ids for content in versions}
