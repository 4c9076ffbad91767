"""The key under which a reply is stored. Changing an existing call's key would lose a reply that was paid for.

Version 1 is the list in `ledger_key`. Whatever came later is appended by name, and only when it is used.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from rubricsmith.config.models import ModelConfig
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.messages import Request
from rubricsmith.models.sampling import sampling_fields

# Of a model's identity, these are in version 1, or reach the key another way: the system prompt as a message,
# `base_model` as the endpoint, and the limit and the server as columns of the ledger.
_ACCOUNTED_FOR = {
    *("provider", "model", "reasoning_effort", "quantization", "extra", "omit"),
    *("system_prompt", "judge_style", "base_model", "max_tokens", "base_url", "serve_args"),
}


def ledger_key(model: ModelConfig, request: Request, endpoint: str) -> str:
    version_1: list[object] = [
        f"{model.provider}:{model.model}",
        endpoint,
        [(message.role, message.content) for message in request.messages],
        _schema_text(request.schema) if request.schema else None,
        [request.choices, request.pattern, request.stop],
        {name: float(value) for name, value in sampling_fields(model, request).items()},
        [model.reasoning_effort, model.quantization, model.extra, sorted(model.omit)],
        [request.sample, request.attempt, request.scope],
    ]
    later = {
        "settings": {name: value for name, value in model.identity().items() if name not in _ACCOUNTED_FOR},
        "tools": [(tool.name, tool.description, tool.parameters) for tool in request.tools],
        "tool_calls": [
            (place, call.name, call.arguments)
            for place, message in enumerate(request.messages)
            for call in message.tool_calls
        ],
    }
    used = {name: value for name, value in later.items() if value}
    return digest(*version_1, *([used] if used else []))


@cache
def _schema_text(schema: type[BaseModel]) -> str:
    shape = _shape(schema.model_json_schema())
    return _version_1_texts().get(shape, shape)


@cache
def _version_1_texts() -> dict[str, str]:
    """Version 1 hashed its schemas with their class names and docstrings, so those texts are kept, by shape."""
    texts = Path(__file__).with_name("schemas_v1.jsonl").read_text(encoding="utf-8").splitlines()
    return {_shape(json.loads(text)): text for text in texts}


def _shape(schema: dict[str, Any]) -> str:
    """What the schema asks of a reply: its fields in order, without the names and docstrings of classes."""
    met: list[str] = []

    def strip(part: Any, *, is_class: bool = False) -> Any:
        if isinstance(part, list):
            return [strip(each) for each in part]
        if not isinstance(part, dict):
            return part
        dropped = {"title", "$defs", "$ref", "properties", *(["description"] if is_class else [])}
        kept = {name: strip(part[name]) for name in sorted(part.keys() - dropped)}
        if "properties" in part:
            kept["properties"] = [(name, strip(field)) for name, field in part["properties"].items()]
        if name := part.get("$ref", "").rpartition("/")[2]:
            if name in met:
                kept["$ref"] = met.index(name)
            else:
                met.append(name)
                kept["$ref"] = strip(schema["$defs"][name], is_class=True)
        return kept

    return json.dumps(strip(schema, is_class=True))
