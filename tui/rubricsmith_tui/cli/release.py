"""`rubricsmith release`."""

from dataclasses import asdict
from typing import Annotated

from cyclopts import App, Parameter
from rich.table import Table

from rubricsmith.domain import counted
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.release_diff import diff_view
from rubricsmith_tui.text import plain

command = App(name="release", help="Create, compare, verify and publish releases.")


@command.command(sort_key=0)
def create(
    version: str | None = None,
    /,
    *,
    parent: Annotated[str | None, Parameter(name="--from")] = None,
    only: Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)] = (),
    note: Annotated[str, Parameter(show_default=False)] = "",
    dry_run: bool = False,
) -> None:
    """Freeze the approved instances as a new release.

    Args:
        version: Left out, it follows from what changed.
        parent: The release to which --only applies, if not the latest.
        only: Ship the changes to these instances and nothing else that was approved since.
        note: A few words for the changelog.
        dry_run: Show its version, card, changelog and warnings, and release nothing.
    """
    workspace = context.open_workspace()
    workspace.apply_settings()
    releases = workspace.releases
    made = releases.make(version, parent=parent, only=only, note=note, dry_run=dry_run)
    path, held = releases.folder / made.version, f"{made.version} with {counted(made.instances, 'instance')}"
    value = {name: found for name, found in asdict(made).items() if dry_run or name not in ("changelog", "card")}
    if dry_run:
        outcome = f"This would release {held}" + f", and hold back {made.private:,} more" * bool(made.private)
        card = made.card.partition("\n---\n\n")[2]
        context.emit(
            value | {"path": str(path)}, f"{card}\n# Changelog\n\n{made.changelog}\n{outcome}. Nothing was written."
        )
    else:
        hidden = f" {made.private:,} more are in {releases.private_folder}, which git ignores." * bool(made.private)
        context.emit(value | {"path": str(path)}, f"Released {held} in {path}.{hidden}")
    for warning in made.warnings:
        context.warn(warning)


@command.command(name="list", sort_key=1)
def list_() -> None:
    """List the releases, oldest first."""
    rows = [
        {
            "version": release.version,
            "parent": release.manifest.parent and release.manifest.parent.version,
            "instances": release.manifest.instances,
            "errata": len(release.errata()),
            "sha256": release.sha256,
        }
        for release in context.open_workspace().releases.list()
    ]

    def view() -> Table:
        table = Table("Version", "From", "Instances", "Errata", "SHA-256", box=None, pad_edge=False)
        for row in rows:
            table.add_row(*(plain("" if value is None else str(value)[:16]) for value in row.values()))
        return table

    context.emit(rows, view if rows else "There is no release yet. Run `rubricsmith release create`.")


@command.command(sort_key=2)
def diff(old: str, new: str | None = None, /, *, private_split: bool = False) -> None:
    """Show what changed since a release, or between two, field by field.

    Args:
        old: A version.
        new: Another version, or `latest`. By default, what the workspace would release now.
        private_split: Compare their private splits instead.
    """
    changes = context.open_workspace().releases.diff(old, new, private=private_split)
    edits = list(changes.edits())
    result = {
        "level": changes.level,
        "added": changes.added,
        "removed": changes.removed,
        "edited": [{"id": id, "fields": [asdict(change) for change in fields]} for id, fields in edits],
        "provenance": changes.provenance,
        "metadata": [asdict(change) for change in changes.metadata],
    }
    context.emit(result, lambda: diff_view(changes, edits))


@command.command(sort_key=3)
def verify(version: str = "latest", /, *, accept: bool = False) -> int:
    """Check that a release is exactly as it was made.

    Args:
        version: The release to check.
        accept: Trust this folder in place of another release of that version that was made here, as after a merge.
    """
    releases = context.open_workspace().releases
    if accept:
        releases.accept(version)
    if problems := releases.verify(version):
        listed = "".join(f"\n- {problem}" for problem in problems)
        context.emit({"intact": False, "problems": problems}, f"Release {version} is not as it was made:{listed}")
        return 1
    release = releases.get(version)
    result = {"intact": True, "problems": [], "version": release.version, "sha256": release.sha256}
    context.emit(result, f"Release {release.version} is intact. SHA-256 of its manifest: {release.sha256}")
    return 0


@command.command(sort_key=4)
def errata(version: str = "latest", /, *ids: str, note: str | None = None, private_split: bool = False) -> None:
    """List a release's known faults or, with --note, record one.

    Args:
        version: The release.
        ids: The instances at fault; with none, the note is about the whole release.
        note: What is wrong.
        private_split: List those of the private split instead.
    """
    releases = context.open_workspace().releases
    if ids or note is not None:
        private_split = releases.add_errata(version, ids, note or "").manifest.split == "private"
    release = releases.get(version, private=private_split)
    listed = release.errata()
    lines = "\n".join(map(str, listed)) or f"Release {release.version} has no errata."
    context.emit([erratum.model_dump() for erratum in listed], lines)


@command.command(sort_key=5)
def push(version: str, repository: str, /, *, public: bool = False) -> None:
    """Upload a release to the Hugging Face Hub, and tag it with its version.

    Args:
        version: The release, or `latest`.
        repository: OWNER/NAME of the data set, which is created if need be.
        public: Let everyone see it.
    """
    from rubricsmith.exporting import upload

    release = context.open_workspace().releases.verified(version)
    for warning in release.warnings():
        context.warn(warning)
    url, is_private = upload(release, repository, public=public)
    context.emit(
        {"version": release.version, "url": url, "private": is_private},
        f"Pushed {release.version} to {url}, which is {'private' if is_private else 'public'}.",
    )
