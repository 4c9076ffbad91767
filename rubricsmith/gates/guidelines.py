"""The last step of the verify gate: the critic holds a candidate to the guidelines that people have adopted.

It is a call of its own, so a new guideline leaves all other evidence good. A breach is one model's opinion, and so
never filters a candidate. But the rule is a person's, and a breach with a true quotation sends it back to its drafter.
"""

from collections.abc import Sequence

from pydantic import BaseModel, field_validator

from rubricsmith.domain.findings import BREACH, GUIDELINES_UNCHECKED, Finding
from rubricsmith.domain.phrasing import counted, shortened
from rubricsmith.gates.case import PENDING, Case, Outcome, blocked
from rubricsmith.gates.critique import Part, part_named, quotes
from rubricsmith.gates.needs import Written


class Breach(BaseModel):
    guideline: int
    field: Part
    quote: str
    explanation: str

    _read_loosely = field_validator("field", mode="before")(part_named)


class Breaches(BaseModel):
    analysis: str
    breaches: list[Breach]


def guidelines(case: Case) -> Outcome:
    rules, critic = case.setup.rules_in(case.language), case.critic
    # A small critic cannot quote.
    if not rules or critic is None or case.setup.is_small(critic):
        return Outcome()
    if case.setup.gathering:
        reply = _reply(case, critic, rules)
        if reply and reply.failure:
            return blocked(f"The critic {critic} gave no usable check of the guidelines: {reply.failure}.")
        return Outcome(_findings(case, reply, rules)) if reply else PENDING
    # Adopting a guideline unsettles nothing that waits, and what was found under those before it still stands.
    for count in range(len(rules), 0, -1):
        if (reply := _reply(case, critic, rules[:count])) and not reply.failure:
            return Outcome(_findings(case, reply, rules[:count]) + _unchecked(len(rules) - count))
    return Outcome(_unchecked(len(rules)))


def _reply(case: Case, critic: str, rules: Sequence[str]) -> Written | None:
    return case.written(
        critic,
        "verify",
        "verify/guidelines",
        2048,
        Breaches,
        required=case.setup.gathering,
        guidelines=list(rules),
        content=case.as_written.graded_fields(),
    )


def _findings(case: Case, reply: Written, rules: Sequence[str]) -> list[Finding]:
    findings: dict[tuple[int, str], Finding] = {}
    for breach in Breaches.model_validate_json(reply.text).breaches:
        if 1 <= breach.guideline <= len(rules):
            is_quoted = quotes(breach.quote, case.as_written)
            doubt = "" if is_quoted else " (The critic's quotation is not in the instance.)"
            finding = Finding(
                check=BREACH,
                severity="warning",
                message=f"“{rules[breach.guideline - 1]}” {breach.explanation}{doubt}",
                quote=shortened(breach.quote) if is_quoted else "",
                field=breach.field,
            )
            findings.setdefault((breach.guideline, breach.field), finding)
    return list(findings.values())


def _unchecked(count: int) -> list[Finding]:
    message = f"It has not been checked against {counted(count, 'guideline')}. `recheck` does that."
    return [Finding(check=GUIDELINES_UNCHECKED, severity="note", message=message)] if count else []
