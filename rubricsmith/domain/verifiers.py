"""The checks by code that an instance can carry. `scoring/verifying.py` runs them."""

import ast
import re
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, JsonValue, field_validator

from rubricsmith.domain.records import Text, Versioned

VERIFIERS = "verifiers"
"""Stands in a judge's place for the scores that verifiers give."""


class _AgainstValue(Versioned):
    # YAML and spreadsheets make a number of `value: 18`.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    kind: str
    value: Text


class ExactVerifier(_AgainstValue):
    """The final answer is this text."""

    always_written = frozenset({"kind"})
    kind: Literal["exact"] = "exact"


class ChoiceVerifier(_AgainstValue):
    """The final answer is this option, such as `B`."""

    always_written = frozenset({"kind"})
    kind: Literal["choice"] = "choice"


class MathVerifier(_AgainstValue):
    """The final answer equals this number or LaTeX expression."""

    always_written = frozenset({"kind"})
    kind: Literal["math"] = "math"


class RegexVerifier(Versioned):
    """This Python regular expression matches somewhere in the answer."""

    always_written = frozenset({"kind"})
    kind: Literal["regex"] = "regex"
    pattern: str = Field(min_length=1)

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"is not a Python regular expression: {error}") from None
        return pattern


class JsonSchemaVerifier(Versioned):
    """The answer is JSON that this schema accepts."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    always_written = frozenset({"kind"})
    kind: Literal["json_schema"] = "json_schema"
    # Pydantic's models have a method called `schema`.
    json_schema: dict[str, JsonValue] = Field(alias="schema")

    @field_validator("json_schema")
    @classmethod
    def _is_a_schema(cls, schema: dict[str, Any]) -> dict[str, Any]:
        from jsonschema import SchemaError
        from jsonschema.validators import validator_for

        if not isinstance(schema.get("$schema", ""), str):
            raise ValueError("is not a JSON Schema: $schema must be a URL")
        try:
            validator_for(schema).check_schema(schema)
        except SchemaError as error:
            raise ValueError(f"is not a JSON Schema: at {error.json_path}, {error.message}") from None
        return schema


class ExpectedCall(Versioned):
    always_written = frozenset({"arguments"})

    name: Text
    arguments: dict[str, list[JsonValue]] = Field(default_factory=dict)
    """The allowed values of each argument. `""` among them makes it optional."""

    @field_validator("arguments", mode="before")
    @classmethod
    def _lists_values(cls, arguments: Any) -> Any:
        for name, allowed in arguments.items() if isinstance(arguments, dict) else ():
            if not isinstance(allowed, list | tuple):
                raise ValueError(f"{name!r} needs a list of its allowed values, even if there is only one")
        return arguments


class ToolCallsVerifier(Versioned):
    """These calls were made, in any order, and no others."""

    always_written = frozenset({"kind"})
    kind: Literal["tool_calls"] = "tool_calls"
    calls: tuple[ExpectedCall, ...]


class PythonVerifier(Versioned):
    """The code's `check(answer: str)` returns true. It runs in a sandbox."""

    always_written = frozenset({"kind"})
    kind: Literal["python"] = "python"
    code: Text

    @field_validator("code")
    @classmethod
    def _defines_check(cls, code: str) -> str:
        try:
            tree = ast.parse(code)
        except SyntaxError as error:
            raise ValueError(f"is not Python: {error.msg} (line {error.lineno})") from None
        except (RecursionError, MemoryError):
            raise ValueError("is nested too deeply") from None
        functions = {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
        assigned = (target for node in tree.body if isinstance(node, ast.Assign) for target in node.targets)
        if "check" not in functions | {target.id for target in assigned if isinstance(target, ast.Name)}:
            raise ValueError("must define `check(answer: str)`")
        return code


Verifier = Annotated[
    ExactVerifier
    | ChoiceVerifier
    | MathVerifier
    | RegexVerifier
    | JsonSchemaVerifier
    | ToolCallsVerifier
    | PythonVerifier,
    Field(discriminator="kind"),
]
