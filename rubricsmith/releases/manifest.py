"""The release format. What is written under one format version must stay readable for ever."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from rubricsmith.domain.authorship import Writer
from rubricsmith.domain.instances import Instance
from rubricsmith.domain.records import Record, explain
from rubricsmith.errors import UserError

FORMAT_VERSION = 2
"""A release is written in the oldest format that can hold it. Format 2 has `LATER_FIELDS` and more entry keys."""

INSTANCES = "instances.jsonl"
ENTRIES = "manifest-entries.jsonl"
MANIFEST = "manifest.json"
CHECKSUMS = "SHA256SUMS"
CHANGELOG = "CHANGELOG.md"
CARD = "README.md"
CROISSANT = "croissant.json"
GIT_ATTRIBUTES = ".gitattributes"

FILE_DESCRIPTIONS = {
    INSTANCES: "The instances, one JSON object a line, ordered by capability, task and index.",
    ENTRIES: "Line for line, each instance's SHA-256, origin, models, prompt hashes, reviewers and gate results.",
    CHANGELOG: "What changed in this version and in those before it.",
    CARD: "The data set card.",
    CROISSANT: "Croissant 1.0 metadata.",
    GIT_ATTRIBUTES: "Keeps git from converting line ends in this folder.",
}

PRIVATE_CREDIT = " (private split)"
"""Ends the `source` of each row in a private export, by which any workspace that imports it keeps it private."""

BIGGEN_FIELDS = (
    "id",
    "capability",
    "task",
    "instance_idx",
    "system_prompt",
    "input",
    "reference_answer",
    "score_rubric",
)

LATER_FIELDS = {
    "history": "The turns before the input, as messages with a role and content.",
    "follow_ups": "Later user turns, each sent after the model's own answer, with their reference answers.",
    "tools": "The functions that the model may call. They are never run.",
    "verifiers": "Checks by code on the answer to the last turn.",
    "scoring": "What gives the score: the rubric, the checklist or the verifiers. Left out, it is the rubric.",
    "source_id": "The instance that this one was localized or hardened from.",
    "localization": "`translate` if it is parallel to its source, `adapt` if names, places or customs were changed.",
    "source_hash": "A hash of the source's text when it was localized.",
    "tags": "The authors' labels.",
    "metadata": "Whatever else the authors recorded. No model or judge is shown it.",
}
"""Each is absent from a line that does not use it."""

# JSON allows these raw, but many readers take them for the end of a line.
_LINE_SEPARATORS = "\x85\u2028\u2029"


class DamagedRelease(UserError):
    exit_code = 1

    def __init__(self, message: str, *, hint: str = "Put the release back from git or from a backup.") -> None:
        super().__init__(message, hint=hint)


class Precursor(Record):
    """An instance that a drafter was shown."""

    id: str | None
    """None if it has no public id."""
    relation: Literal["example", "localized_from", "hardened_from"]
    license: str | None


_FORMAT_1_ENTRY = {
    *("id", "sha256", "origin", "source", "license", "precursors"),
    *("models", "prompts", "editors", "reviewers", "gates", "overrode"),
}


class Entry(Record):
    """What the manifest says of one instance."""

    id: str
    sha256: str
    origin: Literal["drafted", "localized", "imported"]
    source: str | None = None
    license: str | None = None
    precursors: tuple[Precursor, ...] = ()
    models: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Identities by role: `drafters`, `critics`, `panel`, `judges` and `targets`."""
    prompts: dict[str, str] = Field(default_factory=dict)
    written_by: dict[str, Writer] = Field(default_factory=dict, exclude_if=lambda parts: not parts)
    """For each part of an instance that a model completed."""
    editors: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()
    approved: Literal["one_by_one", "in_bulk"] | None = Field(default=None, exclude_if=lambda way: not way)
    """In bulk if no reviewer approved it on its own. None if nobody did, or it was not recorded how."""
    gates: dict[str, str] = Field(default_factory=dict)
    overrode: tuple[str, ...] = ()
    """The checks that its approval passed over."""

    @property
    def has_later_keys(self) -> bool:
        return any(value for name, value in vars(self).items() if name not in _FORMAT_1_ENTRY)

    def license_under(self, benchmark_license: str | None) -> str | None:
        """An import keeps its source's licence, even an unknown one; the rest have the benchmark's."""
        return self.license if self.origin == "imported" else self.license or benchmark_license


class About(Record):
    """The benchmark's own words, as they stood in the config."""

    name: str
    description: str
    license: str | None
    authors: tuple[str, ...]
    url: str | None
    citation: str
    funding: str
    access: str
    canary: str


class FileRecord(Record):
    sha256: str
    description: str


class Parent(Record):
    version: str
    sha256: str
    """Of its `manifest.json`."""


class TaskRecord(Record):
    capability: str
    task: str
    instances: int
    highest_index: int
    """The highest that the task has ever given out, whether or not that instance is in this release."""


class Manifest(Record):
    format: Literal["rubricsmith-release"]
    format_version: int
    version: str
    split: Literal["public", "private"]
    benchmark: About
    note: str
    parent: Parent | None
    private_sha256: str | None
    """Of the private split's `manifest.json`, if this release has one."""
    instances: int
    tasks: tuple[TaskRecord, ...]
    warnings: tuple[str, ...]
    files: dict[str, FileRecord]


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        fields = json.loads(path.read_bytes())
        stated = fields.get("format_version") if isinstance(fields, dict) else None
        # Checked first, because nothing else about a newer format can be assumed.
        if isinstance(stated, int) and stated > FORMAT_VERSION:
            raise UserError(
                f"{folder} is in release format {stated}, newer than this rubricsmith reads ({FORMAT_VERSION}).",
                hint="Upgrade rubricsmith to open it.",
            )
        return Manifest.model_validate(fields)
    except ValidationError as error:
        raise DamagedRelease(f"{path} is not a release manifest: {explain(error)}") from error
    except (OSError, ValueError, RecursionError) as error:
        raise DamagedRelease(f"{path} is missing or is not valid JSON.") from error


def instance_fields(instance: Instance) -> dict[str, Any]:
    """Format 1's fields in its order, and then the later ones that this instance uses."""
    fields = instance.model_dump(mode="json")
    return {name: fields[name] for name in (*BIGGEN_FIELDS, "language", "checklist") if name in fields} | fields


def instance_sha256(instance: Instance) -> str:
    canonical = json.dumps(instance_fields(instance), sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def json_line(fields: dict[str, Any]) -> str:
    line = json.dumps(fields, ensure_ascii=False)
    for separator in _LINE_SEPARATORS:
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"


def json_document(fields: dict[str, Any]) -> str:
    return json.dumps(fields, ensure_ascii=False, indent=2) + "\n"


def file_sha256(path: Path) -> str:
    """No release is written with a carriage return, so CRLF is a checkout's doing and counts as LF."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20) + file.readline():
            digest.update(block.replace(b"\r\n", b"\n") if b"\r" in block else block)
    return digest.hexdigest()


def checksums(hashes: dict[str, str]) -> str:
    """In the form that `sha256sum --check` reads."""
    return "".join(f"{sha256}  {name}\n" for name, sha256 in sorted(hashes.items()))


EMBEDDED_RELEASE = "release"
"""The folder in which a Hugging Face export holds the release that it was made from."""
