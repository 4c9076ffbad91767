"""Writing a release in another tool's format."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from rubricsmith.domain.arguments import parse_languages
from rubricsmith.exporting import harnesses, limits
from rubricsmith.exporting.tables import rows_of, write_csv, write_jsonl, write_parquet
from rubricsmith.files.outputs import Output
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.releases.documents import hub_card
from rubricsmith.releases.manifest import (
    BIGGEN_FIELDS,
    CARD,
    CHECKSUMS,
    EMBEDDED_RELEASE,
    FILE_DESCRIPTIONS,
    MANIFEST,
    json_document,
)
from rubricsmith.releases.release import Excerpt, Release

Format = Literal["jsonl", "csv", "biggen", "huggingface", "inspect", "lm-eval", "promptfoo"]

_PARQUET = "data/test.parquet"
_STAMP = "export.json"
_LINK = ("language", "source_id", "localization", "source_hash")


def export(
    release: Release,
    format: Format,
    out: Path,
    *,
    root: Path,
    prompts: PromptLibrary,
    languages: str | Sequence[str] = (),
    overwrite: bool = False,
) -> int:
    """`jsonl`, `csv` and `biggen` write the file `out`; the others fill the folder `out`. `root` is the workspace.

    Returns how many instances were written.
    """
    if tags := parse_languages(languages):
        release = Excerpt(release, tags)
    split, is_folder = release.manifest.split, format not in ("jsonl", "csv", "biggen")
    limits.require_fit(release, format)
    kind = f"a {split} {format} export"
    with Output(root, out, kind, split == "private", is_folder, overwrite).writing() as staged:
        match format:
            case "jsonl":
                write_jsonl(staged, lambda: rows_of(release))
            case "csv":
                write_csv(staged, release)
            case "biggen":
                _write_biggen(staged, release)
            case "huggingface":
                write_huggingface(staged, release)
            case _:
                harnesses.write(staged, format, release, prompts)
        if is_folder:
            stamp = {"format": format, "split": split, "name": release.manifest.benchmark.name}
            stamp |= {"version": release.version, "sha256": release.sha256}
            only = {"languages": release.languages} if isinstance(release, Excerpt) else {}
            (staged / _STAMP).write_text(json_document(stamp | only), encoding="utf-8", newline="\n")
    return release.manifest.instances


def write_huggingface(folder: Path, release: Release) -> None:
    """A data set repository, with the release itself inside so that anyone can verify or import it."""
    (folder / _PARQUET).parent.mkdir(parents=True)
    write_parquet(folder / _PARQUET, release)
    (folder / CARD).write_text(hub_card(release, _PARQUET, EMBEDDED_RELEASE), encoding="utf-8", newline="\n")
    if isinstance(release, Excerpt):
        return  # The release holds the other languages too.
    (folder / EMBEDDED_RELEASE).mkdir()
    for name in (*FILE_DESCRIPTIONS, MANIFEST, CHECKSUMS):
        shutil.copyfile(release.path / name, folder / EMBEDDED_RELEASE / name)


def _write_biggen(path: Path, release: Release) -> None:
    # Plain ASCII, because BiGGen's scripts open it in the system's encoding.
    with path.open("w", encoding="ascii", newline="\n") as file:
        file.write("{")
        names = (*BIGGEN_FIELDS, "source") if release.manifest.split == "private" else BIGGEN_FIELDS
        for number, fields in enumerate(rows_of(release)):
            linked = [name for name in _LINK if name in fields] if "source_id" in fields else []
            member = json.dumps({fields["id"]: {name: fields[name] for name in (*names, *linked)}}, indent=4)
            file.write("," * bool(number) + member[1:-2])
        file.write("\n}\n")
