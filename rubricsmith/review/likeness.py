"""How far the benchmark is from the user's real material, and in which topics."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rubricsmith.domain.instances import Draft
from rubricsmith.domain.phrasing import counted, shortened
from rubricsmith.domain.records import Record
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.errors import UserError
from rubricsmith.store import candidates, revisions
from rubricsmith.store.database import Database

if TYPE_CHECKING:
    from rubricsmith.stats.topics import Vectors

_FEWEST, _MOST = 10, 2000
_TOPICS, _EXAMPLES = 12, 3


class Topic(Record):
    keywords: tuple[str, ...]
    material_share: float
    benchmark_share: float
    examples: tuple[str, ...]


class Likeness(Record):
    score: float
    """MAUVE: near 0 for sets that share no topic, and near 1 for sets that are spread alike."""
    best: float
    """What two samples of these sizes from one source would score."""
    material_size: int
    benchmark_size: int
    embedder: str | None
    """None if texts were compared by their words."""
    missing: tuple[Topic, ...]
    over_represented: tuple[Topic, ...]


def benchmark_sample(database: Database, tasks: Sequence[TaskSpec] = ()) -> list[Draft]:
    """The instances that are approved or wait for review; of very many, an evenly spaced part."""
    kept = ("approved", "ready", "flagged")
    filters = [candidates.Filter(kept, spec.capability, spec.task) for spec in tasks] or [candidates.Filter(kept)]
    with database.snapshot() as connection:
        ids = [id for where in filters for id in candidates.ids(connection, where)]
        size = min(len(ids), _MOST)
        chosen = (candidates.get(connection, ids[n * len(ids) // size]) for n in range(size))
        return [revisions.one(connection, c.id, c.approved_revision or c.revision).content for c in chosen]


def require_enough(material: int, benchmark: int) -> None:
    for size, name, noun in ((material, "material", "conversation"), (benchmark, "benchmark", "instance")):
        if size < _FEWEST:
            hint = f"A comparison needs {_FEWEST} on each side, and means more with 100."
            raise UserError(f"The {name} has only {counted(size, noun)}.", hint=hint)


def compare_with_material(
    material: Sequence[str], benchmark: Sequence[str], vectors: "Vectors", embedder: str | None
) -> Likeness:
    """`vectors` has a row for each text, the material's first."""
    from rubricsmith.stats import topics  # scikit-learn takes a second to import.

    texts, split = [*material, *benchmark], len(material)
    found = topics.overlap(vectors[:split], vectors[split:])
    gaps = [*found.lacking[:_TOPICS], *found.surplus[:_TOPICS]]
    keywords = topics.keywords(texts, gaps)

    def described(members: list[int], side: range) -> Topic:
        typical = topics.most_typical(vectors, [index for index in members if index in side])
        in_material = sum(index < split for index in members)
        return Topic(
            keywords=tuple(keywords[gaps.index(members)]),
            material_share=in_material / split,
            benchmark_share=(len(members) - in_material) / len(benchmark),
            examples=tuple(dict.fromkeys(shortened(" ".join(texts[n].split()), 200) for n in typical))[:_EXAMPLES],
        )

    return Likeness(
        score=found.score,
        best=found.best,
        material_size=split,
        benchmark_size=len(benchmark),
        embedder=embedder,
        missing=tuple(described(topic, range(split)) for topic in found.lacking[:_TOPICS]),
        over_represented=tuple(described(topic, range(split, len(texts))) for topic in found.surplus[:_TOPICS]),
    )
