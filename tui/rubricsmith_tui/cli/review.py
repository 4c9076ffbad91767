"""`rubricsmith review`."""

from __future__ import annotations

import gc
import os
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from rubricsmith.domain import Query, counted, suggest
from rubricsmith.errors import UserError
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import ReviewerName

if TYPE_CHECKING:
    from rubricsmith import Workspace
    from rubricsmith_tui.review.jobs import Work


def command(
    *,
    reviewer: ReviewerName = None,
    status: str = "queue",
    capability: str | None = None,
    task: str | None = None,
    language: str | None = None,
    search: str | None = None,
    blind: Annotated[bool, Parameter(show_default=False)] = False,
) -> int:
    """Review candidates in the terminal. Press ? there for the keys.

    Args:
        status: A candidate's status, or queue, skipped, voted, disputed or all.
        capability: Only this capability.
        task: Only this task.
        language: A code or a name; by default, the reviewer's languages.
        search: Words that must occur in the instance or its ids.
        blind: Score the panel's answers before seeing the judges.
    """
    query = Query(text=search or "").with_filter("status", status)
    query = query.with_filter("task", task or capability or "").with_filter("language", language or "")
    if not context.interactive():
        raise UserError(
            "Review needs a terminal, and has no --json.",
            hint="In a script, use `rubricsmith list`, `show`, `approve` and `reject`.",
        )
    workspace = context.open_workspace()
    if query.task:
        from rubricsmith.review import task_names

        if query.task.casefold() not in map(str.casefold, names := task_names(workspace.database)):
            raise UserError(f"No candidate belongs to {query.task!r}.", hint=suggest(query.task, names))
    return open_review(workspace, reviewer, query=query, blind=blind)


def open_review(
    workspace: Workspace,
    reviewer: str | None = None,
    *,
    query: Query | None = None,
    blind: bool = False,
    drafting: Work | None = None,
) -> int:
    """Runs the TUI until the reviewer quits, and returns an exit code. Not to be called inside an event loop."""
    # Textual reads this on import, and waits one frame before it paints. It paints only what has changed.
    os.environ.setdefault("TEXTUAL_FPS", "250")
    from rubricsmith_tui.review.app import ReviewApp
    from rubricsmith_tui.review.themes import remembered_theme

    workspace.database.require_writable()
    session = workspace.review_session(reviewer)
    app = ReviewApp(workspace, session, query or Query(), blind=blind, theme=remembered_theme(), drafting=drafting)
    # Otherwise a full collection, which walks every imported module, now and then holds up a key.
    gc.freeze()
    try:
        app.run()
    finally:
        session.release()
    if app.failure:
        raise app.failure
    done = ", ".join(counted(number, action) for action, number in session.done.items())
    context.say(f"Saved: {done}." if done else "Nothing was changed.")
    return app.return_code or 0
