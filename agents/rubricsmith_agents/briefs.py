"""Briefs that differ from each other as much as a task's axes allow."""

import random

from rubricsmith.candidates import Brief
from rubricsmith.tasks import TaskSpec

DIFFICULTIES = ("medium", "hard", "expert")


def brief_number(task: TaskSpec, number: int) -> Brief:
    """No combination comes twice before all have come once, and neighbouring briefs differ on most axes."""
    shuffler = random.Random(task.name)
    axes = {name: shuffler.sample(values, len(values)) for name, values in task.axes.items() if values}
    picked, rest, shift = [], number, 0
    for values in (*axes.values(), DIFFICULTIES):
        # An odometer whose wheels are each turned on by the ones before it.
        rest, digit = divmod(rest, len(values))
        shift += digit
        picked.append(values[shift % len(values)])
    return Brief(number=number, difficulty=picked.pop(), axes=dict(zip(axes, picked, strict=True)))
