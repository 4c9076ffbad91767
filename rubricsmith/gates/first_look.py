"""A cheap first look at an answer: by the quick judges, and at a whole checklist in one call.

It can let a clear case pass. Whatever would fail or flag a candidate goes to the jury.
"""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from rubricsmith.gates.case import Case
from rubricsmith.gates.jury_scores import JurorVerdict, ScoredAnswer, scored
from rubricsmith.scoring.answers import Answer
from rubricsmith.scoring.exchanges import exchanges
from rubricsmith.scoring.judge import settled_verdict
from rubricsmith.scoring.jury import Verdict
from rubricsmith.scoring.scorers import verdict_of_items
from rubricsmith.scoring.verifying import with_checks


class Tick(BaseModel):
    item: int
    holds: bool


class Ticks(BaseModel):
    items: list[Tick]


def first_look(case: Case, answer: Answer, stand_ins: Sequence[str]) -> ScoredAnswer | None:
    """None where it would save nothing. Without quick judges, `stand_ins` take the look at a checklist."""
    setup = case.setup
    judges = setup.config.roles.quick_judges or [judge for judge in stand_ins if _takes_the_list(case, judge)]
    if setup.exhaustive or not judges or not case.content.needs_judge:
        return None
    already = len(case.missing)
    verdicts = {judge: _verdict(case, judge, answer) for judge in judges}
    if pending := None in verdicts.values():
        # The jury may have scored it before there was a first look, and that evidence still stands.
        wanted, case.missing[already:] = case.missing[already:], []
        is_judged = any(not scored(case, answer, [judge], 1).pending for judge in setup.config.roles.judges)
        case.missing[already:] = [] if is_judged else wanted
        if is_judged:
            return None
    labels = {name: setup.config.models[name].label for name in judges} | setup.config.labels("judges")
    given = tuple(
        JurorVerdict(judge=judge, judge_identity=labels[judge], sample=0, **dict(verdict))
        for judge, verdict in verdicts.items()
        if verdict
    )
    return ScoredAnswer.of(answer, given, pending=pending).model_copy(update={"first_look": True})


def _takes_the_list(case: Case, judge: str) -> bool:
    """A workspace's own wording for single items is the thing to test, so then nothing stands in for it."""
    content, model = case.content, case.setup.config.models[judge]
    is_able = model.judge_style == "rubric" and not model.is_small and not case.setup.prompts.is_replaced("judge/item")
    return is_able and content.scoring == "checklist" and len(content.checklist) > 1


def _verdict(case: Case, judge: str, answer: Answer) -> Verdict | None:
    content = case.content
    if not _takes_the_list(case, judge) or settled_verdict(content, answer):
        return case.verdict(judge, answer, 0, required=True)
    first, *later = exchanges(content, answer)
    wording = first | {"later": later, "questions": [item.question for item in content.checklist]}
    about: dict[str, Any] = {"instance": content.content_hash, "shown": answer.shown}
    reply = case.written(judge, "judge", "judge/items", 2048, Ticks, role="judges", wording=wording, **about)
    verified = case.verified(answer) if content.verifiers else Verdict()
    if reply is None or verified is None:
        return None
    ticks = [] if reply.failure else Ticks.model_validate_json(reply.text).items
    if [tick.item for tick in ticks] != list(range(1, len(content.checklist) + 1)):
        return Verdict(abstention=reply.failure or "it did not answer each item once")
    return with_checks(verdict_of_items(content.checklist, [tick.holds for tick in ticks]), verified.checks)
