"""A release's Croissant 1.0 metadata."""

import os
import time
from typing import Any

from rubricsmith.domain.instances import Rubric
from rubricsmith.releases.documents import Counts
from rubricsmith.releases.manifest import FILE_DESCRIPTIONS, INSTANCES, Manifest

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


def croissant(manifest: Manifest, counts: Counts, instances_sha256: str) -> dict[str, Any]:
    about = manifest.benchmark
    license = about.license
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
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": about.name,
        "description": about.description or "A benchmark in which each instance has its own 1-5 rubric.",
        "version": manifest.version,
        "datePublished": time.strftime(
            "%Y-%m-%d", time.gmtime(int(os.environ.get("SOURCE_DATE_EPOCH") or time.time()))
        ),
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
                "field": [*(_field(name, description, name) for name, description in _COLUMNS.items()), *rubric],
            }
        ],
    }


def _is_listed(license: str) -> bool:
    return " " not in license and not license.startswith("LicenseRef-")


def _field(name: str, description: str, column: str, **source: object) -> dict[str, Any]:
    return {
        "@type": "cr:Field",
        "@id": f"instances/{name}",
        "name": name,
        "description": description,
        "dataType": "sc:Integer" if name == "instance_idx" else "sc:Text",
        "source": {"fileObject": {"@id": INSTANCES}, "extract": {"column": column}, **source},
    }
