import asyncio
from collections.abc import Iterator, Sequence

from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from rubricsmith.domain import counted, parse_languages
from rubricsmith.review import Cell, DocumentCoverage, Likeness
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import Languages, Scrub, Sources
from rubricsmith_tui.text import plain

_SHOWN = 5


def command(
    *tasks: str, language: Languages = (), source: Sources = (), like: Sources = (), scrub: Scrub = True
) -> None:
    """Compare the benchmark with its targets, with your documents, or with your real conversations.

    Args:
        tasks: These capabilities or tasks, in place of those that the workspace uses.
        source: List the passages of these documents on which no instance rests.
        like: Say how far the benchmark is from these logs or questions, and in which topics.
    """
    workspace = context.open_workspace()
    specs = workspace.catalog.select(tasks)
    if source or like:
        with context.stderr.status("Comparing"):
            documents = workspace.document_coverage(source, specs) if source else []
            likeness = asyncio.run(workspace.likeness(like, specs, scrub=scrub)) if like else None
        value = likeness.model_dump(mode="json") if likeness else {}
        value |= {"documents": [each.model_dump(mode="json") for each in documents]} if source else {}
        context.emit(value, lambda: Group(*(_likeness(likeness) if likeness else ()), *_documents(documents, None)))
        return
    cells = workspace.coverage(specs, parse_languages(language))
    context.emit(
        [{**cell.model_dump(), "missing": cell.missing} for cell in cells],
        lambda: Group(_table(cells), *_documents(workspace.document_coverage((), specs), _SHOWN)),
    )
    if missing := sum(cell.missing for cell in cells):
        context.say(f"{missing:,} more are needed; `rubricsmith generate --fill` drafts them.")
    elif cells and not any(cell.target for cell in cells):
        context.say("No target is set. To have `generate --fill` draft towards one, add [targets] to rubricsmith.toml.")


def _table(cells: Sequence[Cell]) -> Table | Text:
    if not cells:
        return Text("No task is in use yet. Name one, or set [targets] in rubricsmith.toml.")
    tasks: dict[str, list[Cell]] = {}
    for cell in cells:
        tasks.setdefault(f"{cell.capability}/{cell.task}", []).append(cell)
    title = f"Approved{' / target' * any(cell.target for cell in cells)} (+ in review)"
    table = Table(Column("Task", no_wrap=True), title, box=None, pad_edge=False)
    for name, row in tasks.items():
        table.add_row(plain(name), Text("  ").join(map(_figure, row)))
    return table


def _figure(cell: Cell) -> Text:
    style = "green" if cell.approved >= cell.target else "yellow" if not cell.missing else "red"
    queued = f"(+{cell.queued})" if cell.queued else ""
    figure = (f"{cell.approved}/{cell.target}", style) if cell.target else str(cell.approved)
    return Text.assemble(plain(f"{cell.language}:", "bold"), figure, (queued, "dim"))


def _documents(documents: Sequence[DocumentCoverage], most: int | None) -> Iterator[Text]:
    for each in documents:
        used = f": instances rest on {each.passages - len(each.uncovered):,} of {counted(each.passages, 'passage')}"
        yield Text.assemble("\n", plain(each.document, "bold"), used, ", and none on:" if each.uncovered else ".")
        yield from (plain(f"  {name}") for name in each.uncovered[:most])
        if most and len(each.uncovered) > most:
            yield Text(f"  … and {len(each.uncovered) - most:,} more; --source lists all.", "dim")


def _likeness(found: Likeness) -> Iterator[Text]:
    yield Text.assemble(
        (f"Likeness {found.score:.2f}", "bold"), f"; samples of one source would score {found.best:.2f}."
    )
    sizes = f"{counted(found.material_size, 'conversation')} and {counted(found.benchmark_size, 'instance')}"
    yield plain(f"From {sizes}, compared by {found.embedder or 'their words, since no embedder is configured'}.", "dim")
    for title, topics in (("Missing", found.missing), ("Over-represented", found.over_represented)):
        yield Text(f"\n{title}" if topics else f"\nNo topic is clearly {title.lower()}.", "bold" if topics else "")
        for topic in topics:
            shares = f"{topic.material_share:.0%} of the material, {topic.benchmark_share:.0%} of the benchmark"
            yield plain(f"  {', '.join(topic.keywords)}: {shares}")
            yield from (plain(f"    {example}", "dim") for example in topic.examples)
