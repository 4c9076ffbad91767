"""Renders the Jinja files under `prompts/` as chat messages."""

import json
import re
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateError, meta, pass_context
from jinja2.runtime import Context, Macro
from jinja2.sandbox import SandboxedEnvironment
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from rubricsmith import bundled
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Draft
from rubricsmith.domain.messages import Message, Role
from rubricsmith.domain.records import Record, explain
from rubricsmith.errors import UserError


class ScoredExample(Record):
    """An answer that people scored, shown to a judge."""

    content_hash: str
    request: str
    standard: str
    response: str
    score: float


EXAMPLES = TypeAdapter(tuple[ScoredExample, ...])


class PromptLibrary:
    """A file in the workspace's `prompts/` replaces the built-in one of the same name.

    A template writes each turn as `{% call message("user") %}…{% endcall %}`. Turns are collected as they render,
    not split on a marker afterwards, so no text can forge one.
    """

    def __init__(self, overrides: Path | None = None) -> None:
        own = [overrides] if overrides and overrides.is_dir() else []
        self._loader = FileSystemLoader([*own, bundled.PROMPTS], encoding="utf-8-sig")
        # A cloned workspace's templates need the sandbox, which the built-in ones would only be slowed by.
        self._environment = (SandboxedEnvironment if own else Environment)(
            loader=self._loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, auto_reload=False
        )
        self._environment.globals["message"] = _message
        self._environment.filters["fenced"] = fenced
        self._environment.filters["json"] = _json
        self._fingerprints: dict[str, str] = {}
        self._overrides = overrides
        self._examples: dict[str, tuple[ScoredExample, ...]] = {}
        self._built_in = PromptLibrary() if own else self

    def render(self, name: str, /, **values: Any) -> tuple[Message, ...]:
        """The messages of `prompts/<name>.jinja`."""
        turns: list[Message] = []
        try:
            self._environment.get_template(f"{name}.jinja").render(values, _turns=turns)
        except (TemplateError, UnicodeDecodeError, RecursionError) as error:
            raise _broken(name, error) from error
        if not turns:
            raise _broken(name, 'it has no `{% call message("user") %}` block')
        return tuple(turns)

    def examples(self, judge: str) -> tuple[ScoredExample, ...]:
        """What `calibrate --examples` kept for the judge with this label."""
        if judge not in self._examples:
            path = self._overrides and examples_path(self._overrides, judge)
            try:
                stored = path.read_text(encoding="utf-8-sig") if path and path.is_file() else "[]"
                self._examples[judge] = EXAMPLES.validate_json(stored)
            except (ValidationError, UnicodeDecodeError) as error:
                problem = explain(error) if isinstance(error, ValidationError) else "it is not UTF-8."
                raise UserError(f"{path} cannot be read: {problem}", hint="Fix it, or delete it.") from error
        return self._examples[judge]

    def with_examples(self, judge: str, examples: tuple[ScoredExample, ...]) -> "PromptLibrary":
        other = copy(self)
        other._examples = self._examples | {judge: examples}
        return other

    def fingerprint(self, name: str) -> str:
        """A hash of the template and of all that it includes."""
        if name not in self._fingerprints:
            try:
                source = self._loader.get_source(self._environment, f"{name}.jinja")[0]
                included = meta.find_referenced_templates(self._environment.parse(source))
            except (TemplateError, UnicodeDecodeError) as error:
                raise _broken(name, error) from error
            self._fingerprints[name] = ""  # A template that includes itself is refused when it is rendered.
            parts = [self.fingerprint(part.removesuffix(".jinja")) for part in included if part]
            self._fingerprints[name] = digest(source, parts)
        return self._fingerprints[name]

    def is_replaced(self, name: str) -> bool:
        """Whether the workspace has its own wording of this template, or of one that it includes."""
        built_in = self._built_in
        if built_in is self or name not in self._names:
            return False
        return name not in built_in._names or self.fingerprint(name) != built_in.fingerprint(name)

    def fingerprints(self, *folders: str) -> dict[str, str]:
        """The fingerprint of each template in these folders."""
        found = {name: self.fingerprint(name) for name in self._names if name.partition("/")[0] in folders}
        if self._overrides and "judge" in folders:
            files = sorted(self._overrides.glob("judge/examples/*.json"))
            found |= {f"judge/examples/{path.stem}": digest(path.read_bytes().hex()) for path in files}
        return found

    @cached_property
    def _names(self) -> list[str]:
        return [name.removesuffix(".jinja") for name in self._environment.list_templates(extensions=["jinja"])]


def examples_path(prompts_folder: Path, judge: str) -> Path:
    return prompts_folder / "judge" / "examples" / (re.sub(r"[^\w.-]+", "_", judge) + ".json")


def request_values(draft: Draft) -> dict[str, Any]:
    """What `parts/request.jinja` shows, as JSON: all that a model under test is sent, and no reference."""
    shown: dict[str, Any] = {"system_prompt": True, "input": True, "history": True, "tools": True}
    return draft.model_dump(mode="json", include=shown | {"follow_ups": {"__all__": {"input"}}})


def _json(value: object) -> str:
    return json.dumps(to_jsonable_python(value), ensure_ascii=False)


def fenced(text: str, tag: str) -> str:
    """`text` between tags that it cannot close."""
    if "<" in text and tag.casefold() in "".join(filter(str.isalnum, text.casefold())) + text.casefold():
        tag = f"{tag}-{digest(text)[:8]}"
    return f"<{tag}>\n{text}\n</{tag}>"


@pass_context
def _message(context: Context, role: Role, cache: bool = False, *, caller: Macro) -> str:
    if content := caller().strip():
        context["_turns"].append(Message(role, content, cache))
    return ""


def _broken(name: str, cause: object) -> UserError:
    return UserError(
        f"The prompt {name}.jinja cannot be rendered: {cause}.",
        hint="Fix it in the workspace's prompts/ folder, or delete it to use the built-in one.",
    )
