"""The whole screen for one workspace."""

import math
from pathlib import Path

from rubricsmith.checks import Subject
from rubricsmith.config.settings import Config
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.gates.screen.arithmetic import check_arithmetic
from rubricsmith.gates.screen.contamination import Contamination
from rubricsmith.gates.screen.custom import CustomCheck
from rubricsmith.gates.screen.duplicates import DuplicateIndex
from rubricsmith.gates.screen.language import check_language
from rubricsmith.gates.screen.personal_data import check_personal_data
from rubricsmith.gates.screen.report import ScreenReport
from rubricsmith.gates.screen.screen_files import find_files
from rubricsmith.gates.screen.text_faults import (
    check_answer_in_input,
    check_damage,
    check_levels,
    check_placeholders,
    check_repetition,
    check_structure,
)
from rubricsmith.gates.screen.verifier_faults import check_verifiers
from rubricsmith.store.database import Database


class Screener:
    """Thread-safe. Make one before a run spends anything: a bad file or check of the user's own fails here."""

    def __init__(self, config: Config, root: Path, database: Database) -> None:
        self._rubric_language = config.drafting.rubric_language
        self._custom = [CustomCheck(name, root) for name in config.screening.checks]
        self._contamination = Contamination(find_files(config.screening.contamination, root), root)
        self._duplicates = DuplicateIndex(database)

    def screen(self, subject: Subject, gates: Gates) -> ScreenReport:
        """Every check but `paraphrase`. It registers the subject, and blocks, so call it off the event loop."""
        copies = self._duplicates.check(subject, gates)
        findings = (
            *copies.findings,
            *screen(subject, gates, rubric_language=self._rubric_language),
            *self._contamination.check(subject, gates.contamination_share),
            *(finding for check in self._custom for finding in check(subject)),
        )
        return ScreenReport(findings=findings, nearest=copies.nearest)

    def next_place(self) -> int:
        """As `before`, it limits `similarity` to the inputs that are stored by now."""
        return self._duplicates.next_place()

    def similarity(self, task: TaskSpec, text: str, before: float = math.inf) -> float:
        """From 0 to 1, to the nearest registered input, without registering this one."""
        return self._duplicates.similarity(task, text, before)


def screen(subject: Subject, gates: Gates, *, rubric_language: str = "en") -> list[Finding]:
    """`rubric_language` is a language tag, or `same` for the instance's own."""
    return [
        *check_structure(subject),
        *check_damage(subject),
        *check_arithmetic(subject),
        *check_repetition(subject, gates.loop_repeats),
        *check_levels(subject),
        *check_verifiers(subject),
        *check_language(subject, rubric_language),
        *check_placeholders(subject),
        *check_answer_in_input(subject),
        *check_personal_data(subject),
    ]
