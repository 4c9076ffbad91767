"""A candidate's evidence: first at a glance, and then page by page."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text

from rubricsmith.domain import Origin, shortened
from rubricsmith.review import Dossier, Nearest
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.findings import findings_view
from rubricsmith_tui.views.history import history_view, revision_view
from rubricsmith_tui.views.parts import dotted, hanging, in_words, one_line, prose, section, spaced
from rubricsmith_tui.views.scores import answers_view, probe_results, probes_view, score_grid
from rubricsmith_tui.views.summary import objection_lines
from rubricsmith_tui.views.targets import failing_answers_view, failures_view

Pages = dict[str, Callable[[], RenderableType]]
_REFERENCE_STANDING = {
    "proved": "✓ The reference is proved: a program, written without it, gives its result.",
    "confirmed": "✓ The reference is confirmed: another model bears it out.",
}


def evidence_pages(dossier: Dossier, blind_scores: Mapping[str, int], *, previews: bool = True) -> Pages:
    """By title, without those that would be empty. A page is built only when it is called.

    With `previews`, the first page also shows what has a page of its own: failures, the nearest, the last change.
    """
    pages: Pages = {"Evidence": partial(_at_a_glance, dossier, blind_scores, previews)}
    if dossier.failing_answers:
        pages["Failure"] = partial(failing_answers_view, dossier)
    if dossier.answers or dossier.solution:
        pages["Answers"] = partial(answers_view, dossier.answers, dossier.solution)
    if dossier.probes:
        pages["Probes"] = partial(probes_view, dossier.probes)
    if dossier.candidate.origin.passage or dossier.candidate.origin.like:
        pages["Source"] = partial(_source, dossier.candidate.origin)
    if nearest := dossier.nearest:
        pages["Nearest"] = lambda: _nearest(nearest, prose(nearest.input))
    return pages | {"History": partial(history_view, dossier)}


def _at_a_glance(dossier: Dossier, blind_scores: Mapping[str, int], previews: bool) -> Group:
    nearest, revisions = dossier.nearest if previews else None, dossier.revisions
    changed = previews and len(revisions) > 1 and dossier.content == revisions[-1].content
    # An edit to an approved instance is judged against what the benchmark holds.
    approved = dossier.candidate.approved_revision or len(revisions)
    origin = dossier.candidate.origin
    shown_below = set() if previews else {answer.model for answer in dossier.failing_answers}
    return spaced(
        [
            section("Objections", Group(*objection_lines(dossier))) if dossier.objections else None,
            findings_view(dossier.assessment),
            Text(_REFERENCE_STANDING[dossier.reference_basis], "green") if dossier.reference_basis else None,
            failures_view(dossier, skip=shown_below) if dossier.assessment.targets.keys() - shown_below else None,
            _writers(dossier) if origin.given else None,
            section("Notes", prose(origin.notes)) if origin.notes else None,
            _source(origin, brief=True) if previews and origin.passage else None,
            _earlier(dossier.earlier_prompts) if dossier.earlier_prompts else None,
            score_grid(dossier.answers, blind_scores) if dossier.answers else None,
            probe_results(dossier.probes) if dossier.probes else None,
            _nearest(nearest, plain(shortened(one_line(nearest.input)), "dim")) if nearest else None,
            revision_view(revisions[min(approved, len(revisions) - 1) - 1], revisions[-1]) if changed else None,
        ]
    )


def _writers(dossier: Dossier) -> Group:
    parts: dict[str, list[str]] = {}
    for part, writer in dossier.written_by.items():
        name = re.sub(r"follow_ups\.(\d+)\.", lambda turn: f"turn {int(turn[1]) + 2} ", part)
        parts.setdefault(writer, []).append(in_words(name.removeprefix("score_")))
    rows = [
        (Text(writer if writer == "both" else f"a {writer}", "dim"), Text(", ".join(parts[writer]))) for writer in parts
    ]
    return section("Written by", hanging(rows))


def _source(origin: Origin, *, brief: bool = False) -> Group:
    def shown(text: str) -> Text:
        return plain(shortened(one_line(text)), "dim") if brief else prose(text)

    cited = origin.passage.cited if origin.passage else ()
    passages = [section("Passage", shown(passage.text), remark=plain(passage.source, "dim")) for passage in cited]
    return spaced([*passages, section("Modelled on", prose(origin.like)) if origin.like and not brief else None])


def _earlier(roles: Sequence[str]) -> Text:
    return Text(f"Evidence from the {', '.join(roles)} was made under an earlier prompt. `recheck` renews it.", "dim")


def _nearest(nearest: Nearest, text: Text) -> Group:
    remark = dotted(f"{nearest.similarity:.0%} alike", nearest.instance_id or nearest.id, nearest.status, style="dim")
    return section("Nearest", text, remark=remark)
