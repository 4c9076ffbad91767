"""What the gates found in the benchmark, for its authors, and how often reviewers agreed with each check."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from rubricsmith.config.settings import Config
from rubricsmith.domain.candidates import Candidate, Decision, Revision
from rubricsmith.domain.findings import NOT_ABOUT_THE_INSTANCE, Finding
from rubricsmith.domain.phrasing import counted
from rubricsmith.domain.records import Record
from rubricsmith.domain.votes import live
from rubricsmith.gates.dismissals import mark_of
from rubricsmith.reporting.layout import MISSING, Section, Table, cells, columns
from rubricsmith.store import Connection, candidates, decisions, revisions
from rubricsmith.store.database import Database

Outcome = Literal["open", "fixed", "turned_down", "kept", "dismissed"]

# These describe one workspace's panel, which a benchmark's authors cannot act on.
_ABOUT_THE_PANEL = {"too_easy", "too_hard", "inverted", "saturated", "judges_disagree"}


class CheckPrecision(Record):
    """Each count is of candidates."""

    check: str
    raised: int
    upheld: int
    """A person changed the text at fault, or rejected or retired the candidate."""
    overruled: int
    """A person dismissed the finding, or approved the candidate over it."""
    precision: float | None
    """The share upheld of those decided."""


class ReportedFinding(Finding):
    id: str
    outcome: Outcome


class FindingsReport(Record):
    benchmark: str
    instances: int
    read_by_a_critic: int
    findings: list[ReportedFinding]
    """The most certain and most harmful first. Dismissed ones are left out."""
    checks: list[CheckPrecision]


def build_findings_report(database: Database, config: Config, *, private: bool = False) -> FindingsReport:
    """Of the public instances, or of the private ones. An import is reported as it came, even if it was mended here."""
    found = []
    with database.snapshot() as connection:
        instances = candidates.matching(connection, candidates.Filter(("approved", "retired")))
        instances = [each for each in instances if each.private == private and each.approved_revision]
        read = 0
        for candidate in instances:
            history = revisions.history(connection, candidate.id)
            shown = {candidate.approved_revision, 1 if candidate.origin.kind == "imported" else None}
            gates = (revision.assessment.gates for revision in history if revision.number in shown)
            read += any(each.get("verify") in ("passed", "flagged", "failed") for each in gates)
            latest = {
                (finding.check, finding.field, finding.quote): (finding, outcome)
                for number, finding, outcome in _outcomes(connection, candidate, history)
                if number in shown and finding.check not in _ABOUT_THE_PANEL
            }
            found += [
                ReportedFinding(id=candidate.instance_id or candidate.id, outcome=outcome, **dict(finding))
                for finding, outcome in latest.values()
                if outcome != "dismissed"
            ]
    return FindingsReport(
        benchmark=config.benchmark.name,
        instances=len(instances),
        read_by_a_critic=read,
        findings=sorted(found, key=lambda finding: finding.rank),
        checks=measure_checks(database),
    )


def measure_checks(database: Database) -> list[CheckPrecision]:
    """Over the whole workspace, the check that raised most first. What a drafter mended by itself is left out."""
    tallies: dict[str, Counter[Outcome]] = defaultdict(Counter)
    with database.snapshot() as connection:
        for id in revisions.with_findings(connection):
            candidate, outcomes = candidates.get(connection, id), dict[str, Outcome]()
            for _, finding, outcome in _outcomes(connection, candidate, revisions.history(connection, id)):
                if outcomes.get(finding.check) not in ("fixed", "turned_down"):
                    outcomes[finding.check] = outcome
            for check, outcome in outcomes.items():
                tallies[check][outcome] += 1
    checks = []
    for check, tally in sorted(tallies.items(), key=lambda item: (-item[1].total(), item[0])):
        upheld, overruled = tally["fixed"] + tally["turned_down"], tally["kept"] + tally["dismissed"]
        share = upheld / (upheld + overruled) if upheld + overruled else None
        checks.append(
            CheckPrecision(check=check, raised=tally.total(), upheld=upheld, overruled=overruled, precision=share)
        )
    return checks


def lay_out_checks(checks: Sequence[CheckPrecision]) -> list[Section]:
    rows = [
        cells(
            each.check,
            *(f"{count:,}" for count in (each.raised, each.upheld, each.overruled)),
            MISSING if each.precision is None else f"{each.precision:.0%}",
        )
        for each in checks
    ]
    note = (
        "A finding is upheld when a reviewer changes the text at fault, or rejects or retires the candidate. It is "
        "overruled when they dismiss it or approve over it. Precision is the share upheld of those two."
    )
    decided = counted(sum(each.upheld + each.overruled for each in checks), "finding")
    table = Table(columns("Check", "Raised", "Upheld", "Overruled", "Precision"), rows, note=note)
    return [Section("Checks", f"Reviewers have decided on {decided} in this workspace.", [table])] if checks else []


def _outcomes(
    connection: Connection, candidate: Candidate, history: Sequence[Revision]
) -> Iterator[tuple[int, Finding, Outcome]]:
    """Each finding that a person could have seen, with the number of its revision."""
    decided: Sequence[Decision] | None = None
    for revision, following in zip(history, [*history[1:], None], strict=True):
        for finding in revision.assessment.findings if not (following and following.fixes) else ():
            if (finding.severity == "note" and not finding.dismissed_by) or finding.check in NOT_ABOUT_THE_INSTANCE:
                continue
            decided = live(decisions.history(connection, candidate.id)) if decided is None else decided
            yield revision.number, finding, _outcome(finding, revision, history[-1], decided)


def _outcome(finding: Finding, revision: Revision, latest: Revision, decided: Sequence[Decision]) -> Outcome:
    if finding.dismissed_by:
        return "dismissed"
    is_gone = all(each.check != finding.check for each in latest.assessment.faults)
    if is_gone and mark_of(finding, latest.content) != mark_of(finding, revision.content):
        return "fixed"
    last = next((decision for decision in reversed(decided) if decision.revision == revision.number), None)
    if last and last.action != "approve":
        return "turned_down"
    return "kept" if last and finding.check in last.overrode else "open"
