"""Models that run on this machine, on mistralrs, with no key and no server."""

import asyncio
import json
import platform
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.messages import Message, Reply, safe_tool_name, turns
from rubricsmith.models.calls import Call, json_schema
from rubricsmith.models.choices import choice_pattern
from rubricsmith.models.failures import CallFailed, ModelUnusable, PromptTooLong, no_tools
from rubricsmith.models.providers.downloads import model_folder
from rubricsmith.models.providers.engine_jobs import Job, Weights
from rubricsmith.models.providers.engine_process import CannotLoad, EngineDied, EngineProcess
from rubricsmith.models.providers.interface import Backend, OnStatus
from rubricsmith.models.providers.quantised import quantised_files
from rubricsmith.models.sampling import reasons, sampling_fields

# Left free to write white space between JSON tokens, a small model can do so until it runs out.
_COMPACT_JSON = {"x-guidance": {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}}
# A finished grammar may end on one of these instead of the chat's end token, and would then repeat it to the limit.
_ENDS_OF_TEXT = ("<|endoftext|>", "<|end_of_text|>")
_USES_TOOLS = re.compile(rb"\{[%{][^{}]*\btools\b")

# One call already uses every core. Models stay loaded for as long as this process lives.
_engine = EngineProcess()


class EmbeddedBackend(Backend):
    def __init__(self, name: str, model: ModelConfig, root: Path, on_status: OnStatus) -> None:
        self._name, self._model, self._root, self._on_status = name, model, root, on_status
        self._weights: Weights | None = None
        self._preparing = asyncio.Lock()

    async def check(self) -> None:
        await self._prepare()

    async def check_tools(self) -> None:
        # A chat template that does not know tools leaves them out without a word.
        folder = await model_folder(self._name, self._model.model, self._root, self._on_status)
        files = [*folder.glob("chat_template*"), folder / "tokenizer_config.json"]
        if not any(_USES_TOOLS.search(file.read_bytes()) for file in files if file.is_file()):
            raise no_tools(self._name, "its chat template has no place for them")

    async def send(self, call: Call) -> Reply:
        if call.endpoint == "embedding":
            raise ModelUnusable(
                f"Model {self._name!r} is embedded, and the gateway embeds only through a server.",
                hint="Name an embedded model as embedder under [roles], and the screen runs it itself.",
            )
        if call.request.uses_tools:
            await self.check_tools()
        if (weights := await self._prepare()) not in _engine.used:
            self._on_status(f"Loading {self._model.model}")
        try:
            return await _engine.answer(_job(call, weights))
        except CannotLoad as error:
            raise ModelUnusable(
                f"Model {self._name!r} cannot be loaded: {_first_line(error)}.",
                hint="Check that its files are whole and that mistralrs knows its architecture.",
            ) from None
        except EngineDied:
            raise ModelUnusable(
                f"The process that runs model {self._name!r} ended, most likely for lack of memory.",
                hint=f"Free some memory, or set quantization under [models.{self._name}]; RUST_LOG=info shows its log.",
            ) from None
        except TypeError as error:
            raise ModelUnusable(
                f"Model {self._name!r} refuses a setting: {error}.", hint=f"Correct extra under [models.{self._name}]."
            ) from None
        except ValueError as error:
            raise self._failure(_first_line(error)) from None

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

    def _failure(self, cause: str) -> Exception:
        if "sequence length is greater" in cause:
            return PromptTooLong(f"the prompt is too long for {self._name} ({cause.partition(',')[0]})")
        if "chat template" in cause.lower():
            return ModelUnusable(
                f"Model {self._name!r} has no usable chat template.",
                hint=f"If it is a base model, set base_model = true under [models.{self._name}].",
            )
        return CallFailed(f"{self._name} failed: {cause}")


def _job(call: Call, weights: Weights) -> Job:
    model, request = call.model, call.request
    fields: dict[str, Any] = {"model": "default", "max_tokens": call.max_tokens, "stop_seqs": [*request.stop] or None}
    fields |= {"temperature": 0 if request.choices else 1.0} | sampling_fields(model, request)
    if request.choices:
        fields |= {"grammar_type": "regex", "grammar": choice_pattern(request.choices)}
    elif request.schema:
        schema = _closed(json_schema(request.schema)) | _COMPACT_JSON
        fields |= {"grammar_type": "json_schema", "grammar": json.dumps(schema)}
    elif request.pattern:
        fields |= {"grammar_type": "regex", "grammar": request.pattern}
    if "grammar" in fields:
        fields["stop_seqs"] = [*request.stop, *_ENDS_OF_TEXT]
    if call.endpoint == "completion":
        return Job(weights, call.key, request.messages[0].content, fields | model.extra, ())
    # Unless told otherwise, a model that can think does, and spends a short reply's tokens on it.
    fields |= {"reasoning_effort": model.reasoning_effort} if model.reasoning_effort else {"enable_thinking": False}
    choices = () if reasons(model) else request.choices
    if request.tools:
        fields["tool_schemas"] = [json.dumps({"type": "function", "function": t.as_sent()}) for t in request.tools]
    return Job(weights, call.key, _chat_turns(request.messages), fields | model.extra, choices)


def _chat_turns(messages: tuple[Message, ...]) -> list[dict[str, str]]:
    """Earlier calls go into the text, in the form that most open models write, since a template may drop them."""
    written = []
    for turn in turns(messages):
        calls = ({"name": safe_tool_name(call.name), "arguments": call.arguments} for call in turn.calls.values())
        parts = (f"<tool_call>\n{json.dumps(call, ensure_ascii=False)}\n</tool_call>" for call in calls)
        written.append({"role": turn.role, "content": "\n".join(filter(None, (turn.text, *parts)))})
    return written


def _closed(schema: Any) -> Any:
    """The schema without room for keys of the model's own invention."""
    if isinstance(schema, list):
        return [_closed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    closing = {"additionalProperties": False} if schema.get("type") == "object" else {}
    return closing | {name: _closed(part) for name, part in schema.items()}


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].rstrip(".")
