"""What the stored scores of earlier evaluations say about instances and models."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.instances import Instance
from rubricsmith.errors import UserError
from rubricsmith.evaluation.entrants import setup_of
from rubricsmith.stats import model_abilities
from rubricsmith.store.scores import StoredScore

MIN_SCORES_FOR_ABILITY = 20
_TOP_SCORE = 5
_ENOUGH_TO_SATURATE = 20


@dataclass(frozen=True)
class Saturation:
    ids: list[str]
    warnings: list[str]


def judged_alike(stored: Sequence[StoredScore], jury: Collection[str] = ()) -> tuple[list[StoredScore], list[str]]:
    """Of one protocol's scores, oldest first: those that may be compared, and the judges whose scores count.

    On each instance, only a judge's latest set-up counts, and only for answers that the whole jury was asked about.
    Scores from verifiers always count, and the verifiers are no member of the jury.
    """
    verified = [score for score in stored if score.by_verifiers]
    stored = [score for score in stored if not score.by_verifiers]
    latest = {(score.judge, score.content_hash): score.judge_setup for score in stored}
    current = [score for score in stored if score.judge_setup == latest[score.judge, score.content_hash]]
    asked = defaultdict(set)
    for score in current:
        asked[score.model, score.content_hash].add(score.judge)
    seated = set(jury) or _default_jury(current, asked.values())
    wanted: dict[str, set[str]] = defaultdict(set)
    for (_, content), judges in asked.items():
        wanted[content] |= judges & seated
    alike = {(model, content) for (model, content), judges in asked.items() if set() < wanted[content] <= judges}
    return verified + [score for score in current if (score.model, score.content_hash) in alike], sorted(seated)


def _default_jury(current: Sequence[StoredScore], asked: Collection[set[str]]) -> set[str]:
    """The judges that scored every model, at best on every answer; failing that, those of the latest run."""
    scorers = defaultdict(set)
    for score in current:
        if score.score is not None:
            scorers[score.model].add(score.judge)
    of_every_model = set.intersection(*scorers.values()) if scorers else set()
    of_latest_run = {score.judge for score in current if score.run == current[-1].run}
    return of_every_model.intersection(*asked) or of_every_model or of_latest_run


def saturated(instances: Iterable[Instance], stored: Sequence[StoredScore]) -> Saturation:
    """The approved instances, as they now read, on which every evaluated model got the top score."""
    ids_by_content = defaultdict(list)
    for instance in instances:
        ids_by_content[instance.content_hash].append(instance.id)
    stored = [score for score in stored if score.content_hash in ids_by_content]
    if not stored:
        return Saturation([], ["No approved instance has scores yet. Run `rubricsmith evaluate` first."])
    stored, warnings = _comparable(stored)
    table = _score_table(stored)
    few = [model for model, row in table.items() if _are_few(len(row), len(ids_by_content))]
    if len(few) == len(table):
        return Saturation([], [_too_few(model, len(table[model]), len(ids_by_content)) for model in few])
    if len(table) == 1:
        warnings.append(f"Only {stored[0].model} has been evaluated.")
    complete = [content for content in ids_by_content if all(content in row for row in table.values())]
    if lacking := len(ids_by_content) - len(complete):
        warnings.append(f"Left out for lack of a score from every model: {lacking} of {len(ids_by_content)} instances.")
        warnings += [f"{model} has few scores. `rubricsmith evaluate --remove` takes them out." for model in few]
    aced = [content for content in complete if all(row[content] == _TOP_SCORE for row in table.values())]
    return Saturation([id for content in aced for id in ids_by_content[content]], warnings)


def saturated_by(
    name: str, model: ModelConfig, instances: Sequence[Instance], stored: Sequence[StoredScore]
) -> Saturation:
    """Those of the instances on which every answer in this model's last evaluation got the top score."""
    if not (own := scores_of(name, model, stored)):
        raise UserError(
            f"{name} has not been evaluated, as it is set up now.", hint=f"Run `rubricsmith evaluate --model {name}`."
        )
    scored = {instance.id: own[instance.content_hash] for instance in instances if instance.content_hash in own}
    if _are_few(len(scored), len(instances)):
        return Saturation([], [_too_few(name, len(scored), len(instances))])
    lacking = len(instances) - len(scored)
    warning = f"Left out for lack of a score from {name}: {lacking:,} of {len(instances):,} instances."
    return Saturation([id for id, score in scored.items() if score == _TOP_SCORE], [warning] * bool(lacking))


