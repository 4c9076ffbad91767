"""The panel gate: each model answers, and the jury scores without knowing who wrote what."""

from rubricsmith.domain.findings import Finding
from rubricsmith.gates.case import PENDING, Case, Outcome, blocked
from rubricsmith.gates.jury_scores import ScoredAnswer, scored
from rubricsmith.gates.panel_rules import close_calls, panel_findings, spot_check
from rubricsmith.scoring.jury import choose_jury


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
    if gaps:
        # "Every model aces it" cannot be said of part of the panel.
        findings = [finding.model_copy(update={"severity": "warning"}) for finding in findings]
        findings.append(Finding(check="partial_panel", severity="note", message=" ".join(gaps)))
    return Outcome(findings, scores={answer.identity: tuple(answer.scores) for answer in judged})


def _answer(case: Case, name: str, wanted: int) -> PanelAnswer:
    config = case.setup.config
    who = {"model": name, "identity": config.labels("panel")[name]}
    answer = case.answer(name)
    if answer is None or answer.outcome == "not_asked":
        return PanelAnswer(**who, text="", pending=answer is None, failure=answer.reason if answer else "")
    graded = scored(case, answer, choose_jury(config.models, config.roles.judges, name), wanted)
    return PanelAnswer(**who, cut_off=answer.cut_off, failure=answer.reason, **dict(graded))
