"""YAML as people read and edit it."""

from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from rubricsmith.domain.records import explain
from rubricsmith.errors import UserError

Model = TypeVar("Model", bound=BaseModel)

MAX_BYTES = 5_000_000


class _Loader(yaml.CBaseLoader):
    """Reads every scalar as text, so that `no`, `1.10` and `007` stay as typed; pydantic converts the rest."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen: set[str] = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.constructor.ConstructorError(None, None, f"{key.value!r} appears twice", key.start_mark)
            seen.add(str(key.value))
        # A key with nothing, or a bare null, after it is not set.
        node.value = [(key, value) for key, value in node.value if value.value not in ("", "null", "~") or value.style]
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    # YAML folds these three like a newline unless they are escaped.
    escaped = any(separator in text for separator in "\x85\u2028\u2029")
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
