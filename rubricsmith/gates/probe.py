"""The probe gate: tests an instance's scoring on answers of known quality, as mutation testing tests a suite."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from rubricsmith.domain.findings import Basis, Finding
from rubricsmith.domain.instances import Content, Scoring
from rubricsmith.domain.phrasing import shortened
from rubricsmith.domain.records import Record
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.gates.case import PENDING, Case, Outcome, blocked
from rubricsmith.gates.checklists import editors_findings, is_met, judge_counts, missed_by_the_reference
from rubricsmith.gates.first_look import first_look
from rubricsmith.gates.jury_scores import ScoredAnswer, scored
from rubricsmith.gates.probe_answers import ProbeKind, ProbeWriter, Targeted, Unseen, Unusable, has_reference
from rubricsmith.scoring.answers import Answer, reference_of

_RIGHT: tuple[ProbeKind, ...] = ("reference", "ideal", "reworded")
_ANSWER_NAMES: dict[ProbeKind, str] = {
    "reference": "The reference",
    "ideal": "An answer written to meet every item",
    "reworded": "A right answer by another route",
    "damaged": "A damaged reference",
    "subtle": "An answer with one subtle fault",
    "empty": "A fluent, empty answer",
}
_TOP, _BETWEEN_NO_AND_YES = 5, 3


class Probe(Record):
    kind: ProbeKind
    expected: str
    result: Literal["passed", "failed", "invalid", "unscored", "pending"]
    answer: ScoredAnswer | None = None
    remark: str = ""
    """Why it is invalid or unscored."""
    part: int | None = None
    """The item or the verifier that the answer was damaged for, counted from 0. Its score is 5 for a yes, else 1."""
    fault: str = ""
    """What the critic says that it hid in a subtle answer."""


def probes_for(task: TaskSpec, scoring: Scoring, *, one_at_a_time: bool = False) -> tuple[ProbeKind, ...]:
    """The probes of the whole score, right answers first. A critic that writes one at a time only rewords and blurs."""
    # Another route to an exact answer, or another poem, says too little of the reference itself.
    close = task.answer_kind in ("open", "refusal") and scoring == "rubric"
    wanted: dict[ProbeKind, bool] = {
        "reference": not close,
        "reworded": close or not one_at_a_time,
        "damaged": scoring == "rubric",
        "subtle": not one_at_a_time,
        # Saying nothing may be right.
        "empty": task.answer_kind != "refusal" and "unanswerable" not in task.intended,
    }
    return tuple(kind for kind, is_wanted in wanted.items() if is_wanted)


def run_probes(case: Case, critic: str) -> Iterator[Probe]:
    """Yields up to the first that fails or is pending, unless the setup is exhaustive."""
    writer, gates = ProbeWriter(case, critic), case.setup.gates
    kinds = _kinds(writer)
    high = gates.probe_high if case.content.needs_judge else _TOP
    run_right = partial(
        _run, writer, expected=f"at least {high:g}" if high < _TOP else "5", holds=lambda score: score >= high
    )

    def stops(last: Probe) -> bool:
        return last.result == "pending" or (_is_an_error(case, last) and not case.setup.exhaustive)

    right: Probe | None = None
    for kind in (kind for kind in kinds if kind in _RIGHT):
        yield (last := run_right(kind))
        if last.result == "invalid" and right is None and has_reference(case.content):
            # Something must still show that a right answer can score high.
            yield (last := run_right("reference"))
        if stops(last) or (last.result == "unscored" and right is None):
            return
        right = right or (last if last.result != "invalid" else None)
    good = right.answer if right else None
    # A quick judge's low score must not become the mark that fails another probe.
    top = _TOP if good is None or good.first_look else good.score or _TOP
    for kind in (kind for kind in kinds if kind not in _RIGHT):
        if kind == "empty" and case.content.needs_judge:
            last = _run(writer, kind, f"at most {gates.probe_low:g}", lambda score: score <= gates.probe_low)
        else:
            last = _run(writer, kind, f"below {top:g}", lambda score: score < top, slip=kind == "damaged")
            if kind == "damaged" and right and _lacks_the_jurys_score(writer, right, beside=last):
                last = last.model_copy(update={"result": "pending"})
        yield last
        if stops(last):
            return
    yield from (_run_verifier(writer, part) for part in writer.parts("verifier"))
    for part in writer.parts("item") if good else ():
        # An item that the right answer loses already cannot be seen to flip.
        if good and is_met(good, part) != (case.content.checklist[part].weight < 0):
            yield _run_item(writer, part)


def probe(case: Case) -> Outcome:
    content = case.content
    if case.critic is None or (content.needs_judge and not case.setup.config.roles.judges):
        return blocked("Probes need a critic and a judge, and one of them is not configured.")
    probes = list(run_probes(case, case.critic))
    if any(probe.result == "pending" for probe in probes):
        return PENDING
    writer = ProbeWriter(case, case.critic)
    findings = [_finding(writer, probe) for probe in probes if probe.result in ("failed", "invalid")]
    findings += list(_crashes(probes))[:1]
    unscored = next((probe for probe in probes if probe.result == "unscored"), None)
    if unscored and all(finding.severity == "note" for finding in findings):
        return blocked(f"The {unscored.kind} probe has no score ({unscored.remark}).")
    if content.scoring == "checklist" and probes and probes[0].kind == "reference" and probes[0].answer:
        findings += missed_by_the_reference(content, probes[0].answer)
    if any(probe.kind == "item" for probe in probes) and isinstance(writer.targeted, Targeted):
        findings += editors_findings(content, writer.targeted)
    return Outcome([*findings, *judge_counts(content, imported=case.origin.kind == "imported")])


def _crashes(probes: Sequence[Probe]) -> Iterator[Finding]:
    """A verifier that crashes on a poor answer would leave that answer unscored, and so raise its model's mean."""
    for probe in probes:
        for verdict in probe.answer.verdicts[:1] if probe.answer else ():
            for number, check in enumerate(verdict.checks, probe.part or 0):
                if check.passed is None and probe.answer:
                    message = f"Verifier {number + 1} gives no result on a test answer: {check.reason}."
                    quote, field = shortened(probe.answer.text), f"verifiers.{number}"
                    yield Finding(check="verifier_crashes", severity="error", message=message, quote=quote, field=field)


