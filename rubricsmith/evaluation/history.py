"""What the stored scores of earlier evaluations say about instances and models."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rubricsmith.evaluation.plan import content_hash
from rubricsmith.stats import model_abilities
from rubricsmith.store import scores
from rubricsmith.store.scores import StoredScore

if TYPE_CHECKING:
    from rubricsmith.workspace import Workspace

MIN_SCORES_FOR_ABILITY = 20
_TOP_SCORE = 5


@dataclass(frozen=True)
class Saturation:
    ids: list[str]
    warnings: list[str]


def saturated(workspace: "Workspace") -> Saturation:
    """The approved instances, as they now read, on which every evaluated model got the top score."""
    ids_by_content = defaultdict(list)
    for instance in workspace.instances():
        ids_by_content[content_hash(instance)].append(instance.id)
    stored = [score for score in workspace.database.read(scores.listing) if score.content_hash in ids_by_content]
    if not stored:
        return Saturation([], ["No approved instance has scores yet. Run `rubricsmith evaluate` first."])
    stored, warnings = _comparable(stored)
    table = _score_table(stored, lambda score: score.model)
    if len(table) == 1:
        warnings.append(f"Only {stored[0].model} has been evaluated.")
    complete = [content for content in ids_by_content if all(content in row for row in table.values())]
    if lacking := len(ids_by_content) - len(complete):
        warnings.append(f"Left out for lack of a score from every model: {lacking} of {len(ids_by_content)} instances.")
    aced = [content for content in complete if all(row[content] == _TOP_SCORE for row in table.values())]
    return Saturation([id for content in aced for id in ids_by_content[content]], warnings)


def abilities(workspace: "Workspace") -> dict[str, float]:
    """The mean score of each model identity with enough scores, allowing for which instances it met.

    Only the judge that has scored the most models counts, since another's scale may differ.
    """
    by_judge = defaultdict(list)
    for score in workspace.database.read(scores.listing):
        by_judge[score.judge_identity, score.protocol].append(score)
    tables = [_score_table(stored, lambda score: score.model_identity) for stored in by_judge.values()]
    enough = [{model: row for model, row in table.items() if len(row) >= MIN_SCORES_FOR_ABILITY} for table in tables]
    table = max(enough, key=lambda table: (len(table), sum(map(len, table.values()))), default={})
    if not table:
        return {}
    contents = sorted(set().union(*table.values()))
    fitted = model_abilities([[row.get(content, float("nan")) for content in contents] for row in table.values()])
    return dict(zip(table, map(float, fitted), strict=True))


def _comparable(stored: list[StoredScore]) -> tuple[list[StoredScore], list[str]]:
    """The scores of the judges that graded every model, or else all of them with a warning."""
    graders = defaultdict(set)
    for score in stored:
        graders[score.model].add((score.judge, score.protocol))
    if shared := set.intersection(*graders.values()):
        return [score for score in stored if (score.judge, score.protocol) in shared], []
    who = "; ".join(
        f"{model} by {', '.join(f'{judge} ({protocol})' for judge, protocol in sorted(own))}"
        for model, own in graders.items()
    )
    return stored, [f"These scores come from different judges or protocols, so they may not be comparable: {who}."]


def _score_table(stored: Iterable[StoredScore], model_of: Callable[[StoredScore], str]) -> dict[str, dict[str, float]]:
    """Each model's score on each content hash, from the last answer that it gave."""
    answers: dict[tuple[str, str], str] = {}
    verdicts: dict[tuple[str, str, str], dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for score in stored:
        answers[model_of(score), score.content_hash] = score.answer_hash
        if score.score is not None:
            verdicts[model_of(score), score.content_hash, score.answer_hash][score.judge][score.sample] = score.score
    table: dict[str, dict[str, float]] = {model: {} for model, _ in answers}
    for (model, content), answer in answers.items():
        if by_judge := verdicts[model, content, answer]:
            table[model][content] = statistics.median(statistics.median(own.values()) for own in by_judge.values())
    return table
