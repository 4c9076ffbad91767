"""How the models that a candidate was made hard for failed it."""

from collections.abc import Collection, Sequence

from rich.console import Group
from rich.table import Table
from rich.text import Text

from rubricsmith.domain import TargetScores
from rubricsmith.review import Dossier
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.parts import dotted, heading, prose, score_label, section, spaced
from rubricsmith_tui.views.scores import graded


def failures_view(dossier: Dossier, skip: Collection[str]) -> Group:
    return spaced(_failure(name, scores) for name, scores in dossier.assessment.targets.items() if name not in skip)


def failing_answers_view(dossier: Dossier) -> Group:
    """Each failing answer beside the reference, with the words that show the mistake marked."""
    assert dossier.content
    parts = []
    for answer in dossier.failing_answers:
        scores = dossier.assessment.targets.get(answer.model)
        text, *reasons = graded(answer)
        if scores and scores.failure and isinstance(text, Text):
            text.highlight_words([scores.failure.quote.removesuffix("…").strip()], "reverse red")
        both = Table.grid(padding=(0, 2), expand=True)
        for _ in range(2):
            both.add_column(ratio=1, overflow="fold")
        both.add_row(heading(answer.model, score_label(answer.score)), heading("Reference"))
        both.add_row(text, prose(dossier.reference.strip()) or Text("It has none.", "dim"))
        parts += [_failure(answer.model, scores) if scores else None, Group(both, *reasons)]
    return spaced(parts)


def _failure(name: str, scores: TargetScores) -> Group:
    figures = dotted(
        _scores("first answer", [scores.first]), _scores("again", scores.repeats), _scores("fresh", scores.fresh)
    )
    lines = [figures]
    if failure := scores.failure:
        named = plain(f"{failure.kind}: " if failure.kind else "", "bold")
        lines += [Text.assemble(named, plain(failure.explanation)), plain(f"“{failure.quote}”", "italic")]
    return section("Hard for", *lines, remark=name)


def _scores(title: str, scores: Sequence[float]) -> Text | None:
    return Text(" ").join([Text(title, "dim"), *map(score_label, scores)]) if scores else None
