"""Proof by code: critics who have not seen the reference write programs, and their results are compared with it."""

import re
import textwrap
from fractions import Fraction
from typing import NamedTuple

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.phrasing import shortened
from rubricsmith.gates.case import PENDING, Case, Outcome
from rubricsmith.gates.critique import Critique, quotes
from rubricsmith.gates.evidence import Key
from rubricsmith.gates.needs import Running, Written
from rubricsmith.gates.screen.equations import evaluated
from rubricsmith.prompts.library import request_values
from rubricsmith.scoring.portable.sandbox import SANDBOX_LIMITS

_FENCE = re.compile(r"^ *```\w*\s*$", re.MULTILINE)
_NUMBER = re.compile(r"-?(?=\.?\d)\d{0,200}(?:\.(?P<places>\d{1,60}))?(?:e(?P<power>[-+]?\d{1,3}))?")


class Computation(NamedTuple):
    quantity: str = ""
    program: str = ""
    result: str = ""
    """The last line that it printed; empty if there is no program, or it failed."""


def solution(case: Case, critic: str) -> Written | None:
    """The critic's blind attempt, which ends with a program if the result can be computed."""
    wording = {"sandbox_limits": SANDBOX_LIMITS}
    return case.written(critic, "verify", "verify/solve", 2048, wording=wording, **request_values(case.content))


def computation(case: Case, reply: Written) -> Computation | None:
    """None until the reply's program has been run."""
    program = textwrap.dedent(_FENCE.sub("", _block(reply.text, "program"))).strip()
    if not program:
        return Computation()
    ran = case.find(Running(Key(digest("program", program)), program), Written)
    return None if ran is None else Computation(_block(reply.text, "quantity").strip(), program, ran.text)


def bears_out(case: Case, computed: Computation, critique: Critique) -> bool:
    """Whether the program's result is the reference's."""
    claimed = critique.reference_result
    return bool(computed.result) and quotes(claimed, case.content) and same_result(computed.result, claimed)


def disproof(case: Case, critic: str, computed: Computation, critique: Critique) -> Outcome:
    """A program can misread the question, so it takes two that agree with each other to overturn the reference."""
    claimed = critique.reference_result
    # Code sees that two values differ, and only the critic sees whether they are in the same unit.
    if not (computed.result and computed.quantity and critique.attempt == "different"):
        return Outcome()
    if not quotes(claimed, case.content) or same_result(computed.result, claimed):
        return Outcome()
    second = case.second_critic or critic
    reply = case.written(
        second,
        "verify",
        "verify/compute",
        2048,
        wording={"sandbox_limits": SANDBOX_LIMITS},
        quantity=computed.quantity,
        **request_values(case.content),
    )
    if reply is None or (again := computation(case, reply)) is None:
        return PENDING
    if not again.result or same_result(again.result, claimed) or not same_result(computed.result, again.result):
        return Outcome()
    message = (
        f"Two programs, written without sight of the reference, give {computed.result.removesuffix('.0')} for "
        f"{shortened(computed.quantity.rstrip('.'))}. The reference gives {shortened(claimed)}."
    )
    field = next((name for name, text in case.content.texts().items() if "reference" in name and claimed in text), "")
    proof = Finding(
        check="wrong_reference",
        severity="error",
        # Between a number and words, only the critic has seen a difference.
        basis="proved" if (_number(claimed) is None) == (_number(computed.result) is None) else "confirmed",
        message=message,
        quote=shortened(claimed),
        field=field or ("reference_answer" if case.content.reference_answer else "verifiers"),
        program=computed.program,
    )
    return Outcome([proof])


def same_result(one: str, other: str) -> bool:
    """Numbers are the same if the one with fewer decimal places is the other rounded, as a share or a percentage."""
    first, second = _number(one), _number(other)
    if first is None or second is None:
        return _plain(one) == _plain(other)
    noise = 0 if first.value.denominator == second.value.denominator == 1 else abs(first.value) / 10**12
    scales = [(1, 1)] + [(1, 100)] * ("%" in one) + [(100, 1)] * ("%" in other)
    return any(
        abs(first.value * a - second.value * b) <= max(first.slack * a, second.slack * b, noise) for a, b in scales
    )


class _Number(NamedTuple):
    value: Fraction
    slack: Fraction
    """How far rounding may have moved it. A whole number is taken as exact."""


def _number(text: str) -> _Number | None:
    text = text.replace("−", "-").replace("{,}", ",").strip("*$ ").removesuffix(".")
    plain = re.sub(r"(?<=\d),(?=\d{3}(?!\d))|\\?[$€£¥₹%]", "", text).replace(",", ".").strip()
    if written := _NUMBER.fullmatch(plain):
        places = "" if written["places"] == "0" else written["places"] or ""
        scale = Fraction(10) ** (int(written["power"] or 0) - len(places))
        return _Number(Fraction(plain), scale / 2 if places else Fraction(0))
    return None if (worked_out := evaluated(text)) is None else _Number(Fraction(worked_out), Fraction(0))


def _plain(text: str) -> str:
    return re.sub(r"[\s\"'*`$]", "", text).casefold().removesuffix(".")


def _block(text: str, tag: str) -> str:
    _, opened, rest = text.rpartition(f"<{tag}>")
    inside, closed, _ = rest.partition(f"</{tag}>")
    return inside if opened and closed else ""
