"""Counts over a release's instances, for its card and its warnings."""

from collections import Counter, defaultdict

from rubricsmith.instances import Instance
from rubricsmith.phrasing import counted
from rubricsmith.releases.licenses import conflict
from rubricsmith.releases.manifest import Entry


class Census:
    def __init__(self) -> None:
        self.total = 0
        self.model_written = 0
        self.edited = 0
        self.unreviewed = 0
        self.overridden = 0
        self.tasks: Counter[tuple[str, str]] = Counter()
        self.languages: Counter[str] = Counter()
        self.origins: Counter[str] = Counter()
        self.sources: Counter[tuple[str, str]] = Counter()
        """Imported instances, by source and licence; an unknown one is empty."""
        self.precursor_licenses: Counter[str] = Counter()
        self.reviewers: Counter[str] = Counter()
        self.models: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.gates: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def count(self, instance: Instance, entry: Entry) -> None:
        self.total += 1
        self.model_written += bool(entry.models.get("drafters"))
        self.edited += bool(entry.editors)
        self.unreviewed += not entry.reviewers
        self.overridden += bool(entry.overrode)
        self.tasks[instance.capability, instance.task] += 1
        self.languages[instance.language] += 1
        self.origins[entry.origin] += 1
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
