"""The screen gate: the stored result of the free checks."""

from rubricsmith.checks.report import ScreenReport
from rubricsmith.checks.settings import ScreenSettings
from rubricsmith.gates.case import Case
from rubricsmith.gates.needs import Screening
from rubricsmith.gates.outcome import PENDING, Outcome
from rubricsmith.hashing import digest


def screening_for(case: Case) -> Screening:
    setup = case.setup
    return Screening(
        digest(
            "screen",
            case.content.model_dump(),
            case.language,
            setup.task.model_dump(include={"answer_kind", "intended"}),
            setup.gates.model_dump(include=set(ScreenSettings.model_fields)),
            setup.config.screening.model_dump(),
        )
    )


def screen(case: Case) -> Outcome:
    report = case.find(screening_for(case), ScreenReport)
    return Outcome(list(report.findings)) if report else PENDING


def paraphrases(case: Case) -> Outcome:
    """Part of the screen, kept apart because embeddings may cost money."""
    config = case.setup.config
    if config.roles.embedder is None:
        return Outcome()
    key = digest(screening_for(case).key, config.models[config.roles.embedder].identity)
    report = case.find(Screening(key, paraphrases=True), ScreenReport)
    return Outcome(list(report.findings)) if report else PENDING
