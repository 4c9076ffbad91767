"""The jury's scores for one answer, read from evidence."""

from collections.abc import Sequence

from rubricsmith.domain.records import Record
from rubricsmith.domain.verifiers import VERIFIERS
from rubricsmith.gates.case import Case
from rubricsmith.scoring.answers import Answer
from rubricsmith.scoring.jury import Verdict, combine


class JurorVerdict(Verdict):
    judge: str
    """The judge's name in the config."""
    judge_identity: str
    sample: int


class ScoredAnswer(Record):
    text: str
    verdicts: tuple[JurorVerdict, ...] = ()
    """In the order in which the jurors are asked."""
    pending: bool = False
    first_look: bool = False
    """Whether the verdicts come from the first look, and the jury was not asked."""

    @staticmethod
    def of(answer: Answer, verdicts: Sequence[JurorVerdict], *, pending: bool) -> "ScoredAnswer":
        text = answer.shown if answer.later or answer.tool_calls else answer.text or answer.shown
        return ScoredAnswer(text=text, verdicts=tuple(verdicts), pending=pending)

    @property
    def scores(self) -> list[float]:
        return [verdict.score for verdict in self.verdicts if verdict.score is not None]

    @property
    def score(self) -> float | None:
        return combine(self.verdicts)

    @property
    def abstention(self) -> str:
        return next((f"{v.judge}: {v.abstention}" for v in self.verdicts if v.score is None), "")


def scored(case: Case, answer: Answer, judges: Sequence[str], wanted: int | None) -> ScoredAnswer:
    """Asks for `wanted` scores, or for all when it is None. The next juror stands in for one who abstains."""
    jurors = [(judge, sample) for sample in range(case.setup.gates.judge_samples) for judge in judges]
    identities = case.setup.config.labels("judges")
    if not case.content.needs_judge:
        jurors, identities = [(VERIFIERS, 0)], {VERIFIERS: VERIFIERS}
    outstanding = len(jurors) if wanted is None or case.setup.exhaustive else wanted
    verdicts, pending = [], False
    for judge, sample in jurors:
        verdict = case.verdict(judge, answer, sample, required=outstanding > 0)
        if verdict is None:
            pending |= outstanding > 0
        else:
            verdicts.append(JurorVerdict(judge=judge, judge_identity=identities[judge], sample=sample, **vars(verdict)))
        if verdict is None or verdict.score is not None:
            outstanding -= 1
    return ScoredAnswer.of(answer, verdicts, pending=pending)
