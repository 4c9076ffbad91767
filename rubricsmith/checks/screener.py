"""The whole screen for one workspace."""

import math
from typing import TYPE_CHECKING

from rubricsmith.checks.contamination import Contamination
from rubricsmith.checks.corpus import find_files
from rubricsmith.checks.custom import CustomCheck
from rubricsmith.checks.duplicates import DuplicateIndex
from rubricsmith.checks.report import ScreenReport, Subject
from rubricsmith.checks.screen import screen
from rubricsmith.gates.settings import Gates
from rubricsmith.tasks import TaskSpec

if TYPE_CHECKING:
    from rubricsmith.workspace import Workspace


class Screener:
    """Thread-safe. Make one before a run spends anything: a bad file or check of the user's own fails here."""

    def __init__(self, workspace: "Workspace") -> None:
        root, config = workspace.root, workspace.config
        self._rubric_language = config.drafting.rubric_language
        self._custom = [CustomCheck(name, root) for name in config.screening.checks]
        self._contamination = Contamination(find_files(config.screening.contamination, root), root)
        self._duplicates = DuplicateIndex(workspace.database)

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
