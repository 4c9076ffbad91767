"""Instance ids, which are never used twice."""

from collections.abc import Mapping

from sqlalchemy import Connection, insert, select, update

from rubricsmith.store.tables import candidates, task_indices


def highest(connection: Connection) -> dict[tuple[str, str], int]:
    """The highest index that each task has ever had, by capability and task."""
    return {(row.capability, row.task): row.highest for row in connection.execute(select(task_indices))}


def reserve(connection: Connection, indices: Mapping[tuple[str, str], int]) -> None:
    """Marks every index up to the given one as used."""
    known = highest(connection)
    for (capability, task), index in indices.items():
        if (capability, task) not in known:
            connection.execute(insert(task_indices).values(capability=capability, task=task, highest=index))
        elif index > known[capability, task]:
            this_task = (task_indices.c.capability == capability, task_indices.c.task == task)
            connection.execute(update(task_indices).where(*this_task).values(highest=index))


def allocate(connection: Connection, capability: str, task: str) -> tuple[str, int]:
    """The next id and index of a task."""
    index = highest(connection).get((capability, task), -1) + 1
    # Underscores make ids ambiguous: task `b_c` of `a` and task `c` of `a_b` would share them.
    while connection.scalar(select(candidates.c.seq).where(candidates.c.instance_id == f"{capability}_{task}_{index}")):
        index += 1
    reserve(connection, {(capability, task): index})
    return f"{capability}_{task}_{index}", index
