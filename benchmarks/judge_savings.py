"""What asking further judges only on close calls saves and costs, replayed on real judges' scores."""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from benchmarks.data import SHARED
from benchmarks.simulation import TASK, verdict
from rubricsmith.config.settings import Config
from rubricsmith.domain.candidates import Origin, status_from
from rubricsmith.gates.case import Case, Setup
from rubricsmith.gates.evidence import Evidence
from rubricsmith.gates.panel import panel
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.reporting.score_files import read_scores
from rubricsmith.scoring.answers import Answer
from rubricsmith.scoring.jury import Verdict
from rubricsmith.stats.matrices import Floats
from tests.factories import make_content

SIZES = (3, 4, 5, 6)
PANELS_FOR_EACH_ORDER = 15
# The rule was tuned on the panels of seeds 3 to 6.
SEED = 2026
CONTENT = make_content()


class Replay(Case):
    """It has each verdict as soon as the gate requires it, and counts those."""

    def __init__(self, setup: Setup, scores: list[list[float]]) -> None:
        super().__init__(setup, "replay", "en", Origin(kind="drafted"), CONTENT, Evidence({}))
        self._scores = scores
        self.judged: set[tuple[str, str]] = set()

    def answer(self, model: str, sample: int = 0) -> Answer:
        return Answer(text=model)

    def verdict(self, judge: str, answer: Answer, sample: int, *, required: bool) -> Verdict | None:
        if required:
            self.judged.add((judge, answer.text))
        if (judge, answer.text) not in self.judged:
            return None
        row = self._scores[self.setup.config.roles.judges.index(judge)]
        return Verdict(score=row[self.setup.panel.index(answer.text)])


def config_for(size: int) -> Config:
    roles = {"panel": [f"model{n}" for n in range(size)], "judges": ["judge0", "judge1", "judge2"]}
    models = {name: {"provider": "vllm", "model": name, "family": name} for names in roles.values() for name in names}
    return Config.model_validate({"benchmark": {"name": "replay"}, "models": models, "roles": roles})


def panels(scores: Floats, size: int) -> Iterator[list[list[float]]]:
    """Judges × models for each item: one model from each band of ability, with the judges in every order."""
    random = np.random.default_rng([SEED, size])
    bands = np.array_split(np.argsort(np.nanmean(scores, axis=(0, 2))), size)
    for judges in [*permutations(range(len(scores)))] * PANELS_FOR_EACH_ORDER:
        drawn = scores[list(judges)][:, [random.choice(band) for band in bands]]
        yield from (item.tolist() for item in np.moveaxis(drawn, 2, 0) if not np.isnan(item).any())


def replay(scores: Floats, size: int) -> Counter[str]:
    setups = [Setup(config_for(size), TASK, PromptLibrary(), exhaustive=everything) for everything in (False, True)]
    tally: Counter[str] = Counter()
    for item in panels(scores, size):
        default, exhaustive = (Replay(setup, item) for setup in setups)
        found, complete = panel(default).findings, panel(exhaustive).findings
        flagged, should_be = (any(f.check == "judges_disagree" for f in each) for each in (found, complete))
        tally.update(
            items=1,
            calls=len(default.judged),
            exhaustive_calls=len(exhaustive.judged),
            unchanged=int(status_from(found) == status_from(complete)),
            flags=int(should_be),
            kept=int(flagged and should_be),
        )
    return tally


def row(label: object, tally: Counter[str]) -> tuple[float, ...]:
    parts = (("calls", "exhaustive_calls"), ("unchanged", "items"), ("kept", "flags"))
    shares = tuple(tally[part] / tally[whole] for part, whole in parts)
    print(f"| {label} | {tally['items']:,} | " + " | ".join(f"{share:.1%}" for share in shares) + " |")
    return shares


def main() -> int:
    table = read_scores(SHARED / "shaberi" / "scores.csv.gz")
    # The ELYZA items are those scored from 1 to 5, which the reader has rescaled to 0-1.
    scores = (1 + 4 * table.scores[:, :, np.char.startswith(table.items, "elyza")]).round(6)
    print("| Panel | Decisions | Judge calls | Decisions unchanged | Disagreement flags kept |\n|---|---|---|---|---|")
    total: Counter[str] = Counter()
    for size in SIZES:
        row(size, tally := replay(scores, size))
        total += tally
    calls, unchanged, kept = row("All", total)
    met = calls <= 0.65 and unchanged >= 0.97 and kept >= 0.75
    return int(not verdict("at most 65% of the calls, 97% of decisions unchanged, 75% of flags kept", met))


if __name__ == "__main__":
    sys.exit(main())
