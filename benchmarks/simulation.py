"""What the benchmarks of the workflow share: one task with many briefs, and fallible simulated models."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.workspace import Workspace
from tests.factories import words
from tests.simulated.commands import start_command
from tests.simulated.setup import PRICE, simulated_workspace
from tests.simulated.world import FAULTS, World

TASK = TaskSpec(
    capability="simulated",
    task="errands",
    measures="Whether the model puts errands in an order that meets a deadline.",
    axes={axis: [f"{words(axis, 1)} {n}" for n in range(10)] for axis in ("town", "shop", "vehicle", "obstacle")},
)


def fallible_world(faulty: float, kinds: tuple[str, ...] = FAULTS) -> World:
    """`faulty` is the share of drafts with a planted fault, divided equally among the kinds."""
    return World(
        faults=dict.fromkeys(kinds, faulty / len(kinds)),
        answer_noise=0.5,
        judge_noise=0.5,
        critic_recall=0.85,
        critic_false_alarms=0.03,
        mend_rate=0.6,
    )


@contextmanager
def scratch_workspace(url: str, toml: str = "", **options: Any) -> Iterator[Workspace]:
    """The options are those of `simulated_workspace`."""
    with (
        tempfile.TemporaryDirectory() as folder,
        simulated_workspace(Path(folder), url, toml, **{"settings": PRICE} | options) as workspace,
    ):
        workspace.catalog.add(TASK)
        yield workspace


def drafting(count: int) -> list[object]:
    """The command that takes the first `count` briefs through the gates, and drafts no replacements."""
    return ["generate", TASK.name, "-n", count, "--oversample", 1, "--max-attempts", count]


def run_command(workspace: Workspace, *arguments: object) -> dict[str, Any]:
    out, err = start_command(workspace.root, *arguments).communicate()
    if not out:
        raise RuntimeError(err)
    return json.loads(out)


def verdict(target: str, met: bool) -> bool:
    print(f"{'met' if met else 'MISSED'}: {target}")
    return met
