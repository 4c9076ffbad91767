"""Inputs that say the same as an earlier one of their task, in other words."""

import asyncio
from bisect import bisect_right
from collections import defaultdict

import numpy as np

from rubricsmith.checks import Subject
from rubricsmith.domain.findings import Finding, Severity
from rubricsmith.domain.gate_settings import ScreenSettings
from rubricsmith.domain.instances import Content
from rubricsmith.domain.languages import language_name, same_language
from rubricsmith.gates.screen.duplicates import are_rivals, came_first, is_variant, name_of
from rubricsmith.gates.screen.embeddings import LONGEST_TEXT, Embedder, Vectors
from rubricsmith.gates.screen.prose import split_sentences
from rubricsmith.gates.screen.report import excerpt
from rubricsmith.gates.screen.shingles import Folded
from rubricsmith.gates.screen.similarity import are_other_sums
from rubricsmith.store import fingerprints
from rubricsmith.store.database import Database
from rubricsmith.store.fingerprints import Registered

_BATCH = 64
_CLOSEST = 6
# How many times further from a text gibberish must be than a paraphrase may be.
_GIBBERISH_DISTANCE = 2.75


class _TaskVectors:
    """The vectors of one task's registered inputs, in order of registration."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.ids: list[int] = []
        self.first_of: dict[str, int] = {}
        self._blocks: list[Vectors] = []

    def add(self, rows: list[tuple[int, str, Content]], vectors: Vectors) -> None:
        for id, candidate, _ in rows:
            self.ids.append(id)
            self.first_of.setdefault(candidate, id)
        # Blocks, so that adding one vector does not copy all the others.
        if self._blocks and len(self._blocks[-1]) < 8 * _BATCH:
            vectors = np.concatenate([self._blocks.pop(), vectors])
        self._blocks.append(vectors)

    def closest(self, vector: Vectors, *, at_least: float, up_to: int) -> list[int]:
        cosines = np.concatenate([block @ vector for block in self._blocks])[: bisect_right(self.ids, up_to)]
        hits = np.flatnonzero(cosines >= at_least)
        return [self.ids[hit] for hit in hits[np.argsort(-cosines[hits], kind="stable")][:_CLOSEST]]


class Paraphrases:
    """One for each run. Without `roles.embedder` it finds nothing."""

    def __init__(self, database: Database, embedder: Embedder | None) -> None:
        self._database, self._embedder = database, embedder
        self._tasks: dict[str, _TaskVectors] = defaultdict(_TaskVectors)

    async def check(self, subject: Subject, settings: ScreenSettings) -> list[Finding]:
        """For a subject that `Screener.screen` has registered. Raises what the gateway raises."""
        if self._embedder is None:
            return []
        embedder, text, threshold = self._embedder, subject.content.asked, settings.paraphrase_similarity
        task = await self._catch_up(embedder, subject.task.name)
        (own,) = await self._registered([task.first_of[subject.id]])
        place = min(id for id, version in own.versions.items() if version.asked == text)
        english = same_language(subject.language, "en")
        if not english and not await _can_read(embedder, text, threshold):
            language = language_name(subject.language)
            message = f"The embedder {embedder.name} cannot read this {language} text, so paraphrases go unseen."
            return [Finding(check="paraphrase", severity="note", field="input", message=message, quote=excerpt(text))]
        (vector,) = await embedder.embed([text])
        for other in await self._registered(task.closest(vector, at_least=threshold, up_to=place)):
            if not are_rivals(own, other) or is_variant(subject.content, other.content, settings.duplicate_similarity):
                continue
            if are_other_sums(Folded(text), Folded(other.content.asked)):
                continue
            cosine = await _cosine_of_differences(embedder, text, other.content.asked)
            if cosine >= threshold and await _came_first(embedder, other, own, threshold):
                # A model that half reads a language finds all its texts alike, so there a person decides.
                severity: Severity = "error" if english else "warning"
                message = f"The input says the same as {name_of(other)}, which is quoted here (cosine {cosine:.2f})."
                quote = excerpt(other.content.asked)
                return [Finding(check="paraphrase", severity=severity, field="input", message=message, quote=quote)]
        return []

    async def _catch_up(self, embedder: Embedder, name: str) -> _TaskVectors:
        task = self._tasks[name]
        async with task.lock:
            while True:
                rows = await self._database.read_async(
                    lambda connection: fingerprints.of_task(
                        connection, name, after=task.ids[-1] if task.ids else 0, limit=_BATCH
                    )
                )
                if rows:
                    task.add(rows, await embedder.embed([content.asked for _, _, content in rows]))
                if len(rows) < _BATCH:
                    return task

    async def _registered(self, ids: list[int]) -> list[Registered]:
        return await self._database.read_async(lambda connection: fingerprints.registered(connection, ids))


async def _can_read(embedder: Embedder, text: str, threshold: float) -> bool:
    """To a model that does not know a script, a text looks much like gibberish in that script."""
    gibberish = "".join(chr(ord(letter) + 1) if letter.isalpha() else letter for letter in text[:LONGEST_TEXT])
    plain, enciphered = await embedder.embed([text, gibberish])
    return bool(1 - plain @ enciphered > _GIBBERISH_DISTANCE * (1 - threshold))


async def _cosine_of_differences(embedder: Embedder, first: str, second: str) -> float:
    """Sentences that both hold word for word are left out, or a template would make all its instances paraphrases."""
    split = [{Folded(sentence).whole: sentence for sentence in split_sentences(text)} for text in (first, second)]
    shared = (split[0].keys() & split[1].keys()) - {""}
    texts = [" ".join(part[key] for key in part if key and key not in shared) for part in split]
    if not all(texts):
        return 0.0
    one, other = await embedder.embed(texts if shared else [first, second])
    return float(one @ other)


async def _came_first(embedder: Embedder, other: Registered, own: Registered, threshold: float) -> bool:
    texts = [version.asked for candidate in (other, own) for version in candidate.versions.values()]
    vectors = dict(zip(texts, await embedder.embed(texts), strict=True))
    return came_first(other, own, lambda first, second: bool(vectors[first.asked] @ vectors[second.asked] >= threshold))
