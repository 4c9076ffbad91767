"""Whether a second model, which is not told the accusation, finds the fault that a critic reported."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel

from rubricsmith.domain.findings import Finding
from rubricsmith.gates.case import Case
from rubricsmith.gates.critique import Fault, Observation, Problem, overlap, quotes
from rubricsmith.gates.jury_scores import ScoredAnswer, scored
from rubricsmith.gates.panel_rules import TOP_SCORE
from rubricsmith.scoring.answers import Answer, reference_of

TASK_FIELDS = {"task", "measures", "input_requirements", "answer_kind", "intended"}


class Examination(BaseModel):
    analysis: str
    faults: list[Observation]


class Comparison(BaseModel):
    reason: str
    same: bool


class Ruling(NamedTuple):
    confirmed: bool
    remark: str

    def on(self, finding: Finding) -> Finding:
        update: dict[str, Any] = {"severity": "error", "basis": "confirmed"} if self.confirmed else {}
        return finding.model_copy(update=update | {"message": f"{finding.message} {self.remark}"})


ALONE = Ruling(False, "(No second critic is configured to confirm it.)")


def examination(case: Case, critic: str, kinds: Sequence[Fault], *, required: bool = True) -> Examination | str | None:
    """The answers to the neutral question of each kind; or why there are none; or None until they are gathered."""
    reply = case.written(
        critic,
        "verify",
        "verify/examine",
        2048,
        Examination,
        required=required,
        task=case.setup.task.model_dump(include=TASK_FIELDS),
        task_applies=case.task_applies,
        faults=sorted(set(kinds)),
        content=case.content.graded_fields(),
    )
    return None if reply is None else reply.failure or Examination.model_validate_json(reply.text)


def rulings(case: Case, problems: Sequence[Problem]) -> list[Ruling | None]:
    """One call puts all the questions. None stands for a ruling whose evidence is still missing."""
    critic = case.second_critic
    seen = examination(case, critic, [problem.kind for problem in problems]) if critic and problems else ""
    if seen is None:
        return [None] * len(problems)
    return [_ruling(case, problem, seen) for problem in problems]


def _ruling(case: Case, problem: Problem, seen: Examination | str) -> Ruling | None:
    ruling = _second_opinion(case, problem, seen)
    if ruling is None or not case.setup.config.roles.judges:
        return ruling
    if ruling.confirmed and problem.kind == "rubric_overreach" and problem.trial_answer.strip():
        return _try_right_answer(case, problem.trial_answer, ruling)
    if not ruling.confirmed and problem.kind == "rubric_contradicts_reference" and case.content.reference_answer:
        return _try_reference(case, ruling)
    return ruling


def _second_opinion(case: Case, problem: Problem, seen: Examination | str) -> Ruling | None:
    critic = case.second_critic
    if critic is None:
        return ALONE
    if isinstance(seen, str):
        return Ruling(False, f"(The second critic, {critic}, gave no usable answer: {seen}.)")
    alike = [
        fault
        for fault in seen.faults
        if fault.kind == problem.kind and fault.matters and quotes(fault.quote, case.content)
    ]
    confirmed = Ruling(True, f"{case.critic} and {critic} each found this.")
    if any(overlap(fault.quote, problem.quote) for fault in alike):
        return confirmed
    # Two complaints about different words may be one fault, or two matters of taste.
    for fault in alike:
        reply = case.written(
            critic, "verify", "verify/compare", 512, Comparison, first=_report(problem), second=_report(fault)
        )
        if reply is None:
            return None
        if not reply.failure and Comparison.model_validate_json(reply.text).same:
            return confirmed
    return Ruling(False, f"(The second critic, {critic}, did not find this.)")


def _report(fault: Observation) -> str:
    return f"In {fault.field}: {fault.quote}\n{fault.explanation}"


def _try_right_answer(case: Case, text: str, ruling: Ruling) -> Ruling | None:
    """A rubric overreaches only if a right answer does lose points."""
    answer = _tried(case, Answer(text=text), below=TOP_SCORE)
    if answer.pending or answer.score is None:
        return None if answer.pending else ruling
    if answer.score < TOP_SCORE:
        return Ruling(True, f"{ruling.remark} The jury gave such an answer {answer.score:.2g}.")
    return Ruling(False, "(The jury gave such an answer the top score all the same.)")


def _try_reference(case: Case, ruling: Ruling) -> Ruling | None:
    """A jury that marks the reference down has found the contradiction too. One that overlooks it refutes nothing."""
    high = case.setup.gates.probe_high
    answer = _tried(case, reference_of(case.content), below=high)
    if answer.pending:
        return None
    models = case.setup.config.models
    low = {models[v.judge].model for v in answer.verdicts if v.judge in models and (v.score or high) < high}
    if answer.score is not None and answer.score < high and low - {models[case.critic or ""].model}:
        return Ruling(True, f"The jury gave the reference itself {answer.score:.2g}.")
    return ruling


def _tried(case: Case, answer: Answer, below: float) -> ScoredAnswer:
    """As with a probe, one judge can clear an answer, but it takes the whole jury to mark it down."""
    judges = case.setup.config.roles.judges
    first = scored(case, answer, judges, wanted=1)
    return scored(case, answer, judges, wanted=None) if first.scores and first.scores[0] < below else first
