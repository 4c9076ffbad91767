"""The panel gate: each model answers, and the jury scores without knowing who wrote what."""

from collections.abc import Sequence

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.phrasing import shortened
from rubricsmith.gates.case import PENDING, Case, Outcome, blocked
from rubricsmith.gates.checklists import never_differing
from rubricsmith.gates.computation import same_result
from rubricsmith.gates.fidelity import beside_the_original
from rubricsmith.gates.first_look import first_look
from rubricsmith.gates.jury_scores import ScoredAnswer, scored
from rubricsmith.gates.panel_rules import close_calls, contradicted, doubted, panel_findings, spot_check
from rubricsmith.gates.verify import reference_basis
from rubricsmith.scoring.answers import Answer
from rubricsmith.scoring.jury import choose_jury
from rubricsmith.scoring.portable.final_answers import announced, boxed, final_answer
from rubricsmith.scoring.portable.quantities import stated

_EXPECT_ONE_RESULT = {"exact", "choice", "math", "tool_calls"}


class PanelAnswer(ScoredAnswer):
    model: str
    """The model's name in the config."""
    identity: str
    cut_off: bool = False
    failure: str = ""
    """Why the model has no answer."""


def panel_answers(case: Case) -> list[PanelAnswer]:
    """Weakest model first."""
    return _after_a_first_look(case) or _before_the_jury(case)


def _after_a_first_look(case: Case) -> list[PanelAnswer] | None:
    """The jury scores only the answers that are in doubt. None if there is no look, or something to find."""
    gates, already = case.setup.gates, len(case.missing)
    looks = [look for name in case.setup.panel if (look := _look(case, name))]
    if not looks or len(looks) < len(case.setup.panel):
        del case.missing[already:]
        return None
    if any(look.pending for look in looks):
        return looks
    if not all(look.scores and not look.abstention for look in looks):
        return None
    wanted = doubted([look.scores for look in looks], gates)
    juried = [_answer(case, look.model, wanted.get(place, 0)) for place, look in enumerate(looks)]
    answers = [jury if jury.verdicts or jury.pending else look for look, jury in zip(looks, juried, strict=True)]
    if any(answer.pending for answer in answers):
        return answers
    # Only the scores asked for so far count, so that a resumed candidate takes the same path.
    asked = {place: juried[place].scores[:count] for place, count in wanted.items()}
    rows = [asked.get(place, look.scores) for place, look in enumerate(looks)]
    if contradicted([look.scores for look in looks], asked, gates):
        return _before_the_jury(case, disputed=True)
    if not all(rows) or panel_findings(case.setup.panel, rows, gates):
        return None
    found = beside_the_original(case, _findings(case, answers), _scores(answers))
    return answers if all(finding.severity == "note" for finding in found) else None


def _before_the_jury(case: Case, *, disputed: bool = False) -> list[PanelAnswer]:
    """One juror scores each answer, a second one of them or all that are `disputed`, and others only close calls."""
    gates = case.setup.gates
    answers = [_answer(case, name, wanted=1) for name in case.setup.panel]
    judged = [index for index, answer in enumerate(answers) if answer.scores]
    if not judged or any(answer.pending for answer in answers):
        return answers
    jurors = len(case.setup.config.roles.judges) * gates.judge_samples
    wanted = dict.fromkeys(judged, 1)
    close = set(range(len(judged))) if disputed else {spot_check([answers[index].scores[0] for index in judged])}
    while to_ask := [judged[place] for place in sorted(close) if wanted[judged[place]] < jurors]:
        for index in to_ask:
            wanted[index] += 1
            answers[index] = _answer(case, answers[index].model, wanted[index])
        if any(answer.pending for answer in answers):
            break
        # Only the scores asked for so far count, so that a resumed candidate takes the same path.
        close = close_calls([answers[index].scores[: wanted[index]] for index in judged], gates)
    return answers


