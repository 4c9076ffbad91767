"""Stores an evaluation's scores and reports its progress while it runs."""

import asyncio
import json
import time
from collections.abc import Callable, Coroutine, Iterator
from typing import TYPE_CHECKING

from rubricsmith.domain.hashing import digest
from rubricsmith.domain.verifiers import VERIFIERS
from rubricsmith.evaluation.results import Evaluation, Graded, Progress
from rubricsmith.scoring.jury import family_of
from rubricsmith.scoring.tags import scores_by_tag
from rubricsmith.store import Connection, evaluated, scores
from rubricsmith.store.database import Database
from rubricsmith.store.evaluated import Feedback, HumanScore, Refinement
from rubricsmith.store.scores import StoredScore

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway

OnProgress = Callable[[Progress], None]
# Scores can wait that long and be stored in bulk, because the replies behind them are in the ledger already.
_SECONDS_BETWEEN_SAVES = 0.5


class Recorder:
    def __init__(self, database: Database, evaluation: Evaluation, on_progress: OnProgress | None) -> None:
        self._database, self._evaluation, self._on_progress = database, evaluation, on_progress
        self._families = {name: family_of(model) for name, model in evaluation.plan.models.items()}
        self._saved = self._abstained = 0
        self._hashes: dict[int, str] = {}

    async def follow(self, work: Coroutine[None, None, None], gateway: "Gateway") -> None:
        """Returns when `work` has ended and all that it graded is stored."""
        task = asyncio.create_task(work)
        try:
            while not task.done():
                await asyncio.wait([task], timeout=_SECONDS_BETWEEN_SAVES)
                await self._save(gateway)
            await self._save(gateway)
            task.result()
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def _save(self, gateway: "Gateway") -> None:
        evaluation = self._evaluation
        if new := evaluation.graded[self._saved :]:
            await self._database.write_async(self._writer(new))
        self._saved += len(new)
        self._abstained += sum(graded.score is None for graded in new)
        evaluation.calls, evaluation.cost_usd = gateway.calls, gateway.cost_usd
        self.report()

    def report(self, status: str = "") -> None:
        evaluation = self._evaluation
        if self._on_progress:
            counts = (evaluation.plan.size, self._saved, self._abstained, len(evaluation.failures))
            self._on_progress(Progress(*counts, evaluation.calls, evaluation.cost_usd, status))

    def _writer(self, new: list[Graded]) -> Callable[[Connection], None]:
        rows: list[tuple[StoredScore, int]] = []
        texts: dict[str, object] = {}
        people: list[HumanScore] = []
        tries: list[Refinement] = []
        for graded in new:
            instance, entrant = graded.instance, graded.entrant
            if id(instance) not in self._hashes:
                self._hashes[id(instance)] = instance.content_hash
                texts[self._hashes[id(instance)]] = instance.model_dump(mode="json", exclude={"metadata"})
            content = self._hashes[id(instance)]
            answers = [digest(one.answer.shown) for one in (graded, *graded.tries)]
            for hash, one in zip(answers, (graded, *graded.tries), strict=True):
                texts[hash] = one.answer.model_dump(mode="json", exclude_defaults=True)
            rows += [(score, entrant.attempts(instance)) for score in self._scores(graded, content, answers[0])]
            given = entrant.responses[instance.id][graded.attempt].people if entrant.responses else {}
            people += [HumanScore(content, answers[0], entrant.identity, *each) for each in given.items()]
            tries += self._tries(graded, answers) if graded.tries else []

        def write(connection: Connection) -> None:
            scores.save(connection, rows)
            evaluated.keep_texts(connection, texts)
            evaluated.save_human_scores(connection, people)
            evaluated.save_refinements(connection, tries)

        return write

    def _tries(self, first: Graded, answers: list[str]) -> Iterator[Refinement]:
        plan, entrant = self._evaluation.plan, first.entrant
        place = plan.release_label, plan.settings.protocol, first.instance.id, entrant.name, entrant.setup
        feedback: Feedback = "checklist" if plan.settings.guided else "none"
        for turn, (answer, graded) in enumerate(zip(answers, (first, *first.tries), strict=True)):
            yield Refinement(*place, feedback, turn, answers[0], answer, graded.score, json.dumps(graded.feedback))

    def _scores(self, graded: Graded, content: str, answer: str) -> Iterator[StoredScore]:
        plan, instance, entrant = self._evaluation.plan, graded.instance, graded.entrant
        for judge, verdicts in graded.verdicts.items():
            for sample, verdict in enumerate(verdicts):
                by_tag = scores_by_tag(instance, verdict, answered=graded.answer.outcome != "failed")
                yield StoredScore(
                    release=plan.release_label,
                    protocol=plan.settings.protocol,
                    instance_id=instance.id,
                    content_hash=content,
                    capability=instance.capability,
                    task=instance.task,
                    language=instance.language,
                    model=entrant.name,
                    model_identity=entrant.identity,
                    model_setup=entrant.setup,
                    model_family=entrant.family,
                    judge=judge,
                    judge_identity=plan.models[judge].label if instance.needs_judge else VERIFIERS,
                    judge_family=self._families[judge] if instance.needs_judge else "",
                    judge_setup=graded.setups[judge],
                    outcome=graded.answer.outcome,
                    sample=sample,
                    score=verdict.score,
                    answer_hash=answer,
                    answer_length=len(graded.answer.shown),
                    run=self._evaluation.run,
                    created_at=time.time(),
                    fraction=verdict.fraction,
                    tag_scores=json.dumps(by_tag) if by_tag else "",
                    attempt=graded.attempt,
                    remarks=json.dumps({"feedback": verdict.feedback, "abstention": verdict.abstention}),
                )
