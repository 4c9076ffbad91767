"""The panel gate: each model answers, and the jury scores without knowing who wrote what."""

from collections.abc import Sequence

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.phrasing import shortened
from rubricsmith.gates.case import PENDING, Case, Outcome, blocked
from rubricsmith.gates.checklists import never_differing
from rubricsmith.gates.computation import same_result
from rubricsmith.gates.fidelity import beside_the_original
from rubricsmith.gates.jury_scores import ScoredAnswer, scored
from rubricsmith.gates.panel_rules import close_calls, panel_findings, spot_check
from rubricsmith.gates.verify import reference_basis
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
    """Weakest model first. One juror scores each answer, a second one of them, and others only the close calls."""
    gates = case.setup.gates
    answers = [_answer(case, name, wanted=1) for name in case.setup.panel]
    judged = [index for index, answer in enumerate(answers) if answer.scores]
    if not judged or any(answer.pending for answer in answers):
        return answers
    jurors = len(case.setup.config.roles.judges) * gates.judge_samples
    wanted = dict.fromkeys(judged, 1)
    close = {spot_check([answers[index].scores[0] for index in judged])}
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

    findings = panel_findings(
        [answer.model for answer in judged], [answer.scores for answer in judged], case.setup.gates
    )
    # "Every model aces it" cannot be said of part of the panel, and is no error in someone else's benchmark.
    if gaps or not case.task_applies:
        findings = [finding.model_copy(update={"severity": "warning"}) for finding in findings]
    findings += [*_against_the_reference(case, judged), *never_differing(case.content, judged)]
    if gaps:
        findings.append(Finding(check="partial_panel", severity="note", message=" ".join(gaps)))
    scores = {answer.identity: tuple(answer.scores) for answer in judged}
    return Outcome(list(beside_the_original(case, findings, scores)), scores=scores)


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
    config = case.setup.config
    who = {"model": name, "identity": config.labels("panel")[name]}
    answer = case.answer(name)
    if answer is None or answer.outcome == "not_asked":
        return PanelAnswer(**who, text="", pending=answer is None, failure=answer.reason if answer else "")
    graded = scored(case, answer, choose_jury(config.models, config.roles.judges, name), wanted)
    return PanelAnswer(**who, cut_off=answer.cut_off, failure=answer.reason, **dict(graded))
