"""Approved instances against the targets, by capability, task and language."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from rubricsmith.config.settings import Config
from rubricsmith.domain.candidates import REACHES_A_PERSON
from rubricsmith.domain.records import Record
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.files.catalog import Catalog
from rubricsmith.store import candidates
from rubricsmith.store.database import Database


class Cell(Record):
    capability: str
    task: str
    language: str
    approved: int
    queued: int
    """Candidates that wait for review."""
    target: int

    @property
    def missing(self) -> int:
        """How many more are needed even if all that wait are approved."""
        return max(self.target - self.approved - self.queued, 0)


def count_coverage(
    database: Database, config: Config, catalog: Catalog, tasks: Sequence[TaskSpec] = (), languages: Sequence[str] = ()
) -> list[Cell]:
    """By default: the tasks that have candidates, a specification in the workspace, or a target of their own."""
    targets = config.targets
    where = candidates.Filter(("approved", *REACHES_A_PERSON))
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
        target = own_targets.get((capability, task), targets.per_task)
        for language in sorted(languages or {*wanted, *present}):
            counted = {status: present[language][status] for status in ("approved", "queued")}
            cells.append(
                Cell(
                    capability=capability, task=task, language=language, target=target * (language in wanted), **counted
                )
            )
    return cells
