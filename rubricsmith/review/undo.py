"""What one session has done, so that it can be taken back in order."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from rubricsmith.candidates import Candidate

Action = Literal["approval", "rejection", "retirement", "edit", "revision", "skip", "score"]
Reversal = Callable[[Sequence[Candidate]], Sequence[Candidate]]


@dataclass
class Step:
    action: Action
    before: Sequence[Candidate]
    after: Sequence[Candidate]
    reverse: Reversal
    """Is given `after`, and so fails if someone else has moved a candidate since."""


class Steps:
    def __init__(self) -> None:
        self._steps: list[Step] = []

    def add(self, step: Step) -> None:
        self._steps.append(step)

    @property
    def last(self) -> Step | None:
        return self._steps[-1] if self._steps else None

    def take_back(self) -> Step:
        """A step that can no longer be reversed is dropped too, or it would bar the way to those before it."""
        step = self._steps.pop()
        restored = dict(zip(map(_mark, step.before), step.reverse(step.after), strict=True))
        # Reversing adds history, which earlier steps on the same candidates must not mistake for someone else's.
        for earlier in self._steps:
            earlier.after = [restored.get(_mark(candidate), candidate) for candidate in earlier.after]
        return step

    def tally(self) -> Counter[Action]:
        return Counter(step.action for step in self._steps for _ in step.after)


def _mark(candidate: Candidate) -> tuple[str, int, int]:
    return candidate.id, candidate.revision, candidate.last_decision
