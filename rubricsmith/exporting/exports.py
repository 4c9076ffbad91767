"""Writing a release in another tool's format."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from rubricsmith.exporting import harnesses
from rubricsmith.files.outputs import Output
from rubricsmith.files.parquet import write_parquet
from rubricsmith.files.spreadsheets import write_csv
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.releases.documents import hub_card
from rubricsmith.releases.manifest import (
    BIGGEN_FIELDS,
    CARD,
    CHECKSUMS,
    EMBEDDED_RELEASE,
    FILE_DESCRIPTIONS,
    MANIFEST,
    PRIVATE_CREDIT,
    instance_fields,
    json_document,
    json_line,
)
from rubricsmith.releases.release import Release

Format = Literal["jsonl", "csv", "biggen", "huggingface", "inspect", "lm-eval", "promptfoo"]

_PARQUET = "data/test.parquet"
_STAMP = "export.json"


def export(
    release: Release, format: Format, out: Path, *, root: Path, prompts: PromptLibrary, overwrite: bool = False
) -> None:
    """`jsonl`, `csv` and `biggen` write the file `out`; the others fill the folder `out`. `root` is the workspace."""
    split, is_folder = release.manifest.split, format not in ("jsonl", "csv", "biggen")
    kind = f"a {split} {format} export"
    with Output(root, out, kind, split == "private", is_folder, overwrite).writing() as staged:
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
                harnesses.write(staged, format, release, prompts)
        if is_folder:
            stamp = {"format": format, "split": split, "name": release.manifest.benchmark.name}
            stamp |= {"version": release.version, "sha256": release.sha256}
            (staged / _STAMP).write_text(json_document(stamp), encoding="utf-8", newline="\n")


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
