"""`calibrate` in a workspace: the judges against people's scores, and examples that bring a judge closer to them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rubricsmith.config.models import ModelConfig
from rubricsmith.config.settings import Config
from rubricsmith.domain.instances import Instance
from rubricsmith.domain.messages import Usage, estimate_tokens
from rubricsmith.domain.records import Record, suggest
from rubricsmith.errors import UserError
from rubricsmith.evaluation.judging_runs import for_each, judging_run
from rubricsmith.evaluation.people import Rated, as_ratings, human_mean, rated_answers
from rubricsmith.evaluation.stored import StoredAnswer, without_private
from rubricsmith.models.gateway import Gateway
from rubricsmith.models.prices import estimate_cost
from rubricsmith.prompts.library import EXAMPLES, PromptLibrary, ScoredExample, examples_path
from rubricsmith.scoring.answers import Answer, reference_of
from rubricsmith.scoring.exchanges import request_of, standard_of
from rubricsmith.scoring.judge import judge_answer
from rubricsmith.scoring.scorers import scorer_for
from rubricsmith.stats.agreement import FEWEST_ANSWERS
from rubricsmith.stats.calibration import Calibration, Improvement, calibrate, measure_improvement
from rubricsmith.stats.matrices import Floats
from rubricsmith.store.database import Database

_MOST_EXAMPLES = 6
_LONGEST_EXAMPLE = 8_000
_PRICED_ON = 100


class ExampleTrial(Record):
    judge: str
    kept: bool
    examples: int = 0
    held_out: Improvement | None = None
    reason: str


class WorkspaceCalibration(Calibration):
    examples: list[ExampleTrial]
    calls: int
    cost_usd: float | None


@dataclass(frozen=True)
class _Case:
    """A scored answer whose text is stored, so that any judge can be asked about it."""

    rated: Rated
    stored: StoredAnswer
    instance: Instance
    answer: Answer


async def calibrate_judges(
    root: Path,
    config: Config,
    prompts: PromptLibrary,
    database: Database,
    open_gateway: Callable[..., Gateway],
    judges: Collection[str] = (),
    *,
    examples: bool = False,
    budget: float | None = None,
) -> WorkspaceCalibration:
    """From stored verdicts. `judges` are asked about the scored answers first, as they are now set up."""
    judges = list(dict.fromkeys(judges or (config.role("judges") if examples else ())))
    for judge in judges:
        if judge not in config.models:
            raise UserError(f"{judge!r} is not under [models].", hint=suggest(judge, config.models))
    rated = rated_answers(database, config.models)
    if not rated:
        raise UserError(
            "No person has scored an answer that a judge grades.",
            hint="Run `rubricsmith calibrate --score 50`, or add `human_score` to the file for `evaluate --responses`.",
        )
    cases = [_Case(r, s, s.instance, s.answer) for r in rated if (s := r.stored) and s.instance and s.answer]
    if judges and not cases:
        raise UserError("Only the panel's answers have been scored.", hint="Run `rubricsmith calibrate --score 50`.")
    trials, calls, cost = [], 0, None
    if judges:
        shareable = set(map(id, without_private(database, [case.stored for case in cases])))
        async with judging_run(database, open_gateway, "calibrate", budget, judges) as gateway:
            for judge in judges:
                given = await _verdicts(gateway, prompts, judge, cases)
                if examples:
                    pool = [case for case in cases if id(case.stored) in shareable]
                    trial, prompts = await _try_examples(root, gateway, prompts, judge, cases, pool, given)
                    trials.append(trial)
                    given = await _verdicts(gateway, prompts, judge, cases) if trial.kept else given
                for case, score in zip(cases, given, strict=True):
                    case.rated.judges[judge] = score
        calls, cost = gateway.calls, gateway.cost_usd
    ratings = as_ratings(rated)
    costs = {name: _cost(config.models[name], prompts, cases) for name in ratings.judges if name in config.models}
    found = calibrate(replace(ratings, overlap=_overlap(rated, cases), costs=costs))
    return WorkspaceCalibration(**dict(found), examples=trials, calls=calls, cost_usd=cost if judges else 0)


async def _verdicts(gateway: Gateway, prompts: PromptLibrary, judge: str, cases: Sequence[_Case]) -> Floats:
    verdicts = await for_each(
        gateway, [judge], cases, lambda case: judge_answer(gateway, prompts, judge, case.instance, case.answer)
    )
    return np.array([verdict.score for verdict in verdicts], np.float64)


async def _try_examples(
    root: Path,
    gateway: Gateway,
    prompts: PromptLibrary,
    judge: str,
    cases: Sequence[_Case],
    pool: Sequence[_Case],
    before: Floats,
) -> tuple[ExampleTrial, PromptLibrary]:
    """Keeps examples from `pool` only if the judge then agrees better on the instances that they do not come from."""
    model = gateway.models[judge]
    if not scorer_for(model, prompts).takes_examples:
        return ExampleTrial(judge=judge, kept=False, reason="only a rubric judge's prompt takes examples"), prompts
    misses = {id(case): abs(score - human_mean(case.stored)) for case, score in zip(cases, before, strict=True)}
    chosen = _choose_examples(prompts, sorted(pool, key=lambda case: -np.nan_to_num(misses[id(case)])))
    shown = {example.content_hash for example in (*chosen, *prompts.examples(model.label))}
    places = [
        at for at, c in enumerate(cases) if c.instance.scoring == "rubric" and c.stored.place.content_hash not in shown
    ]
    if not chosen or len(places) < FEWEST_ANSWERS:
        reason = f"it takes examples that are not private, and {FEWEST_ANSWERS} scored answers to other instances"
        return ExampleTrial(
            judge=judge, kept=False, reason=f"{reason}; there are {len(chosen)} and {len(places)}"
        ), prompts
    held_out, trying = [cases[at] for at in places], prompts.with_examples(model.label, chosen)
    found = measure_improvement(
        before[places],
        await _verdicts(gateway, trying, judge, held_out),
        np.array([human_mean(case.stored) for case in held_out]),
        [case.instance.id for case in held_out],
    )
    if not found.is_real:
        reason = "agreement on the held-out answers did not rise beyond chance"
        return ExampleTrial(judge=judge, kept=False, examples=len(chosen), held_out=found, reason=reason), prompts
    path = examples_path(root / "prompts", model.label)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(EXAMPLES.dump_json(chosen, indent=2) + b"\n")
    reason = f"agreement rose on the held-out answers; they are in {path.relative_to(root).as_posix()}"
    return ExampleTrial(judge=judge, kept=True, examples=len(chosen), held_out=found, reason=reason), trying


def _choose_examples(prompts: PromptLibrary, worst_first: Sequence[_Case]) -> tuple[ScoredExample, ...]:
    """At each score that people gave, the answer that the judge missed by most; then the worst of the rest."""
    examples = [
        ScoredExample(
            content_hash=case.stored.place.content_hash,
            request=request_of(case.instance),
            standard=standard_of(prompts, case.instance),
            response=case.answer.shown,
            score=round(human_mean(case.stored), 1),
        )
        for case in worst_first
        if case.instance.scoring == "rubric"
    ]
    short = [example for example in examples if len(example.request + example.response) <= _LONGEST_EXAMPLE]
    levels = {round(example.score): example for example in reversed(short)}
    chosen: dict[str, ScoredExample] = {}
    for example in (*levels.values(), *short):
        chosen.setdefault(example.content_hash, example)
    return tuple(chosen.values())[:_MOST_EXAMPLES]


def _overlap(rated: Sequence[Rated], cases: Sequence[_Case]) -> Floats | None:
    from sacrebleu.metrics import CHRF  # Nothing else needs it.

    chrf = CHRF()
    found = {
        id(case.rated): chrf.sentence_score(case.answer.shown, [reference_of(case.instance).shown]).score
        for case in cases
        if any(case.instance.references)
    }
    return np.array([found.get(id(one)) for one in rated], np.float64) if found else None


def _cost(model: ModelConfig, prompts: PromptLibrary, cases: Sequence[_Case]) -> float | None:
    """The dollars for one verdict, from the length of its prompts."""
    sample, scorer = cases[:: len(cases) // _PRICED_ON + 1], scorer_for(model, prompts)
    asked = [question for case in sample for question in scorer.questions(case.instance, case.answer)]
    usage = Usage(sum(estimate_tokens(one.messages) for one in asked), sum(one.reply_tokens for one in asked))
    total = estimate_cost(model, usage, calls=len(asked)) if asked else None
    return None if total is None else total / len(sample)
