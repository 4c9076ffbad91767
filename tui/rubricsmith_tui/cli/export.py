"""`rubricsmith export`."""

from pathlib import Path

from rubricsmith.domain import counted
from rubricsmith.exporting import Format, export
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import Languages


def command(
    version: str = "latest",
    /,
    *,
    format: Format,
    out: Path,
    language: Languages = (),
    private_split: bool = False,
    overwrite: bool = False,
) -> None:
    """Write a release in another tool's format.

    Args:
        version: The release.
        format: jsonl, csv and biggen are one file each. The others are a folder, whose README says how to use it.
        out: The file or folder to write.
        private_split: Export the private split, and it alone, for your own evaluations. Git will ignore it.
        overwrite: Replace files that are not an earlier, unedited export of the same kind.
    """
    workspace = context.open_workspace()
    release = workspace.releases.verified(version, private=private_split)
    count = export(
        release, format, out, root=workspace.root, prompts=workspace.prompts, languages=language, overwrite=overwrite
    )
    warnings = release.warnings()
    for warning in warnings:
        context.warn(warning)
    context.emit(
        {"version": release.version, "format": format, "path": str(out), "instances": count, "warnings": warnings},
        f"Wrote {counted(count, 'instance')} of {release.version} to {out}.",
    )
