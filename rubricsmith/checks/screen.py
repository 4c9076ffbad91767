"""The checks that need nothing but the candidate itself."""

from rubricsmith.checks.damage import check_damage
from rubricsmith.checks.language import check_language
from rubricsmith.checks.leftovers import check_answer_in_input, check_placeholders
from rubricsmith.checks.levels import check_levels
from rubricsmith.checks.repetition import check_repetition
from rubricsmith.checks.report import Subject
from rubricsmith.checks.structure import check_structure
from rubricsmith.findings import Finding
from rubricsmith.gates.settings import Gates


def screen(subject: Subject, gates: Gates, *, rubric_language: str = "en") -> list[Finding]:
    """`rubric_language` is a language tag, or `same` for the instance's own."""
    return [
        *check_structure(subject),
        *check_damage(subject),
        *check_repetition(subject, gates.loop_repeats),
        *check_levels(subject),
        *check_language(subject, rubric_language),
        *check_placeholders(subject),
        *check_answer_in_input(subject),
    ]
