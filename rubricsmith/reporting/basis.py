"""Which of the stored scores a report rests on."""

from collections.abc import Collection
from dataclasses import dataclass

from rubricsmith.errors import UserError
from rubricsmith.evaluation.protocols import PROTOCOLS
from rubricsmith.evaluation.settings import ProtocolName
from rubricsmith.records import suggest
from rubricsmith.releases.release import Release
from rubricsmith.releases.shelf import Releases
from rubricsmith.reporting.grid import Grid
from rubricsmith.store import scores
from rubricsmith.workspace import Workspace

NO_RELEASE = "none"


@dataclass(frozen=True)
class Basis:
    release: Release | None
    protocol: ProtocolName
    grid: Grid
    previous: tuple[Release, Grid] | None
    warnings: list[str]


def choose_basis(
    workspace: Workspace, version: str | None, private: bool, protocol: ProtocolName | None, jury: Collection[str]
) -> Basis:
    stored = workspace.database.read(scores.listing)
    release, warnings = _choose_release(workspace.releases, {score.release for score in stored}, version, private)
    own = [score for score in stored if score.release == label_of(release)]
    used = [name for name in PROTOCOLS if any(score.protocol == name for score in own)]
    chosen: ProtocolName = protocol or next((name for name in used if name == own[-1].protocol), "default")
    warnings += [f"Scores under the {name} protocol are left out; see --protocol." for name in used if name != chosen]

    def grid_of(graded: Release | None) -> Grid:
        key = label_of(graded), chosen
        within = [score for score in stored if (score.release, score.protocol) == key]
        return Grid(within, by_capability=PROTOCOLS[chosen].mean_of_capabilities, jury=jury)

    grid = grid_of(release)
    for judge in jury:
        if judge not in grid.judges:
            raise UserError(f"{judge!r} gave none of these scores.", hint=suggest(judge, grid.judges))
    if not jury and (absent := [judge for judge in grid.judges if judge not in grid.jury]):
        warnings.append(f"Left out of the jury for not having scored every model: {', '.join(absent)}. See --judge.")
    previous = _previous(workspace.releases, release, private) if release else None
    return Basis(release, chosen, grid, (previous, grid_of(previous)) if previous else None, warnings)


def _choose_release(
    shelf: Releases, scored: set[str], version: str | None, private: bool
) -> tuple[Release | None, list[str]]:
    """Unless one is named, the latest that has scores."""
    if version == NO_RELEASE:
        return None, []
    if version or private:
        return shelf.get(version, private=private), []
    releases = shelf.list()
    evaluated = [release for release in releases if release.version in scored]
    if not evaluated:
        return (releases[-1] if releases and "" not in scored else None), []
    chosen, latest = evaluated[-1], releases[-1]
    warnings = [] if chosen is latest else [f"The latest release, {latest.version}, has not been evaluated."]
    if "" in scored:
        warnings.append(f"Scores of responses outside any release are left out; see --release {NO_RELEASE}.")
    return chosen, warnings


def _previous(shelf: Releases, release: Release, private: bool) -> Release | None:
    parent = shelf.get(release.version).manifest.parent
    try:
        return shelf.get(parent.version, private=private) if parent else None
    except UserError:
        # A clone may hold a release without its parent, and a parent may have no private split.
        return None


def label_of(release: Release | None) -> str:
    return release.version + "+private" * (release.manifest.split == "private") if release else ""
