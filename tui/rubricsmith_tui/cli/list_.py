from collections.abc import Sequence
from typing import Any, get_args

from rich.text import Text

from rubricsmith.domain import Candidate, Status, base_language, comma_separated, parse_languages, suggest
from rubricsmith.errors import UserError
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import Languages, Names
from rubricsmith_tui.figures import STATUS_STYLES
from rubricsmith_tui.text import plain, visible

_JSON_FIELDS = ("id", "status", "capability", "task", "language", "instance_id", "reason", "queued", "title", "run")


def command(
    *,
    status: Names = (),
    capability: Names = (),
    task: Names = (),
    language: Languages = (),
    run: str | None = None,
    queued: bool = False,
    saturated: bool = False,
) -> None:
    """List candidates, oldest first.

    Args:
        status: Only running, incomplete, ready, flagged, filtered, approved, rejected or retired ones.
        capability: Only these capabilities.
        task: Only these tasks.
        run: Only those that this run drafted.
        queued: Only those that wait for review.
        saturated: Only approved instances on which every evaluated model got the top score.
    """
    workspace = context.open_workspace()
    workspace.apply_settings()
    found = workspace.candidates([_status(name) for name in comma_separated(status)], run=run)
    for names in (capability, task):
        if wanted := {(spec.capability, spec.task) for spec in workspace.catalog.select(names)}:
            found = [candidate for candidate in found if (candidate.capability, candidate.task) in wanted]
    if tags := parse_languages(language):
        found = [
            candidate for candidate in found if {candidate.language, base_language(candidate.language)} & set(tags)
        ]
    if queued:
        found = [candidate for candidate in found if candidate.queued]
    if saturated:
        saturation = workspace.saturated()
        for warning in saturation.warnings:
            context.warn(warning)
        aced = set(saturation.ids)
        found = [candidate for candidate in found if candidate.instance_id in aced]
    context.emit_lines([as_json(candidate) for candidate in found], lambda: _lines(found))


def as_json(candidate: Candidate) -> dict[str, Any]:
    return {name: getattr(candidate, name) for name in _JSON_FIELDS}


def _status(name: str) -> Status:
    known: tuple[Status, ...] = get_args(Status)
    if found := [status for status in known if status == name.casefold()]:
        return found[0]
    raise UserError(f"There is no status {name!r}.", hint="Use --queued." if "queue" in name else suggest(name, known))


def _lines(found: Sequence[Candidate]) -> list[Text]:
    """Padded by hand, because laying out a table of many thousand rows takes far too long."""
    rows = [
        (
            c.id,
            c.status,
            c.instance_id or f"{c.capability}/{c.task}",
            c.language,
            c.reason if c.queued or not c.instance_id else "",
        )
        for c in found
    ]
    widths = [max(len(cell or "") for cell in column) for column in zip(*rows, strict=True)]
    lines = []
    for candidate, row in zip(found, rows, strict=True):
        id, status, *rest = (visible(cell or "").ljust(width) for cell, width in zip(row, widths, strict=True))
        line = Text.assemble(id, "  ", (status, STATUS_STYLES[candidate.status]), "  ", "  ".join(rest), "  ")
        lines.append(line + plain(candidate.title, "dim"))
    return lines or [Text("No candidates match.")]
