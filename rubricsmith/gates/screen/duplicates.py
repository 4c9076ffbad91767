"""Near-duplicate inputs and copied rubrics: looking up alike candidates, and deciding which is the copy."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import permutations

import numpy as np

from rubricsmith.checks import Subject
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.gate_settings import ScreenSettings
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Content, Rubric
from rubricsmith.domain.languages import base_language
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.gates.screen.report import Neighbour, ScreenReport, excerpt
from rubricsmith.gates.screen.shingles import Folded, distinct, of_each_window
from rubricsmith.gates.screen.similarity import Input, plain_similarity, similarity
from rubricsmith.gates.screen.text_faults import plain_levels
from rubricsmith.store import Connection, contents, fingerprints
from rubricsmith.store.database import Database
from rubricsmith.store.fingerprints import Fingerprint, Registered

_BATCH = 1000
_EARLIER_NEIGHBOURS = 8
_LATER_NEIGHBOURS = 4
_LONGEST_REMEMBERED = 6_000


class DuplicateIndex:
    """Thread-safe, and holds only the latest few texts in memory.

    A subject is registered and then compared with what was registered before it. The database puts registrations in
    one order, so of two copies in flight exactly one is the duplicate, whichever processes screen them.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._caught_up_to = 0
        self._refiled = False
        self._catching_up = threading.Lock()

    def check(self, subject: Subject, settings: ScreenSettings) -> ScreenReport:
        """Registers the subject, and reports a near-duplicate input or a copied rubric."""
        self._catch_up()
        new = _fingerprint(subject.id, subject.task.name, subject.language, subject.content)
        found = self._database.read(partial(_look_up, new=new))
        if found is None:
            found = self._database.write(partial(_register_and_look_up, new=new))
        own, same_rubric, earlier, later = found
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
        anchors = input_anchors(_input(text))

        def earlier(connection: Connection) -> list[Registered]:
            held = [pair for pair in fingerprints.holders(connection, anchors) if pair[1] < before]
            return fingerprints.registered(connection, _most_voted(held, _EARLIER_NEIGHBOURS))

        return Neighbourhood(task, self._database.read(earlier), []).highest_similarity(text)

    def _catch_up(self) -> None:
        """Registers what was stored without being screened: everything at first, then only new candidates."""
        with self._catching_up:
            while self._refile_a_batch() or self._register_a_batch():
                pass

    def _refile_a_batch(self) -> bool:
        """Gives today's anchors to what an earlier method filed. The order of registration is kept."""
        if self._refiled:
            return False
        rows = self._database.read(lambda connection: fingerprints.outdated(connection, limit=_BATCH))
        if fresh := {row[0]: _fingerprint(*row[1:]) for row in rows}:
            self._database.write(lambda connection: fingerprints.refile(connection, fresh))
        self._refiled = not rows
        return bool(rows)

    def _register_a_batch(self) -> bool:
        rows, last = self._database.read(
            lambda connection: fingerprints.unregistered(connection, after=self._caught_up_to, limit=_BATCH)
        )
        stored = [
            (
                _fingerprint(row.id, f"{row.capability}/{row.task}", row.language, contents.from_json(row.content)),
                row.revision,
            )
            for row in rows
            if row.content
        ]
        if stored:
            self._database.write(lambda connection: fingerprints.catch_up(connection, stored))
        self._caught_up_to = last
        return len(rows) == _BATCH


_Found = tuple[Registered, list[Registered], list[Registered], list[Registered]]


def _register_and_look_up(connection: Connection, new: Fingerprint) -> _Found:
    fingerprints.register(connection, [new])
    found = _look_up(connection, new)
    assert found
    return found


def _look_up(connection: Connection, new: Fingerprint) -> _Found | None:
    """The subject, those with its rubric, and those that share the most and the rarest anchors, before it and after.

    None if this version of it is not registered yet.
    """
    if not (first := fingerprints.first_if_current(connection, new)):
        return None
    held = fingerprints.holders(connection, new.input_anchors + new.rubric_anchors)
    same_rubric = fingerprints.registered(
        connection, {first, *(h for anchor, h in held if anchor in new.rubric_anchors)}
    )
    own = next(candidate for candidate in same_rubric if candidate.id == new.candidate)
    # Looking back from where this input was first seen gives the same answer however much has been added since.
    place = min(id for id, version in own.versions.items() if version.asked == new.content.asked)
    held = [pair for pair in held if pair[1] != first and pair[0] not in new.rubric_anchors]
    earlier = _most_voted([pair for pair in held if pair[1] < place], _EARLIER_NEIGHBOURS)
    later = _most_voted([pair for pair in held if pair[1] > place], _LATER_NEIGHBOURS)
    found = fingerprints.registered(connection, earlier + later) if earlier or later else []
    return own, same_rubric, found[: len(earlier)], found[len(earlier) :]


