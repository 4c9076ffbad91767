"""Stored scores as arrays."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rubricsmith.stats.matrices import Floats
from rubricsmith.store.scores import StoredScore

SCALE = (1.0, 5.0)


class Grid:
    """The verdicts of one release and protocol. `jury` names the judges whose scores count."""

    def __init__(self, stored: Sequence[StoredScore], *, by_capability: bool, jury: Collection[str] = ()) -> None:
        self.stored = stored
        self.by_capability = by_capability
        """Whether an overall score is the mean of the capability means."""
        # Two responses files may use one id for different text.
        examples = {(score.instance_id, score.content_hash): score for score in stored}
        self.instances = [examples[key] for key in sorted(examples)]
        self.models = sorted({score.model for score in stored})
        self.judges = sorted({score.judge for score in stored})
        self.model_families = _in_order({score.model: score.model_family for score in stored})
        self.judge_families = _in_order({score.judge: score.judge_family for score in stored})
        self.identities = {score.model: score.model_identity for score in stored}

        judges, models, self.columns = _places(self.judges), _places(self.models), _places(sorted(examples))
        shape = len(judges), len(models), len(examples)
        self.asked = np.zeros(shape, dtype=bool)
        self.lengths = np.full(shape[1:], np.nan)
        samples = defaultdict(list)
        for score in stored:
            place = judges[score.judge], models[score.model], self.columns[score.instance_id, score.content_hash]
            self.asked[place] = True
            self.lengths[place[1:]] = score.answer_length
            if score.score is not None:
                samples[place].append(score.score)
        self.by_judge = np.full(shape, np.nan)
        """Judges × models × instances: the median of each judge's samples."""
        for place, values in samples.items():
            self.by_judge[place] = statistics.median(values)
        self.jury = [judge for judge in self.judges if judge in jury] or self._judges_of_every_model() or self.judges

    @property
    def seated(self) -> NDArray[np.bool_]:
        return np.isin(self.judges, self.jury)

    @cached_property
    def scores(self) -> Floats:
        """Models × instances: the jury's median, and NaN where it gave no score."""
        verdicts = self.by_judge[self.seated]
        scores = np.full(self.lengths.shape, np.nan)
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

    def _judges_of_every_model(self) -> list[str]:
        scored = ~np.isnan(self.by_judge).all(axis=2)
        everyone = scored[:, scored.any(axis=0)].all(axis=1)
        return [judge for judge, fits in zip(self.judges, everyone, strict=True) if fits]


def _in_order(by_name: dict[str, str]) -> list[str]:
    return [by_name[name] for name in sorted(by_name)]


def _places(names: Iterable[object]) -> dict[object, int]:
    return {name: place for place, name in enumerate(names)}
