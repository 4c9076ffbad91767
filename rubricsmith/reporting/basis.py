"""Which of the stored scores a report rests on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rubricsmith.domain.candidates import Candidate
from rubricsmith.domain.records import Record, suggest
from rubricsmith.errors import UserError
from rubricsmith.evaluation.lineage import originals
from rubricsmith.evaluation.settings import PROTOCOLS, ProtocolName
from rubricsmith.releases.collection import Releases
from rubricsmith.releases.release import Release
from rubricsmith.reporting.grid import Grid
from rubricsmith.stats.matrices import number_or_none
from rubricsmith.stats.means import estimate_means
from rubricsmith.store.scores import StoredScore

NO_RELEASE = "none"


class SetAside(Record):
    """A model that was scored only under another judging set-up. Its mean compares with no other."""

    model: str
    judges: list[str]
    mean: float | None
    n: int


@dataclass(frozen=True)
class Basis:
    release: Release | None
    protocol: ProtocolName
    grid: Grid
    set_aside: list[SetAside]
    previous: tuple[Release, list[StoredScore]] | None
    warnings: list[str]


def choose_basis(
    collection: Releases,
    stored: Sequence[StoredScore],
    candidates: Sequence[Candidate],
    *,
    version: str | None,
    private: bool,
    protocol: ProtocolName | None,
    jury: Collection[str],
) -> Basis:
    release, warnings = _choose_release(collection, {score.release for score in stored}, version, private)
    own = [score for score in stored if score.release == label_of(release)]
    used = [name for name in PROTOCOLS if any(score.protocol == name for score in own)]
    chosen: ProtocolName = protocol or next((name for name in used if name == own[-1].protocol), "default")
    warnings += [f"Scores under the {name} protocol are left out; see --protocol." for name in used if name != chosen]

    own = [score for score in own if score.protocol == chosen]
    judges = {score.judge for score in own if not score.by_verifiers}
    for judge in jury:
        if judge not in judges:
            raise UserError(f"{judge!r} gave none of these scores.", hint=suggest(judge, judges))
    by_capability = PROTOCOLS[chosen].mean_of_capabilities
    grid = Grid(own, originals(release, candidates), by_capability=by_capability, jury=jury)
    if not jury and (absent := sorted(judges - set(grid.jury))):
        warnings.append(f"Left out of the jury for not having scored every model: {', '.join(absent)}. See --judge.")
    counted = {(score.model, score.content_hash) for score in grid.stored}
    if unlike := sorted({score.model for score in own if (score.model, score.content_hash) not in counted}):
        warnings.append(
            f"Scores from different judges, judge settings or judge prompts are not compared: {', '.join(unlike)}. "
            "Evaluate those models again to rank them; stored replies are not paid for twice."
        )
    set_aside = [
        _set_aside(Grid([score for score in own if score.model == model], {}, by_capability=by_capability))
        for model in unlike
        if model not in grid.models
    ]
    parent = _previous(collection, release, private) if release else None
    earlier = [score for score in stored if parent and (score.release, score.protocol) == (label_of(parent), chosen)]
    return Basis(release, chosen, grid, set_aside, (parent, earlier) if parent else None, warnings)


def _set_aside(alone: Grid) -> SetAside:
    mean = number_or_none(estimate_means(alone.scores, alone.groups).value[0])
    return SetAside(model=alone.models[0], judges=alone.jury, mean=mean, n=alone.count_scored())


def _choose_release(
    collection: Releases, scored: set[str], version: str | None, private: bool
) -> tuple[Release | None, list[str]]:
    """Unless one is named, the latest that has scores."""
    if version == NO_RELEASE:
        return None, []
    if version or private:
        return collection.get(version, private=private), []
    releases = collection.list()
    evaluated = [release for release in releases if release.version in scored]
    if not evaluated:
        return (releases[-1] if releases and "" not in scored else None), []
    chosen, latest = evaluated[-1], releases[-1]
    warnings = [] if chosen is latest else [f"The latest release, {latest.version}, has not been evaluated."]
    if "" in scored:
        warnings.append(f"Scores of responses outside any release are left out; see --release {NO_RELEASE}.")
    return chosen, warnings


def _previous(collection: Releases, release: Release, private: bool) -> Release | None:
    parent = collection.get(release.version).manifest.parent
    try:
        return collection.get(parent.version, private=private) if parent else None
    except UserError:
        # A clone may hold a release without its parent, and a parent may have no private split.
        return None


def label_of(release: Release | None) -> str:
    return release.version + "+private" * (release.manifest.split == "private") if release else ""
