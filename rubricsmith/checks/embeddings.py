"""Unit vectors for texts, each computed once and then kept in the database."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rubricsmith.checks.local_embedder import embed_locally
from rubricsmith.hashing import digest
from rubricsmith.models.failures import PromptTooLong
from rubricsmith.store import fingerprints

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway
    from rubricsmith.workspace import Workspace

Vectors = NDArray[np.float32]

# About what a small model reads.
LONGEST_TEXT = 1500
_SHORTEST_CUT = 100


class Embedder:
    def __init__(self, workspace: "Workspace", gateway: "Gateway", name: str) -> None:
        self.name = name
        self._model = workspace.config.models[name]
        self._workspace = workspace
        self._gateway = gateway

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """One row for each text."""
        database, model = self._workspace.database, self._model.label
        keys = [digest(text[:LONGEST_TEXT]) for text in texts]
        known = await database.read_async(lambda connection: fingerprints.vectors(connection, model, keys))
        if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            vectors = await self._compute(list(missing.values()), LONGEST_TEXT)
            vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
            new = {key: vector.astype("<f2").tobytes() for key, vector in zip(missing, vectors, strict=True)}
            await database.write_async(lambda connection: fingerprints.save_vectors(connection, model, new))
            known |= new
        return np.array([np.frombuffer(known[key], dtype="<f2") for key in keys], dtype=np.float32)

    async def _compute(self, texts: list[str], length: int) -> Vectors:
        cut = [text.strip()[:length] for text in texts]
        if self._model.provider == "embedded":
            return np.array(await asyncio.to_thread(embed_locally, self._model.model, self._workspace.root, cut), "f4")
        try:
            return np.array(await self._gateway.embed(self.name, cut), dtype=np.float32)
        except PromptTooLong:
            # Some servers refuse what others would truncate.
            if length < _SHORTEST_CUT:
                raise
            return await self._compute(texts, length // 2)
