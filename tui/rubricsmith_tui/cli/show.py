"""`rubricsmith show`."""

from pydantic_core import to_jsonable_python
from rich.console import RenderableType
from rich.rule import Rule
from rich.text import Text

from rubricsmith.domain import Draft
from rubricsmith.review import Dossier
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import ReviewerName
from rubricsmith_tui.views.evidence import evidence_pages
from rubricsmith_tui.views.findings import verdict_line
from rubricsmith_tui.views.instance import instance_view
from rubricsmith_tui.views.parts import spaced
from rubricsmith_tui.views.summary import identity_line, standing_line


def command(id: str, /, *, revision: int | None = None, reviewer: ReviewerName = None) -> None:
    """Show a candidate and its evidence. After this, you can no longer score its answers blind.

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
    context.emit(_flat(dossier, shown), lambda: _view(dossier, shown))


def _flat(dossier: Dossier, revision: int) -> dict[str, object]:
    evidence = dossier.model_dump(mode="json")
    candidate, _, assessment = (evidence.pop(part) for part in ("candidate", "content", "assessment"))
    assessment["gate_status"] = assessment.pop("status")
    draft = dossier.content or dossier.candidate.origin.given
    # A release's line leaves out the fields that are unused. A script that reads this can count on them.
    content = {name: to_jsonable_python(getattr(draft, name)) for name in Draft.model_fields} if draft else {}
    evidence["written_by"] = dossier.written_by
    return {**candidate, "revision": revision, **content, **assessment, **evidence}


def _view(dossier: Dossier, revision: int) -> RenderableType:
    head = [identity_line(dossier), standing_line(dossier)]
    if revision < dossier.candidate.revision:
        head.append(Text(f"This is revision {revision}, which a later one has replaced.", "yellow"))
    if dossier.content is None:
        given = dossier.candidate.origin.given
        body = instance_view(given) if given else Text("It has no draft.")
        return spaced([Text("\n").join(head), body, verdict_line(dossier.assessment)])
    head.append(verdict_line(dossier.assessment))
    pages = [
        part
        for title, page in evidence_pages(dossier, {}, previews=False).items()
        for part in (Rule(Text(title, "bold"), style="dim", align="left"), page())
    ]
    return spaced([Text("\n").join(head), instance_view(dossier.content, dossier.assessment.faults), *pages])
