"""Gets the answers of an evaluation, and every verdict on them."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from rubricsmith.domain.conversations import FollowUp
from rubricsmith.domain.instances import Content, Instance
from rubricsmith.domain.verifiers import VERIFIERS
from rubricsmith.evaluation.entrants import Entrant
from rubricsmith.evaluation.plan import Plan
from rubricsmith.evaluation.refining import guided_request, unaided_request
from rubricsmith.evaluation.results import Evaluation, Graded
from rubricsmith.models.failures import CallFailed
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.runs.engine import Engine, Finished, Listed, Setback
from rubricsmith.scoring.answers import Answer, ask_model
from rubricsmith.scoring.judge import judge_answer, setup_key
from rubricsmith.scoring.jury import Check, Verdict
from rubricsmith.scoring.together import all_finished
from rubricsmith.scoring.verifying import run_verifiers

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway


@dataclass(frozen=True)
class Grader:
    gateway: "Gateway"
    prompts: PromptLibrary
    plan: Plan
    stored_setups: Collection[tuple[str, str, str]] = ()
    """As `scores.judge_setups` gives them."""
    _setups: dict[tuple[str, int], tuple[Content, str]] = field(default_factory=dict)

    async def answer(self, entrant: Entrant, instance: Instance, attempt: int = 0) -> Answer:
        if entrant.answers is not None:
            return entrant.answers[instance.id][attempt]
        sampling = self.plan.protocol.sampling_for(entrant.samples)
        return await ask_model(self.gateway, entrant.name, instance, sampling, sample=attempt)

    async def refine(self, first: Graded) -> tuple[Graded, ...]:
        """The answer after each later try. Unaided, a model is asked even when it is right: it must not learn that."""
        tries, asked = [first], first.instance
        for _ in range(self.plan.settings.refine):
            last = tries[-1]
            if last.answer.turns[-1].outcome in ("failed", "not_asked") or not (request := await self._request(last)):
                tries.append(last)
                continue
            # The turns so far come from the ledger, so only the new one is paid for.
            asked = asked.model_copy(update={"follow_ups": (*asked.follow_ups, FollowUp(input=request))})
            answer = await self.answer(first.entrant, asked)
            if answer.outcome != "not_asked":
                answer = Answer.of([*first.answer.turns[:-1], answer.turns[-1]])
            tries.append(await self.grade(first.entrant, first.instance, answer))
        return tuple(tries[1:])

    async def _request(self, last: Graded) -> str:
        if not self.plan.settings.guided:
            return unaided_request(self.prompts)
        if last.score is None:
            return ""
        instance, verdicts = last.instance, last.all_verdicts
        has_items = instance.needs_judge and any(item.weight > 0 for item in instance.checklist)
        if last.score < 5 and has_items and not any(verdict.met for verdict in verdicts):
            by_item, judge = instance.model_copy(update={"scoring": "checklist"}), self.plan.settings.judges[0]
            verdicts = [await judge_answer(self.gateway, self.prompts, judge, by_item, last.answer)]
        return guided_request(self.prompts, instance, verdicts, last.score)

    async def grade(self, entrant: Entrant, instance: Instance, answer: Answer) -> Graded:
        """Every judge is asked about every answer, so that all models are measured on one scale."""
        if not instance.needs_judge:
            verdict = await judge_answer(self.gateway, self.prompts, VERIFIERS, instance, answer)
            return Graded(instance, entrant, answer, {VERIFIERS: [verdict]}, {VERIFIERS: ""})
        judges, samples = self.plan.settings.judges, self.plan.settings.samples
        checks = await run_verifiers(instance, answer)
        verdicts = await all_finished(
            self._verdict(judge, instance, answer, sample, checks) for judge in judges for sample in range(samples)
        )
        by_judge = {judge: verdicts[index * samples : (index + 1) * samples] for index, judge in enumerate(judges)}
        return Graded(instance, entrant, answer, by_judge, {judge: self._setup(judge, instance)[1] for judge in judges})

    def _setup(self, judge: str, instance: Instance) -> tuple[Content, str]:
        """What the judge is shown of the instance, and the key of that set-up."""
        if (judge, id(instance)) not in self._setups:
            model, content = self.plan.models[judge], self.plan.protocol.shown_to_judge(instance)
            key = partial(setup_key, self.prompts, model, samples=self.plan.settings.samples)
            if content.checklist and (model.judge_style, content.scoring) == ("rubric", "rubric"):
                # Format 1 did not show a rubric judge the checklist. Where it has scored an instance that way, it goes
                # on doing so: its paid verdicts stay usable, and later models compare with the earlier ones.
                unlisted, scored = content.model_copy(update={"checklist": ()}), (model.label, instance.content_hash)
                if any((*scored, setup) in self.stored_setups for setup in ("", key(unlisted))):
                    content = unlisted
            self._setups[judge, id(instance)] = content, key(content)
        return self._setups[judge, id(instance)]

    async def _verdict(
        self, judge: str, instance: Instance, answer: Answer, sample: int, checks: tuple[Check, ...]
    ) -> Verdict:
        protocol = self.plan.protocol
        if protocol.skips(self.plan.scorers[judge], instance):
            return Verdict(abstention="the protocol keeps Prometheus judges off tasks that are about judging")
        content, _ = self._setup(judge, instance)
        return await judge_answer(
            self.gateway, self.prompts, judge, content, answer, sample=sample, sampling=protocol.judging, checks=checks
        )


_WITHOUT_CALLS = 32
_Step = Callable[[Entrant, Instance, int], Awaitable[None]]


async def answer_and_grade(grader: Grader, evaluation: Evaluation) -> None:
    """Fills in the evaluation. Each entrant has a schedule of its own, so a slow model never holds up a quick one."""
    plan = evaluation.plan
    engine: Engine[tuple[Instance, int], None] = Engine()
    answers: dict[tuple[Entrant, str, int], Answer] = {}

    async def answer(entrant: Entrant, instance: Instance, attempt: int) -> None:
        answers[entrant, instance.id, attempt] = await grader.answer(entrant, instance, attempt)

    async def grade(entrant: Entrant, instance: Instance, attempt: int) -> None:
        if given := answers.pop((entrant, instance.id, attempt), None):
            graded = await grader.grade(entrant, instance, given)
            tries = () if attempt or entrant is plan.baseline else await grader.refine(graded)
            evaluation.graded.append(replace(graded, attempt=attempt, tries=tries))

    async def work(steps: list[_Step], entrant: Entrant, item: tuple[Instance, int]) -> Finished[None]:
        try:
            for step in steps:
                await step(entrant, *item)
        except CallFailed as error:
            evaluation.failures.append(str(error))
            return Finished(None, Setback.of(error))
        return Finished(None)

    async def run(steps: list[_Step], entrants: list[Entrant]) -> None:
        async with asyncio.TaskGroup() as group:
            for entrant in entrants:
                group.create_task(
                    engine.run(Listed(entrant.work()), partial(work, steps, entrant), _window(plan, entrant))
                )

    if any(model.runs_here for model in plan.models.values()):
        # Models that share this machine take turns, so that each is loaded once.
        for entrant in plan.entrants:
            await run([answer], [entrant])
        await run([grade], plan.entrants)
    else:
        await run([answer, grade], plan.entrants)
    evaluation.stopped_by = engine.error


def _window(plan: Plan, entrant: Entrant) -> int:
    if plan.settings.batch:
        return len(entrant.work())
    called = {*plan.settings.judges, *([entrant.name] if entrant.answers is None else [])}
    connections = sum(plan.models[name].concurrency for name in called)
    # The spare ones have a call ready while others wait for the ledger.
    return max(connections + connections // 2, _WITHOUT_CALLS * (not called))
