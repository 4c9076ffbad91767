"""What differs between two releases."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Instance
from rubricsmith.releases.manifest import About, instance_fields
from rubricsmith.releases.release import ReleaseData
from rubricsmith.releases.versions import Level


@dataclass(frozen=True)
class FieldChange:
    field: str
    before: object
    after: object


@dataclass(frozen=True)
class Changes:
    """Instances are given by id."""

    old: ReleaseData | None
    new: ReleaseData
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    provenance: list[str] = field(default_factory=list)
    """Instances whose text is the same and whose manifest entry is not."""
    metadata: list[FieldChange] = field(default_factory=list)
    known_edits: list[tuple[str, list[FieldChange]]] | None = None
    """Read in advance, where `new` will not last."""

    @property
    def level(self) -> Level:
        if self.removed or self.edited:
            return "major"
        if self.added:
            return "minor"
        return "patch" if self.provenance or self.metadata else "none"

    def edits(self) -> Iterator[tuple[str, list[FieldChange]]]:
        """Each edited instance's id, with the fields that differ."""
        if self.known_edits is not None:
            yield from self.known_edits
        elif self.old:
            for before, after in zip(self.old.select(self.edited), self.new.select(self.edited), strict=True):
                yield after.id, _differences(_flatten(before), _flatten(after))


def compare(old: ReleaseData | None, new: ReleaseData, abouts: tuple[About, About] | None = None) -> Changes:
    changes = Changes(old, new, metadata=_differences(*(about.model_dump() for about in abouts)) if abouts else [])
    before = {entry.id: (entry.sha256, digest(entry.model_dump())) for entry in old.entries()} if old else {}
    for entry in new.entries():
        if (known := before.pop(entry.id, None)) is None:
            changes.added.append(entry.id)
        elif known[0] != entry.sha256:
            changes.edited.append(entry.id)
        elif known[1] != digest(entry.model_dump()):
            changes.provenance.append(entry.id)
    changes.removed.extend(before)
    return changes


def _flatten(instance: Instance) -> dict[str, object]:
    fields: dict[str, Any] = instance_fields(instance) | {
        "reference_answer": instance.reference_answer,
        "scoring": instance.scoring,
    }
    for whole in ("score_rubric", "metadata"):
        fields |= {f"{whole}.{name}": value for name, value in fields.pop(whole, {}).items()}
    return fields


def _differences(before: dict[str, object], after: dict[str, object]) -> list[FieldChange]:
    """A field that one side lacks is None there. As JSON, 1 is neither 1.0 nor true."""
    changes = (FieldChange(name, before.get(name), after.get(name)) for name in after | before)
    return [change for change in changes if digest(change.before) != digest(change.after)]
