"""Writing a release in another tool's format."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from rubricsmith.errors import UserError
from rubricsmith.formats import harnesses
from rubricsmith.formats.parquet import write_parquet
from rubricsmith.formats.sources import EMBEDDED_RELEASE
from rubricsmith.formats.spreadsheets import write_csv
from rubricsmith.releases.documents import hub_card
from rubricsmith.releases.manifest import (
    BIGGEN_FIELDS,
    CARD,
    CHECKSUMS,
    FILE_DESCRIPTIONS,
    MANIFEST,
    PRIVATE_CREDIT,
    instance_fields,
    json_document,
    json_line,
)
from rubricsmith.releases.release import Release

if TYPE_CHECKING:
    from rubricsmith.workspace import Workspace

Format = Literal["jsonl", "csv", "biggen", "huggingface", "inspect", "lm-eval", "promptfoo"]

_PARQUET = "data/test.parquet"
_STAMP = "export.json"


def export(workspace: "Workspace", release: Release, format: Format, out: Path) -> None:
    """`jsonl`, `csv` and `biggen` replace the file `out`; the others fill the folder `out`."""
    out = out.expanduser().resolve()
    is_file = format in ("jsonl", "csv", "biggen")
    stamp = {"format": format, "split": release.manifest.split, "name": release.manifest.benchmark.name}
    workspace.check_output_path(out)
    if out.exists() and not (out.is_file() if is_file else out.is_dir()):
        wanted = "file" if is_file else "folder"
        raise UserError(f"A {format} export is a {wanted}, and {out} is not.", hint=f"Give --out the {wanted}'s name.")
    if not is_file and out.exists() and any(out.iterdir()) and not stamp.items() <= _stamp_in(out).items():
        raise UserError(f"{out} holds files that are not from such an export.", hint="Give --out a new folder.")

    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".export-") as scratch:
        staged = Path(scratch) / "export"
        match format:
            case "jsonl":
                with staged.open("w", encoding="utf-8", newline="\n") as file:
                    file.writelines(map(json_line, _rows(release)))
            case "csv":
                write_csv(staged, _rows(release))
            case "biggen":
                _write_biggen(staged, release)
            case "huggingface":
                write_huggingface(staged, release)
            case _:
                harnesses.write(staged, format, release, workspace.prompts)
        if is_file:
            staged.replace(out)
            return
        stamp |= {"version": release.version, "sha256": release.sha256}
        (staged / _STAMP).write_text(json_document(stamp), encoding="utf-8", newline="\n")
        if out.exists():
            shutil.copytree(staged, out, dirs_exist_ok=True)
        else:
            staged.rename(out)


def write_huggingface(folder: Path, release: Release) -> None:
    """A data set repository, with the release itself inside so that anyone can verify or import it."""
    (folder / _PARQUET).parent.mkdir(parents=True)
    write_parquet(folder / _PARQUET, _rows(release))
    (folder / CARD).write_text(hub_card(release, _PARQUET, EMBEDDED_RELEASE), encoding="utf-8", newline="\n")
    (folder / EMBEDDED_RELEASE).mkdir()
    for name in (*FILE_DESCRIPTIONS, MANIFEST, CHECKSUMS):
        shutil.copyfile(release.path / name, folder / EMBEDDED_RELEASE / name)


def _rows(release: Release) -> Iterator[dict[str, Any]]:
    about = release.manifest.benchmark
    for instance, entry in release.items():
        source = entry.source or about.name
        if release.manifest.split == "private":
            source = source.removesuffix(PRIVATE_CREDIT) + PRIVATE_CREDIT
        credit = {"source": source, "license": entry.license_under(about.license)}
        yield instance_fields(instance) | credit | {"canary": about.canary}


def _write_biggen(path: Path, release: Release) -> None:
    # Plain ASCII, because BiGGen's scripts open it in the system's encoding.
    with path.open("w", encoding="ascii", newline="\n") as file:
        file.write("{")
        names = (*BIGGEN_FIELDS, "source") if release.manifest.split == "private" else BIGGEN_FIELDS
        for number, fields in enumerate(_rows(release)):
            member = json.dumps({fields["id"]: {name: fields[name] for name in names}}, indent=4)
            file.write("," * bool(number) + member[1:-2])
        file.write("\n}\n")


def _stamp_in(folder: Path) -> dict[str, object]:
    try:
        return dict(json.loads((folder / _STAMP).read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}