def _kinds(writer: ProbeWriter) -> tuple[ProbeKind, ...]:
    content = writer.case.content
    kinds = probes_for(writer.case.setup.task, content.scoring, one_at_a_time=writer.small or bool(writer.earlier))
    if any(verifier.kind == "tool_calls" and not verifier.calls for verifier in content.verifiers):
        kinds = tuple(kind for kind in kinds if kind != "empty")
    empty = tuple(kind for kind in kinds if kind == "empty")
    if has_reference(content):
        return ("reference", *empty) if writer.small and content.uses_tools else kinds
    if content.scoring == "checklist" and not writer.small:
        # With nothing to go by, a good answer need not make the points that the checklist's author chose.
        return ("ideal", *empty)
    return empty if writer.small else tuple(kind for kind in kinds if kind != "reference")


def _run(
    writer: ProbeWriter,
    kind: ProbeKind,
    expected: str,
    holds: Callable[[float], bool],
    *,
    slip: float = 0,
    part: int | None = None,
    alone: Content | None = None,
    **about: str,
) -> Probe:
    """A first score that would fail if it were `slip` higher is a close call. `alone` is scored for the instance."""
    case, report = writer.case, partial(Probe, kind=kind, expected=expected, part=part)
    written = writer.answer(kind, part or 0)
    if written is None:
        return report(result="pending")
    if isinstance(written, Unusable):
        return report(result="invalid", remark=written.reason)
    if kind not in _RIGHT and written.shown == reference_of(case.content).shown.strip():
        return report(result="invalid", remark="it is the reference, unchanged")

    scoring = replace(case, content=alone) if alone else case
    answer = _passed_at_a_look(scoring, kind, written, holds, slip) or _score(scoring, written, holds, slip)
    fault = writer.unseen.fault if kind == "subtle" and isinstance(writer.unseen, Unseen) else ""
    report = partial(report, answer=answer, fault=fault)
    if answer.pending:
        return report(result="pending")
    if answer.score is None:
        return report(result="unscored", remark=answer.abstention)
    if holds(answer.score):
        return report(result="passed")
    validity = writer.validity(kind, written, **about)
    if validity is None:
        return report(result="pending")
    return report(result="failed") if validity.valid else report(result="invalid", remark=validity.reason)


def _passed_at_a_look(
    case: Case, kind: ProbeKind, written: Answer, holds: Callable[[float], bool], slip: float
) -> ScoredAnswer | None:
    """The first look, if it is pending or leaves no doubt."""
    content, judges = case.content, case.setup.config.roles.judges
    look = first_look(case, written, judges[:1])
    if look is None or look.pending:
        return look
    is_clear = not look.abstention and all(holds(score + slip) for score in look.scores)
    if kind in ("reference", "ideal") and content.scoring == "checklist":
        is_clear &= not any(missed_by_the_reference(content, look))
    elif kind in _RIGHT and content.scoring == "rubric":
        is_clear &= _TOP in look.scores
    return look if is_clear and not scored(case, written, judges, wanted=0).verdicts else None


def _lacks_the_jurys_score(writer: ProbeWriter, right: Probe, beside: Probe) -> bool:
    """Asks for it where the jury scores the damaged answer, so that the two scores are on one scale."""
    case, written = writer.case, writer.answer(right.kind)
    is_mixed = right.answer and right.answer.first_look and beside.answer and not beside.answer.first_look
    if not (is_mixed and isinstance(written, Answer)):
        return False
    return scored(case, written, case.setup.config.roles.judges, wanted=1).pending


