"""The BiGGen Bench as the screen's benchmarks and tests use it."""

import json
from functools import cache

from benchmarks.data import SHARED
from rubricsmith.checks import Subject
from rubricsmith.domain.candidates import UNCHECKED, Origin
from rubricsmith.domain.instances import Instance
from rubricsmith.store import candidates

# The data names no languages. These are the languages of each multilingual task's instances 0 to 9.
LANGUAGES = ("ko", "kk", "bn", "es", "id", "de", "fr", "ar", "ru", "th")


@cache
def biggen():
    records = json.loads((SHARED / "biggen" / "sample_responses.json").read_text(encoding="utf-8")).values()
    return [
        Instance(
            **{name: record[name] for name in Instance.model_fields if name in record},
            language=LANGUAGES[int(record["instance_idx"])] if record["capability"] == "multilingual" else "en",
        )
        for record in records
    ]


def subject_of(instance, catalog, id=None):
    task = catalog.get(instance.capability, instance.task)
    return Subject(id or instance.id, task, instance.language, instance.content)


def store(workspace, instances):
    """Stores the instances as an approved import, and returns them as subjects."""
    new = [
        candidates.NewCandidate(
            instance.capability,
            instance.task,
            instance.language,
            Origin(kind="imported"),
            content=instance.content,
            assessment=UNCHECKED,
            ruling="approved",
            instance_id=instance.id,
            instance_idx=instance.instance_idx,
        )
        for instance in instances
    ]
    ids = workspace.database.write(lambda connection: candidates.add(connection, new))
    return [subject_of(instance, workspace.catalog, id) for instance, id in zip(instances, ids, strict=True)]
