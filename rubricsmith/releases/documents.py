"""What a release says of itself: its card, its changelog, and the counts behind them."""

import re
from collections import Counter, defaultdict
from functools import cache
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from rubricsmith.domain.instances import Instance, Rubric
from rubricsmith.domain.languages import base_language
from rubricsmith.domain.licenses import conflict
from rubricsmith.domain.phrasing import counted
from rubricsmith.files.yaml_files import dump_yaml
from rubricsmith.releases.changes import Changes
from rubricsmith.releases.manifest import CARD, CHANGELOG, FILE_DESCRIPTIONS, INSTANCES, LATER_FIELDS, Entry, Manifest
from rubricsmith.releases.release import Release


class Counts:
    def __init__(self) -> None:
        self.total = 0
        self.model_written = 0
        self.edited = 0
        self.unreviewed = 0
        self.overridden = 0
        self.tasks: Counter[tuple[str, str]] = Counter()
        self.languages: Counter[str] = Counter()
        self.origins: Counter[str] = Counter()
        self.scoring: Counter[str] = Counter()
        self.fields: Counter[str] = Counter()
        """How many lines have each field."""
        self.has_item_tags = False
        self.format_version = 1
        self.sources: Counter[tuple[str, str]] = Counter()
        """Imported instances, by source and licence; an unknown one is empty."""
        self.precursor_licenses: Counter[str] = Counter()
        self.completed = 0
        self.writers: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """For each field of the instances that a model completed."""
        self.reviewers: Counter[str] = Counter()
        self.models: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.gates: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def count(self, instance: Instance, entry: Entry) -> None:
        self.total += 1
        self.model_written += bool(entry.models.get("drafters"))
        self.completed += bool(entry.written_by)
        for part, writer in entry.written_by.items():
            self.writers[re.sub(r"\.\d+", "[]", part)][writer] += 1
        self.edited += bool(entry.editors)
        self.unreviewed += not entry.reviewers
        self.overridden += bool(entry.overrode)
        self.tasks[instance.capability, instance.task] += 1
        self.languages[instance.language] += 1
        self.origins[entry.origin] += 1
        self.scoring[instance.scoring] += 1
        self.fields.update(written := instance.model_dump().keys())
        self.has_item_tags |= any(item.tags for item in instance.checklist)
        if written & LATER_FIELDS or self.has_item_tags or any(item.weight < 0 for item in instance.checklist):
            self.format_version = 2
        if entry.origin == "imported":
            self.sources[entry.source or "", entry.license or ""] += 1
        for license in {precursor.license for precursor in entry.precursors}:
            if license:
                self.precursor_licenses[license] += 1
        for reviewer in entry.reviewers:
            self.reviewers[reviewer] += 1
        for role, identities in entry.models.items():
            self.models[role].update(identities)
        for gate, result in entry.gates.items():
            self.gates[gate][result] += 1

    def license_warnings(self, own: str | None) -> list[str]:
        ours = f"this benchmark is licensed {own}" if own else "this benchmark states no licence"
        imported: Counter[str] = Counter()
        for (_, license), count in self.sources.items():
            imported[license] += count
        warnings = []
        for license, count in sorted(imported.items()):
            if not license:
                warnings.append(f"No licence is recorded for {counted(count, 'imported instance')}.")
            elif demand := conflict(license, own):
                warnings.append(
                    f"Licence conflict: {license}, which covers {counted(count, 'imported instance')}, "
                    f"{demand}, but {ours}."
                )
        for license, count in sorted(self.precursor_licenses.items()):
            if demand := conflict(license, own):
                warnings.append(
                    f"Possible licence conflict: instances under {license} served as examples or originals for "
                    f"{counted(count, 'drafted instance')}. {license} {demand}, but {ours}."
                )
        return warnings


_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_CHANGELOG_TITLE = "# Changelog\n"
# The Hub refuses a card whose licence it does not list.
_HUB_LICENSES = re.compile(
    r"apache-2\.0|mit|cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|cc-by(-sa)?-3\.0|bsd-[23]-clause|cdla-(sharing-1|permissive-[12])\.0"
)
_LATER_FEATURES = {
    **{name: {"list": "json"} for name in ("history", "follow_ups", "tools", "verifiers")},
    **{name: {"dtype": "string"} for name in ("scoring", "source_id")},
    "tags": {"list": "string"},
    "metadata": {"dtype": "json"},
}


