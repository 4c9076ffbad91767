"""Quantises a model once, into the user's cache; loading the result is many times faster than quantising."""

import asyncio
import sys
import tempfile
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from filelock import AsyncFileLock
from platformdirs import user_cache_path

from rubricsmith.domain.hashing import digest
from rubricsmith.models.failures import ModelUnusable
from rubricsmith.models.providers.interface import OnStatus
from rubricsmith.models.providers.mistral_engine import import_mistralrs

_SECONDS_BETWEEN_REPORTS = 10


def _cache_folder(model_id: str, source: Path, quantization: str) -> Path:
    weights = [(str(file), file.stat().st_size, file.stat().st_mtime) for file in sorted(source.glob("*.safetensors"))]
    label = f"{Path(model_id).name}-{quantization}-{digest(weights, version('mistralrs'))[:12]}"
    return user_cache_path("rubricsmith") / "quantised" / label


async def quantised_files(model_id: str, source: Path, quantization: str, on_status: OnStatus) -> list[Path]:
    folder = _cache_folder(model_id, source, quantization)
    if not folder.is_dir():
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            # One at a time, because each holds a whole model in memory.
            async with AsyncFileLock(folder.parent / "quantising.lock", run_in_executor=False):
                if not folder.is_dir():  # Another process may have finished first.
                    with tempfile.TemporaryDirectory(dir=folder.parent, prefix="unfinished-") as scratch:
                        await _quantise(model_id, source, quantization, Path(scratch) / folder.name, on_status)
                        (Path(scratch) / folder.name).rename(folder)
        except OSError as error:
            raise ModelUnusable(
                f"The quantised weights of {model_id} cannot be saved in {folder.parent}: {error.strerror}.",
                hint="Make room there, or leave quantization out.",
            ) from None
    return sorted(folder.glob("*.uqff"))


async def _quantise(model_id: str, source: Path, quantization: str, target: Path, on_status: OnStatus) -> None:
    """In a process of its own, which Ctrl-C can end and which gives the memory back."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__, str(source), quantization, str(target)),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
    )
    started, output = time.monotonic(), asyncio.create_task(process.communicate())
    try:
        while not output.done():
            on_status(f"Quantising {model_id} to {quantization}, once only: {time.monotonic() - started:.0f} s")
            await asyncio.wait([output], timeout=_SECONDS_BETWEEN_REPORTS)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        _, errors = await output
    if process.returncode:
        last_words = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise ModelUnusable(
            f"{model_id} could not be quantised: {last_words or 'the process was killed'}.",
            hint="Check that its files are whole, and that about twice their size is free in memory.",
        )


if __name__ == "__main__":
    mistralrs = import_mistralrs()
    Path(sys.argv[3]).mkdir()
    target = str(Path(sys.argv[3]) / "model.uqff")
    # All the weights are in memory at once, and would otherwise take four bytes each.
    which = mistralrs.Which.Plain(model_id=sys.argv[1], write_uqff=target, dtype=mistralrs.ModelDType.BF16)
    mistralrs.Runner(which, in_situ_quant=sys.argv[2], token_source="none")