def _input(text: str, *, vouched_for: bool = False) -> Input:
    """The instances of a task have the same neighbours, and hashing a text is most of comparing it."""
    return (_remembered if len(text) < _LONGEST_REMEMBERED else Input)(text, vouched_for=vouched_for)


_remembered = lru_cache(maxsize=256)(Input)


def _fingerprint(candidate: str, task: str, language: str, content: Content) -> Fingerprint:
    return Fingerprint(
        candidate=candidate,
        task=task,
        language=language,
        digest=digest(language, content.texts(), *(tool.name for tool in content.tools)),
        content=content,
        input_anchors=input_anchors(_input(content.asked)),
        rubric_anchors=rubric_anchors(content.score_rubric, language) if content.score_rubric else [],
    )


def _most_voted(held: list[tuple[int, int]], count: int) -> list[int]:
    """Each anchor has one vote to share among its holders. Ties go to the oldest."""
    holders = Counter(anchor for anchor, _ in held)
    votes: dict[int, float] = defaultdict(float)
    for anchor, holder in sorted(held):
        votes[holder] += 1 / holders[anchor]
    return sorted(votes, key=lambda holder: (-votes[holder], holder))[:count]


_LENGTH = 12
_WINDOW = 24
_FEWEST = 16
_MOST = 1000


def input_anchors(text: Folded) -> list[int]:
    """The lowest hash of every window (winnowing), so that even one sentence inside a long template has some."""
    hashes = text.shingles(_LENGTH)
    lowest = of_each_window(np.minimum, hashes, min(_WINDOW, len(hashes)))
    chosen = distinct(np.concatenate([lowest, distinct(hashes)[:_FEWEST]]))[:_MOST]
    # An exact copy is found even if it is all stock phrases.
    return [*chosen.tolist(), _anchor(text.whole, *text.operators)]


def rubric_anchors(rubric: Rubric, language: str) -> list[int]:
    """Two rubrics share one of these when level 5 and three of the others are the same."""
    levels = plain_levels(rubric)
    return [_anchor(base_language(language), skip, levels[:skip] + levels[skip + 1 :]) for skip in range(4)]


def _anchor(*parts: object) -> int:
    return int(digest(*parts)[:15], 16)


_COPIED_LEVELS = 4
_EXAMPLE = "an example in the task's specification"


class Neighbourhood:
    """The inputs around one input: those that it may copy, and those that may show what is only a template."""

    def __init__(self, task: TaskSpec, earlier: Sequence[Registered], later: Sequence[Registered]) -> None:
        self._earlier = [(other, _input(other.content.asked, vouched_for=_is_vouched_for(other))) for other in earlier]
        self._examples = [_input(example.asked, vouched_for=True) for example in task.examples]
        # Later drafts get no say, or a second screening could differ from the first.
        imported = [other.content.asked for other in later if _is_vouched_for(other)]
        requirements = " ".join([task.measures, *task.input_requirements])
        self._witnesses = [
            *(text for _, text in self._earlier),
            *self._examples,
            *(_input(text, vouched_for=True) for text in (*imported, requirements)),
        ]

    def highest_similarity(self, text: str) -> float:
        draft = _input(text)
        others = [*(other for _, other in self._earlier), *self._examples]
        return max((self._similarity(draft, other) for other in others), default=0.0)

    def compare(
        self, subject: Subject, own: Registered, settings: ScreenSettings
    ) -> tuple[Neighbour | None, Finding | None]:
        """The nearest earlier candidate, and a finding if the subject duplicates one."""
        draft, threshold = _input(subject.content.asked), settings.duplicate_similarity
        rivals = [
            (plain_similarity(draft, text), other, text) for other, text in self._earlier if are_rivals(own, other)
        ]
        # Setting a template aside is slow and only lowers a similarity, so it is done where it can matter.
        bar = min(threshold, max((plain for plain, _, _ in rivals), default=0))
        scored = [(self._similarity(draft, text), other, text) for plain, other, text in rivals if plain >= bar]
        scored.sort(key=lambda entry: -entry[0])
        nearest = Neighbour(id=scored[0][1].id, similarity=round(scored[0][0], 3)) if scored else None

        def alike(first: Content, second: Content) -> bool:
            return self._similarity(_input(first.asked), _input(second.asked)) >= threshold

        twins = [entry for entry in scored if entry[0] >= threshold and came_first(entry[1], own, alike)]
        if len(twins) < settings.system_prompt_variants:
            twins = [entry for entry in twins if not is_variant(subject.content, entry[1].content, threshold)]
        matches = [(score, name_of(other), text) for score, other, text in twins]
        if not _is_imported(own):
            matches += [(self._similarity(draft, example), _EXAMPLE, example) for example in self._examples]
        for score, name, text in matches:
            if score >= threshold:
                message = f"The input is a near-duplicate of {name} (similarity {score:.2f})."
                quote = draft.shared_with(text)
                return nearest, Finding(
                    check="duplicate", severity="error", field="input", message=message, quote=quote
                )
        return nearest, None

    def _similarity(self, first: Input, second: Input) -> float:
        return similarity(first, second, self._witnesses)


