"""Whether a localized instance tests what its original does: by code, by critics who see both, and by the panel."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Literal

from pydantic import BaseModel, field_validator

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.languages import language_name
from rubricsmith.domain.originals import Original
from rubricsmith.domain.phrasing import shortened
from rubricsmith.gates.case import PENDING, Case, Outcome, blocked
from rubricsmith.gates.confirmation import ALONE, Ruling
from rubricsmith.gates.critique import Part, overlap, part_named, quotes
from rubricsmith.gates.screen.carried_over import check_carried_over

Kind = Literal[
    "changed_meaning", "lost_catch", "changed_difficulty", "unfit_grading", "untranslated", "reads_as_translated"
]
_ONLY_FLAG: set[Kind] = {"changed_difficulty", "reads_as_translated"}
_FEWEST_MODELS = 2


class Difference(BaseModel):
    kind: Kind
    field: Part
    quote: str
    explanation: str

    _read_loosely = field_validator("field", mode="before")(part_named)


class Fidelity(BaseModel):
    analysis: str
    differences: list[Difference]


def carried_over(case: Case) -> Outcome:
    """Part of the screen. It reads nothing but the two texts, so its result is not stored."""
    if not (original := _original(case)):
        return Outcome()
    return Outcome(list(check_carried_over(original, case.subject)))


def fidelity(case: Case) -> Outcome:
    """Part of the verify gate. A difference is an error only if a second critic, told nothing, finds it too."""
    if not (original := _original(case)) or case.critic is None:
        return Outcome()
    if case.setup.is_small(case.critic):
        message = f"The critic {case.critic} is too small to compare it with {original.id}, so only code has done so."
        return Outcome([Finding(check="not_compared", severity="warning", message=message)])
    first = _compared(case, case.critic, original)
    if first is None:
        return PENDING
    if isinstance(first, str):
        return blocked(f"The critic {case.critic} gave no usable comparison with the original: {first}.")
    findings = []
    for difference in first.differences:
        finding = Finding(
            check=difference.kind,
            severity="warning",
            message=difference.explanation,
            quote=shortened(difference.quote),
            field=difference.field,
        )
        if difference.kind not in _ONLY_FLAG:
            if (ruling := _ruling(case, difference, original)) is None:
                return PENDING
            finding = ruling.on(finding)
        findings.append(finding)
    return Outcome(findings)


def beside_the_original(
    case: Case, findings: Sequence[Finding], scores: Mapping[str, Sequence[float]]
) -> Iterator[Finding]:
    """The panel's findings. A version is as easy as its original, and a rewrite to harden it would part the two."""
    original = _original(case)
    for finding in findings:
        yield finding.model_copy(update={"severity": "note"}) if original and finding.check == "too_easy" else finding
    shared = [model for model in scores if original.panel_scores.get(model)] if original else []
    if not original or len(shared) < _FEWEST_MODELS:
        return
    pairs = {model: (fmean(original.panel_scores[model]), fmean(scores[model])) for model in shared}
    gap = fmean(after - before for before, after in pairs.values())
    if abs(gap) >= case.setup.gates.language_gap:
        yield Finding(
            check="language_gap",
            severity="warning",
            message=f"The panel scores {abs(gap):.1f} points {'higher' if gap > 0 else 'lower'} than on {original.id}. "
            "The language may be the cause, or the instance may have changed.",
            quote=", ".join(f"{model} {before:.2g} → {after:.2g}" for model, (before, after) in pairs.items()),
        )


def _original(case: Case) -> Original | None:
    """Only a text that says how it was localized can be held to that."""
    original, content = case.original, case.as_written
    if not (original and content.localization):
        return None
    return original if content.source_hash in (None, original.content.content_hash) else None


def _compared(case: Case, critic: str, original: Original) -> Fidelity | str | None:
    reply = case.written(
        critic,
        "verify",
        "verify/fidelity",
        2048,
        Fidelity,
        mode=case.as_written.localization,
        language=language_name(case.language),
        original=original.content.graded_fields(),
        content=case.as_written.graded_fields(),
        terms=original.terms,
    )
    return None if reply is None else reply.failure or Fidelity.model_validate_json(reply.text)


def _ruling(case: Case, difference: Difference, original: Original) -> Ruling | None:
    def is_quoted(each: Difference) -> bool:
        return quotes(each.quote, case.as_written) or quotes(each.quote, original.content)

    if not is_quoted(difference):
        return Ruling(False, "(The critic's quotation is in neither text.)")
    if (critic := case.second_critic) is None or case.setup.is_small(critic):
        return ALONE
    second = _compared(case, critic, original)
    if second is None:
        return None
    if isinstance(second, str):
        return Ruling(False, f"(The second critic, {critic}, gave no usable answer: {second}.)")
    # One may quote the original and the other the new version, so the same kind in the same field will do.
    agrees = any(
        (other.kind, other.field) == (difference.kind, difference.field) or overlap(other.quote, difference.quote)
        for other in second.differences
        if other.kind not in _ONLY_FLAG and is_quoted(other)
    )
    if agrees:
        return Ruling(True, f"{case.critic} and {critic} each found this.")
    return Ruling(False, f"(The second critic, {critic}, did not find this.)")
