"""Evaluated models' answers to an instance, with the judges' reasons."""

from collections.abc import Sequence

from rich.console import Group
from rich.text import Text

from rubricsmith.evaluation import StoredAnswer
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.parts import dotted, hanging, prose, score_label, spaced


def evaluated_view(answers: Sequence[StoredAnswer]) -> Group:
    return spaced(map(_answer, answers))


def _answer(one: StoredAnswer) -> Group:
    place = one.place
    sample = f"sample {place.attempt + 1}" if place.attempt else None
    people = f"people gave {', '.join(f'{score:g}' for score in one.people.values())}" if one.people else None
    head = dotted(plain(place.model, "bold"), score_label(one.score), sample, place.release or None, people)
    text = "It was graded before answers were kept." if one.answer is None else one.answer.shown or "(No answer.)"
    reasons = [
        (Text.assemble(plain(each["judge"], "dim"), " ", score_label(each["score"])), prose(each["reason"]))
        for each in one.reasons()
    ]
    return Group(head, prose(text), hanging(reasons))
