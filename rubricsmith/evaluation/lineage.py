"""Instances that were made from one another rise and fall together, so every test counts them as one draw."""

from collections.abc import Sequence

from rubricsmith.domain.candidates import Candidate
from rubricsmith.releases.release import Release


def originals(release: Release | None, candidates: Sequence[Candidate]) -> dict[str, str]:
    """For each localized or hardened instance, the id of the first of its line."""
    if release is None:
        return {}
    # A clone has only the release, and a release does not name a source that is private or was never approved.
    parents = {
        entry.id: precursor.id
        for entry in release.entries()
        for precursor in entry.precursors
        if precursor.relation != "example" and precursor.id
    }
    if release.manifest.format_version > 1:
        parents |= {each.id: each.source_id for each in release.instances() if each.source_id}
    ids = {candidate.id: candidate.instance_id or candidate.id for candidate in candidates}
    for candidate in candidates:
        if source := candidate.origin.localized_from or candidate.origin.succeeds:
            parents[ids[candidate.id]] = ids.get(source.id, source.id)

    def original(id: str) -> str:
        seen = {id}
        while id in parents and parents[id] not in seen:
            seen.add(id := parents[id])
        return id

    return {id: original(id) for id in parents}
