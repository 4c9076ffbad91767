"""The `checklist` style: the weighted share of yes answers, scaled to 1-5."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from rubricsmith.instances import Content
from rubricsmith.judging.together import all_finished
from rubricsmith.judging.verdicts import Verdict
from rubricsmith.judging.yes_no import YES_THRESHOLD, probability_of_yes
from rubricsmith.models.messages import Message, Request
from rubricsmith.prompt_library import PromptLibrary

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway

Question = tuple[str, float, tuple[Message, ...]]
"""How feedback names it, its weight, and its prompt."""


def questions(prompts: PromptLibrary, content: Content, answer: str) -> list[Question]:
    """The checklist; without one, a question for each step up the rubric, which is then worth one point."""
    shown = {"system_prompt": content.system_prompt, "input": content.input, "answer": answer}
    if content.checklist:
        return [
            (item.question, item.weight, prompts.render("judge/checklist", question=item.question, **shown))
            for item in content.checklist
        ]
    rubric, reference = content.score_rubric, content.reference_answer
    return [
        (
            f"At least level {level}?",
            1.0,
            prompts.render("judge/level", level=level, rubric=rubric, reference=reference, **shown),
        )
        for level in range(2, 6)
    ]


async def judge_by_checklist(gateway: "Gateway", judge_name: str, asked: list[Question], blank: Request) -> Verdict:
    # Asked together, the questions reach a queue side by side and find the answer in the prefix cache.
    probabilities = await all_finished(
        probability_of_yes(gateway, judge_name, replace(blank, messages=messages)) for _, _, messages in asked
    )
    earned: list[float] = []
    lines: list[str] = []
    for (label, weight, _), probability in zip(asked, probabilities, strict=True):
        if probability is None:
            # Leaving the question out would change what the score means.
            return Verdict(feedback="\n".join(lines), abstention=f"the judge said neither yes nor no to: {label}")
        # Each question counts whole, since a small model's "yes" is seldom more than 90% sure.
        is_yes = probability >= YES_THRESHOLD
        earned.append(weight * is_yes)
        doubt = f", under {YES_THRESHOLD}" if not is_yes and probability >= 0.5 else ""
        lines.append(f"{'Yes' if is_yes else 'No'} (p = {probability:.2f}{doubt}): {label}")
    share = math.fsum(earned) / math.fsum(weight for _, weight, _ in asked)
    return Verdict(score=round(1 + 4 * share, 3), feedback="\n".join(lines))
