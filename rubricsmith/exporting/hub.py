"""Pushing a release to the Hugging Face Hub."""

import tempfile
from pathlib import Path

from huggingface_hub import HfApi

from rubricsmith.errors import UserError
from rubricsmith.exporting.exports import write_huggingface
from rubricsmith.files.hub import explained
from rubricsmith.releases.manifest import EMBEDDED_RELEASE, MANIFEST
from rubricsmith.releases.release import Release
from rubricsmith.releases.versions import is_version, parse_version


def upload(release: Release, repository: str, *, public: bool = False) -> tuple[str, bool]:
    """Returns the data set's address and whether it is private. An existing one keeps its visibility."""
    if release.manifest.split == "private":
        raise UserError("A private split is never uploaded.", hint="Push the public release.")
    if repository.count("/") != 1:
        raise UserError(f"{repository!r} does not name a data set.", hint="Write it as OWNER/NAME.")
    api = HfApi()
    with explained(repository), tempfile.TemporaryDirectory() as scratch:
        write_huggingface(Path(scratch), release)
        url = api.create_repo(repository, repo_type="dataset", private=not public, exist_ok=True)
        is_private = bool(api.dataset_info(repository).private)
        if not is_private and not public:
            raise UserError(f"{repository} is public already.", hint="Add --public, or name another data set.")
        tags = {tag.name for tag in api.list_repo_refs(repository, repo_type="dataset").tags}
        if release.version in tags:
            _refuse_a_namesake(api, repository, release)
        # `main` is what everyone loads, so it stays at the newest release.
        branch = "main"
        if any(is_version(tag) and parse_version(tag) > parse_version(release.version) for tag in tags):
            branch = f"release-{release.version}"
            api.create_branch(repository, branch=branch, repo_type="dataset", exist_ok=True)
        message = f"Release {release.version}"
        commit = api.upload_folder(
            repo_id=repository, repo_type="dataset", folder_path=scratch, commit_message=message, revision=branch
        )
        api.create_tag(repository, tag=release.version, revision=commit.oid, repo_type="dataset", exist_ok=True)
    return str(url), is_private


def _refuse_a_namesake(api: HfApi, repository: str, release: Release) -> None:
    """The same release may be pushed again, to bring its errata up to date. Another of that version may not."""
    with tempfile.TemporaryDirectory() as folder:
        name = f"{EMBEDDED_RELEASE}/{MANIFEST}"
        api.hf_hub_download(repository, name, repo_type="dataset", revision=release.version, local_dir=folder)
        if Release(Path(folder) / EMBEDDED_RELEASE).sha256 != release.sha256:
            raise UserError(f"{repository} has another release {release.version}.", hint="Release a higher version.")