def copied_rubric(subject: Subject, own: Registered, others: Sequence[Registered]) -> Finding | None:
    if "shared_rubric" in subject.task.intended or subject.content.score_rubric is None:
        return None
    sources = [
        name_of(other)
        for other in others
        if are_rivals(own, other)
        and _share_levels(subject.content, other.content)
        and came_first(other, own, _share_levels)
    ]
    if not _is_imported(own):
        sources += [_EXAMPLE for example in subject.task.examples if _share_levels(subject.content, example)]
    if not sources:
        return None
    return Finding(
        check="copied_rubric",
        severity="error",
        field="score_rubric",
        message=f"The rubric's levels are those of {sources[0]}, so they were not written for this input.",
        quote=excerpt(subject.content.score_rubric.score5_description),
    )


def are_rivals(own: Registered, other: Registered) -> bool:
    """Whether the benchmark has room for only one of the two, should they be alike."""
    if own.id == other.id or (own.status == "approved" and other.status in ("filtered", "rejected", "retired")):
        return False
    # A successor is meant to resemble the instance that it replaces, and so earlier tries at replacing it.
    if {own.id, _replaced(own)} & {other.id, _replaced(other)}:
        return False
    # In a clone or an import, only the text says what an instance was made from.
    if any(
        new.content.source_id and new.content.source_id == old.instance_id for new, old in permutations((own, other))
    ):
        return False
    # Two translations are as alike as their originals, which were approved side by side.
    if _is_localized(other) and ((own.origin and own.origin.mode) or _are_different_versions(own, other)):
        return False
    if own.language == other.language:
        return True
    general, regional = sorted((own.language, other.language), key=len)
    source = own.origin.localized_from if own.origin else None
    return regional.startswith(f"{general}-") and not (source and source.id == other.id)


def _is_localized(candidate: Registered) -> bool:
    return bool(candidate.content.localization or (candidate.origin and candidate.origin.localized_from))


def _are_different_versions(*pair: Registered) -> bool:
    versions = {(each.content.source_id, each.content.localization, each.language) for each in pair}
    return all(each.content.localization for each in pair) and len(versions) == len(pair)


def _replaced(candidate: Registered) -> str:
    """The instance that it was drafted to replace, or else itself."""
    return candidate.origin.succeeds.id if candidate.origin and candidate.origin.succeeds else candidate.id


def came_first(other: Registered, own: Registered, alike: Callable[[Content, Content], bool]) -> bool:
    """Whether `other` was the first to hold the text that they share. A light edit keeps a candidate its place."""

    def since(candidate: Registered, rival: Content) -> int:
        *older, current = candidate.versions
        return next((id for id in older if alike(candidate.versions[id], rival)), current)

    return since(other, own.content) < since(own, other.content)


def is_variant(first: Content, second: Content, threshold: float) -> bool:
    """Whether what sets two alike requests apart is the point of them.

    That is another set of tools, another last turn after a shared history, or a system prompt that is a good part of
    the prompt. For the last two, the answer must differ as well.
    """
    if {tool.name for tool in first.tools} != {tool.name for tool in second.tools}:
        return True

    def differ(one: str, other: str) -> bool:
        return plain_similarity(_input(one), _input(other)) < threshold

    answers = [
        each.reference_answer or each.model_dump_json(include={"checklist", "verifiers"}) for each in (first, second)
    ]
    if not differ(*answers) and first.verifiers == second.verifiers:
        return False
    if (first.history or second.history) and differ(first.input, second.input):
        return True
    longest = max(len(first.system_prompt), len(second.system_prompt))
    return (
        longest * 2 >= len(first.asked)
        and plain_similarity(_input(first.system_prompt), _input(second.system_prompt)) < 1
    )


def name_of(candidate: Registered) -> str:
    return candidate.instance_id or candidate.id


def _share_levels(first: Content, second: Content) -> bool:
    """Good rubrics may word their lower levels alike, but level 5 says what this input's answer must be."""
    if first.score_rubric is None or second.score_rubric is None:
        return False
    pairs = zip(plain_levels(first.score_rubric), plain_levels(second.score_rubric), strict=True)
    same = [one == other for one, other in pairs]
    return same[-1] and sum(same) >= _COPIED_LEVELS


def _is_imported(candidate: Registered) -> bool:
    return candidate.origin is not None and candidate.origin.kind == "imported"


def _is_vouched_for(candidate: Registered) -> bool:
    return _is_imported(candidate) or candidate.status == "approved"
