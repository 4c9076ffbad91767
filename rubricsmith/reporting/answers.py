"""The answers behind a report's figures, as its page holds them."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

from rubricsmith.evaluation.stored import StoredAnswer, read_answers, without_private
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.reporting.grid import Grid
from rubricsmith.reporting.repeats import current_tries
from rubricsmith.scoring.answers import Answer, reference_of
from rubricsmith.scoring.exchanges import request_of, standard_of
from rubricsmith.stats.matrices import number_or_none
from rubricsmith.store import evaluated
from rubricsmith.store.database import Database
from rubricsmith.store.evaluated import Refinement

_NOT_KEPT = "This answer was graded before answers were kept. Evaluating again keeps it, and pays for no stored reply."


def answers_behind(database: Database, grid: Grid, tries: Sequence[Refinement], *, private: bool) -> dict[str, Any]:
    """`grid` must have been listed with its remarks. A public page gets no private instance."""
    found = read_answers(database, grid.stored)
    found = found if private else without_private(database, found)
    later = [each for each in current_tries(grid, tries) if each[2].turn]
    texts = database.read(partial(evaluated.read_texts, hashes={one.answer_hash for *_, one in later}))
    tried = defaultdict(list)
    for row, column, one in later:
        shown = {"text": Answer.model_validate(texts[one.answer_hash]).shown, "reason": json.loads(one.remarks)}
        tried[row, column, 0].append({"turn": one.turn, "feedback": one.feedback, "score": one.score} | shown)
    tags: dict[int, set[str]] = defaultdict(set)
    for score in grid.stored:
        tags[grid.place_of(score)[1]] |= score.by_tag.keys()
    prompts, instances, answers = PromptLibrary(), dict[int, dict[str, Any]](), []
    for stored in found:
        place = grid.place_of(stored.place)
        if place[1] not in instances:
            instances[place[1]] = _instance(prompts, stored) | {"tag": sorted(tags[place[1]])}
        answers.append(
            {
                "instance": place[1],
                "model": stored.place.model,
                "attempt": stored.place.attempt,
                "score": number_or_none(grid.by_answer[place]),
                "text": _NOT_KEPT if stored.answer is None else stored.answer.shown or "(No answer.)",
                "verdicts": stored.reasons(),
                "people": list(stored.people.values()),
                "tries": tried.get(place, []),
            }
        )
    return {"instances": instances, "answers": answers}


def _instance(prompts: PromptLibrary, stored: StoredAnswer) -> dict[str, Any]:
    place, instance = stored.place, stored.instance
    named = {"id": place.instance_id, "capability": place.capability, "language": place.language}
    named["task"] = f"{place.capability}/{place.task}"
    if instance is None:
        return named
    reference = reference_of(instance).shown if any(instance.references) or instance.verifiers else ""
    return named | {"request": request_of(instance), "reference": reference, "standard": standard_of(prompts, instance)}
