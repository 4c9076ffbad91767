"""What the workspace already knows about a task, gathered for its drafters. Nothing private is included."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from rubricsmith.domain.candidates import Brief, Candidate, Source
from rubricsmith.domain.guidelines import gist
from rubricsmith.domain.instances import Content
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.store import Connection, candidates, feedback, revisions, runs
from rubricsmith_agents.orders import Background, Edit, Rewriting

_EXISTING, _REJECTIONS, _EDITS, _EXAMPLE_POOL = 30, 8, 4, 200
_NOTES, _REMARKS_READ = 6, 100
_EDIT_LEAD, _EDIT_LENGTH = 60, 300


def background_of(connection: Connection, task: TaskSpec) -> Background:
    kept = candidates.Filter(("approved", "ready", "flagged"), task.capability, task.task)
    rejections: list[tuple[str, ...]] = []
    notes: list[tuple[str, ...]] = []
    edits: list[Edit] = []
    for (language,) in sorted(
        candidates.count(connection, candidates.Filter((), task.capability, task.task), "language")
    ):
        where = candidates.Filter((), task.capability, task.task, language)
        rejections += _different(feedback.rejections(connection, where, _REMARKS_READ), _REJECTIONS)
        notes += _different(feedback.changes(connection, where, _REMARKS_READ), _NOTES)
        approved = feedback.changes(connection, replace(where, statuses=("approved",)), _EDITS)
        changed = [
            edit for each in approved if each.before and each.after for edit in differences(each.before, each.after)
        ]
        edits += [edit.model_copy(update={"language": language}) for edit in changed[: 2 * _EDITS]]
    return Background(
        spec=task,
        existing=tuple(dict.fromkeys(candidate.title for candidate in candidates.latest(connection, kept, _EXISTING))),
        rejections=tuple(rejections),
        notes=tuple(notes),
        edits=tuple(edits),
    )


def _different(remarks: Iterable[feedback.Remark], most: int) -> list[tuple[str, ...]]:
    """The same words take one place, however often they were said."""
    first: dict[str, tuple[str, ...]] = {}
    for remark in remarks:
        if remark.text:
            first.setdefault(gist(remark.text), (remark.title, remark.text, remark.language))
    return list(first.values())[:most]


def material_for(connection: Connection, run: str, candidate: Candidate) -> tuple[Background | None, list[Content]]:
    """A candidate's background and examples. They are read for each draft, since text can turn private during a run."""
    settings = runs.settings_json(connection, run)
    background = _backgrounds(settings).get(f"{candidate.capability}/{candidate.task}") if settings else None
    background = background and background.in_language(candidate.language)
    sources = candidate.origin.examples
    private = candidates.private_among(connection, [source.id for source in sources]) if sources else set()
    return background, [revisions.one(connection, s.id, s.revision).content for s in sources if s.id not in private]


@lru_cache(maxsize=2)
def _backgrounds(settings: str) -> dict[str, Background]:
    return Rewriting.model_validate_json(settings).backgrounds


def example_pool(connection: Connection, capability: str, task: str, language: str) -> list[Candidate]:
    """Approved instances of the task: in this language if there are any. One under suspicion is no example."""
    for wanted in (language, None):
        where = candidates.Filter(("approved",), capability, task, wanted)
        if pool := [
            candidate for candidate in candidates.latest(connection, where, _EXAMPLE_POOL) if not candidate.queued
        ]:
            return pool
    return []


def examples_for(brief: Brief, pool: Sequence[Candidate], count: int) -> tuple[Source, ...]:
    """Those that share most words with the brief; among equals, another draw for each brief."""
    words = set(" ".join(brief.axes.values()).casefold().split())

    def shared_words(candidate: Candidate) -> int:
        axes = candidate.origin.brief.axes.values() if candidate.origin.brief else ()
        return sum(len(word) > 3 for word in words & set(" ".join([candidate.title, *axes]).casefold().split()))

    shuffled = random.Random(brief.number).sample(pool, len(pool))
    return tuple(source_of(candidate) for candidate in sorted(shuffled, key=shared_words, reverse=True)[:count])


def source_of(candidate: Candidate) -> Source:
    revision = candidate.approved_revision or candidate.revision
    return Source(
        id=candidate.id, revision=revision, instance_id=candidate.instance_id, license=candidate.origin.license
    )


def differences(before: Content, after: Content) -> Iterator[Edit]:
    old = before.texts()
    for field, text in after.texts().items():
        if (was := old.get(field, "")) != text:
            same = sum(1 for _ in takewhile(bool, map(str.__eq__, was, text)))
            start = max(0, same - _EDIT_LEAD)
            yield Edit(field=field, before=was[start : start + _EDIT_LENGTH], after=text[start : start + _EDIT_LENGTH])
