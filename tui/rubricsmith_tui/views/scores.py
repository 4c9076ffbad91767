"""The panel's answers and the probes, with what the jury made of them."""

from collections.abc import Mapping, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from rubricsmith.gates import JurorVerdict, PanelAnswer, Probe, ScoredAnswer
from rubricsmith.scoring import combine
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.parts import columns, dotted, hanging, prose, score_label, section, spaced

_PROBE_NAMES = {
    "reference": "the reference",
    "reworded": "right answer by another route",
    "ideal": "answer that meets every item",
    "subtle": "answer with a subtle fault",
    "damaged": "damaged reference",
    "empty": "fluent, empty answer",
}
_PROBE_MARKS = {"passed": ("✓", "green"), "failed": ("✗", "red")}
_UNCOUNTED = ("○", "dim")


def score_grid(answers: Sequence[PanelAnswer], blind_scores: Mapping[str, int]) -> Group:
    """A judge that was not asked leaves a dot, and one that abstained a dash."""
    judges = sorted({verdict.judge for answer in answers for verdict in answer.verdicts})
    scorers = [*judges, *(["you"] if blind_scores else [])]
    grid = columns("model", *scorers, "jury", numeric=scorers)
    for answer in answers:
        cells = [
            score_label(combine(verdicts)) if verdicts else Text("·", "dim")
            for verdicts in ([each for each in answer.verdicts if each.judge == judge] for judge in judges)
        ]
        yours = [score_label(blind_scores.get(answer.identity))] if blind_scores else []
        grid.add_row(plain(answer.model), *cells, *yours, _meter(answer.score))
    return section("Scores", grid, remark="models × judges, weakest first")


def probe_results(probes: Sequence[Probe]) -> Group:
    return section("Probes", hanging((_probe_mark(probe), _probe_line(probe)) for probe in probes))


def answers_view(answers: Sequence[PanelAnswer], solution: str) -> Group:
    solved = section("The critic's solution", prose(solution), remark="without the reference") if solution else None
    return spaced([*map(_answer, answers), solved])


def probes_view(probes: Sequence[Probe]) -> Group:
    return spaced(
        Group(
            Text.assemble(_probe_mark(probe), " ", _probe_line(probe)),
            *([plain(f"The fault: {probe.fault}", "italic")] if probe.fault else []),
            *graded(probe.answer),
        )
        for probe in probes
    )


def _answer(answer: PanelAnswer) -> Group:
    title = dotted(
        Text.assemble(plain(answer.model, "bold blue"), "  ", _meter(answer.score)),
        Text("cut off" if answer.cut_off else "", "yellow"),
        plain(answer.identity, "dim"),
    )
    return Group(title, *([plain(f"No answer: {answer.failure}", "yellow")] if answer.failure else graded(answer)))


def graded(answer: ScoredAnswer | None) -> list[RenderableType]:
    if answer is None:
        return []
    text = prose(answer.text.strip()) or Text("The answer is empty.", "dim")
    return [text, hanging((Text("↳", "dim"), _feedback(verdict)) for verdict in answer.verdicts)]


def _feedback(verdict: JurorVerdict) -> Text:
    words = verdict.feedback if verdict.score is not None else f"abstained: {verdict.abstention}"
    return Text.assemble(plain(verdict.judge, "magenta"), " ", score_label(verdict.score), " ", plain(words, "dim"))


def _meter(score: float | None) -> Text:
    label, filled = score_label(score), round(score or 0)
    return Text.assemble(("■" * filled, label.style), ("·" * (5 - filled), "dim"), " ", label)


def _probe_mark(probe: Probe) -> Text:
    return Text(*_PROBE_MARKS.get(probe.result, _UNCOUNTED))


def _probe_line(probe: Probe) -> Text:
    name = _PROBE_NAMES[probe.kind] if probe.part is None else f"{probe.kind} {probe.part + 1}"
    if probe.result not in _PROBE_MARKS or probe.answer is None:
        return Text.assemble(name, plain(f" does not count: {probe.remark}", "dim"))
    if probe.part is not None:
        outcome = f" {'turned' if probe.result == 'passed' else 'did not turn'} to {probe.expected}"
        return Text.assemble(name, (outcome, _PROBE_MARKS[probe.result][1]), (" on an answer damaged for it", "dim"))
    score = Text(f"{probe.answer.score:.2g}", f"bold {_PROBE_MARKS[probe.result][1]}")
    return Text.assemble(name, (" scored ", "dim"), score, (f", wanted {probe.expected}", "dim"))
