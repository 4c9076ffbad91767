"""Stored scores as arrays."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rubricsmith.evaluation.history import judged_alike
from rubricsmith.stats.analysis import counted_for_all, uneven_judging
from rubricsmith.stats.comparisons import PairedTests, compare_models, shared_items
from rubricsmith.stats.matrices import Floats, mean_present
from rubricsmith.store.scores import StoredScore

SCALE = (1.0, 5.0)


class Grid:
    """The verdicts of one release and protocol. It leaves out those that were not judged alike.

    `jury` names the judges whose scores count, and `sources` the original of each localized or hardened instance.
    """

    def __init__(
        self,
        stored: Sequence[StoredScore],
        sources: Mapping[str, str],
        *,
        by_capability: bool,
        jury: Collection[str] = (),
    ) -> None:
        stored, self.jury = judged_alike(stored, jury)
        self.stored = stored
        self.by_capability = by_capability
        """Whether an overall score is the mean of the capability means."""
        # Two responses files may use one id for different text.
        examples = {(score.instance_id, score.content_hash): score for score in stored}
        self.instances = [examples[key] for key in sorted(examples)]
        self.sources = np.array([sources.get(id, id) for id, _ in sorted(examples)], dtype=np.str_)
        self.models = sorted({score.model for score in stored})
        self.judges = sorted({score.judge for score in stored if not score.by_verifiers})
        self.model_families = _in_order({score.model: score.model_family for score in stored})
        self.judge_families = _in_order({score.judge: score.judge_family for score in stored if not score.by_verifiers})
        self.identities = {score.model: score.model_identity for score in stored}

        judges, self._rows, self.columns = _places(self.judges), _places(self.models), _places(sorted(examples))
        shape = len(self.models), len(examples), max((score.attempt for score in stored), default=0) + 1
        self.asked = np.zeros((len(judges), *shape[:2]), dtype=bool)
        self.verified = np.zeros(shape[:2], dtype=bool)
        """Models × instances: where verifiers did the scoring, and no judge was asked."""
        self.failed = np.zeros(shape, dtype=bool)
        """Models × instances × attempts: where the model gave no answer, and scores 1."""
        lengths, self._by_verifiers = np.full(shape, np.nan), np.full(shape, np.nan)
        samples = defaultdict(list)
        for score in stored:
            cell = self.place_of(score)
            lengths[cell] = score.answer_length
            if score.by_verifiers:
                self.verified[cell[:2]] = True
            else:
                self.asked[judges[score.judge], *cell[:2]] = True
            if score.score is None:
                continue
            if score.outcome == "failed":
                self.failed[cell] = True
            elif score.by_verifiers:
                self._by_verifiers[cell] = score.score
            else:
                samples[judges[score.judge], *cell].append(score.score)
        self._verdicts = np.full((len(judges), *shape), np.nan)
        for place, values in samples.items():
            self._verdicts[place] = statistics.median(values)
        self.answered, self.lengths = ~np.isnan(lengths), mean_present(lengths, axis=2)
        self.by_judge = mean_present(self._verdicts, axis=3)
        """Judges × models × instances: the median of each judge's samples, averaged over the model's attempts."""

    def place_of(self, score: StoredScore) -> tuple[int, int, int]:
        """Its model, its instance and its attempt."""
        return self._rows[score.model], self.columns[score.instance_id, score.content_hash], score.attempt

    @property
    def seated(self) -> NDArray[np.bool_]:
        return np.isin(self.judges, self.jury)

    @cached_property
    def scores(self) -> Floats:
        """Models × instances: the mean over the model's answers, so that an instance counts once."""
        return mean_present(self.by_answer, axis=2)

    @cached_property
    def by_answer(self) -> Floats:
        """Models × instances × attempts: the jury's median or the verifiers' score, and NaN where there is neither."""
        verdicts, by_judge = self._verdicts[self.seated], self.by_judge[self.seated]
        if uneven_judging([judge for judge in self.judges if judge in self.jury], self.models, by_judge):
            verdicts = np.where(counted_for_all(by_judge)[:, None, :, None], verdicts, np.nan)
        scores = np.where(self.failed, SCALE[0], self._by_verifiers)
        scored = ~np.isnan(verdicts).all(axis=0)
        if scored.any():
            scores[scored] = np.nanmedian(verdicts[:, scored], axis=0)
        return scores

    @cached_property
    def capabilities(self) -> NDArray[np.str_]:
        return np.array([instance.capability for instance in self.instances], dtype=np.str_)

    @property
    def groups(self) -> NDArray[np.str_]:
        """A label for each instance; an overall score is the mean of the labels' means."""
        return self.capabilities if self.by_capability else np.full(len(self.instances), "")

    def judges_of(self, model: str) -> list[str]:
        """The members of the jury that gave this model a score."""
        scored = ~np.isnan(self.by_judge[:, self.models.index(model)]).all(axis=1)
        return [self.judges[judge] for judge in np.flatnonzero(scored & self.seated)]

    def on_shared(self, within: NDArray[np.bool_] | slice = slice(None)) -> tuple[Floats, NDArray[np.bool_]]:
        """The scores on these instances, and the models that can be ranked. Those keep only what they share."""
        scores = self.scores[:, within]
        ranked, shared = shared_items(~np.isnan(scores))
        return np.where(ranked[:, None] & ~shared, np.nan, scores), ranked

    def paired_tests(self, within: NDArray[np.bool_] | slice = slice(None)) -> PairedTests:
        return compare_models(self.on_shared(within)[0], self.groups[within], self.sources[within])

    def count_scored(self, within: NDArray[np.bool_] | slice = slice(None)) -> int:
        """How many of these instances some model has a score for."""
        return int((~np.isnan(self.scores[:, within])).any(axis=0).sum())


def _in_order(by_name: dict[str, str]) -> list[str]:
    return [by_name[name] for name in sorted(by_name)]


def _places(names: Iterable[object]) -> dict[object, int]:
    return {name: place for place, name in enumerate(names)}
