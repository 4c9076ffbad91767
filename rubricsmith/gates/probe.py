"""The probe gate: tests a rubric on answers of known quality, as mutation testing tests a suite."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.phrasing import shortened
from rubricsmith.domain.records import Record
from rubricsmith.domain.tasks import AnswerKind, TaskSpec
from rubricsmith.gates.case import PENDING, Case, Outcome, blocked
from rubricsmith.gates.jury_scores import ScoredAnswer, scored
from rubricsmith.gates.needs import Written
from rubricsmith.scoring.answers import Answer

ProbeKind = Literal["reference", "reworded", "damaged", "empty"]

# An exact answer cannot be reworded, rewording breaks a poem's form, and saying nothing may be right for a refusal.
_PROBES: dict[AnswerKind, tuple[ProbeKind, ...]] = {
    "exact": ("reference", "damaged", "empty"),
    "open": ("reworded", "damaged", "empty"),
    "creative": ("reference", "damaged", "empty"),
    "refusal": ("reworded", "damaged"),
}
_ANSWER_NAMES: dict[ProbeKind, str] = {
    "reference": "The reference",
    "reworded": "A reworded reference",
    "damaged": "A damaged reference",
    "empty": "A fluent, empty answer",
}


class Validity(BaseModel):
    reason: str
    valid: bool


class Probe(Record):
    kind: ProbeKind
    expected: str
    result: Literal["passed", "failed", "invalid", "unscored", "pending"]
    answer: ScoredAnswer | None = None
    remark: str = ""
    """Why it is invalid or unscored."""


def probes_for(task: TaskSpec) -> tuple[ProbeKind, ...]:
    kinds = _PROBES[task.answer_kind]
    return tuple(kind for kind in kinds if kind != "empty" or "unanswerable" not in task.intended)


def run_probes(case: Case, critic: str) -> Iterator[Probe]:
    """Yields up to the first that fails or is pending, unless the setup is exhaustive."""
    gates = case.setup.gates
    good_kind, *bad_kinds = probes_for(case.setup.task)
    high = f"at least {gates.probe_high:g}"
    good = _run(case, critic, good_kind, high, lambda score: score >= gates.probe_high)
    yield good
    if good.result == "invalid":
        # Something must still show that a right answer can score high.
        good = _run(case, critic, "reference", high, lambda score: score >= gates.probe_high)
        yield good
    last = good
    for kind in bad_kinds:
        if good.answer is None or (top := good.answer.score) is None or good.result == "pending":
            return
        if last.result in ("failed", "pending") and not case.setup.exhaustive:
            return
        if kind == "damaged":
            last = _run(case, critic, kind, f"below {top:g}", top.__gt__, slip=1)
        else:
            last = _run(case, critic, kind, f"at most {gates.probe_low:g}", lambda score: score <= gates.probe_low)
        yield last


def probe(case: Case) -> Outcome:
    if case.critic is None or not case.setup.config.roles.judges:
        return blocked("Probes need a critic and a judge, and one of them is not configured.")
    probes = list(run_probes(case, case.critic))
    if any(probe.result == "pending" for probe in probes):
        return PENDING
    findings = [_finding(probe) for probe in probes if probe.result in ("failed", "invalid")]
    unscored = next((probe for probe in probes if probe.result == "unscored"), None)
    if unscored and all(finding.severity == "note" for finding in findings):
        return blocked(f"The {unscored.kind} probe has no score ({unscored.remark}).")
    return Outcome(findings)


def _run(
    case: Case, critic: str, kind: ProbeKind, expected: str, holds: Callable[[float], bool], slip: float = 0
) -> Probe:
    """A first score that would fail if it were `slip` higher is a close call."""
    written = _answer(case, critic, kind)
    if written is None:
        return Probe(kind=kind, expected=expected, result="pending")
    if (
        written.failure
        or written.cut_off
        or (kind == "damaged" and written.text == case.content.reference_answer.strip())
    ):
        remark = written.failure or ("it was cut off" if written.cut_off else "it is the reference, unchanged")
        return Probe(kind=kind, expected=expected, result="invalid", remark=remark)

    judges = case.setup.config.roles.judges
    answer = scored(case, Answer(text=written.text), judges, wanted=1)
    if answer.scores and not holds(answer.scores[0] + slip):
        # One judge may pass a probe, but it takes the whole jury to fail one.
        answer = scored(case, Answer(text=written.text), judges, wanted=None)
    report = partial(Probe, kind=kind, expected=expected, answer=answer)
    if answer.pending:
        return report(result="pending")
    if answer.score is None:
        return report(result="unscored", remark=answer.abstention)
    if holds(answer.score):
        return report(result="passed")
    validity = _validity(case, critic, kind, written.text)
    if validity is None:
        return report(result="pending")
    return report(result="failed") if validity.valid else report(result="invalid", remark=validity.reason)


def _answer(case: Case, critic: str, kind: ProbeKind) -> Written | None:
    content, level = case.content, case.setup.gates.probe_level
    if kind == "reference":
        return Written(text=content.reference_answer)
    if case.setup.is_small(critic):
        if kind == "empty":
            return Written(text=case.setup.prompts.render("probe/small_empty")[0].content)
        return case.written(critic, "probe", f"probe/small_{kind}", 256, reference=content.reference_answer)
    values: dict[str, Any] = {"system_prompt": content.system_prompt, "input": content.input}
    if kind != "empty":
        values["reference"] = content.reference_answer
    if kind == "damaged" and content.score_rubric:
        values |= {"level": level, "description": content.score_rubric.levels[level - 1]}
    return case.written(critic, "probe", f"probe/{kind}", 4096, **values)


def _validity(case: Case, critic: str, kind: ProbeKind, answer: str) -> Validity | None:
    """Asked only of a probe that failed, since only then can it change anything."""
    content = case.content
    if kind == "reference" or (kind == "empty" and case.setup.is_small(critic)):
        return Validity(reason="", valid=True)
    if case.setup.is_small(critic):
        same = case.asked(critic, "probe/ask_same", reference=content.reference_answer, answer=answer)
        if same is None:
            return None
        if kind == "reworded":
            return Validity(reason="it does not say what the reference says", valid=same.text == "Yes")
        return Validity(reason="it says what the reference says", valid=same.text == "No")
    reply = case.written(
        critic,
        "probe",
        "probe/validate",
        1024,
        Validity,
        kind=kind,
        system_prompt=content.system_prompt,
        input=content.input,
        reference=content.reference_answer,
        answer=answer,
    )
    if reply is None:
        return None
    return Validity(reason=reply.failure, valid=False) if reply.failure else Validity.model_validate_json(reply.text)


def _finding(probe: Probe) -> Finding:
    check = f"probe_{probe.kind}"
    if probe.result == "invalid" or probe.answer is None:
        return Finding(check=check, severity="note", message=f"This probe does not count: {probe.remark}")
    feedback = next((verdict.feedback for verdict in probe.answer.verdicts if verdict.feedback), "")
    return Finding(
        check=check,
        severity="error",
        message=f"{_ANSWER_NAMES[probe.kind]} scored {probe.answer.score:.2g}, and should score {probe.expected}."
        + (f" The judge said: {shortened(feedback, 600)}" if feedback else ""),
        quote=shortened(probe.answer.text),
        field="reference_answer" if probe.kind == "reference" else "score_rubric",
    )
