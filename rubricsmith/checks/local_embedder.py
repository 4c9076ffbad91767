"""A small embedding model in this process, for an embedder whose provider is `embedded`."""

import json
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from rubricsmith.hashing import digest
from rubricsmith.models.failures import ModelUnusable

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
