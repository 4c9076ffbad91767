"""From evidence and gate settings to a status, or to the evidence still missing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from rubricsmith.domain.authorship import is_given
from rubricsmith.domain.candidates import (
    UNCHECKED,
    Assessment,
    GateName,
    GateResult,
    Origin,
    Revision,
)
from rubricsmith.domain.findings import BREACH, LACK_OF_EVIDENCE, Finding
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Content
from rubricsmith.domain.targets import TARGET_GONE, TARGET_PASSED
from rubricsmith.gates.case import Case, Outcome
from rubricsmith.gates.confirm import fresh_scores, named_failures, sound_reference
from rubricsmith.gates.dismissals import with_dismissal
from rubricsmith.gates.evidence import Key
from rubricsmith.gates.fidelity import carried_over, fidelity
from rubricsmith.gates.guidelines import guidelines
from rubricsmith.gates.needs import Need
from rubricsmith.gates.own_material import spare_given_words, status_for
from rubricsmith.gates.panel import panel
from rubricsmith.gates.probe import probe
from rubricsmith.gates.screen_gate import paraphrases, screen
from rubricsmith.gates.target import target
from rubricsmith.gates.verify import verify

STALE = Finding(check="stale", severity="warning", message="The evidence is older than the text or the settings.")
GATES: tuple[GateName, ...] = ("screen", "target", "verify", "probe", "panel", "confirm")
FOR_TARGETS: tuple[GateName, ...] = ("target", "confirm")
# A target's failure is the point, and the confirm gate tests it better than the panel's pattern can.
_BESIDE_THE_AIM = {"too_easy", "too_hard", "inverted", "trivial"}
_STEPS: dict[GateName, tuple[Callable[[Case], Outcome], ...]] = {
    "screen": (screen, carried_over, paraphrases),
    "target": (target,),
    "verify": (fidelity, verify, guidelines),
    "probe": (probe,),
    "panel": (panel,),
    "confirm": (sound_reference, named_failures, fresh_scores),
}


@dataclass(frozen=True)
class GateReport:
    result: GateResult
    findings: Sequence[Finding] = ()
    missing: Sequence[Need] = ()
    scores: dict[str, tuple[float, ...]] | None = None


def gates_of(origin: Origin) -> list[GateName]:
    return [gate for gate in GATES if origin.aim or gate not in FOR_TARGETS]


def check(case: Case, gate: GateName) -> GateReport:
    """One gate's result on the evidence at hand."""
    gates = case.setup.gates
    if gate not in ("screen", *FOR_TARGETS) and not getattr(gates, gate):
        return GateReport("off")
    case.missing = []
    findings: list[Finding] = []
    for step in _STEPS[gate]:
        outcome = step(case)
        findings += [weighed(case, finding) for finding in outcome.findings]
        if any(finding.severity == "error" for finding in findings):
            return GateReport("failed", findings, scores=outcome.scores)
        if not outcome.complete:
            return GateReport("missing", findings, case.missing)
    if gate == "verify" and not findings and "critics" not in case.used_models:
        return GateReport("off")  # A small critic has no question for some instances, and so has passed nothing.
    warned = any(finding.severity == "warning" for finding in findings)
    return GateReport("flagged" if warned else "passed", findings, scores=outcome.scores)


def weighed(case: Case, finding: Finding) -> Finding:
    """With the severity that its basis, the settings and the reviewers allow it."""
    if finding.check in case.setup.gates.ignore or (case.origin.aim and finding.check in _BESIDE_THE_AIM):
        return finding.model_copy(update={"severity": "note"})
    return with_dismissal(spare_given_words(finding.as_evidence_allows, case.origin), case.as_written, case.dismissed)


