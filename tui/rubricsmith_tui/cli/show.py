"""`rubricsmith show`."""

from functools import partial

from pydantic_core import to_jsonable_python
from rich.console import RenderableType
from rich.rule import Rule
from rich.text import Text

from rubricsmith.domain import Draft
from rubricsmith.evaluation import StoredAnswer
from rubricsmith.review import Dossier
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import ReviewerName
from rubricsmith_tui.views.evaluated import evaluated_view
from rubricsmith_tui.views.evidence import evidence_pages
from rubricsmith_tui.views.findings import verdict_line
from rubricsmith_tui.views.instance import instance_view
from rubricsmith_tui.views.original import compared_view
from rubricsmith_tui.views.parts import spaced
from rubricsmith_tui.views.summary import identity_line, standing_line


def command(id: str, /, *, revision: int | None = None, reviewer: ReviewerName = None) -> None:
    """Show a candidate, its evidence and evaluated answers. After this, you cannot score its panel's answers blind.

    Args:
        id: A candidate's id, or an instance's.
        revision: An earlier revision, counted from 1.
    """
    workspace = context.open_workspace()
    workspace.apply_settings()
    dossier = workspace.dossier(id, revision)
    if dossier.answers:
        workspace.review_session(reviewer).blind.reveal(dossier.candidate.id)
    shown = revision or dossier.candidate.revision
    evaluated = workspace.answers_to(dossier.candidate.instance_id) if dossier.candidate.instance_id else []
    value = _flat(dossier, shown) | {"evaluated": list(map(_evaluated, evaluated))}
    context.emit(value, lambda: _view(dossier, shown, evaluated))


def _evaluated(one: StoredAnswer) -> dict[str, object]:
    place = {"model": one.place.model, "release": one.place.release or None, "sample": one.place.attempt}
    scores = {"score": one.score, "verdicts": one.reasons(), "human_scores": one.people}
    return {**place, "answer": one.answer.shown if one.answer else None, **scores}


def _flat(dossier: Dossier, revision: int) -> dict[str, object]:
    evidence = dossier.model_dump(mode="json")
    candidate, _, assessment = (evidence.pop(part) for part in ("candidate", "content", "assessment"))
    assessment["gate_status"] = assessment.pop("status")
    draft = dossier.content or dossier.candidate.origin.given
    # A release's line leaves out the fields that are unused. A script that reads this can count on them.
    content = {name: to_jsonable_python(getattr(draft, name)) for name in Draft.model_fields} if draft else {}
    evidence["written_by"] = dossier.written_by
    return {**candidate, "revision": revision, **content, **assessment, **evidence}


def _view(dossier: Dossier, revision: int, evaluated: list[StoredAnswer]) -> RenderableType:
    head = [identity_line(dossier), standing_line(dossier)]
    if revision < dossier.candidate.revision:
        head.append(Text(f"This is revision {revision}, which a later one has replaced.", "yellow"))
    if dossier.content is None:
        given = dossier.candidate.origin.given
        body = instance_view(given) if given else Text("It has no draft.")
        return spaced([Text("\n").join(head), body, verdict_line(dossier.assessment)])
    head.append(verdict_line(dossier.assessment))
    titled = evidence_pages(dossier, {}, previews=False)
    titled |= {"Evaluated answers": lambda: evaluated_view(evaluated)} if evaluated else {}
    pages = [
        part
        for title, page in titled.items()
        for part in (Rule(Text(title, "bold"), style="dim", align="left"), page())
    ]
    view = partial(compared_view, original=dossier.original) if dossier.original else instance_view
    return spaced([Text("\n").join(head), view(dossier.content, dossier.assessment.faults), *pages])
