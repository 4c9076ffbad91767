"""Downloading the files of a Hugging Face data set that the `datasets` library would load."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from fsspec.utils import glob_translate
from huggingface_hub import DatasetInfo, HfApi

from rubricsmith.domain.licenses import parse_license
from rubricsmith.errors import UserError
from rubricsmith.files.hub import explained
from rubricsmith.files.opening import check_size, extension
from rubricsmith.importing.sources import DATA_EXTENSIONS
from rubricsmith.releases.manifest import EMBEDDED_RELEASE, MANIFEST

_ADDRESS = re.compile(r"hf:(?://datasets/)?(?P<repository>[^/@]+/[^/@]+)(?:@(?P<revision>[^/]+))?(?:/(?P<path>.+))?")
_NOT_DATA = {
    "config.json",
    "dataset_info.json",
    "dataset_infos.json",
    "dataset_dict.json",
    "state.json",
    "croissant.json",
}
_SPLITS = ("train", "training", "validation", "valid", "dev", "val", "test", "testing", "eval", "evaluation")
_GAP = "[-._ 0-9]"
# Where the card names no files, the first of these groups that matches any decides.
_USUAL_LAYOUTS = (
    [f"data/*-{'[0-9]' * 5}-of-{'[0-9]' * 5}*.*"],
    [f"**/{before}{split}{after}/**" for split in _SPLITS for before in ("", f"*{_GAP}") for after in ("", f"{_GAP}*")],
    [f"**/{before}{split}{_GAP}*" for split in _SPLITS for before in ("", f"*{_GAP}")],
    ["**"],
)


class Download(NamedTuple):
    paths: dict[Path, str]
    """What to read, each with its address on the Hub."""
    source: str
    """The address of the exact commit."""
    license: str | None


def download(address: str, folder: Path) -> Download:
    """Fetches `hf:OWNER/NAME[@REVISION][/PATH]`."""
    if not (parts := _ADDRESS.fullmatch(address.rstrip("/"))):
        raise UserError(f"{address!r} does not name a data set.", hint="Write it as hf:OWNER/NAME[@REVISION][/PATH].")
    repository, api = parts["repository"], HfApi()
    with explained(repository):
        info = api.dataset_info(repository, revision=parts["revision"], files_metadata=True)
        sizes = {file.rfilename: file.size or 0 for file in info.siblings or ()}
        is_release = not parts["path"] and f"{EMBEDDED_RELEASE}/{MANIFEST}" in sizes
        if is_release:
            names = [name for name in sizes if name.startswith(f"{EMBEDDED_RELEASE}/")]
        else:
            names = _data_files(info, sorted(sizes), parts["path"])
        check_size(Path(address), sum(sizes[name] for name in names))
        for name in names:
            api.hf_hub_download(repository, name, repo_type="dataset", revision=info.sha, local_dir=folder)
    paths = {folder / name: f"hf:{repository}/{name}" for name in ([EMBEDDED_RELEASE] if is_release else names)}
    return Download(paths, f"hf:{repository}@{info.sha}", _license(info))


def _default_configuration(info: DatasetInfo) -> dict[str, Any]:
    configs = (info.card_data.get("configs") if info.card_data else None) or []
    chosen = [
        config for config in configs if config.get("default") or config.get("config_name") == "default"
    ] or configs
    if len(chosen) > 1:
        names = ", ".join(str(config.get("config_name")) for config in chosen)
        raise UserError(f"{info.id} has several configurations: {names}.", hint=f"Name files: hf:{info.id}/PATH.")
    return chosen[0] if chosen else {}


def _paths(data_files: Any) -> Iterator[str]:
    if isinstance(data_files, list):
        for item in data_files:
            yield from _paths(item)
    elif isinstance(data_files, dict):
        yield from _paths(data_files.get("path", []))
    else:
        yield str(data_files)


def _data_files(info: DatasetInfo, names: list[str], path: str | None) -> list[str]:
    data = [name for name in names if extension(Path(name)) in DATA_EXTENSIONS]
    configuration = {} if path else _default_configuration(info)
    folder = PurePosixPath(configuration.get("data_dir") or "")
    stated = [path, f"{path}/**"] if path else list(_paths(configuration.get("data_files") or []))
    for patterns in [stated] if stated else _USUAL_LAYOUTS:
        wanted = [str(folder / pattern) for pattern in patterns]
        if found := [name for name in data if name == path or any(_matches(name, pattern) for pattern in wanted)]:
            return found
    hint = f"Name one as hf:{info.id}/PATH: {', '.join(data[:10])}." if data else "Check that it is the right one."
    raise UserError(f"{info.id} has no data file{f' at {path or stated[0]}' if stated else ''}.", hint=hint)


def _matches(name: str, pattern: str) -> bool:
    """`*` stops at a slash and `**` does not. Hidden and metadata files match only a pattern that asks for them."""
    file, wanted = PurePosixPath(name), PurePosixPath(pattern)
    if file.name in _NOT_DATA and file.name != wanted.name:
        return False
    for prefix, have, asked in ((".", file.parts, wanted.parts), ("__", file.parts[:-1], wanted.parts[:-1])):
        if sum(part.startswith(prefix) for part in have) != sum(part.startswith(prefix) for part in asked):
            return False
    try:
        return bool(re.match(glob_translate(re.sub(r"\*\*(?=[^/])", "**/*", pattern)), name))
    except ValueError as error:
        raise UserError(f"{pattern!r} is not a valid pattern.", hint="Put a slash before **.") from error


def _license(info: DatasetInfo) -> str | None:
    card = vars(info.card_data) if info.card_data else {}
    stated = card.get("license") or []
    found = []
    for id in stated if isinstance(stated, list) else [stated]:
        name = str(card.get("license_name") or "unknown") if id == "other" else str(id)
        try:
            found.append(parse_license(name))
        except ValueError:
            # The Hub lists licences that SPDX does not, and families such as `gpl` without a version.
            own = f"{name.upper()}-unversioned" if name in ("gpl", "lgpl", "gfdl") else name
            found += [] if name == "unknown" else [f"LicenseRef-{re.sub('[^A-Za-z0-9.]+', '-', own)}"]
    return " AND ".join(found) or None
