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
from rubricsmith.store import scores
from rubricsmith.store.database import Database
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
            rows = [row for graded in new for row in self._rows(graded)]
            await self._database.write_async(lambda connection: scores.save(connection, rows))
        self._saved += len(new)
        self._abstained += sum(graded.score is None for graded in new)
        evaluation.calls, evaluation.cost_usd = gateway.calls, gateway.cost_usd
        self.report()

    def report(self, status: str = "") -> None:
        evaluation = self._evaluation
        if self._on_progress:
            counts = (evaluation.plan.size, self._saved, self._abstained, len(evaluation.failures))
            self._on_progress(Progress(*counts, evaluation.calls, evaluation.cost_usd, status))

    def _rows(self, graded: Graded) -> Iterator[tuple[StoredScore, dict[str, str]]]:
        plan, instance, entrant = self._evaluation.plan, graded.instance, graded.entrant
        content, answer = instance.content_hash, digest(graded.answer.shown)
        for judge, verdicts in graded.verdicts.items():
            for sample, verdict in enumerate(verdicts):
                by_tag = scores_by_tag(instance, verdict, answered=graded.answer.outcome != "failed")
                score = StoredScore(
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
                )
                yield score, {"feedback": verdict.feedback, "abstention": verdict.abstention}
