"""Unit vectors for texts, from a server or a small local model, each computed once and kept in the database."""

import asyncio
import json
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.hashing import digest
from rubricsmith.models.failures import ModelUnusable, PromptTooLong
from rubricsmith.store import fingerprints
from rubricsmith.store.database import Database

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway


Vectors = NDArray[np.float32]

# About what a small model reads.
LONGEST_TEXT = 1500
_SHORTEST_CUT = 100


class Embedder:
    def __init__(self, name: str, model: ModelConfig, gateway: "Gateway", database: Database, root: Path) -> None:
        self.name = name
        self._model = model
        self._database, self._root = database, root
        self._gateway = gateway

    async def embed(self, texts: Sequence[str]) -> Vectors:
        """One row for each text."""
        database, model = self._database, self._model.label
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
            return np.array(await asyncio.to_thread(embed_locally, self._model.model, self._root, cut), "f4")
        try:
            return np.array(await self._gateway.embed(self.name, cut), dtype=np.float32)
        except PromptTooLong:
            # Some servers refuse what others would truncate.
            if length < _SHORTEST_CUT:
                raise
            return await self._compute(texts, length // 2)


_WEIGHTS = "onnx/model.onnx"
_HINT = f"Name a Hugging Face model or a folder that has {_WEIGHTS}, such as Xenova/all-MiniLM-L6-v2."
_ONE_AT_A_TIME = threading.Lock()


def embed_locally(model: str, root: Path, texts: Sequence[str]) -> list[Any]:
    """`model` is a Hugging Face id, or a folder relative to `root`."""
    with _ONE_AT_A_TIME:
        return list(_load(model, root).embed(list(texts), batch_size=16))


@cache
def _load(model: str, root: Path) -> Any:
    try:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType
    except ImportError as error:
        hint = "Install rubricsmith with its `embeddings` extra, or remove roles.embedder."
        raise ModelUnusable("An embedded embedder needs fastembed.", hint=hint) from error

    folder = root / Path(model).expanduser()
    folder = folder if folder.is_dir() else _download(model)
    if not (folder / _WEIGHTS).is_file():
        raise ModelUnusable(f"The embedder {model} has no {_WEIGHTS}.", hint=_HINT)
    # fastembed loads only models that it has a description of, under a name that it does not know yet.
    name = digest(model, str(root))
    try:
        pooling = folder / "1_Pooling" / "config.json"
        by_first_token = pooling.is_file() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        if all(known["model"] != name for known in TextEmbedding.list_supported_models()):
            kind = PoolingType.CLS if by_first_token else PoolingType.MEAN
            TextEmbedding.add_custom_model(name, kind, True, ModelSource(hf=model), dim=0, model_file=_WEIGHTS)
        return TextEmbedding(name, specific_model_path=str(folder))
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise ModelUnusable(f"The embedder {model} cannot be loaded: {error}", hint=_HINT) from error


def _download(model: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        # A bar would be drawn over the run's own progress display.
        with disable_progress_bars():
            return Path(snapshot_download(model, allow_patterns=["*.json", _WEIGHTS]))
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelUnusable(f"The embedder {model} cannot be downloaded: {cause}", hint=_HINT) from error
