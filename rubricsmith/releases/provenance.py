"""An approved instance's manifest entry, from its history."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from rubricsmith.config.models import Provider
from rubricsmith.domain.authorship import Writer, writers
from rubricsmith.domain.candidates import Decision, Origin, Source
from rubricsmith.domain.findings import NOT_ABOUT_THE_INSTANCE
from rubricsmith.domain.instances import Draft
from rubricsmith.domain.votes import live, votes
from rubricsmith.releases.manifest import Entry, Precursor, instance_sha256
from rubricsmith.releases.release import Erratum
from rubricsmith.store.releases import Approved, Place

_MODEL_PREFIXES = tuple(f"{provider}:" for provider in get_args(Provider))


def entry_for(approved: Approved, places: Mapping[str, Place]) -> Entry:
    """`places` is keyed by candidate id. Nothing that only this database knows, such as that id, gets in."""
    origin, last = approved.origin, approved.steps[-1]
    carried_revision, carried_json = approved.carried or (0, None)
    earlier = Entry.model_validate_json(carried_json) if carried_json else _NO_HISTORY
    approvals = [vote for vote in votes(approved.decisions, last.number) if vote.action == "approve"]
    as_it_arrived = carried_revision == last.number
    reviewed_elsewhere = as_it_arrived and not approvals
    gates: dict[str, str] = dict(earlier.gates) if as_it_arrived else {}
    for gate, result in last.assessment.gates.items():
        if gate not in gates or result not in ("missing", "off"):
            gates[gate] = result

    authors = [step.author for step in approved.steps if step.number > carried_revision]
    drafters = [author for author in authors if author.startswith(_MODEL_PREFIXES)]
    editors = [author for author in authors if author not in (*drafters, origin.drafter, "import")]
    models = dict(earlier.models)
    models["drafters"] = _sorted(models.get("drafters", ()), [origin.drafter] if origin.drafter else [], drafters)
    prompts = earlier.prompts | origin.prompts
    # A panel that filtered an earlier revision still biased the selection, so every revision's models count.
    for step in approved.steps:
        prompts |= step.assessment.prompts
        for role, identities in step.assessment.models.items():
            models[role] = tuple(dict.fromkeys((*models.get(role, ()), *identities)))
    if gates.get("target") == "failed":
        # It was approved although its target answers it well.
        models.pop("targets", None)
    precursors = [_precursor(source, "example", places) for source in origin.examples]
    if origin.localized_from:
        precursors.append(_precursor(origin.localized_from, "localized_from", places))
    if origin.succeeds:
        precursors.append(_precursor(origin.succeeds, "hardened_from", places))
    return Entry(
        id=approved.instance.id,
        sha256=instance_sha256(approved.instance),
        origin=origin.kind,
        source=origin.source,
        license=origin.license,
        precursors=(*earlier.precursors, *precursors),
        models={role: identities for role, identities in sorted(models.items()) if identities},
        prompts=dict(sorted(prompts.items())),
        written_by=written_by(origin, [(step.content, step.author) for step in approved.steps if step.content])
        if origin.given
        else earlier.written_by
        if as_it_arrived
        else {},
        editors=_sorted(earlier.editors, editors),
        reviewers=earlier.reviewers if reviewed_elsewhere else _sorted(vote.reviewer for vote in approvals),
        approved=earlier.approved if reviewed_elsewhere else _how_approved(approvals),
        gates=dict(sorted(gates.items())),
        overrode=earlier.overrode
        if reviewed_elsewhere
        else _sorted(
            last.assessment.ignored, *(d.overrode for d in live(approved.decisions) if d.revision == last.number)
        ),
    )


def _how_approved(approvals: Sequence[Decision]) -> Literal["one_by_one", "in_bulk"] | None:
    sizes = {vote.together for vote in approvals}
    return "one_by_one" if 1 in sizes else "in_bulk" if sizes and None not in sizes else None


class Remarks(NamedTuple):
    """What the card tells of an instance beyond its entry."""

    issues: Sequence[tuple[str, str]] = ()
    """The severity and check of each finding that stands. Not its message, which may quote a private instance."""
    errata: Sequence[Erratum] = ()


def issues_of(entry: Entry, approved: Approved | None) -> list[tuple[str, str]]:
    """Of an instance that came from an earlier release, only its entry can tell."""
    assessment = approved.steps[-1].assessment if approved else None
    if assessment and any(result != "missing" for result in assessment.gates.values()):
        faults = [fault for fault in assessment.faults if fault.check not in NOT_ABOUT_THE_INSTANCE]
        return sorted({(fault.severity, fault.check) for fault in faults})
    passed_over = set(entry.overrode) - NOT_ABOUT_THE_INSTANCE - {"incomplete", "disputed", "rejected", "retired"}
    return [("warning", check) for check in sorted(passed_over)]


def written_by(origin: Origin, revisions: Iterable[tuple[Draft, str]]) -> dict[str, Writer]:
    """Who wrote each part, from the text and the author of every revision."""

    def kind_of(author: str) -> Writer:
        if author == "import":
            return "imported"
        return "model" if author == origin.drafter or author.startswith(_MODEL_PREFIXES) else "person"

    given: list[tuple[Draft, Writer]] = [(origin.given, "person")] if origin.given else []
    found = writers([*given, *((content, kind_of(author)) for content, author in revisions)])
    if origin.given and "history" in found and any(turn.role != "user" for turn in origin.given.history):
        found["history"] = "both"
    return found


_NO_HISTORY = Entry(id="", sha256="", origin="imported")


def _precursor(
    source: Source, relation: Literal["example", "localized_from", "hardened_from"], places: Mapping[str, Place]
) -> Precursor:
    place = places.get(source.id)
    public_id = place.instance_id if place and not place.private else None
    # A licence may have been recorded only after the drafting.
    return Precursor(id=public_id, relation=relation, license=(place and place.license) or source.license)


def _sorted(*groups: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({name for group in groups for name in group}))
