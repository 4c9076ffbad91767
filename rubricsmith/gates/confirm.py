"""The confirm gate: hard must not mean broken.

The reference has to be proved or confirmed, and a critic has to trace the target's low score to a mistake of its own.
Only then does the target give the fresh answers whose scores are reported.
"""

from typing import Literal

from pydantic import BaseModel

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.phrasing import shortened
from rubricsmith.domain.targets import Failure
from rubricsmith.gates.case import PENDING, Case, Outcome, blocked
from rubricsmith.gates.confirmation import ALONE, TASK_FIELDS, Ruling
from rubricsmith.gates.critique import stands_in
from rubricsmith.gates.target import FRESH, TargetAnswer, aim_of, answer_of, targets_gone, trial
from rubricsmith.gates.verify import reference_basis
from rubricsmith.scoring.portable.final_answers import final_answer

Cause = Literal["mistake", "wrong_reference", "ambiguity", "hidden_requirement", "obscurity", "length"]

_FAULTS: dict[Cause, tuple[str, str]] = {
    "wrong_reference": ("wrong_reference", "reference_answer"),
    "ambiguity": ("hard_by_ambiguity", "input"),
    "hidden_requirement": ("hard_by_hidden_requirement", ""),
    "obscurity": ("hard_by_obscurity", "input"),
    "length": ("hard_by_length", "input"),
}
_LONGEST_NAME = 80


class Diagnosis(BaseModel):
    analysis: str
    cause: Cause
    explanation: str
    quote: str
    kind: str
    topic: str


def sound_reference(case: Case) -> Outcome:
    if targets_gone(case):
        return Outcome()
    if not case.setup.gates.verify:
        why = "The verify gate is off"
    elif reference_basis(case, insist=True):
        return Outcome()
    elif case.missing:
        return PENDING
    elif case.critic and case.setup.is_small(case.critic):
        why = "A small critic can confirm nothing"
    else:
        why = "No program gave the reference's result, and no two models bore it out"
    message = f"{why}, so the target may be right and the reference wrong."
    return Outcome([Finding(check="unconfirmed_reference", severity="warning", message=message)])


def named_failures(case: Case) -> Outcome:
    outcomes = [_named(case, name) for name in _failing_targets(case)]
    findings = [finding for outcome in outcomes for finding in outcome.findings]
    return Outcome(findings, complete=all(outcome.complete for outcome in outcomes))


def fresh_scores(case: Case) -> Outcome:
    """These answers decide nothing. If a high score here could filter a candidate, the rest would look too hard."""
    answers = {name: fresh_answers(case, name) for name in _failing_targets(case)}
    if any(answer.pending for given in answers.values() for answer in given):
        return PENDING
    for name, given in answers.items():
        scores = tuple(answer.score for answer in given if answer.score is not None)
        if name in case.targets:
            case.targets[name] = case.targets[name].model_copy(update={"fresh": scores})
    return Outcome()


def fresh_answers(case: Case, name: str) -> list[TargetAnswer]:
    return [answer_of(case, name, sample) for sample in FRESH[: case.setup.gates.fresh_samples]]


def failing_answers(case: Case) -> list[TargetAnswer]:
    """For each target that has failed, the answer that its failure is quoted from."""
    names = () if targets_gone(case) else aim_of(case).targets
    return [tried.first for tried in (trial(case, name) for name in names) if tried.fails]


def _failing_targets(case: Case) -> list[str]:
    return [answer.model for answer in failing_answers(case)]


def _named(case: Case, name: str) -> Outcome:
    answer, critic = trial(case, name).first, case.critic
    if critic is None or case.setup.is_small(critic):
        _record(case, name, _from_the_verdict(answer))
        return Outcome()
    seen = _diagnosis(case, critic, answer)
    if seen is None:
        return PENDING
    if isinstance(seen, str):
        return blocked(f"The critic {critic} did not say why {name} fails: {seen}.")
    if seen.cause != "mistake":
        return _fault(case, seen, answer)
    if stands_in(seen.quote, answer.text):
        quote = seen.quote
    elif any(check.passed is False for verdict in answer.verdicts for check in verdict.checks):
        quote = final_answer(answer.text)
    else:
        message = f"{seen.explanation} (The critic's quotation is not in the answer of {name}.)"
        return Outcome([Finding(check="unquoted_failure", severity="warning", message=message)])
    kind, topic = (" ".join(words.split())[:_LONGEST_NAME].rstrip(".") for words in (seen.kind, seen.topic))
    _record(case, name, Failure(kind=kind, topic=topic, explanation=seen.explanation, quote=shortened(quote)))
    return Outcome()


def _fault(case: Case, seen: Diagnosis, answer: TargetAnswer) -> Outcome:
    check, field = _FAULTS[seen.cause]
    message = f"{answer.model} loses points through no fault of its own. {seen.explanation}"
    finding = Finding(check=check, severity="warning", message=message, quote=shortened(seen.quote), field=field)
    second = case.second_critic
    if second is None:
        return Outcome([ALONE.on(finding)])
    again = _diagnosis(case, second, answer)
    if again is None:
        return PENDING
    agrees = isinstance(again, Diagnosis) and again.cause == seen.cause
    remark = f"{second} found this too." if agrees else f"(The second critic, {second}, did not find this.)"
    return Outcome([Ruling(agrees, remark).on(finding)])


def _diagnosis(case: Case, critic: str, answer: TargetAnswer) -> Diagnosis | str | None:
    """Or why there is none; or None until it is gathered."""
    reply = case.written(
        critic,
        "verify",
        "harden/diagnose",
        2048,
        Diagnosis,
        task=case.setup.task.model_dump(include=TASK_FIELDS),
        content=case.content.graded_fields(),
        answer=answer.text,
        reasons=_reasons(answer),
    )
    return None if reply is None else reply.failure or Diagnosis.model_validate_json(reply.text)


def _reasons(answer: TargetAnswer) -> str:
    verdict = next(verdict for verdict in answer.verdicts if verdict.score is not None)
    failed = [check.reason for check in verdict.checks if check.passed is False and check.reason]
    return "\n".join([verdict.feedback, *(reason for reason in failed if reason not in verdict.feedback)]).strip()


def _from_the_verdict(answer: TargetAnswer) -> Failure:
    """Where no critic can write, the grader's reasons have to do."""
    explanation = shortened(_reasons(answer)) or f"It scored {answer.score:.2g}."
    return Failure(kind="", explanation=explanation, quote=shortened(answer.text))


def _record(case: Case, name: str, failure: Failure) -> None:
    if name in case.targets:
        case.targets[name] = case.targets[name].model_copy(update={"failure": failure})
