"""A release's Croissant 1.0 metadata."""

from typing import Any

from rubricsmith.domain.instances import Rubric
from rubricsmith.releases.counts import Counts
from rubricsmith.releases.manifest import FILE_DESCRIPTIONS, INSTANCES, LATER_FIELDS, Manifest

_TERMS = (
    "citeAs column extract field fileProperty fileObject fileSet format includes isLiveDataset jsonPath key md5 "
    "parentField path recordSet references regex repeated replace separator source subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}

_COLUMNS = {
    "id": "The instance's id, which is never reused.",
    "capability": "The capability that holds the task.",
    "task": "The task within the capability.",
    "instance_idx": "The instance's number within the task.",
    "system_prompt": "The system prompt of the model under test; it may be empty.",
    "input": "The user's message to the model under test.",
    "reference_answer": "An answer that deserves a 5.",
    "language": "The language of the input, as a BCP 47 tag.",
}
_MEMBERS = {
    "checklist": ("question", "weight"),
    "history": ("role", "content"),
    "follow_ups": ("input", "reference_answer"),
    "tools": ("name", "description"),
    "verifiers": ("kind",),
}
_WITHOUT_A_TYPE = {"tools": "the tools' parameters", "verifiers": "the verifiers' values", "metadata": "metadata"}
_NUMBERS = {"instance_idx": "sc:Integer", "checklist_weight": "sc:Float"}


def croissant(manifest: Manifest, counts: Counts, instances_sha256: str, day: str) -> dict[str, Any]:
    about = manifest.benchmark
    license = about.license
    standard = "1-5 rubric" if counts.scoring["rubric"] == counts.total else "rubric, checklist or verifiers"
    stated = {
        "license": f"https://spdx.org/licenses/{license}.html" if license and _is_listed(license) else license,
        "url": about.url,
        "citeAs": about.citation,
        "creator": [{"@type": "sc:Organization", "name": author} for author in about.authors],
    }
    rubric = [
        _field(name, f"The rubric's {name.replace('_', ' ')}.", "score_rubric", transform={"jsonPath": name})
        for name in Rubric.model_fields
    ]
    # A reader fails on a column that no line has.
    fields = [_field(name, description, name) for name, description in _COLUMNS.items() if counts.fields[name]]
    fields += rubric if counts.fields["score_rubric"] else []
    later = {name: text for name, text in LATER_FIELDS.items() if counts.fields[name]}
    listed = (
        {"checklist": "Weighted yes/no items. A negative one describes a fault."} if counts.has_later_shapes else {}
    )
    fields += [field for name, text in (listed | later).items() for field in _later_fields(name, text)]
    untyped = [part for name, part in _WITHOUT_A_TYPE.items() if name in later]
    remark = (
        {"description": f"The lines also hold JSON that has no fixed type: {', '.join(untyped)}."} if untyped else {}
    )
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": about.name,
        "description": about.description or f"A benchmark in which each instance has its own {standard}.",
        "version": manifest.version,
        "datePublished": day,
        "inLanguage": sorted(counts.languages),
        **{name: value for name, value in stated.items() if value},
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": INSTANCES,
                "name": INSTANCES,
                "description": FILE_DESCRIPTIONS[INSTANCES],
                "contentUrl": INSTANCES,
                "encodingFormat": "application/jsonlines",
                "sha256": instances_sha256,
            }
        ],
        "recordSet": [
            {
                "@type": "cr:RecordSet",
                "@id": "instances",
                "name": "instances",
                "key": {"@id": "instances/id"},
                **remark,
                "field": fields,
            }
        ],
    }


def _later_fields(name: str, description: str) -> list[dict[str, Any]]:
    """A list of objects becomes one repeated field for each of their keys."""
    if name in _MEMBERS:
        fields = (_field(f"{name}_{key}", description, name, transform={"jsonPath": key}) for key in _MEMBERS[name])
        return [field | {"repeated": True} for field in fields]
    if name in _WITHOUT_A_TYPE:
        return []
    return [_field(name, description, name) | ({"repeated": True} if name == "tags" else {})]


def _is_listed(license: str) -> bool:
    return " " not in license and not license.startswith("LicenseRef-")


def _field(name: str, description: str, column: str, **source: object) -> dict[str, Any]:
    return {
        "@type": "cr:Field",
        "@id": f"instances/{name}",
        "name": name,
        "description": description,
        "dataType": _NUMBERS.get(name, "sc:Text"),
        "source": {"fileObject": {"@id": INSTANCES}, "extract": {"column": column}, **source},
    }
