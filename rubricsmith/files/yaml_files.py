"""YAML as people read and edit it."""

import json
import re
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from rubricsmith.domain.records import explain
from rubricsmith.errors import UserError

Model = TypeVar("Model", bound=BaseModel)

MAX_BYTES = 5_000_000
# A mapping under one of these keys is free-form JSON, so no model says which of its scalars are text.
_HOLD_JSON = ("parameters", "arguments", "schema", "metadata")
_JSON_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,3})?")


class _Loader(yaml.CBaseLoader):
    """Reads every scalar as text, so that `no`, `1.10` and `007` stay as typed; pydantic converts the rest."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen: set[str] = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.constructor.ConstructorError(None, None, f"{key.value!r} appears twice", key.start_mark)
            seen.add(str(key.value))
        # A key with nothing, or a bare null, after it is not set.
        pairs = [(key, value) for key, value in node.value if value.value not in ("", "null", "~") or value.style]
        free = {key.value: value for key, value in pairs if key.value in _HOLD_JSON and value.id == "mapping"}
        rest = yaml.MappingNode(node.tag, [(key, value) for key, value in pairs if value not in free.values()])
        return super().construct_mapping(rest, deep) | {key: _as_json(value, set()) for key, value in free.items()}


def _as_json(node: yaml.Node, seen: set[int]) -> Any:
    if isinstance(node, yaml.ScalarNode):
        return json.loads(node.value) if not node.style and _JSON_LITERAL.fullmatch(node.value) else node.value
    if id(node) in seen:
        # Aliases of aliases can stand for more values than fit in memory.
        raise yaml.constructor.ConstructorError(None, None, "write this out in place of an alias", node.start_mark)
    seen.add(id(node))
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): _as_json(value, seen) for key, value in node.value}
    return [_as_json(part, seen) for part in node.value]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    # YAML folds these three like a newline unless they are escaped.
    escaped = any(separator in text for separator in "\x85\u2028\u2029")
    if _JSON_LITERAL.fullmatch(text):
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, "'")
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, '"' if escaped else "|" if "\n" in text else None)


_Dumper.add_representer(str, _represent_text)


def parse_yaml(source: str | bytes, model: type[Model], *, name: str) -> Model:
    """Reads one document as `model`; `name` says where it came from in an error."""
    try:
        return model.model_validate(load_yaml(source, name=name) or {})
    except ValidationError as error:
        raise UserError(f"{name}: {explain(error)}") from error


def load_yaml(source: str | bytes, *, name: str) -> Any:
    if len(source) > MAX_BYTES:
        raise UserError(f"{name} is larger than {MAX_BYTES:,} bytes.", hint="Shorten it.")
    try:
        return yaml.load(source, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "Check the indentation, and quote text that holds a colon."
        raise UserError(f"{name}{line}: {error.problem}.", hint=hint) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"{name} is not readable YAML.", hint="Save it as plain UTF-8 text.") from error


def dump_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=116)
