"""One simulated reviewer, for a process of its own."""

import random
from contextlib import suppress

from rubricsmith import Workspace
from rubricsmith.errors import ConflictError


def decide_all(root, name, ids, start):
    """Tries to decide every candidate as it stood at the start. Returns (id, name, action) for each that it got."""
    dice, made = random.Random(name), []
    with Workspace(root) as workspace:
        reviewer, seen = workspace.reviewer(name), [workspace.candidate(id) for id in ids]
        workspace.assessor.current(seen[0])
        start.wait()
        for candidate in seen:
            action = dice.choice(["approve", "approve", "reject"])
            with suppress(ConflictError):
                if action == "approve":
                    reviewer.approve(candidate, force=True)
                else:
                    reviewer.reject(candidate, reason="Too easy.")
                made.append((candidate.id, name, action))
    return made