def scores_of(name: str, model: ModelConfig, stored: Sequence[StoredScore]) -> dict[str, float]:
    """By content hash, from its own answers or from a responses file that gives its name."""
    itself = {(model.label, ""), (model.label, setup_of(model))}
    own = [
        replace(score, model=name)
        for score in stored
        if (score.model_identity, score.model_setup) in itself or score.model_identity == f"responses:{name}"
    ]
    latest = {score.content_hash: (score.protocol, score.model_identity) for score in own}
    own = [score for score in own if (score.protocol, score.model_identity) == latest[score.content_hash]]
    return _score_table(own).get(name, {})


def _are_few(scores: int, instances: int) -> bool:
    """A trial on a handful of instances says nothing about a benchmark."""
    return scores < min(_ENOUGH_TO_SATURATE, instances / 2)


def _too_few(model: str, scores: int, instances: int) -> str:
    return f"{model} has scores on only {scores:,} of {instances:,} instances, which is too few to saturate any."


def abilities(models: Collection[ModelConfig], stored: Sequence[StoredScore]) -> dict[str, float]:
    """By label, the mean score of each of these models that has enough, allowing for which instances it met.

    Only the judge that has scored the most of them counts, since another's scale may differ.
    """
    setups = defaultdict(set)
    for model in models:
        setups[model.label].add(setup_of(model))
    by_judge = defaultdict(list)
    for score in stored:
        # A label that stands for two models can give neither an ability.
        if len(own := setups[score.model_identity]) == 1 and score.model_setup in ("", *own):
            by_judge[score.judge, score.protocol].append(replace(score, model=score.model_identity))
    tables = [_score_table(judged_alike(given)[0]) for given in by_judge.values()]
    enough = [{model: row for model, row in table.items() if len(row) >= MIN_SCORES_FOR_ABILITY} for table in tables]
    table = max(enough, key=lambda table: (len(table), sum(map(len, table.values()))), default={})
    if not table:
        return {}
    contents = sorted(set().union(*table.values()))
    fitted = model_abilities([[row.get(content, float("nan")) for content in contents] for row in table.values()])
    return dict(zip(table, map(float, fitted), strict=True))


def _comparable(stored: Sequence[StoredScore]) -> tuple[list[StoredScore], list[str]]:
    """The scores of one judging set-up. A model without any keeps its own, so that it can still veto a saturation."""
    alike, jury = judged_alike([score for score in stored if score.protocol == stored[-1].protocol])
    counted = [score for score in alike if score.judge in jury or score.by_verifiers]
    others = {score.model for score in stored} - {score.model for score in counted}
    warning = f"Scored by different judges, prompts or protocols than the rest: {', '.join(sorted(others))}."
    return counted + [score for score in stored if score.model in others], [warning] * bool(others)


def _score_table(stored: Iterable[StoredScore]) -> dict[str, dict[str, float]]:
    """Each model's score on each content hash, as the mean over the answers of its last evaluation."""
    answers: dict[tuple[str, str], dict[tuple[str, int], str]] = defaultdict(dict)
    last: dict[tuple[str, str], str] = {}
    verdicts: dict[tuple[str, str, str], dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for score in stored:
        last[score.model, score.content_hash] = score.release
        answers[score.model, score.content_hash][score.release, score.attempt] = score.answer_hash
        if score.score is not None:
            verdicts[score.model, score.content_hash, score.answer_hash][score.judge][score.sample] = score.score
    table: dict[str, dict[str, float]] = {model: {} for model, _ in answers}
    for (model, content), given in answers.items():
        judged = [
            verdicts[model, content, one] for (release, _), one in given.items() if release == last[model, content]
        ]
        if own := [statistics.median(statistics.median(one.values()) for one in by.values()) for by in judged if by]:
            table[model][content] = statistics.fmean(own)
    return table
