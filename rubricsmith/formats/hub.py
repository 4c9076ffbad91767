"""Data sets on the Hugging Face Hub. The token and the address are those of `huggingface_hub`'s own settings."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from huggingface_hub import DatasetInfo, HfApi
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError, RevisionNotFoundError
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from rubricsmith.errors import UserError
from rubricsmith.formats.exports import write_huggingface
from rubricsmith.formats.files import check_size, extension
from rubricsmith.formats.sources import DATA_EXTENSIONS, EMBEDDED_RELEASE
from rubricsmith.releases.licenses import parse_license
from rubricsmith.releases.manifest import MANIFEST
from rubricsmith.releases.release import Release

_ADDRESS = re.compile(r"hf:(?://datasets/)?(?P<repository>[^/@]+/[^/@]+)(?:@(?P<revision>[^/]+))?(?:/(?P<path>.+))?")
_NOT_DATA = {"dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json", "croissant.json"}


class HubError(UserError):
    exit_code = 1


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
    with _explained(repository):
        info = api.dataset_info(repository, revision=parts["revision"], files_metadata=True)
        sizes = {file.rfilename: file.size or 0 for file in info.siblings or ()}
        is_release = not parts["path"] and f"{EMBEDDED_RELEASE}/{MANIFEST}" in sizes
        if is_release:
            names = [name for name in sizes if name.startswith(f"{EMBEDDED_RELEASE}/")]
        else:
            names = _data_files(repository, sorted(sizes), [parts["path"]] if parts["path"] else _patterns(info))
        check_size(Path(address), sum(sizes[name] for name in names))
        for name in names:
            api.hf_hub_download(repository, name, repo_type="dataset", revision=info.sha, local_dir=folder)
    paths = {folder / name: f"hf:{repository}/{name}" for name in ([EMBEDDED_RELEASE] if is_release else names)}
    return Download(paths, f"hf:{repository}@{info.sha}", _license(info))


def upload(release: Release, repository: str, *, public: bool = False) -> tuple[str, bool]:
    """Returns the data set's address and whether it is private. An existing one keeps its visibility."""
    if release.manifest.split == "private":
        raise UserError("A private split is never uploaded.", hint="Push the public release.")
    if repository.count("/") != 1:
        raise UserError(f"{repository!r} does not name a data set.", hint="Write it as OWNER/NAME.")
    api = HfApi()
    with _explained(repository), tempfile.TemporaryDirectory() as scratch:
        write_huggingface(Path(scratch), release)
        url = api.create_repo(repository, repo_type="dataset", private=not public, exist_ok=True)
        is_private = bool(api.dataset_info(repository).private)
        if not is_private and not public:
            raise UserError(f"{repository} is public already.", hint="Add --public, or name another data set.")
        _refuse_a_namesake(api, repository, release)
        message = f"Release {release.version}"
        commit = api.upload_folder(repo_id=repository, repo_type="dataset", folder_path=scratch, commit_message=message)
        api.create_tag(repository, tag=release.version, revision=commit.oid, repo_type="dataset", exist_ok=True)
    return str(url), is_private


def _refuse_a_namesake(api: HfApi, repository: str, release: Release) -> None:
    """The same release may be pushed again, to bring its errata up to date. Another of that version may not."""
    if release.version not in {tag.name for tag in api.list_repo_refs(repository, repo_type="dataset").tags}:
        return
    with tempfile.TemporaryDirectory() as folder:
        name = f"{EMBEDDED_RELEASE}/{MANIFEST}"
        api.hf_hub_download(repository, name, repo_type="dataset", revision=release.version, local_dir=folder)
        if Release(Path(folder) / EMBEDDED_RELEASE).sha256 != release.sha256:
            raise UserError(f"{repository} has another release {release.version}.", hint="Release a higher version.")


def _patterns(info: DatasetInfo) -> list[str]:
    """Where the card says that the default configuration's files are."""
    configs = (info.card_data.get("configs") if info.card_data else None) or []
    chosen = [
        config for config in configs if config.get("default") or config.get("config_name") == "default"
    ] or configs
    if len(chosen) > 1:
        names = ", ".join(str(config.get("config_name")) for config in chosen)
        raise UserError(f"{info.id} has several configurations: {names}.", hint=f"Name files: hf:{info.id}/PATH.")
    return list(_paths(chosen[0].get("data_files") or chosen[0].get("data_dir") or "*")) if chosen else ["*"]


def _paths(data_files: Any) -> Iterator[str]:
    if isinstance(data_files, list):
        for item in data_files:
            yield from _paths(item)
    elif isinstance(data_files, dict):
        yield from _paths(data_files.get("path", []))
    else:
        yield str(data_files)


def _data_files(repository: str, names: list[str], patterns: list[str]) -> list[str]:
    data = [
        name for name in names if extension(Path(name)) in DATA_EXTENSIONS and PurePosixPath(name).name not in _NOT_DATA
    ]
    if found := [name for name in data if any(fnmatch(name, p) or name.startswith(f"{p}/") for p in patterns)]:
        return found
    hint = f"Name one as hf:{repository}/PATH: {', '.join(data[:10])}." if data else "Check that it is the right one."
    raise UserError(f"{repository} has no data file at {', '.join(patterns)}.", hint=hint)


def _license(info: DatasetInfo) -> str | None:
    stated = info.card_data.get("license") if info.card_data else None
    with suppress(ValueError):  # The Hub also allows `other` and `unknown`.
        return parse_license(" AND ".join(stated) if isinstance(stated, list) else str(stated))
    return None


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    log_in = "Check the name, and log in with `hf auth login` or HF_TOKEN."
    try:
        yield
    except HFValidationError as error:
        raise UserError(f"{repository!r} is not a name that the Hub allows.", hint="Write it as OWNER/NAME.") from error
    except RevisionNotFoundError as error:
        raise UserError(f"{repository} has no such revision.", hint="Check what follows the @.") from error
    except RepositoryNotFoundError as error:
        raise UserError(f"The Hub has no data set {repository} that you may use.", hint=log_in) from error
    except (httpx.HTTPError, ConnectionError, RuntimeError) as error:
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403):
            raise UserError(f"The Hub refused access to {repository}.", hint=log_in) from error
        cause = str(error).strip().partition("\n")[0]
        raise HubError(f"The Hub could not be reached or failed: {cause}", hint="Try again later.") from error
