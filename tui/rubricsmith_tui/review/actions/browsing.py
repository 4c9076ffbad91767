"""Moving through the queue, changing what it holds, and the screens beside it."""

from asyncio import to_thread
from dataclasses import replace

from rubricsmith.domain import VIEWS, Query, counted, language_name
from rubricsmith.review import facets
from rubricsmith_tui.review.controller import Controller
from rubricsmith_tui.review.dialogs.questions import Confirm, Prompt
from rubricsmith_tui.review.dialogs.reading import Reading, help_screen
from rubricsmith_tui.views.dashboard import dashboard_pages

_MOST_TRIED_FOR_BLIND = 50


async def move(controller: Controller, steps: int) -> None:
    steps *= 1 + controller.app.take_repeats()
    await controller.read_ahead(max(steps, 0))
    await controller.open(controller.queue.beside(controller.id, steps))


async def pick(controller: Controller, id: str) -> None:
    if id != controller.id and not await controller.open([id]):
        controller.tell(f"{id} is in other hands just now.", "yellow")
    await controller.read_ahead(0)


async def search(controller: Controller) -> None:
    hint = "Words or an id; also status:all task:NAME language:ko"
    typed = await controller.app.ask(Prompt("Search", hint, value=controller.query.text))
    if typed is not None:
        await _look_for(controller, controller.query.with_search(typed))


async def filter(controller: Controller) -> None:
    choices = {f"status:{view}": meaning for view, meaning in VIEWS.items()}
    choices |= {f"{name}:": f"any {name}" for name in ("task", "language") if getattr(controller.query, name)}
    for name, value, number in await to_thread(facets, controller.workspace.database):
        choices[f"{name}:{value}"] = f"{language_name(value)}, {number:,}" if name == "language" else f"{number:,}"
    hint, nothing = "Type part of a status, a task or a language", "No filter matches that."
    if choice := await controller.app.ask(
        Prompt("Filter", hint, suggestions=choices, required=nothing, only_suggestions=True)
    ):
        await _look_for(controller, controller.query.with_filter(*choice.split(":", 1)))


async def clear_query(controller: Controller) -> None:
    if controller.query != Query():
        await _look_for(controller, Query())


async def toggle_blind(controller: Controller) -> None:
    controller.blind = not controller.blind
    await controller.show(controller.dossier)
    if not controller.blind or controller.scoring_blind:
        controller.tell(f"Blind scoring is {'on' if controller.blind else 'off'}.")
        return
    others = controller.queue.after(controller.id)[:_MOST_TRIED_FOR_BLIND]
    unseen = await to_thread(controller.session.first_to_score, others)
    if unseen and await controller.open([unseen]):
        controller.tell("Blind scoring is on. This is the next candidate whose judges you have not seen.")
    else:
        controller.tell("Blind scoring is on, for candidates whose judges you have not seen yet.")


async def dashboard(controller: Controller) -> None:
    from rubricsmith.review import read_dashboard  # It would slow the start.

    controller.tell("Counting…", "dim")
    figures = await to_thread(lambda: read_dashboard(controller.workspace.database, controller.workspace.coverage()))
    controller.tell("")
    await controller.app.ask(Reading("Dashboard", *dashboard_pages(figures)))


async def help(controller: Controller) -> None:
    await controller.app.ask(help_screen())


async def quit(controller: Controller, code: int = 0) -> None:
    if running := controller.jobs.activities:
        details = (
            f"Models are still working on {counted(len(running), 'candidate')}.",
            "`rubricsmith resume` can finish that later.",
        )
        if not await controller.app.ask(Confirm("Stop them and quit?", *details)):
            return
        controller.tell("Stopping…")
        await controller.jobs.stop(*running)
    controller.app.exit(return_code=code)


async def _look_for(controller: Controller, query: Query) -> None:
    controller.tell("Searching…" if query.text else "", "dim")
    await controller.start_over(query)
    if query.text and query.status == "queue" and not controller.queue.total:
        everywhere = replace(query, status="all")
        if (await to_thread(controller.session.queue, everywhere, 1)).total:
            await controller.start_over(everywhere)
            controller.tell("Nothing in your queue matches, so these are from outside it. esc goes back.")
            return
    controller.tell("esc clears the filter." if str(query) else "", "dim")
