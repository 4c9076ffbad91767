"""Finds an embedded model's files, and downloads them if they are not on this machine."""

import asyncio
import io
import json
import logging
import threading
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import errors, snapshot_download
from huggingface_hub.utils.tqdm import tqdm

from rubricsmith.models.failures import ModelUnusable
from rubricsmith.models.providers.interface import OnStatus
from rubricsmith.models.providers.threads import DaemonWorker

_FILES = ["model*.safetensors", "model*.json", "*config.json", "tokenizer*", "special_tokens*", "chat_template*"]
_SECONDS_BETWEEN_REPORTS = 2

_downloader = DaemonWorker("downloads")
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


async def model_folder(name: str, model_id: str, root: Path, on_status: OnStatus) -> Path:
    loop = asyncio.get_running_loop()

    def report(text: str) -> None:
        loop.call_soon_threadsafe(on_status, text)

    folder = await _downloader.run(lambda abandoned: _find_or_download(name, model_id, root, report, abandoned))
    if missing := _missing_file(folder):
        raise ModelUnusable(
            f"Model {name!r} cannot run embedded: {model_id} has no {missing}.",
            hint="Choose a model that has one, or serve this one with the vllm or compatible provider.",
        )
    return folder


def _find_or_download(name: str, model_id: str, root: Path, report: OnStatus, abandoned: threading.Event) -> Path:
    if (folder := root / Path(model_id).expanduser()).is_dir():
        return folder.resolve()
    try:
        with suppress(errors.LocalEntryNotFoundError):
            folder = Path(snapshot_download(model_id, allow_patterns=_FILES, local_files_only=True))
            if not _missing_file(folder):
                return folder
        report(f"Downloading {model_id}")
        progress = _progress(model_id, report, abandoned)
        return Path(snapshot_download(model_id, allow_patterns=_FILES, tqdm_class=progress))
    except errors.GatedRepoError:
        raise ModelUnusable(
            f"{model_id} is gated on Hugging Face.", hint="Accept its terms on its page, then run: hf auth login"
        ) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise ModelUnusable(
            f"{model_id!r} is neither a folder nor a model on Hugging Face.",
            hint=f"Correct model under [models.{name}].",
        ) from None
    except (OSError, httpx2.HTTPError) as error:
        raise ModelUnusable(
            f"{model_id} could not be downloaded ({getattr(error, 'strerror', None) or type(error).__name__}).",
            hint="Check the model's id, the network and the free disk space, then try again.",
        ) from None


def _missing_file(folder: Path) -> str | None:
    """An interrupted download leaves a folder with some of the files."""
    index = folder / "model.safetensors.index.json"
    weights = ["model.safetensors"]
    if index.is_file():
        weights = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
    needed = ["config.json", "tokenizer.json", "tokenizer_config.json", *weights]
    return next((file for file in needed if not (folder / file).is_file()), None)


def _progress(model_id: str, report: OnStatus, abandoned: threading.Event) -> type[Any]:
    reported_at, most = time.monotonic(), 0

    class Progress(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False})  # type: ignore[no-untyped-call]

        # Not `display`: the library leaves its bars open, and tqdm redraws them long after the download.
        def update(self, n: float | None = 1) -> None:
            nonlocal reported_at, most
            if abandoned.is_set():
                raise CancelledError  # Python would wait at exit for the library's threads.
            super().update(n)
            # The library keeps several bars, and the byte counter that is furthest along is the one to show.
            if self.unit == "B" and self.n > most and time.monotonic() - reported_at >= _SECONDS_BETWEEN_REPORTS:
                reported_at, most = time.monotonic(), self.n
                report(f"Downloading {model_id}: {self.n / 1e6:,.0f} of {max(self.total or 0, self.n) / 1e6:,.0f} MB")

    return Progress
