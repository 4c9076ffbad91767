"""Keeps the connections busy until every answer is graded, or the run has to stop."""

import asyncio
from collections.abc import Awaitable, Callable

from rubricsmith.errors import UserError
from rubricsmith.evaluation.grading import Grader
from rubricsmith.evaluation.plan import Entrant
from rubricsmith.evaluation.results import Evaluation
from rubricsmith.instances import Instance
from rubricsmith.judging.answers import Answer
from rubricsmith.models.failures import CallFailed

_Step = Callable[[Entrant, Instance], Awaitable[None]]


class Scheduler:
    """Fills in an evaluation. Nothing is cancelled when it stops, because a call in flight is already paid for."""

    def __init__(self, grader: Grader, evaluation: Evaluation) -> None:
        self._grader, self._evaluation, self._plan = grader, evaluation, evaluation.plan
        self._answers: dict[tuple[str, str], Answer] = {}

    async def run(self) -> None:
        entrants = self._plan.entrants
        if not any(model.runs_here for model in self._plan.models.values()):
            await self._spread(self._answer_and_grade, entrants)
            return
        # Models that share this machine take turns, so that each is loaded once.
        for entrant in entrants:
            await self._spread(self._answer, [entrant])
        await self._spread(self._grade, entrants)

    async def _answer_and_grade(self, entrant: Entrant, instance: Instance) -> None:
        await self._answer(entrant, instance)
        await self._grade(entrant, instance)

    async def _answer(self, entrant: Entrant, instance: Instance) -> None:
        self._answers[entrant.name, instance.id] = await self._grader.answer(entrant, instance)

    async def _grade(self, entrant: Entrant, instance: Instance) -> None:
        if answer := self._answers.pop((entrant.name, instance.id), None):
            self._evaluation.graded.append(await self._grader.grade(entrant, instance, answer))

    async def _spread(self, step: _Step, entrants: list[Entrant]) -> None:
        """Each entrant has workers of its own, so a slow model never holds up a quick one."""
        evaluation = self._evaluation

        async def work(entrant: Entrant, waiting: list[Instance]) -> None:
            while waiting and evaluation.stopped_by is None:
                try:
                    await step(entrant, waiting.pop())
                except CallFailed as failure:
                    evaluation.failures.append(str(failure))
                except UserError as error:
                    evaluation.stopped_by = evaluation.stopped_by or error

        async with asyncio.TaskGroup() as workers:
            for entrant in entrants:
                waiting = entrant.instances[::-1]
                for _ in range(self._workers_for(entrant)):
                    workers.create_task(work(entrant, waiting))

    def _workers_for(self, entrant: Entrant) -> int:
        settings = self._plan.settings
        if settings.batch:
            return len(entrant.instances)
        called = {*settings.judges, *([entrant.name] if entrant.answers is None else [])}
        connections = sum(self._plan.models[name].concurrency for name in called)
        # The spare ones have a call ready while others wait for the ledger.
        return min(len(entrant.instances), connections + connections // 2)