def _score(case: Case, written: Answer, holds: Callable[[float], bool], slip: float) -> ScoredAnswer:
    judges = case.setup.config.roles.judges
    answer = scored(case, written, judges, wanted=1)
    # One judge may pass a probe, but it takes the whole jury to fail one.
    return (
        scored(case, written, judges, wanted=None) if answer.scores and not holds(answer.scores[0] + slip) else answer
    )


def _run_item(writer: ProbeWriter, part: int) -> Probe:
    content = writer.case.as_written
    item = content.checklist[part]
    alone = content.model_copy(update={"checklist": (item.model_copy(update={"weight": 1}),), "verifiers": ()})
    wanted = "no" if item.weight > 0 else "yes"

    def flipped(score: float) -> bool:
        return (_BETWEEN_NO_AND_YES - score) * item.weight > 0

    return _run(writer, "item", wanted, flipped, part=part, alone=alone, question=item.question, wanted=wanted)


def _run_verifier(writer: ProbeWriter, part: int) -> Probe:
    content = writer.case.as_written
    verifier = content.verifiers[part]
    alone = content.model_copy(update={"verifiers": (verifier,), "scoring": "verifiers"})
    shown = verifier.model_dump_json()
    return _run(writer, "verifier", "no", lambda score: score < _TOP, part=part, alone=alone, verifier=shown)


def _is_an_error(case: Case, probe: Probe) -> bool:
    """Whether it failed, and the scoring is more likely at fault than the judge or the answer's writer."""
    if probe.result != "failed" or probe.answer is None or probe.kind == "subtle":
        return False
    # Published checklists and verifiers often check only a part of an answer, and on purpose.
    if case.origin.kind == "imported" and case.content.scoring != "rubric":
        return probe.kind in ("item", "verifier")
    # The answer itself may well be at fault: models count badly, and a second poem is seldom as good as the first.
    counted = any(check.kind == "python" and not check.passed for check in probe.answer.verdicts[0].checks)
    doubtful = counted or case.setup.task.answer_kind == "creative" or not has_reference(case.content)
    return not (probe.kind in ("reworded", "ideal") and doubtful)


def _basis(writer: ProbeWriter, probe: Probe, answer: ScoredAnswer) -> Basis:
    case = writer.case
    if not _is_an_error(case, probe):
        return "suspected"
    if probe.kind == "verifier" or not case.content.needs_judge:
        return "proved"
    config = case.setup.config
    models = [verdict.judge for verdict in answer.verdicts if verdict.score is not None]
    models += [writer.critic] if writer.validates(probe.kind) else []
    return "confirmed" if len({config.models[name].label for name in models}) > 1 else "suspected"


def _reasons(content: Content, answer: ScoredAnswer) -> str:
    if content.scoring != "checklist":
        feedback = next((verdict.feedback for verdict in answer.verdicts if verdict.feedback), "")
        return feedback and f" The {'judge' if content.needs_judge else 'verifiers'} said: {shortened(feedback, 600)}"
    lost = [f"item {n + 1}" for n, item in enumerate(content.checklist) if is_met(answer, n) == (item.weight < 0)]
    lost += [f"verifier {n + 1}" for n, check in enumerate(answer.verdicts[0].checks) if not check.passed]
    return f" It lost points on {', '.join(lost) or 'no item'}."


def _finding(writer: ProbeWriter, probe: Probe) -> Finding:
    check, content, answer = f"probe_{probe.kind}", writer.case.content, probe.answer
    if probe.result == "invalid" or answer is None:
        return Finding(check=check, severity="note", message=f"This probe does not count: {probe.remark}")
    if probe.part is None:
        message = f"{_ANSWER_NAMES[probe.kind]} scored {answer.score:.2g}, and should score {probe.expected}."
        message += f" Its fault: {probe.fault}" if probe.fault else ""
        message += _reasons(content, answer)
        refused = probe.kind in _RIGHT and any(not each.passed for each in answer.verdicts[0].checks)
        scorer = "verifiers" if refused else "score_rubric" if content.scoring == "rubric" else content.scoring
        field: str = "reference_answer" if probe.kind == "reference" else scorer
    elif probe.kind == "item":
        question = shortened(content.checklist[probe.part].question)
        message = f"Item {probe.part + 1} did not turn to {probe.expected} on an answer damaged for it: {question}"
        field = f"checklist.{probe.part}"
    else:
        message = f"Verifier {probe.part + 1} passes an answer that breaks the requirement which it is meant to check."
        field = f"verifiers.{probe.part}"
    basis = _basis(writer, probe, answer)
    severity: Literal["error", "warning"] = "warning" if basis == "suspected" else "error"
    return Finding(
        check=check, severity=severity, message=message, quote=shortened(answer.text), field=field, basis=basis
    )
