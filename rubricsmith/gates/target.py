"""The target gate: a model that the candidate is meant to be hard for has to fail it, and to fail it again."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Content
from rubricsmith.domain.targets import TARGET_GONE, TARGET_PASSED, Aim, TargetScores
from rubricsmith.gates.case import PENDING, Case, Outcome, blocked
from rubricsmith.gates.evidence import Key
from rubricsmith.gates.jury_scores import ScoredAnswer, scored
from rubricsmith.scoring.answers import Answer, Sampling
from rubricsmith.scoring.jury import choose_jury

# The panel and `evaluate` number their samples from 0, and the ledger must not hand them an answer that was selected.
FIRST = 1000
REPEATS = (1001, 1002, 1003)
FRESH = range(1010, 1030)
FIRST_LENGTH = Key(digest("length before hardening"))
"""Where a run records how long the request was before it was first hardened."""
_SAMPLING = Sampling(max_tokens=4096, temperature=0.7)
_MOST_GROWTH, _GROWTH_ALWAYS_ALLOWED = 2, 2500


class TargetAnswer(ScoredAnswer):
    model: str
    """The model's name in the config."""
    gap: str = ""
    """Why it says nothing about how hard the candidate is."""


@dataclass(frozen=True)
class Trial:
    """One target's answers to one text, up to the point where it is clear whether it fails."""

    first: TargetAnswer
    repeats: Sequence[TargetAnswer]
    max_score: float

    @property
    def answers(self) -> list[TargetAnswer]:
        return [self.first, *self.repeats]

    @property
    def pending(self) -> bool:
        return any(answer.pending for answer in self.answers)

    @property
    def gap(self) -> str:
        return next((answer.gap for answer in self.answers if answer.gap), "")

    @property
    def failing(self) -> list[TargetAnswer]:
        return [answer for answer in self.answers if answer.score is not None and answer.score <= self.max_score]

    @property
    def fails(self) -> bool:
        """The first answer, and most of the repeats."""
        return bool(self.repeats) and not (self.pending or self.gap) and median(_scores(self.repeats)) <= self.max_score

    @property
    def best(self) -> TargetAnswer:
        return max(self.answers, key=lambda answer: answer.score or 0)


def target(case: Case) -> Outcome:
    aim = aim_of(case)
    if gone := targets_gone(case):
        message = f"It was made hard for {gone[0]}, which is no longer configured, so that cannot be checked."
        return Outcome([Finding(check=TARGET_GONE, severity="warning", message=message)])
    if case.content.needs_judge and not case.setup.config.roles.judges:
        return blocked("The target's answer needs a judge, and none is configured.")
    if padded := _padded(case):
        return Outcome([padded])
    for name, label in aim.targets.items():
        tried = trial(case, name)
        if tried.pending:
            return PENDING
        if tried.gap:
            return blocked(f"{name} has no score: {tried.gap}.")
        case.used_models.setdefault("targets", {})[label] = None
        case.targets[name] = TargetScores(label=label, first=tried.first.score or 0, repeats=_scores(tried.repeats))
        if not tried.fails:
            return Outcome([_passed(tried)])
    return Outcome()


def aim_of(case: Case) -> Aim:
    return case.origin.aim or Aim(targets={})


def targets_gone(case: Case) -> list[str]:
    models = case.setup.config.models
    return [label for name, label in aim_of(case).targets.items() if name not in models or models[name].label != label]


def trial(case: Case, name: str) -> Trial:
    """An answer that passes costs one verdict. A third repeat is asked for only if the first two differ."""
    limit = aim_of(case).max_score
    first = answer_of(case, name, FIRST, wanted=1)
    if first.pending or first.score is None or first.gap or first.score > limit:
        return Trial(first, (), limit)
    repeats = [answer_of(case, name, sample) for sample in REPEATS[:2]]
    tried = Trial(first, repeats, limit)
    if not (tried.pending or tried.gap) and len(tried.failing) == 2:
        return Trial(first, [*repeats, answer_of(case, name, REPEATS[2])], limit)
    return tried


def answer_of(case: Case, name: str, sample: int, wanted: int | None = None) -> TargetAnswer:
    config = case.setup.config
    answer = case.find(case.answering(name, sample, _SAMPLING), Answer)
    if answer is None:
        return TargetAnswer(model=name, text="", pending=True)
    if answer.outcome == "not_asked":
        return TargetAnswer(model=name, text="", gap=answer.reason)
    # Running out of room is no mistake, except in a small model, which runs on when it is lost.
    if (answer.cut_off or answer.outcome == "failed") and not case.setup.is_small(name):
        why = answer.reason or "its answer was cut off"
        return TargetAnswer(model=name, text=answer.shown, gap=f"{why}, which a higher `max_tokens` may put right")
    graded = scored(case, answer, choose_jury(config.models, config.roles.judges, name), wanted)
    if wanted:
        # Verdicts that an exhaustive run added must not change the path of a later one.
        counted = [place for place, verdict in enumerate(graded.verdicts, 1) if verdict.score is not None][:wanted]
        graded = graded.model_copy(update={"verdicts": graded.verdicts[: counted[-1]]}) if counted else graded
    gap = graded.abstention if graded.score is None and not graded.pending else ""
    return TargetAnswer(model=name, gap=gap, **dict(graded))


def request_length(content: Content) -> int:
    return len(content.system_prompt) + len(content.asked)


def longest_allowed(first_length: int) -> int:
    return max(_MOST_GROWTH * first_length, first_length + _GROWTH_ALWAYS_ALLOWED)


def _padded(case: Case) -> Finding | None:
    before, now = case.evidence.get(FIRST_LENGTH), request_length(case.as_written)
    if before is None or now <= longest_allowed(int(before)):
        return None
    message = (
        f"Hardening made the request {now:,} characters long, from {int(before):,}. "
        f"Keep what makes it hard within {longest_allowed(int(before)):,}."
    )
    return Finding(check="hard_by_length", severity="error", field="input", message=message)


def _passed(tried: Trial) -> Finding:
    scores = ", ".join(f"{score:.2g}" for score in _scores(tried.answers))
    how = f"failed once, but not reliably ({scores})" if tried.repeats else f"scored {scores}"
    message = f"{tried.first.model} {how}. It is meant to score {tried.max_score:g} or less."
    return Finding(check=TARGET_PASSED, severity="error", basis="confirmed", field="input", message=message)


def _scores(answers: Sequence[TargetAnswer]) -> tuple[float, ...]:
    return tuple(answer.score for answer in answers if answer.score is not None)
