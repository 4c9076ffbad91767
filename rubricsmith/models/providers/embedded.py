"""Models that run in this process, on mistralrs."""

import asyncio
import platform
from importlib.util import find_spec
from pathlib import Path

from rubricsmith.models.calls import Call
from rubricsmith.models.config import ModelConfig
from rubricsmith.models.failures import CallFailed, ModelUnusable, PromptTooLong
from rubricsmith.models.messages import Reply
from rubricsmith.models.providers.downloads import model_folder
from rubricsmith.models.providers.interface import Backend, OnStatus
from rubricsmith.models.providers.mistral_engine import Engine, Weights
from rubricsmith.models.providers.quantised import quantised_files
from rubricsmith.models.providers.threads import DaemonWorker

# One call already uses every core. Models stay loaded, with their prefix caches, for as long as the process lives.
_worker = DaemonWorker("embedded-models")
_engines: dict[Weights, Engine] = {}


class EmbeddedBackend(Backend):
    def __init__(self, name: str, model: ModelConfig, root: Path, on_status: OnStatus) -> None:
        self._name, self._model, self._on_status = name, model, on_status
        self._root = root
        self._weights: Weights | None = None
        self._preparing = asyncio.Lock()

    async def check(self) -> None:
        await self._prepare()

    async def send(self, call: Call) -> Reply:
        if call.endpoint == "embedding":
            raise ModelUnusable(
                f"Model {self._name!r} is embedded, and the gateway embeds only through a server.",
                hint="Name an embedded model as embedder under [roles], and the screen runs it itself.",
            )
        engine = await self._load()
        try:
            return await _worker.run(lambda abandoned: engine.answer(call, abandoned))
        except TypeError as error:
            raise ModelUnusable(
                f"Model {self._name!r} refuses a setting: {error}.", hint=f"Correct extra under [models.{self._name}]."
            ) from None
        except (ValueError, RuntimeError) as error:
            cause = str(error).partition("\n")[0]
            if "sequence length is greater" in cause:
                raise PromptTooLong(f"the prompt is too long for {self._name} ({cause.partition(',')[0]})") from None
            if "chat template" in cause.lower():
                raise ModelUnusable(
                    f"Model {self._name!r} has no usable chat template.",
                    hint=f"If it is a base model, set base_model = true under [models.{self._name}].",
                ) from None
            raise CallFailed(f"{self._name} failed: {cause}") from None

    async def close(self) -> None:
        """Nothing to do: the next gateway in this process finds the model loaded."""

    async def _prepare(self) -> Weights:
        if find_spec("mistralrs") is None:
            raise ModelUnusable(
                f"Model {self._name!r} is embedded, which needs mistralrs, and that is not installed on this "
                f"{platform.system()} {platform.machine()} machine.",
                hint="It has wheels for Linux, Apple silicon and 64-bit Windows; elsewhere, serve the model with "
                "Ollama or llama.cpp and use the compatible provider.",
            )
        async with self._preparing:
            if self._weights is None:
                model_id, quantization = self._model.model, self._model.quantization
                folder = await model_folder(self._name, model_id, self._root, self._on_status)
                files = await quantised_files(model_id, folder, quantization, self._on_status) if quantization else []
                self._weights = Weights(folder, tuple(files))
            return self._weights

    async def _load(self) -> Engine:
        weights = await self._prepare()

        def load(_abandoned: object) -> None:
            if weights not in _engines:
                _engines[weights] = Engine(weights)

        async with self._preparing:
            if weights not in _engines:
                self._on_status(f"Loading {self._model.model}")
                try:
                    await _worker.run(load)
                except (ValueError, RuntimeError, ImportError) as error:
                    raise ModelUnusable(
                        f"Model {self._name!r} cannot be loaded: {str(error).splitlines()[0].rstrip('.')}.",
                        hint="Choose a model that mistralrs supports, or serve it with the vllm provider.",
                    ) from None
        return _engines[weights]
