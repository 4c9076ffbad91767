"""What `approve`, `reject`, `retire` and `undo` print."""

from collections.abc import Sequence

from rubricsmith.domain import Candidate
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.list_ import as_json


def show_decided(candidates: Sequence[Candidate]) -> None:
    context.emit([as_json(candidate) for candidate in candidates], "\n".join(map(_line, candidates)))


def _line(candidate: Candidate) -> str:
    if candidate.disputed:
        return f"{candidate.id} is disputed, and stays out until the reviewers agree or another settles it."
    if candidate.status == "approved":
        pending = " Its latest revision or findings still wait for review." if candidate.queued else ""
        return f"{candidate.id} is approved as {candidate.instance_id}.{pending}"
    known_as = f" ({candidate.instance_id})" if candidate.instance_id else ""
    return f"{candidate.id}{known_as} is {candidate.status}{', and waits for review' if candidate.queued else ''}."