class _Markdown(str):
    """The maintainer's own Markdown, which is not escaped."""


def _as_text(value: object) -> str:
    if isinstance(value, _Markdown):
        return value
    if isinstance(value, int):
        return f"{value:,}"
    return _MARKUP.sub(r"\\\g<0>", " ".join("".join(c if c >= " " else " " for c in str(value)).split()))


def card(manifest: Manifest, counts: Counts) -> str:
    later = {name: text for name, text in LATER_FIELDS.items() if counts.fields[name]}
    body = _render(
        "card", manifest=manifest, about=manifest.benchmark, counts=counts, files=FILE_DESCRIPTIONS, later=later
    )
    return _with_front_matter(_front_matter(manifest, counts), body)


def hub_card(release: Release, data_file: str, release_folder: str) -> str:
    """The release's card for a repository whose data is in `data_file`, with today's errata."""
    front_matter, _, body = (release.path / CARD).read_text(encoding="utf-8").partition("\n---\n\n")
    fields = yaml.safe_load(front_matter)
    del fields["dataset_info"]  # A Parquet file states its own types.
    fields["configs"] = _configs(data_file)
    body = body.replace("\n## Files of the release\n", f"\n## Files of the release, in `{release_folder}/`\n")
    if errata := release.errata():
        body += "\n## Errata\n\n" + "".join(f"- {_as_text(erratum)}\n" for erratum in errata)
    return _with_front_matter(fields, body)


def export_readme(release: Release, instructions: str) -> str:
    about = release.manifest.benchmark
    return _render("export", manifest=release.manifest, about=about, warnings=release.warnings(), how=instructions)


def changelog(manifest: Manifest, changes: Changes, parent: Release | None) -> str:
    """This version's section, above those of its ancestors."""
    edits = ((id, [change.field for change in fields]) for id, fields in changes.edits())
    section = _render("changelog", manifest=manifest, changes=changes, edits=edits)
    earlier = (parent.path / CHANGELOG).read_text(encoding="utf-8").removeprefix(_CHANGELOG_TITLE) if parent else ""
    return f"{_CHANGELOG_TITLE}\n{section}{earlier}"


def _front_matter(manifest: Manifest, counts: Counts) -> dict[str, Any]:
    about = manifest.benchmark
    fields: dict[str, Any] = {"pretty_name": about.name}
    if about.license:
        fields["license"] = about.license.lower() if _HUB_LICENSES.fullmatch(about.license.lower()) else "other"
    fields["language"] = sorted({base_language(tag) for tag in counts.languages})
    fields["task_categories"] = ["text-generation"]
    fields["tags"] = ["evaluation", "llm-as-a-judge", "rubricsmith"]
    fields["configs"] = _configs(INSTANCES)
    # Stated, because types guessed from the first lines break on the first checklist after them.
    item: list[dict[str, str]] = [*_text_features("question"), {"name": "weight", "dtype": "float64"}]
    item += [{"name": "tags", "list": "string"}] * counts.has_item_tags
    fields["dataset_info"] = {
        "features": [
            *_text_features("id", "capability", "task"),
            {"name": "instance_idx", "dtype": "int64"},
            *_text_features("system_prompt", "input", "reference_answer"),
            {"name": "score_rubric", "struct": _text_features(*Rubric.model_fields)},
            *_text_features("language"),
            {"name": "checklist", "list": item},
            *({"name": name} | _LATER_FEATURES[name] for name in LATER_FIELDS if counts.fields[name]),
            *_text_features("canary"),
        ]
    }
    return fields


def _configs(data_file: str) -> list[dict[str, Any]]:
    return [{"config_name": "default", "data_files": [{"split": "test", "path": data_file}]}]


def _with_front_matter(fields: dict[str, Any], body: str) -> str:
    return f"---\n{dump_yaml(fields)}---\n\n{body}"


def _text_features(*names: str) -> list[dict[str, str]]:
    return [{"name": name, "dtype": "string"} for name in names]


def _render(name: str, **values: Any) -> str:
    return _environment().get_template(f"{name}.md.jinja").render(values).strip() + "\n"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("rubricsmith.releases"),
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["markdown"] = lambda text: _Markdown("\n".join(text.strip().splitlines()))
    environment.filters["counted"] = counted
    return environment
