"""The register of inputs and rubrics, and looking up those that are like a new one."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Collection

from rubricsmith.checks.anchors import input_anchors, rubric_anchors
from rubricsmith.checks.copies import Neighbourhood, copied_rubric
from rubricsmith.checks.report import ScreenReport, Subject
from rubricsmith.checks.settings import ScreenSettings
from rubricsmith.checks.shingles import Folded
from rubricsmith.hashing import digest
from rubricsmith.instances import Content
from rubricsmith.store import fingerprints
from rubricsmith.store.database import Database
from rubricsmith.store.fingerprints import Fingerprint, Registered
from rubricsmith.tasks import TaskSpec

_BATCH = 200
_EARLIER_NEIGHBOURS = 8
_LATER_NEIGHBOURS = 4


class DuplicateIndex:
    """Thread-safe, and holds no text in memory.

    A subject is registered and then compared with what was registered before it. The database puts registrations in
    one order, so of two copies in flight exactly one is the duplicate, whichever processes screen them.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._caught_up_to = 0
        self._catching_up = threading.Lock()

    def check(self, subject: Subject, settings: ScreenSettings) -> ScreenReport:
        """Registers the subject, and reports a near-duplicate input or a copied rubric."""
        self._catch_up()
        new = _fingerprint(subject.id, subject.task.name, subject.language, subject.content)
        first = self._database.read(lambda connection: fingerprints.first_if_current(connection, new))
        first = first or self._database.write(lambda connection: fingerprints.register(connection, new))
        rubric_holders = {holder for _, holder in self._holders(new.rubric_anchors)}
        same_rubric = self._registered({first, *rubric_holders})
        own = next(candidate for candidate in same_rubric if candidate.id == subject.id)
        # Looking back from where this input was first seen gives the same answer however much has been added since.
        place = min(id for id, version in own.versions.items() if version.input == subject.content.input)
        earlier, later = self._neighbours(new.input_anchors, place=place, own=first)
        nearest, duplicate = Neighbourhood(subject.task, earlier, later).compare(subject, own, settings)
        findings = (duplicate, copied_rubric(subject, own, same_rubric))
        return ScreenReport(findings=tuple(filter(None, findings)), nearest=nearest)

    def next_place(self) -> int:
        """Every input that is stored by now is registered before this place."""
        self._catch_up()
        return self._database.read(fingerprints.next_id)

    def similarity(self, task: TaskSpec, text: str, before: float = math.inf) -> float:
        """From 0 to 1, to the nearest input in any language that was registered before that place."""
        self._catch_up()
        earlier, _ = self._neighbours(input_anchors(Folded(text)), place=before, own=None)
        return Neighbourhood(task, earlier, []).highest_similarity(text)

    def _neighbours(
        self, anchors: list[int], *, place: float, own: int | None
    ) -> tuple[list[Registered], list[Registered]]:
        """The candidates that share the most and the rarest anchors: those registered before `place`, and after."""
        held = [(anchor, holder) for anchor, holder in self._holders(anchors) if holder != own]
        earlier = _most_voted([pair for pair in held if pair[1] < place], _EARLIER_NEIGHBOURS)
        later = _most_voted([pair for pair in held if pair[1] > place], _LATER_NEIGHBOURS)
        found = self._registered(earlier + later)
        return found[: len(earlier)], found[len(earlier) :]

    def _holders(self, anchors: list[int]) -> list[tuple[int, int]]:
        return self._database.read(lambda connection: fingerprints.holders(connection, anchors))

    def _registered(self, ids: Collection[int]) -> list[Registered]:
        return self._database.read(lambda connection: fingerprints.registered(connection, ids)) if ids else []

    def _catch_up(self) -> None:
        """Registers what was stored without being screened: everything at first, then only new candidates."""
        with self._catching_up:
            while self._register_a_batch():
                pass

    def _register_a_batch(self) -> bool:
        rows, last = self._database.read(
            lambda connection: fingerprints.unregistered(connection, after=self._caught_up_to, limit=_BATCH)
        )
        stored = [
            (
                _fingerprint(
                    row.id, f"{row.capability}/{row.task}", row.language, Content.model_validate_json(row.content)
                ),
                row.revision,
            )
            for row in rows
            if row.content
        ]
        if stored:
            self._database.write(lambda connection: fingerprints.catch_up(connection, stored))
        self._caught_up_to = last
        return len(rows) == _BATCH


def _fingerprint(candidate: str, task: str, language: str, content: Content) -> Fingerprint:
    return Fingerprint(
        candidate=candidate,
        task=task,
        language=language,
        digest=digest(language, content.texts()),
        content=content,
        input_anchors=input_anchors(Folded(content.input)),
        rubric_anchors=rubric_anchors(content.score_rubric, language),
    )


def _most_voted(held: list[tuple[int, int]], count: int) -> list[int]:
    """Each anchor has one vote to share among its holders. Ties go to the oldest."""
    holders = Counter(anchor for anchor, _ in held)
    votes: dict[int, float] = defaultdict(float)
    for anchor, holder in sorted(held):
        votes[holder] += 1 / holders[anchor]
    return sorted(votes, key=lambda holder: (-votes[holder], holder))[:count]