def decide(case: Case) -> tuple[Assessment, Sequence[Need]]:
    """The candidate's assessment, and what the first gate without enough evidence asks for."""
    results: dict[GateName, GateResult] = {}
    findings: list[Finding] = []
    missing: Sequence[Need] = ()
    scores = None
    # Earlier checks noted models as their replies arrived, and the panel's order must not depend on that.
    case.forget_what_was_used()
    for gate in gates_of(case.origin):
        used = {role: dict(models) for role, models in case.used_models.items()}, dict(case.used_prompts)
        report = check(case, gate)
        if report.result == "missing" and "failed" in results.values():
            # A candidate that failed one gate pays for nothing after it.
            case.used_models, case.used_prompts = used
            break
        results[gate], missing, scores = report.result, report.missing, report.scores or scores
        findings += report.findings
        if report.result == "missing":
            break
    if surplus := case.evidence.get(Key(surplus_key(case.as_written))):
        findings.append(Finding.model_validate_json(surplus))
    if suspicion := case.evidence.get(Key(suspicion_key(case.as_written))):
        findings.append(weighed(case, Finding.model_validate_json(suspicion)))
    assessment = Assessment(
        status="incomplete" if "missing" in results.values() else status_for(findings, case.origin),
        findings=tuple(findings),
        gates=results,
        models={role: tuple(models) for role, models in case.used_models.items()},
        prompts=dict(case.used_prompts),
        panel_scores=scores or {},
        ignored=tuple(check for check in case.setup.gates.ignore if any(f.check == check for f in findings)),
        panel_order=case.setup.learnt_order,
        earlier_prompts=tuple(sorted(case.earlier & case.used_models.keys())),
        targets=dict(case.targets),
    )
    return assessment, missing


def for_a_person(fresh: Assessment, before: Assessment) -> Assessment:
    """What to make of missing evidence for a text that the gates had decided on before."""
    if any(finding.check == TARGET_GONE for finding in fresh.findings):
        if before.status == "filtered":
            return before
        fresh = fresh.with_provenance_of(before)
    if fresh.status != "incomplete":
        return fresh.with_provenance_of(before) if fresh.earlier_prompts else fresh
    if before.status in ("running", "incomplete"):
        return before
    if before.status == "filtered":
        # It gets another chance only once the gate that it failed lets it through.
        failed = [gate for gate, result in before.gates.items() if result == "failed"]
        cleared = failed and all(fresh.gates.get(gate, "missing") != "missing" for gate in failed)
        return fresh if cleared else before
    why = UNCHECKED.findings[0] if UNCHECKED.findings[0] in before.findings else STALE
    findings = (*(finding for finding in fresh.findings if finding.check not in LACK_OF_EVIDENCE), why)
    return fresh.with_provenance_of(before).model_copy(update={"status": "flagged", "findings": findings})


def surplus_key(content: Content) -> str:
    """Where a run records that others in its batch discriminated better."""
    return digest("surplus", content.model_dump())


def suspicion_key(content: Content) -> str:
    """Where a report records that evaluated models found this text inverted or saturated."""
    return digest("suspicion", content.content_hash)


# Rewording a copy until it passes would only hide it.
_FINAL = {"duplicate", "paraphrase", "contamination", "copied_log", "discrimination"}


def errors_in(assessment: Assessment) -> list[Finding]:
    """With the breaches, all that a drafter is shown. Warnings about the panel's ranking must never shape a rubric."""
    return [finding for finding in assessment.findings if finding.severity == "error"]


def breaches_in(assessment: Assessment, origin: Origin) -> list[Finding]:
    """The quoted breaches of guidelines, but for those in the words that a person gave."""
    return [
        fault
        for fault in assessment.faults
        if fault.check == BREACH and fault.quote and not (origin.given and is_given(fault.field, origin.given))
    ]


def revision_is_due(faults: Sequence[Finding], history: Sequence[Revision], gates: Gates) -> bool:
    checks = {fault.check for fault in faults}
    # A hardened text is a new draft, with revisions of its own.
    rewrites = list(takewhile(lambda revision: set(revision.fixes) - {TARGET_PASSED}, reversed(history)))
    if "too_easy" in checks and any("too_easy" in rewrite.fixes for rewrite in rewrites):
        return False
    return bool(checks) and not checks & {*_FINAL, TARGET_PASSED} and len(rewrites) < gates.max_revisions


def hardening_is_due(assessment: Assessment, history: Sequence[Revision], gates: Gates) -> bool:
    checks = {error.check for error in errors_in(assessment)}
    hardenings = sum(TARGET_PASSED in revision.fixes for revision in history)
    return TARGET_PASSED in checks and not checks & _FINAL and hardenings < gates.max_hardenings
