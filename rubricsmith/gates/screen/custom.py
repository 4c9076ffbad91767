"""Checks of the user's own, named in `screening.checks` as `module:function`."""

import importlib
import importlib.util
import inspect
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from rubricsmith.checks import Subject
from rubricsmith.domain.findings import Finding
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.records import suggest
from rubricsmith.errors import UserError

_HINT = "Fix it, or take it out of screening.checks."
_IMPORTING = threading.Lock()


class CustomCheck:
    def __init__(self, name: str, root: Path) -> None:
        self.name = name
        module_name, _, function_name = (part.strip() for part in name.partition(":"))
        if not all(part.isidentifier() for part in (*module_name.split("."), function_name)):
            raise UserError(
                f"screening.checks: {name!r} is not of the form module:function.",
                hint='For the function `no_brands` in house_rules.py, write "house_rules:no_brands".',
            )
        try:
            module = _import(module_name, root)
        except (Exception, SystemExit) as error:
            raise UserError(f"The check {name} cannot be imported: {_describe(error)}.", hint=_HINT) from error
        function = getattr(module, function_name, None)
        if not callable(function):
            known = suggest(function_name, (key for key, _ in inspect.getmembers(module, inspect.isfunction)))
            raise UserError(f"screening.checks: {module_name} has no function {function_name!r}.", hint=known)
        if inspect.iscoroutinefunction(function):
            raise UserError(f"The check {name} is async.", hint="Make it a plain function; it runs in a thread.")
        self._function: Callable[[Subject], object] = function

    def __call__(self, subject: Subject) -> list[Finding]:
        try:
            values = _as_list(self._function(subject))
        except (Exception, SystemExit) as error:
            raise UserError(f"The check {self.name} failed on {subject.id}: {_describe(error)}.", hint=_HINT) from error
        for value in values:
            if not isinstance(value, Finding):
                raise UserError(
                    f"The check {self.name} gave a {type(value).__name__} for {subject.id}.",
                    hint="Return or yield rubricsmith.checks.Finding values.",
                )
        return values


def _as_list(result: object) -> list[Any]:
    if isinstance(result, Iterable) and not isinstance(result, Finding | str | dict):
        return list(result)
    return [] if result is None else [result]


def _import(name: str, root: Path) -> ModuleType:
    """A file in the workspace comes first, and is read afresh: another workspace may have one of the same name."""
    path = root.joinpath(*name.split(".")).with_suffix(".py")
    with _IMPORTING:
        # Last on the path, so that the workspace's `tasks` or `prompts` folder hides no installed package.
        if str(root) not in sys.path:
            sys.path.append(str(root))
        importlib.invalidate_caches()
        spec = importlib.util.spec_from_file_location(f"_check_{digest(str(path))}", path)
        if "." in name or not (path.is_file() and spec):
            return importlib.import_module(name)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        # Cached bytecode would hide an edit that kept the file's size and was made within the same second.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
        return module


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split()).rstrip('.')}"
