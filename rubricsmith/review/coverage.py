"""Approved instances against the targets, and against the documents that they were drafted from."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from rubricsmith.config.settings import Config
from rubricsmith.domain.candidates import REACHES_A_PERSON, Passage
from rubricsmith.domain.records import Record
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.files.catalog import Catalog
from rubricsmith.files.documents import outline_of
from rubricsmith.store import candidates, runs
from rubricsmith.store.database import Database

_KEPT = ("approved", *REACHES_A_PERSON)


class Cell(Record):
    capability: str
    task: str
    language: str
    approved: int
    queued: int
    """Candidates that wait for review."""
    target: int
    """0 where there is none."""

    @property
    def missing(self) -> int:
        """How many more are needed even if all that wait are approved."""
        return max(self.target - self.approved - self.queued, 0)


def count_coverage(
    database: Database, config: Config, catalog: Catalog, tasks: Sequence[TaskSpec] = (), languages: Sequence[str] = ()
) -> list[Cell]:
    """By default: the tasks that have candidates, a specification in the workspace, or a target of their own."""
    targets = config.targets
    where = candidates.Filter(_KEPT)
    counts = database.read(lambda c: candidates.count(c, where, "capability", "task", "language", "status"))
    held: dict[tuple[str, str], dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for (capability, task, language, status), count in counts.items():
        held[capability, task][language]["approved" if status == "approved" else "queued"] += count

    # A task's own target comes after its capability's, and so replaces it.
    named = sorted(((catalog.select([name]), n) for name, n in targets.tasks.items()), key=lambda pair: -len(pair[0]))
    own_targets = {(spec.capability, spec.task): n for specs, n in named for spec in specs}
    names = {(spec.capability, spec.task) for spec in tasks} or {*held, *catalog.own, *own_targets}

    cells = []
    for capability, task in sorted(names):
        present = held[capability, task]
        wanted = languages or targets.languages or list(present) or [config.benchmark.language]
        target = own_targets.get((capability, task), targets.usual)
        for language in sorted(languages or {*wanted, *present}):
            counted = {status: present[language][status] for status in ("approved", "queued")}
            cells.append(
                Cell(
                    capability=capability, task=task, language=language, target=target * (language in wanted), **counted
                )
            )
    return cells


class DocumentCoverage(Record):
    document: str
    passages: int
    uncovered: tuple[str, ...]
    """The passages on which no instance rests, approved or waiting for review."""


def passage_uses(database: Database, tasks: Sequence[TaskSpec] = ()) -> list[Passage]:
    """Each passage, once for every instance that rests on it."""
    filters = [candidates.Filter(_KEPT, spec.capability, spec.task) for spec in tasks] or [candidates.Filter(_KEPT)]
    with database.snapshot() as connection:
        origins = (each.origin for where in filters for each in candidates.matching(connection, where))
        return [cited for origin in origins if origin.passage for cited in origin.passage.cited]


def document_coverage(
    database: Database, passages: Sequence[Passage] = (), tasks: Sequence[TaskSpec] = ()
) -> list[DocumentCoverage]:
    """Of these passages, by their text, so one that has changed is uncovered; or else of the documents of past runs."""
    outline: Mapping[str, Sequence[str]] = outline_of(passages) or {
        document: names
        for run in reversed(database.read(runs.listing))
        for document, names in run.settings.get("outline", {}).items()
    }
    uses = passage_uses(database, tasks) if outline else []
    texts = {use.text for use in uses}
    covered = {each.source for each in passages if each.text in texts} if passages else {use.source for use in uses}
    return [
        DocumentCoverage(document=name, passages=len(own), uncovered=tuple(n for n in own if n not in covered))
        for name, own in outline.items()
    ]
