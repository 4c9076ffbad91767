"""Writes docs/review.svg from a workspace: python docs/screenshot.py WORKSPACE"""

import argparse
import asyncio
import os
import re
from pathlib import Path

from rubricsmith.domain.queue import Query
from rubricsmith.review.session import ReviewSession
from rubricsmith.workspace import Workspace
from rubricsmith_tui.review.app import ReviewApp

FONTS = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono'"


async def photograph(
    workspace: Workspace, session: ReviewSession, query: Query, size: tuple[int, int], row: int
) -> str:
    app = ReviewApp(workspace, session, query)
    async with app.run_test(size=size) as pilot:
        await pilot.press(*"j" * (row - 1))
        await pilot.pause(1)
        while not app.at_rest:
            await pilot.pause(0.1)
        return app.export_screenshot()


def self_contained(svg: str) -> str:
    """Without the web font, and with the spaces that some viewers would drop."""
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.S).replace("font-family: Fira Code", f"font-family: {FONTS}")
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("review.svg"))
    parser.add_argument("--size", type=int, nargs=2, default=(156, 44), metavar=("COLUMNS", "LINES"))
    parser.add_argument("--status", default="queue")
    parser.add_argument("--row", type=int, default=1, help="the place in the queue of the candidate to show")
    options = parser.parse_args()
    os.environ.pop("NO_COLOR", None)
    with Workspace(options.workspace) as workspace:
        session = workspace.review_session("you")
        query = Query().with_filter("status", options.status)
        svg = asyncio.run(photograph(workspace, session, query, tuple(options.size), options.row))
        session.release()
    options.out.write_text(self_contained(svg), encoding="utf-8")


if __name__ == "__main__":
    main()
