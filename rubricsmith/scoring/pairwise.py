"""Which of two answers to one instance is better."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from rubricsmith.domain.instances import Content
from rubricsmith.models.failures import PromptTooLong
from rubricsmith.scoring.answers import Answer
from rubricsmith.scoring.asking import UnusableReply, ask
from rubricsmith.scoring.judge import judge_answer, settled_verdict
from rubricsmith.scoring.jury import Verdict
from rubricsmith.scoring.replies import whole_json, without_reasoning
from rubricsmith.scoring.scorers import Choice, scorer_for
from rubricsmith.scoring.together import all_finished
from rubricsmith.scoring.verifying import run_verifiers

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway

# Only at the very end, where a quotation from an answer does not stand.
_RESULT = re.compile(r"\[RESULT\]\W{0,4}(?:response\s)?([AB])\W*\Z", re.IGNORECASE)
_LEADS = {"A": 1, "B": -1, "tie": 0}


@dataclass(frozen=True)
class Preference:
    lead: int | None
    """1 if the first answer is better, -1 if the second is, 0 for a tie and None for an abstention."""
    reason: str
    by_position: bool = False
    """Whether the judge chose the same place in both orders, which makes a tie."""


async def prefer(gateway: "Gateway", judge: str, content: Content, first: Answer, second: Answer) -> Preference:
    """An answer wins only if the judge prefers it in both orders. Code decides first, wherever it can."""
    answers = first, second
    settled = [settled_verdict(content, answer) for answer in answers]
    if abstention := next((verdict.abstention for verdict in settled if verdict and verdict.score is None), ""):
        return Preference(None, abstention)
    if first == second:
        return Preference(0, "The answers are the same.")
    if any(settled):
        return Preference(bool(settled[1]) - bool(settled[0]), "A model gave no answer.")
    scorer = scorer_for(gateway.models[judge], gateway.prompts) if content.needs_judge else None
    orders = [scorer and scorer.comparison(content, *order) for order in (answers, answers[::-1])]
    if not all(orders):
        return _by_scores(
            *await all_finished(judge_answer(gateway, gateway.prompts, judge, content, a) for a in answers)
        )
    passed = [{check.passed for check in await run_verifiers(content, answer)} for answer in answers]
    if None in passed[0] | passed[1]:
        return Preference(None, "a verifier crashed")
    if lead := (False in passed[1]) - (False in passed[0]):
        return Preference(lead, "Only one answer passes the verifiers.")
    try:
        forward, backward = await all_finished(
            ask(gateway, judge, replace(order, temperature=0), _read) for order in orders if order
        )
    except (UnusableReply, PromptTooLong) as error:
        return Preference(None, str(error))
    leads = _LEADS[forward.better], -_LEADS[backward.better]
    return Preference(leads[0] if leads[0] == leads[1] else 0, forward.feedback, by_position=leads[0] * leads[1] < 0)


def _by_scores(first: Verdict, second: Verdict) -> Preference:
    if first.score is None or second.score is None:
        return Preference(None, first.abstention or second.abstention)
    lead = (first.score > second.score) - (first.score < second.score)
    return Preference(lead, f"Scored one at a time: {first.score:g} against {second.score:g}.")


def _read(reply: str) -> Choice:
    text = without_reasoning(reply).strip()
    if result := _RESULT.search(text):
        return Choice.model_validate({"feedback": text[: result.start()].strip(), "better": result[1].upper()})
    return Choice.model_validate(whole_json(text))
