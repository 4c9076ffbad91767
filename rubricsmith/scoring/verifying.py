"""Runs an instance's verifiers on an answer, and works their results into its verdict."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

from rubricsmith.domain.instances import Content
from rubricsmith.scoring.answers import Answer
from rubricsmith.scoring.jury import Check, Verdict
from rubricsmith.scoring.portable.arithmetic import CAP, capped, score_of, verifier_fraction
from rubricsmith.scoring.portable.verifying import Checked, verify

# Threads of their own, so that verifiers which run to their limits never keep a call from the ledger.
_threads = ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "verifier")


def check_answer(content: Content, answer: Answer) -> tuple[Check, ...]:
    """What each verifier says of the last turn. This blocks."""
    last = answer.turns[-1]
    calls = [asdict(call) for call in last.tool_calls]
    checks = []
    for verifier in content.verifiers:
        if last.outcome == "failed":
            passed, reason = Checked(False, last.reason)
        else:
            passed, reason = verify(verifier.model_dump(mode="json"), last.text, calls)
        checks.append(Check(kind=verifier.kind, passed=passed, reason=reason))
    return tuple(checks)


async def run_verifiers(content: Content, answer: Answer) -> tuple[Check, ...]:
    if not content.verifiers:
        return ()
    return await asyncio.get_running_loop().run_in_executor(_threads, check_answer, content, answer)


def verdict_of_verifiers(checks: tuple[Check, ...]) -> Verdict:
    """The share that passed, or an abstention if one crashed: leaving it out would change what the score means."""
    for number, check in enumerate(checks, 1):
        if check.passed is None:
            return Verdict(abstention=f"verifier {number} ({check.kind}) gave no result: {check.reason}", checks=checks)
    fraction = verifier_fraction([bool(check.passed) for check in checks])
    lines = (f"Passed {check.kind}." if check.passed else _failure(check) for check in checks)
    return Verdict(score=score_of(fraction), fraction=fraction, feedback="\n".join(lines), checks=checks)


def with_checks(judged: Verdict, checks: tuple[Check, ...]) -> Verdict:
    """A judge's verdict, capped if a verifier failed."""
    if not checks:
        return judged
    if any(check.passed is None for check in checks):
        return verdict_of_verifiers(checks)
    if judged.score is None or all(check.passed for check in checks):
        return judged.model_copy(update={"checks": checks})
    failures = [_failure(check) for check in checks if not check.passed]
    feedback = "\n".join([judged.feedback, *failures, f"A failed verifier caps the score at {CAP:g}."])
    score = capped(judged.score, [bool(check.passed) for check in checks])
    return judged.model_copy(update={"score": score, "feedback": feedback, "checks": checks})


def _failure(check: Check) -> str:
    return f"Failed {check.kind}: {check.reason}."