def panel(case: Case) -> Outcome:
    if not case.setup.panel or (case.content.needs_judge and not case.setup.config.roles.judges):
        return blocked("The panel gate needs a panel and a judge, and one of them is not configured.")
    answers = panel_answers(case)
    if any(answer.pending for answer in answers):
        return PENDING
    judged = [answer for answer in answers if answer.scores]
    gaps = [
        f"{answer.model} has no score ({answer.failure or answer.abstention})."
        for answer in answers
        if not answer.scores
    ]
    if len(judged) < min(2, len(answers)):
        return blocked(f"Too few of the panel's answers were scored: {gaps[0]}")

    findings = _findings(case, judged)
    # "Every model aces it" cannot be said of part of the panel, and is no error in someone else's benchmark.
    if gaps or not case.task_applies:
        findings = [f.model_copy(update={"severity": "warning"}) if f.severity == "error" else f for f in findings]
    if gaps:
        findings.append(Finding(check="partial_panel", severity="note", message=" ".join(gaps)))
    return Outcome(list(beside_the_original(case, findings, _scores(judged))), scores=_scores(judged))


def _scores(judged: Sequence[PanelAnswer]) -> dict[str, tuple[float, ...]]:
    return {answer.identity: tuple(answer.scores) for answer in judged}


def _findings(case: Case, judged: Sequence[PanelAnswer]) -> list[Finding]:
    return [
        *panel_findings([answer.model for answer in judged], [answer.scores for answer in judged], case.setup.gates),
        *_against_the_reference(case, judged),
        *never_differing(case.content, judged),
    ]


def _against_the_reference(case: Case, judged: Sequence[PanelAnswer]) -> list[Finding]:
    """Strong models can also fall into one trap, so this only warns, and only of a reference that is not proved."""
    content = case.content
    strong = judged[-max(2, len(judged) // 2) :]
    lose_points = all((answer.score or 0) < case.setup.gates.probe_high for answer in strong)
    if len(strong) < 2 or not lose_points or content.follow_ups or any(case.setup.is_small(a.model) for a in strong):
        return []
    exact = case.setup.task.answer_kind == "exact" or not _EXPECT_ONE_RESULT.isdisjoint(
        v.kind for v in content.verifiers
    )
    first, *others = (_result_of(answer.text, exact=exact) for answer in strong)
    expected = _result_of(content.reference_answer, exact=True)
    if not first or not all(same_result(first, other) for other in others) or same_result(first, expected):
        return []
    proved = case.setup.gates.verify and reference_basis(case) == "proved"
    names = " and ".join(answer.model for answer in strong)
    finding = Finding(
        check="panel_against_reference",
        severity="note" if proved else "warning",
        message=f"{names} agree on {shortened(first)}, and lose points for it. "
        + ("A program gives the reference's result." if proved else "The reference may be wrong."),
        quote=shortened(final_answer(content.reference_answer)),
        field="reference_answer" if content.reference_answer else "verifiers",
    )
    return [finding]


def _result_of(text: str, *, exact: bool) -> str:
    """The number, option or line that an answer ends on. An open answer has one only if it says so."""
    if not (exact or boxed(text) or announced(text)):
        return ""
    final = final_answer(text)
    numbers = stated(text, number=True) if any(map(str.isdigit, final)) and '{"' not in final else []
    return numbers[0] if len(numbers) == 1 else final.strip("*(). ")


def _answer(case: Case, name: str, wanted: int) -> PanelAnswer:
    answer = case.answer(name)
    if answer is None or answer.outcome == "not_asked":
        return _signed(case, name, answer, ScoredAnswer(text="", pending=answer is None))
    return _signed(case, name, answer, scored(case, answer, _jury(case, name), wanted))


def _look(case: Case, name: str) -> PanelAnswer | None:
    answer = case.answer(name)
    if answer is None or answer.outcome == "not_asked":
        return _answer(case, name, 0)
    look = first_look(case, answer, _jury(case, name)[:2])
    return _signed(case, name, answer, look) if look else None


def _jury(case: Case, name: str) -> tuple[str, ...]:
    return choose_jury(case.setup.config.models, case.setup.config.roles.judges, name)


def _signed(case: Case, name: str, answer: Answer | None, graded: ScoredAnswer) -> PanelAnswer:
    who = {"model": name, "identity": case.setup.config.labels("panel")[name]}
    ending = {"cut_off": answer.cut_off, "failure": answer.reason} if answer else {}
    return PanelAnswer.model_validate(who | ending | vars(graded))
