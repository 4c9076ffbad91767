"""Which rows of an import are new, and the ids that they get. Pure rules, applied inside one transaction."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Draft
from rubricsmith.errors import UserError
from rubricsmith.store.imports import Held

_Task = tuple[str, str]


class Claim(NamedTuple):
    """A row without its text."""

    place: str
    task: _Task
    id: str | None
    instance_idx: int | None
    fingerprint: str
    bare: str
    """The fingerprint without tags and metadata, which earlier versions did not import."""
    asked: str
    """The fingerprint of its input alone."""
    license: str | None
    is_finished: bool
    names_source: bool


@dataclass
class Admission:
    new: dict[int, tuple[str | None, int | None]] = field(default_factory=dict)
    """The id and index of each new row, by its position."""
    unchanged: int = 0
    renumbered: dict[int, str] = field(default_factory=dict)
    """The id that each renumbered row asked for."""
    present: dict[str, str | None] = field(default_factory=dict)
    """The candidates that hold the unchanged rows, each with the licence that its row gives."""
    replacing: dict[int, str] = field(default_factory=dict)
    """The unfinished candidate whose place a new row takes, by the row's position."""
    highest: dict[_Task, int] = field(default_factory=dict)


def fingerprint(task: _Task, content: Draft) -> str:
    return digest(task, content.model_dump(mode="json"))


def fingerprints(task: _Task, content: Draft) -> tuple[str, str, str]:
    """Those of a `Claim`, in its order."""
    fields = content.model_dump(mode="json")
    bare = {name: value for name, value in fields.items() if name not in ("tags", "metadata")}
    whole = digest(task, fields)
    return whole, whole if len(bare) == len(fields) else digest(task, bare), digest(task, content.input)


def admit(
    claims: Sequence[Claim],
    held: Iterable[Held],
    taken: set[str],
    highest: Mapping[_Task, int],
    *,
    as_benchmark: bool,
    renumber: bool,
    on_clash: Callable[[UserError], None],
) -> Admission:
    """A row is unchanged if any revision has its text, so an edit made since does not turn it into a clash."""
    admission = Admission(highest=dict(highest))
    # The candidate that holds each text, by its id and also under None, for rows that name no id.
    holders: dict[tuple[str | None, str], str | None] = {}
    unfinished: dict[tuple[str | None, str], Held] = {}
    for revision in held:
        if revision.is_unfinished:
            unfinished[revision.instance_id, digest((revision.capability, revision.task), revision.content.input)] = (
                revision
            )
        # BiGGen's format has no checklists, so a row without one matches too.
        bare = revision.content.model_copy(update={"checklist": ()}) if revision.content.checklist else None
        for content in filter(None, (revision.content, bare)):
            text = fingerprint((revision.capability, revision.task), content)
            holders[revision.instance_id, text] = holders[None, text] = revision.candidate
    kept = {holders.get((claim.id, claim.fingerprint)) for claim in claims} if unfinished else set()

    for position, claim in enumerate(claims):
        id, index = claim.id, claim.instance_idx
        if (id, claim.fingerprint) not in holders and holders.get((id, claim.bare)):
            holders[id, claim.fingerprint] = holders[id, claim.bare]
        # Importing again with the answers, or with the right --map, finishes what came in without them.
        earlier = unfinished.get((id, claim.asked)) if id or claim.is_finished else None
        if earlier and earlier.candidate not in kept and (id, claim.fingerprint) not in holders:
            kept.add(earlier.candidate)
            admission.replacing[position] = earlier.candidate
            index = earlier.instance_idx if index is None else index
            taken.discard(id or "")
        if clashes := id in taken and (id, claim.fingerprint) not in holders:
            if not renumber:
                hint = "Use --renumber to import it under a new id, or edit the existing one in `rubricsmith review`."
                on_clash(UserError(f"{claim.place}, field id: {id!r} is taken by other content.", hint=hint))
                continue
            id = index = None
        if (id, claim.fingerprint) in holders:
            admission.unchanged += 1
            if candidate := holders[id, claim.fingerprint]:
                admission.present[candidate] = claim.license
            continue
        holders[id, claim.fingerprint] = None
        holders.setdefault((None, claim.fingerprint), None)
        admission.new[position] = id, index
        if clashes and claim.id:
            admission.renumbered[position] = claim.id
        if id:
            taken.add(id)
        if index is not None:
            admission.highest[claim.task] = max(index, admission.highest.get(claim.task, -1))

    # Only now are all the indices known that the file itself uses.
    for position, (id, index) in admission.new.items():
        if index is None and (id or (as_benchmark and claims[position].is_finished)):
            admission.new[position] = _number(claims[position].task, id, admission.highest, taken)
    return admission


def _number(task: _Task, id: str | None, highest: dict[_Task, int], taken: set[str]) -> tuple[str, int]:
    index = highest.get(task, -1) + 1
    while not id and f"{task[0]}_{task[1]}_{index}" in taken:
        index += 1
    highest[task] = index
    taken.add(id := id or f"{task[0]}_{task[1]}_{index}")
    return id, index
