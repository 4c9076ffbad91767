"""`evaluate --refine`: what a model is told before it tries again."""

from collections.abc import Sequence

from rubricsmith.domain.instances import Content
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.scoring.jury import Verdict


def unaided_request(prompts: PromptLibrary) -> str:
    return prompts.render("answer/try_again", missed=(), faults=(), failed=())[0].content


def guided_request(prompts: PromptLibrary, content: Content, verdicts: Sequence[Verdict], score: float) -> str:
    """What most of the verdicts found wanting, or nothing if the answer is as good as it can be.

    It names a failed verifier only by its kind, since the verifier holds the answer.
    """
    readings = [verdict.met for verdict in verdicts if verdict.met]
    met = [2 * sum(votes) > len(votes) for votes in zip(*readings, strict=True)]
    items = list(zip(content.checklist, met, strict=False))
    missed = [item.question for item, yes in items if item.weight > 0 and not yes]
    faults = [item.question for item, yes in items if item.weight < 0 and yes]
    failed = sorted({check.kind for verdict in verdicts for check in verdict.checks if check.passed is False})
    if not (missed or faults or failed):
        if score >= 5 or not content.score_rubric:
            return ""
        missed = [content.score_rubric.criteria]
    return prompts.render("answer/try_again", missed=missed, faults=faults, failed=failed)[0].content
