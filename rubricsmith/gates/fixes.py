"""Which failures a drafter may try to put right, and how often."""

from collections.abc import Sequence
from itertools import takewhile

from rubricsmith.candidates import Assessment, Revision
from rubricsmith.findings import Finding
from rubricsmith.gates.settings import Gates

# Rewording a copy until it passes would only hide it.
_FINAL = {"duplicate", "paraphrase", "contamination", "discrimination"}


def errors_in(assessment: Assessment) -> list[Finding]:
    """All that a drafter is shown. Warnings about the panel's ranking must never shape a rubric."""
    return [finding for finding in assessment.findings if finding.severity == "error"]


def revision_is_due(assessment: Assessment, history: Sequence[Revision], gates: Gates) -> bool:
    checks = {error.check for error in errors_in(assessment)}
    rewrites = list(takewhile(lambda revision: revision.fixes, reversed(history)))
    if "too_easy" in checks and any("too_easy" in rewrite.fixes for rewrite in rewrites):
        return False
    return bool(checks) and not checks & _FINAL and len(rewrites) < gates.max_revisions
