"""What an evaluation found."""

import statistics
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from rubricsmith.domain.instances import Instance
from rubricsmith.errors import UserError
from rubricsmith.evaluation.entrants import Entrant
from rubricsmith.evaluation.plan import Plan
from rubricsmith.scoring.answers import Answer
from rubricsmith.scoring.jury import Verdict, combine
from rubricsmith.stats.analysis import EVENED_OUT, counted_for_all, uneven_judging
from rubricsmith.stats.comparisons import shared_items


@dataclass(frozen=True, slots=True)
class Graded:
    instance: Instance
    entrant: Entrant
    answer: Answer
    verdicts: dict[str, list[Verdict]]
    """By judge, one for each sample. Where verifiers do the scoring, they stand in the judges' place."""
    setups: dict[str, str]
    """By judge, the key of its set-up for this instance."""
    attempt: int = 0
    """Which of the model's answers to this instance it is."""
    tries: tuple["Graded", ...] = ()
    """Under `--refine`, the answer as it stood after each later turn."""
    left_out: frozenset[str] = frozenset()
    """The judges that do not count here, because they abstained on another model's answer to this instance."""

    @property
    def score(self) -> float | None:
        """The median over judges of each one's median, so that a judge's abstentions do not lessen its vote."""
        scores = [score for samples in self._counted if (score := combine(samples)) is not None]
        return statistics.median(scores) if scores else None

    @property
    def fraction(self) -> float | None:
        """Combined as the score is. A rubric gives none."""
        by_judge = ([one.fraction for one in own if one.fraction is not None] for own in self._counted)
        fractions = [statistics.median(own) for own in by_judge if own]
        return statistics.median(fractions) if fractions else None

    @property
    def feedback(self) -> str:
        """That of the verdict nearest to the score."""
        score, verdicts = self.score, [verdict for samples in self._counted for verdict in samples]
        if score is None:
            return f"No score: {verdicts[0].abstention if verdicts else 'no judge scored every model'}."
        return min((one for one in verdicts if one.score), key=lambda one: abs((one.score or 0) - score)).feedback

    @property
    def all_verdicts(self) -> list[Verdict]:
        return [verdict for samples in self.verdicts.values() for verdict in samples]

    @property
    def _counted(self) -> list[list[Verdict]]:
        return [samples for judge, samples in self.verdicts.items() if judge not in self.left_out]


@dataclass(frozen=True)
class Standing:
    model: str
    score: float | None
    """Of a ranked model, the mean on the instances that every ranked model has a score for."""
    capabilities: dict[str, float]
    scored: int
    abstained: int
    """Answers that no judge scored. They are in no mean."""
    unfinished: int
    failed: int
    """Instances on which the model gave no answer. Each scores 1."""
    refused: int
    ranked: bool
    """False when it has too few of the other models' instances."""
    compared: int
    """The instances behind `score`."""
    by_turn: list[float]
    """Under `--refine`, the mean of the first answers and then of each later try."""


@dataclass(frozen=True)
class Progress:
    total: int
    done: int
    abstained: int
    failed: int
    calls: int
    cost_usd: float | None
    status: str
    """News from the gateway, such as that it is loading a model; mostly empty."""


# Python 3.11's asyncio.run takes the repr of its result, which would spell out every instance for every answer.
@dataclass(repr=False)
class Evaluation:
    run: str
    plan: Plan
    graded: list[Graded] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """Why calls failed. Their answers have no score yet."""
    stopped_by: UserError | None = None
    calls: int = 0
    cost_usd: float | None = 0.0
    warnings: list[str] = field(default_factory=list)

    @property
    def unfinished(self) -> int:
        return self.plan.size - len(self.graded)

    def even_out_judges(self) -> None:
        """Where judges abstained on some models far more than on others, it applies the rule that `report` does."""
        judges, entrants = list(self.plan.settings.judges), self.plan.entrants
        # An answer that never came scores 1 whoever judges.
        judged = {
            at: one for at, one in enumerate(self.graded) if one.instance.needs_judge and one.answer.outcome != "failed"
        }
        columns = {place: column for column, place in enumerate(dict.fromkeys(map(_place, judged.values())))}
        scores = np.full((len(judges), len(entrants), len(columns)), np.nan)
        for one in judged.values():
            for judge, samples in one.verdicts.items():
                if (score := combine(samples)) is not None:
                    scores[judges.index(judge), entrants.index(one.entrant), columns[_place(one)]] = score
        if uneven := uneven_judging(judges, [entrant.name for entrant in entrants], scores):
            self.warnings += [f"{warning} {EVENED_OUT}" for warning in uneven]
            counted = counted_for_all(scores)
            for at, one in judged.items():
                self.graded[at] = replace(one, left_out=frozenset(compress(judges, ~counted[:, columns[_place(one)]])))

    def in_order(self) -> list[Graded]:
        """By model and then as the instances are listed, whichever finished first."""
        found = {(graded.entrant, graded.instance.id, graded.attempt): graded for graded in self.graded}
        places = ((one, instance.id, attempt) for one in self.plan.entrants for instance, attempt in one.work())
        return [found[place] for place in places if place in found]

    def standings(self) -> list[Standing]:
        """Best first, and the unranked last."""
        entrants = self.plan.entrants
        scored = {(graded.entrant, _place(graded)) for graded in self.graded if graded.score is not None}
        places = sorted({place for _, place in scored})
        ranked, shared = shared_items(
            np.array([[(one, place) in scored for place in places] for one in entrants], bool)
        )
        common = set(compress(places, shared))
        standings = [self._standing(one, common if fits else None) for one, fits in zip(entrants, ranked, strict=True)]
        return sorted(standings, key=lambda standing: (not standing.ranked, -(standing.score or 0), standing.model))

    def _standing(self, entrant: Entrant, shared: set[tuple[str, str]] | None) -> Standing:
        own = [graded for graded in self.graded if graded.entrant is entrant]
        by_instance, by_capability = defaultdict(list), defaultdict(list)
        for graded in own:
            if (score := graded.score) is not None and (shared is None or _place(graded) in shared):
                by_instance[graded.instance.capability, graded.instance.id].append(score)
        for (capability, _), samples in by_instance.items():
            by_capability[capability].append(statistics.fmean(samples))
        # Turns are compared with each other and not across models, so the whole jury scores all of them.
        tried = (replace(graded, left_out=frozenset()) for graded in own if graded.tries)
        turns = [[one.score for one in (graded, *graded.tries)] for graded in tried]
        scores = [score for group in by_capability.values() for score in group]
        means = {capability: statistics.fmean(group) for capability, group in sorted(by_capability.items())}
        averaged = list(means.values()) if self.plan.protocol.mean_of_capabilities else scores
        abstained = sum(graded.score is None for graded in own)
        return Standing(
            model=entrant.name,
            score=statistics.fmean(averaged) if averaged else None,
            capabilities=means,
            scored=len(own) - abstained,
            abstained=abstained,
            unfinished=len(entrant.work()) - len(own),
            failed=sum(graded.answer.outcome == "failed" for graded in own),
            refused=sum(graded.answer.outcome == "refusal" for graded in own),
            ranked=shared is not None,
            compared=len(scores),
            by_turn=[statistics.fmean(filter(None, turn)) for turn in zip(*filter(all, turns), strict=True)],
        )


def _place(graded: Graded) -> tuple[str, str]:
    """A responses file may use one id for different inputs."""
    return graded.instance.id, graded.instance.input
