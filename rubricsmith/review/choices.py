"""What a reviewer can pick from: the filters that would match something, and the reasons given before."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from rubricsmith.domain.guidelines import gist
from rubricsmith.store import candidates, decisions
from rubricsmith.store.database import Database

_RECENT_REASONS = 200


class Facet(NamedTuple):
    name: str
    """`status`, `task` or `language`."""
    value: str
    candidates: int


def facets(database: Database) -> list[Facet]:
    with database.snapshot() as connection:
        counts = candidates.count(connection, candidates.Filter(), "status", "capability", "task", "language")
    totals: Counter[tuple[str, str]] = Counter()
    for (status, capability, task, language), number in counts.items():
        for key in (("status", status), ("task", capability), ("task", f"{capability}/{task}"), ("language", language)):
            totals[key] += number
    names = ("status", "language", "task")
    return [Facet(*key, totals[key]) for key in sorted(totals, key=lambda key: (names.index(key[0]), key[1]))]


def task_names(database: Database) -> set[str]:
    """Every value of the task filter that some candidate matches."""
    paths = [facet.value for facet in facets(database) if facet.name == "task"]
    return {*paths, *(path.partition("/")[2] or path for path in paths)}


def recent_reasons(database: Database) -> list[str]:
    reasons = database.read(partial(decisions.reasons_given, limit=_RECENT_REASONS))
    return [reason for reason, _ in commonest(reasons)]


def commonest(reasons: Iterable[str]) -> list[tuple[str, int]]:
    """Reasons that differ only in case, spacing or a full stop count as one."""
    spellings: dict[str, str] = {}
    return Counter(spellings.setdefault(gist(reason), reason) for reason in reasons).most_common()
