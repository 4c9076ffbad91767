"""Chooses, from the user's documents, what each draft of a run rests on."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest

from rubricsmith.domain.candidates import Passage
from rubricsmith.domain.tasks import DocumentUse, TaskSpec
from rubricsmith.errors import UserError

# A question is unanswerable only if the passages most likely to answer it do not.
_SHOWN_FOR_UNANSWERABLE = 4


def passages_for(
    tasks: Sequence[TaskSpec], passages: Sequence[Passage], uses: Counter[str], attempts: int
) -> dict[str, tuple[Passage, ...]]:
    """By task, what its drafts rest on in turn. `uses` counts, by text, the candidates that rest on each passage."""
    for task in tasks:
        if task.documents and len(passages) < task.documents.passages:
            needed = f"{task.documents.passages} passages at a time" if passages else "documents"
            raise UserError(f"{task.name} asks about {needed}.", hint="Name more documents with --source.")
    if not passages:
        return {}
    order = sorted(_spread(passages), key=lambda index: uses[passages[index].text])
    # Each task starts with a share of its own, so that a short run does not write about one passage twice.
    shares = [order[place :: len(tasks)] for place in range(len(tasks))]
    turns = {task.name: list(chain(*shares[n:], *shares[:n]))[:attempts] for n, task in enumerate(tasks)}
    sizes = {task.name: _passages_at_once(task.documents) for task in tasks}
    return _joined(passages, turns, sizes)


def _passages_at_once(use: DocumentUse | None) -> int:
    return 1 if use is None else use.passages if use.answerable else max(use.passages, _SHOWN_FOR_UNANSWERABLE)


def _spread(passages: Sequence[Passage]) -> list[int]:
    """The documents take turns, and within one, neighbours in this order come from far apart."""
    documents: dict[str, list[int]] = defaultdict(list)
    for index, passage in enumerate(passages):
        documents[passage.document].append(index)
    spread = [[own[n] for n in sorted(range(len(own)), key=lambda n: f"{n:020b}"[::-1])] for own in documents.values()]
    return [index for index in chain.from_iterable(zip_longest(*spread)) if index is not None]


def _joined(
    passages: Sequence[Passage], turns: Mapping[str, list[int]], sizes: Mapping[str, int]
) -> dict[str, tuple[Passage, ...]]:
    """A passage is joined by those that share most of its words, since one question must be able to span them."""
    if max(sizes.values()) == 1:
        return {task: tuple(passages[index] for index in firsts) for task, firsts in turns.items()}
    from rubricsmith.stats.topics import nearest_to, word_vectors  # scikit-learn takes a second to import.

    vectors = word_vectors([passage.text for passage in passages])
    return {
        task: tuple(
            Passage.joining([passages[n] for n in (first, *nearest_to(vectors, first, sizes[task] - 1))])
            for first in firsts
        )
        for task, firsts in turns.items()
    }
