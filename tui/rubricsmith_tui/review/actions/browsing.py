"""Moving through the queue, changing what it holds, and the screens beside it."""

from asyncio import to_thread
from dataclasses import replace

from rubricsmith.languages import language_name
from rubricsmith.phrasing import counted
from rubricsmith.review.choices import facets
from rubricsmith.review.query import VIEWS, Query
from rubricsmith_tui.review.desk import Desk
from rubricsmith_tui.review.dialogs.confirm import Confirm
from rubricsmith_tui.review.dialogs.prompt import Prompt
from rubricsmith_tui.review.dialogs.reading import Reading, help_screen
from rubricsmith_tui.views.dashboard import dashboard_pages

_MOST_TRIED_FOR_BLIND = 50


async def move(desk: Desk, steps: int) -> None:
    steps *= 1 + desk.app.take_repeats()
    await desk.read_ahead(max(steps, 0))
    await desk.open(desk.queue.beside(desk.id, steps))


async def pick(desk: Desk, id: str) -> None:
    if id != desk.id and not await desk.open([id]):
        desk.tell(f"{id} is in other hands just now.", "yellow")
    await desk.read_ahead(0)


async def search(desk: Desk) -> None:
    hint = "Words or an id; also status:all task:NAME language:ko"
    typed = await desk.app.ask(Prompt("Search", hint, value=desk.query.text))
    if typed is not None:
        await _look_for(desk, desk.query.with_search(typed))


async def filter(desk: Desk) -> None:
    choices = {f"status:{view}": meaning for view, meaning in VIEWS.items()}
    choices |= {f"{name}:": f"any {name}" for name in ("task", "language") if getattr(desk.query, name)}
    for name, value, number in await to_thread(facets, desk.session.workspace):
        choices[f"{name}:{value}"] = f"{language_name(value)}, {number:,}" if name == "language" else f"{number:,}"
    hint, nothing = "Type part of a status, a task or a language", "No filter matches that."
    if choice := await desk.app.ask(
        Prompt("Filter", hint, suggestions=choices, required=nothing, only_suggestions=True)
    ):
        await _look_for(desk, desk.query.with_filter(*choice.split(":", 1)))


async def clear_query(desk: Desk) -> None:
    if desk.query != Query():
        await _look_for(desk, Query())


async def toggle_blind(desk: Desk) -> None:
    desk.blind = not desk.blind
    await desk.show(desk.dossier)
    if not desk.blind or desk.scoring_blind:
        desk.tell(f"Blind scoring is {'on' if desk.blind else 'off'}.")
        return
    others = desk.queue.after(desk.id)[:_MOST_TRIED_FOR_BLIND]
    unseen = await to_thread(desk.session.first_to_score, others)
    if unseen and await desk.open([unseen]):
        desk.tell("Blind scoring is on. This is the next candidate whose judges you have not seen.")
    else:
        desk.tell("Blind scoring is on, for candidates whose judges you have not seen yet.")


async def dashboard(desk: Desk) -> None:
    from rubricsmith.review.dashboard import dashboard  # It would slow the start.

    desk.tell("Counting…", "dim")
    figures = await to_thread(dashboard, desk.session.workspace)
    desk.tell("")
    await desk.app.ask(Reading("Dashboard", *dashboard_pages(figures)))


async def help(desk: Desk) -> None:
    await desk.app.ask(help_screen())


async def quit(desk: Desk, code: int = 0) -> None:
    if running := desk.jobs.activities:
        details = (
            f"Models are still working on {counted(len(running), 'candidate')}.",
            "`rubricsmith resume` can finish that later.",
        )
        if not await desk.app.ask(Confirm("Stop them and quit?", *details)):
            return
        desk.tell("Stopping…")
        await desk.jobs.stop(*running)
    desk.app.exit(return_code=code)


async def _look_for(desk: Desk, query: Query) -> None:
    desk.tell("Searching…" if query.text else "", "dim")
    await desk.start_over(query)
    if query.text and query.status == "queue" and not desk.queue.total:
        everywhere = replace(query, status="all")
        if (await to_thread(desk.session.queue, everywhere, 1)).total:
            await desk.start_over(everywhere)
            desk.tell("Nothing in your queue matches, so these are from outside it. esc goes back.")
            return
    desk.tell("esc clears the filter." if str(query) else "", "dim")
