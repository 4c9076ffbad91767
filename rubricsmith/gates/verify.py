"""The verify gate: a critic solves the input blind and then reads the whole instance.

A sound candidate pays for those two calls. A fault is an error only once code has proved it or a second model has
found it too.
"""

from typing import Any, NamedTuple

from rubricsmith.domain.findings import Basis, Finding
from rubricsmith.domain.languages import language_name
from rubricsmith.domain.phrasing import shortened
from rubricsmith.gates import format_1
from rubricsmith.gates.case import PENDING, Case, Outcome, blocked
from rubricsmith.gates.computation import Computation, bears_out, computation, disproof, solution
from rubricsmith.gates.confirmation import ALONE, TASK_FIELDS, Examination, Ruling, examination, rulings
from rubricsmith.gates.critique import (
    ABOUT_TASK_FIT,
    Critique,
    Fault,
    Problem,
    can_be_an_error,
    faults_to_seek,
    suspicion,
)
from rubricsmith.gates.dismissals import with_dismissal

_DOUBTS_ABOUT_A_REFERENCE = {"wrong_reference", "rubric_contradicts_reference", "unsolvable_input"}


class _Reading(NamedTuple):
    computed: Computation
    critique: Critique
    sought: list[Fault]


def verify(case: Case) -> Outcome:
    if case.critic is None:
        return blocked("No critic is configured.")
    if case.setup.is_small(case.critic):
        return _by_questions(case, case.critic)
    reading = _read(case, case.critic)
    if isinstance(reading, Outcome):
        return reading
    computed, critique, sought = reading
    disproved = disproof(case, case.critic, computed, critique)
    if not disproved.complete:
        return PENDING

    findings: list[Finding] = []
    problems = list(critique.problems)
    for proof in disproved.findings:
        # The critic's account of the same fault brings the fix, and needs no second opinion.
        told = next((problem for problem in problems if problem.kind == proof.check), None)
        if told:
            problems.remove(told)
            fix = suspicion(told, case.content, sought).fix
            findings.append(proof.model_copy(update={"message": f"{proof.message} {told.explanation}", "fix": fix}))
        else:
            findings.append(proof)
    serious = [problem for problem in problems if can_be_an_error(problem, case.content, sought)]
    for problem, ruling in zip(serious, rulings(case, serious), strict=True):
        if ruling is None:
            return PENDING
        findings.append(ruling.on(suspicion(problem, case.content, sought)))
    return Outcome(findings + [suspicion(p, case.content, sought) for p in problems if p not in serious])


def reference_basis(case: Case, *, insist: bool = False) -> Basis | None:
    """`proved` if a blind program gives the reference's result, `confirmed` if two models bear it out, else None.

    A blind attempt with the same result bears it out, and so do two critics who each find nothing wrong with it. A
    sound candidate does not pay for the second, unless `insist` adds that call to `case.missing`.
    """
    if case.critic is None or case.setup.is_small(case.critic):
        return None
    outcome, reading = verify(case), _read(case, case.critic)
    if not outcome.complete or isinstance(reading, Outcome):
        return None
    standing = (with_dismissal(finding, case.as_written, case.dismissed) for finding in outcome.findings)
    if any(each.severity != "note" and each.check in _DOUBTS_ABOUT_A_REFERENCE for each in standing):
        return None
    if bears_out(case, reading.computed, reading.critique):
        return "proved"
    if reading.critique.attempt == "same" and not case.wrote_it(case.critic):
        return "confirmed"
    second = case.second_critic and examination(case, case.second_critic, ["wrong_reference"], required=insist)
    return "confirmed" if isinstance(second, Examination) and not any(f.matters for f in second.faults) else None


def _read(case: Case, critic: str) -> _Reading | Outcome:
    solved = solution(case, critic)
    if solved is None or (computed := computation(case, solved)) is None:
        return PENDING
    task, passage = case.setup.task, case.origin.passage
    kinds = faults_to_seek(task, case.setup.gates, language=case.language, grounded=passage is not None)
    sought = [kind for kind in kinds if case.task_applies or kind not in ABOUT_TASK_FIT]
    notes: dict[str, Any] = {"notes": case.origin.notes} if case.origin.notes else {}
    reply = case.written(
        critic,
        "verify",
        "verify/critique",
        3072,
        Critique,
        wording={"faults": sought, "task_applies": case.task_applies, "printed": computed.result},
        task=task.model_dump(include=TASK_FIELDS),
        faults=format_1.faults_sought(kinds, task.intended),
        language=language_name(case.language),
        content=case.content.graded_fields(),
        solution=solved.text,
        passage=passage.text if passage else "",
        **notes,
    )
    if reply is None:
        return PENDING
    if reply.failure:
        return blocked(f"The critic {critic} gave no usable critique: {reply.failure}.")
    return _Reading(computed, Critique.model_validate_json(reply.text), sought)


def _by_questions(case: Case, critic: str) -> Outcome:
    """A small model cannot write a critique, and solves too little to be compared with; it gets yes/no questions."""
    content, task = case.content, case.setup.task
    checks: list[tuple[Fault, str, str]] = []
    if case.task_applies:
        checks.append(("off_task", "input", "The input does not seem to exercise the task."))
    if content.reference_answer and task.answer_kind != "refusal":
        checks.append(("wrong_reference", "reference_answer", "The reference does not seem to answer the input."))
    if content.reference_answer and case.origin.passage:
        checks.append(("unsupported_citation", "reference_answer", "The passage does not seem to support it."))
    for check, field, message in checks:
        reply = case.asked(critic, f"verify/ask_{check}", task=task, content=content, passage=case.origin.passage)
        if reply is None:
            return PENDING
        if reply.failure:
            return blocked(f"The critic {critic} gave no answer: {reply.failure}.")
        if reply.text == "No":
            text = getattr(content, field)
            finding = Finding(check=check, severity="warning", message=message, quote=shortened(text), field=field)
            if check == "unsupported_citation":
                return Outcome([finding])
            problem = Problem.model_validate({"kind": check, "field": field, "quote": text, "explanation": message})
            ruling = _second_answer(case, problem)
            return Outcome([ruling.on(finding)]) if ruling else PENDING
    return Outcome()


def _second_answer(case: Case, problem: Problem) -> Ruling | None:
    second = case.second_critic
    if second is None:
        return ALONE
    if not case.setup.is_small(second):
        return rulings(case, [problem])[0]
    reply = case.asked(second, f"verify/ask_{problem.kind}", task=case.setup.task, content=case.content, passage=None)
    if reply is None:
        return None
    agrees = reply.text == "No"
    return Ruling(
        agrees, f"{second} thinks so too." if agrees else f"(The second critic, {second}, did not find this.)"
    )
