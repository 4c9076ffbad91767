"""What a release says of itself: its card, its changelog, and the counts behind them."""

import json
import re
import textwrap
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from html import escape
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from rubricsmith.domain.instances import Instance, Rubric
from rubricsmith.domain.languages import base_language, language_name
from rubricsmith.domain.phrasing import counted
from rubricsmith.files.catalog import Catalog
from rubricsmith.files.yaml_files import dump_yaml
from rubricsmith.releases.changes import Changes
from rubricsmith.releases.counts import Counts
from rubricsmith.releases.manifest import CARD, CHANGELOG, FILE_DESCRIPTIONS, INSTANCES, LATER_FIELDS, Manifest
from rubricsmith.releases.release import Excerpt, Release

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_LONGEST_PART = 2500
_CHANGELOG_TITLE = "# Changelog\n"
# The Hub refuses a card whose licence it does not list.
_HUB_LICENSES = re.compile(
    r"apache-2\.0|mit|cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|cc-by(-sa)?-3\.0|bsd-[23]-clause|cdla-(sharing-1|permissive-[12])\.0"
)
_LATER_FEATURES = {
    **{name: {"list": "json"} for name in ("history", "follow_ups", "tools", "verifiers")},
    **{name: {"dtype": "string"} for name in ("scoring", "source_id", "localization", "source_hash")},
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


def _block(text: str, language: str = "text") -> _Markdown:
    """In a fence that is longer than any inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return _Markdown("\n".join([fence + language, *text.strip("\n").splitlines(), fence]))


def card(manifest: Manifest, counts: Counts, catalog: Catalog, day: str) -> str:
    assert counts.example
    later = {name: text for name, text in LATER_FIELDS.items() if counts.fields[name]}
    body = _render(
        "card",
        manifest=manifest,
        about=manifest.benchmark,
        counts=counts,
        capabilities=_capabilities(counts, catalog),
        example=counts.example,
        example_parts=[(title, _shortened(text)) for title, text in _parts(counts.example)],
        script=files("rubricsmith.releases").joinpath("templates", "grade.py.txt").read_text(encoding="utf-8"),
        citation=manifest.benchmark.citation or _citation(manifest, day),
        files=FILE_DESCRIPTIONS,
        later=later,
    )
    return _with_front_matter(_front_matter(manifest, counts), body)


def _capabilities(counts: Counts, catalog: Catalog) -> list[dict[str, Any]]:
    tasks = defaultdict(list)
    for (capability, task), count in sorted(counts.tasks.items()):
        tasks[capability].append((task, count, catalog.measures(capability, task)))
    return [
        {
            "name": name,
            "description": spec.description if (spec := catalog.capability(name)) else "",
            "tasks": own,
            "instances": sum(count for _, count, _ in own),
        }
        for name, own in tasks.items()
    ]


def _parts(instance: Instance) -> list[tuple[str, str]]:
    fields, rubric = instance.model_dump(mode="json"), instance.score_rubric
    levels = [rubric.criteria, *(f"{score}: {text}" for score, text in enumerate(rubric.levels, 1))] if rubric else []

    def as_json(name: str) -> str:
        return "\n".join(json.dumps(part, ensure_ascii=False) for part in fields.get(name, ()))

    return [
        ("System prompt", instance.system_prompt),
        ("Tools", as_json("tools")),
        ("Earlier turns", as_json("history")),
        ("Input", instance.input),
        ("Reference answer", instance.reference_answer),
        ("Follow-ups", as_json("follow_ups")),
        ("Rubric", "\n".join(levels)),
        ("Checklist", "\n".join(f"[{item.weight:+g}] {item.question}" for item in instance.checklist)),
        ("Verifiers", as_json("verifiers")),
    ]


def _shortened(text: str) -> str:
    """A code block does not wrap by itself."""
    shown = text[:_LONGEST_PART] + " […]" * (len(text) > _LONGEST_PART)
    return "\n".join(textwrap.fill(line, 100, subsequent_indent="  ") for line in shown.strip().splitlines())


def _citation(manifest: Manifest, day: str) -> str:
    about = manifest.benchmark

    def braced(text: str) -> str:
        return "{" + re.sub(r"[&%$#_]", r"\\\g<0>", " ".join(re.sub(r"[\\{}~^]", " ", text).split())) + "}"

    fields = {
        "title": braced(about.name),
        "author": " and ".join(map(braced, about.authors)),
        "year": day[:4],
        "note": f"Version {manifest.version}",
        "url": quote(about.url or "", safe=":/?&=#%~+@"),
    }
    key = re.sub(r"[^a-z0-9]", "", about.name.lower()) or "benchmark"
    return (
        f"@misc{{{key}{day[:4]},\n"
        + "".join(f"  {name} = {{{text}}},\n" for name, text in fields.items() if text)
        + "}"
    )


def hub_card(release: Release, data_file: str, release_folder: str) -> str:
    """The release's card for a repository whose data is in `data_file`, with today's errata."""
    front_matter, _, body = (release.path / CARD).read_text(encoding="utf-8").partition("\n---\n\n")
    fields = yaml.safe_load(front_matter)
    del fields["dataset_info"]  # A Parquet file states its own types.
    fields["configs"] = _configs(data_file)
    body = body.replace("(CHANGELOG.md)", f"({release_folder}/CHANGELOG.md)")
    body = body.replace("\ncp -r FOLDER ", f"\ncp -r FOLDER/{release_folder} ")
    body = body.replace("\n## Files of the release\n", f"\n## Files of the release, in `{release_folder}/`\n")
    if isinstance(release, Excerpt):
        fields["language"] = sorted({base_language(tag) for tag in release.languages})
        names = _as_text(", ".join(map(language_name, release.languages)))
        body = (
            f"> This data set holds only the {counted(release.manifest.instances, 'instance')} in {names}. "
            f"The card below describes the whole of release {release.version}, whose files are not included.\n\n{body}"
        )
    if errata := release.errata():
        body += "\n## Errata\n\n" + "".join(f"- {_as_text(erratum)}\n" for erratum in errata)
    return _with_front_matter(fields, body)


def export_readme(release: Release, instructions: str) -> str:
    about = release.manifest.benchmark
    return _render("export", manifest=release.manifest, about=about, warnings=release.warnings(), how=instructions)


def changelog_section(manifest: Manifest, changes: Changes, reasons: Mapping[str, str]) -> str:
    """`reasons` says, by id, why an instance was edited or retired."""
    added, edited, removed = defaultdict(list), defaultdict(list), defaultdict(list)
    for instance in changes.new.select(changes.added if manifest.parent else []):
        added[f"{instance.capability}/{instance.task}", language_name(instance.language)].append(instance.id)
    for id, fields in changes.edits():
        edited[tuple(change.field for change in fields), reasons.get(id)].append(id)
    for id in changes.removed:
        removed[reasons.get(id)].append(id)
    return _render("changelog", manifest=manifest, changes=changes, added=added, edited=edited, removed=removed)


def changelog(section: str, parent: Release | None) -> str:
    """This version's section, above those of its ancestors."""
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
    environment.filters["html"] = lambda text: _Markdown(escape(" ".join(text.split())))
    environment.filters["block"] = _block
    environment.filters["language"] = language_name
    environment.filters["counted"] = counted
    return environment
