import asyncio
import threading

import pytest
from huggingface_hub import errors

from rubricsmith.models.providers import downloads


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Installs `transfer` as the download. It gets a bar that stays open afterwards, as the library's does."""
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        (tmp_path / name).touch()
    monkeypatch.setattr(downloads, "_SECONDS_BETWEEN_REPORTS", 0)

    def install(transfer):
        def snapshot_download(model_id, allow_patterns, local_files_only=False, tqdm_class=None):
            if local_files_only:
                raise errors.LocalEntryNotFoundError(model_id)
            transfer(tqdm_class(total=9e6, unit="B", mininterval=0))
            return str(tmp_path)

        monkeypatch.setattr(downloads, "snapshot_download", snapshot_download)

    return install


async def test_progress_is_shown_during_a_download_and_not_after_it(hub, tmp_path):
    bars, said = [], []
    hub(lambda bar: (bars.append(bar), bar.update(4e6)))
    assert await downloads.model_folder("m", "lab/model", tmp_path, said.append) == tmp_path
    # tqdm's monitor thread redraws an open bar at any later time.
    bars[0].n = 9e6
    bars[0].refresh()
    await asyncio.sleep(0)
    assert said == ["Downloading lab/model", "Downloading lab/model: 4 of 9 MB"]


async def test_a_download_stops_when_nobody_waits_for_it(hub, tmp_path):
    started, cancelled, ended = threading.Event(), threading.Event(), threading.Event()
    chunks = []

    def transfer(bar):
        started.set()
        cancelled.wait(10)
        try:
            for chunk in range(9):
                bar.update(1e6)
                chunks.append(chunk)
        finally:
            ended.set()

    hub(transfer)
    download = asyncio.create_task(downloads.model_folder("m", "lab/model", tmp_path, print))
    await asyncio.to_thread(started.wait, 10)
    download.cancel()
    await asyncio.wait([download])
    cancelled.set()
    assert await asyncio.to_thread(ended.wait, 10)
    assert chunks == []
