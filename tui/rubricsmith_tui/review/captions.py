"""The lines and pages that belong to the TUI alone."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rich.console import Group
from rich.text import Text

from rubricsmith.domain import Content, Query, Queue, counted, language_name
from rubricsmith.review import Action, Scorecard
from rubricsmith_tui.review.jobs import DRAFTING
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.instance import rubric_view
from rubricsmith_tui.views.parts import dotted, hanging, prose, section, spaced


def place(benchmark: str, query: Query, queue: Queue, languages: Sequence[str]) -> Text:
    count = f"{queue.total:,} to review" if query == Query() else f"{queue.total:,} found"
    mine = ", ".join(map(language_name, languages)) if query == Query() else ""
    details = dotted(plain(benchmark, "dim"), plain(query, "bold cyan"), Text(count, "bold"), plain(mine, "dim"))
    return Text.assemble(("rubricsmith", "bold magenta"), "  ", details)


def progress(reviewer: str, done: Counter[Action], jobs: Mapping[str, str], *, blind: bool) -> Text:
    turned_down = done["rejection"] + done["retirement"]
    return dotted(
        *(Text(f"{activity} {number}", "blue") for activity, number in Counter(jobs.values()).items()),
        Text("blind" if blind else "", "bold magenta"),
        Text.assemble((f"✓ {done['approval']:,}", "green"), "  ", (f"✗ {turned_down:,}", "red")),
        reviewer,
    )


def position(query: Query, queue: Queue, id: str | None, jobs: Mapping[str, str], *, blind: bool) -> Text:
    """For a screen that has no room for the queue."""
    row = queue.position(id)
    return dotted(
        *(Text(f"{activity} {number}", "blue") for activity, number in Counter(jobs.values()).items()),
        Text("blind" if blind else "", "bold magenta"),
        plain(query, "bold cyan"),
        Text(f"{queue.total:,} to review" if row is None else f"{row + 1:,} of {queue.total:,}", "bold"),
    )


def nothing_open(query: Query, queue: Queue, jobs: Mapping[str, str]) -> Group:
    if DRAFTING in jobs.values() and query == Query():
        title, detail = "The next candidate is being drafted.", "It will open here. You need not wait: q stops it."
    elif queue.total:
        title = f"{counted(queue.total, 'candidate')} in other hands."
        detail = "Another reviewer or a model is at work there. The first that is free will open here."
    elif query == Query():
        title, detail = "Nothing is waiting for you.", "Candidates from `rubricsmith generate` appear as they finish."
    else:
        title = f"Nothing matches {query}."
        detail = "Every word of a search must occur, and every filter must hold."
    hints = {
        **({"esc": "back to your queue"} if query != Query() else {}),
        "f": "browse approved, filtered or disputed candidates",
        "u": "undo",
        "d": "dashboard",
        "q": "quit",
    }
    keys = hanging((Text(key, "bold magenta"), Text(what)) for key, what in hints.items())
    return spaced([Group(Text(), plain(title, "bold"), Text(detail, "dim")), keys])


def blind_prompt(card: Scorecard) -> Text:
    return Text.assemble((f"Score answer {_answer_number(card)} with 1-5.", "bold magenta"), " The judges come after.")


def blind_page(card: Scorecard, rubric_of: Content | None) -> Group:
    answer = prose(card.remaining[0].text.strip()) or Text("The answer is empty.", "dim")
    return spaced([section(f"Answer {_answer_number(card)}", answer), rubric_view(rubric_of) if rubric_of else None])


def _answer_number(card: Scorecard) -> str:
    return f"{len(card.given) + 1} of {len(card.given) + len(card.remaining)}"
