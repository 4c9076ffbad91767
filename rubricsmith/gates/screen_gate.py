"""The screen gate: the stored result of the free checks."""

from rubricsmith.domain.hashing import digest
from rubricsmith.gates.case import PENDING, Case, Outcome
from rubricsmith.gates.evidence import Key
from rubricsmith.gates.needs import ParaphraseScreening, Screening
from rubricsmith.gates.own_material import check_copied_log
from rubricsmith.gates.screen.report import ScreenReport


def screening_for(case: Case) -> Screening:
    key, files = case.screen_key, case.setup.screen_files_digest
    return Screening(Key(digest(key, files) if files else key), case.subject, case.setup.gates)


def screen(case: Case) -> Outcome:
    report = case.find(screening_for(case), ScreenReport)
    return Outcome([*report.findings, *check_copied_log(case.as_written, case.origin)]) if report else PENDING


def paraphrases(case: Case) -> Outcome:
    """Part of the screen, kept apart because embeddings may cost money."""
    if case.setup.config.roles.embedder is None:
        return Outcome()
    report = case.find(_paraphrase_screening(case), ScreenReport)
    return Outcome(list(report.findings)) if report else PENDING


def forget_screening(case: Case) -> None:
    """The screen also reads other instances, which no key can cover."""
    for screening in (screening_for(case), _paraphrase_screening(case)):
        case.evidence.forget(screening.key)


def _paraphrase_screening(case: Case) -> Screening:
    config = case.setup.config
    embedder = config.models[config.roles.embedder] if config.roles.embedder else None
    key = Key(digest(case.screen_key, embedder and embedder.label))
    return ParaphraseScreening(key, case.subject, case.setup.gates)
