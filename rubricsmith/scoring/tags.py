"""What a verdict comes to for each tag."""

from collections import defaultdict

from rubricsmith.domain.instances import Content
from rubricsmith.scoring.jury import Verdict
from rubricsmith.scoring.portable.arithmetic import checklist_fraction, score_of


def scores_by_tag(content: Content, verdict: Verdict, *, answered: bool = True) -> dict[str, float]:
    """An instance's tag gets its score. A checklist item's tag gets the score of the items that have it."""
    if verdict.score is None:
        return {}
    scores = dict.fromkeys(content.tags, verdict.score)
    if not answered and content.scoring == "checklist":
        return scores | {tag: verdict.score for item in content.checklist for tag in item.tags}
    tagged = defaultdict(list)
    for item, met in zip(content.checklist, verdict.met, strict=False):
        for tag in set(item.tags):
            tagged[tag].append((item.weight, met))
    for tag, items in tagged.items():
        if all(weight < 0 for weight, _ in items):
            items = [(-weight, not met) for weight, met in items]  # With nothing to earn, avoiding a fault counts.
        scores[tag] = score_of(checklist_fraction([weight for weight, _ in items], [met for _, met in items]))
    return scores
