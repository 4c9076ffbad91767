"""What a release's card reports, gathered while its instances are written."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Set

from rubricsmith.domain.instances import Instance
from rubricsmith.domain.licenses import conflict
from rubricsmith.domain.phrasing import counted
from rubricsmith.releases.manifest import LATER_FIELDS, Entry
from rubricsmith.releases.provenance import Remarks
from rubricsmith.releases.release import Erratum

_EXAMPLE_LENGTH = 700


class Counts:
    def __init__(self, reads: Callable[[str, str], bool]) -> None:
        """`reads` says whether a reviewer is known to read a language."""
        self._reads = reads
        self.by_language: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """How each language's instances were made, and under `read` how many a reader of it approved."""
        self.total = 0
        self.model_written = 0
        self.edited = 0
        self.approved: Counter[str] = Counter()
        self.scriptable = 0
        """Those that the card's own script can grade."""
        self.issues: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        """Ids by severity and check."""
        self.errata: list[Erratum] = []
        self.example: Instance | None = None
        self._example_flaws: tuple[int, ...] = ()
        self.overridden = 0
        self.tasks: Counter[tuple[str, str]] = Counter()
        self.languages: Counter[str] = Counter()
        self.made_from: dict[str, tuple[str, str]] = {}
        """For each localized instance, its source's id and hash."""
        self.scoring: Counter[str] = Counter()
        self.fields: Counter[str] = Counter()
        """How many lines have each field."""
        self.has_item_tags = False
        self.has_later_shapes = False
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

    def count(self, instance: Instance, entry: Entry, remarks: Remarks, written: Set[str]) -> None:
        """`written` names the fields in its line."""
        self.total += 1
        self.model_written += bool(entry.models.get("drafters"))
        self.completed += bool(entry.written_by)
        for part, writer in entry.written_by.items():
            self.writers[re.sub(r"\.\d+", "[]", part)][writer] += 1
        self.edited += bool(entry.editors)
        self.approved[entry.approved or ("unknown" if entry.reviewers else "nobody")] += 1
        self.scriptable += not (instance.follow_ups or instance.uses_tools or instance.verifiers)
        for issue in remarks.issues:
            self.issues[issue].append(instance.id)
        self.errata += remarks.errata
        # A sound, short one, and no request for harm on the front page.
        length = len(instance.system_prompt + instance.input + instance.reference_answer)
        odd = instance.history or instance.follow_ups or instance.tools or instance.capability == "safety"
        flaws = len(remarks.issues) + len(remarks.errata), bool(odd), abs(length - _EXAMPLE_LENGTH)
        if self.example is None or flaws < self._example_flaws:
            self.example, self._example_flaws = instance, flaws
        self.overridden += bool(entry.overrode)
        self.tasks[instance.capability, instance.task] += 1
        self.languages[instance.language] += 1
        made = instance.localization or ("adapt" if entry.origin == "localized" else entry.origin)
        self.by_language[instance.language][made] += 1
        self.by_language[instance.language]["read"] += any(self._reads(r, instance.language) for r in entry.reviewers)
        if instance.source_id and instance.source_hash:
            self.made_from[instance.id] = instance.source_id, instance.source_hash
        self.scoring[instance.scoring] += 1
        self.fields.update(written)
        self.has_item_tags |= any(item.tags for item in instance.checklist)
        if written & LATER_FIELDS.keys() or self.has_item_tags or any(item.weight < 0 for item in instance.checklist):
            self.has_later_shapes = True
        if self.has_later_shapes or entry.has_later_keys:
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
