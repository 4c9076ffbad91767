"""The verify gate: a critic solves the input blind, and then reads the whole instance."""

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.languages import language_name
from rubricsmith.domain.phrasing import shortened
from rubricsmith.gates.case import PENDING, Case, Outcome, blocked
from rubricsmith.gates.critique import Critique, faults_to_seek, finding_from
from rubricsmith.gates.needs import Written

TASK_FIELDS = {"task", "measures", "input_requirements", "answer_kind", "intended"}


def solution(case: Case, critic: str) -> Written | None:
    content = case.content
    return case.written(
        critic, "verify", "verify/solve", 2048, system_prompt=content.system_prompt, input=content.input
    )


def verify(case: Case) -> Outcome:
    if case.critic is None:
        return blocked("No critic is configured.")
    if case.setup.is_small(case.critic):
        return _by_questions(case, case.critic)
    solved = solution(case, case.critic)
    if solved is None:
        return PENDING

    task, passage = case.setup.task, case.origin.passage
    sought = faults_to_seek(task, case.setup.gates, language=case.language, grounded=passage is not None)
    reply = case.written(
        case.critic,
        "verify",
        "verify/critique",
        2048,
        Critique,
        task=task.model_dump(include=TASK_FIELDS),
        faults=sought,
        language=language_name(case.language),
        content=case.content.model_dump(),
        solution=solved.text,
        passage=passage.text if passage else "",
    )
    if reply is None:
        return PENDING
    if reply.failure:
        return blocked(f"The critic {case.critic} gave no usable critique: {reply.failure}.")
    return Outcome([finding_from(p, case.content, sought) for p in Critique.model_validate_json(reply.text).problems])


def _by_questions(case: Case, critic: str) -> Outcome:
    """A small model cannot write a critique, and solves too little to be compared with; it gets yes/no questions."""
    content, task = case.content, case.setup.task
    checks = [("off_task", "input", "The input does not seem to exercise the task.")]
    if task.answer_kind != "refusal":
        checks.append(("wrong_reference", "reference_answer", "The reference does not seem to answer the input."))
    if case.origin.passage:
        checks.append(("unsupported_citation", "reference_answer", "The passage does not seem to support it."))
    for check, field, message in checks:
        reply = case.asked(critic, f"verify/ask_{check}", task=task, content=content, passage=case.origin.passage)
        if reply is None:
            return PENDING
        if reply.failure:
            return blocked(f"The critic {critic} gave no answer: {reply.failure}.")
        if reply.text == "No":
            quote = shortened(getattr(content, field))
            severity = "warning" if check == "unsupported_citation" else "error"
            return Outcome([Finding(check=check, severity=severity, message=message, quote=quote, field=field)])
    return Outcome()
