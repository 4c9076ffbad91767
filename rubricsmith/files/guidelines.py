"""The workspace's `guidelines.yaml`, which people edit and commit. A change made here keeps their comments."""

import re
from pathlib import Path
from textwrap import indent

from pydantic import ValidationError

from rubricsmith.domain.folders import GUIDELINES_FILE, STATE_FOLDER
from rubricsmith.domain.guidelines import Guideline
from rubricsmith.domain.records import explain
from rubricsmith.errors import UserError
from rubricsmith.files.catalog import Catalog
from rubricsmith.files.outputs import scratch_folder
from rubricsmith.files.yaml_files import dump_yaml, load_yaml

MOST = 1000

_HEADER = """\
# Rules that the drafter follows and the critic checks. Edit them freely, and commit this file.
# `task` (a capability or a task) and `language` narrow a rule. Without them it is for the whole benchmark.
"""
_FORM = "Write each as `- text: The rule.`, with `task:` or `language:` beneath it. Quote a rule that holds a colon."
# In YAML, the rest of such a line is a comment, so half of the rule would be lost without a word.
_CUT_SHORT = re.compile(r"^[ -]*(?:- +(?!\w+:)|text: +)[^\s'\"|>#][^\n#]* #\w", re.MULTILINE)


class GuidelineFile:
    """Read again whenever it has changed, so that a long review sees what was adopted meanwhile."""

    def __init__(self, root: Path, catalog: Catalog) -> None:
        self.path, self._lock, self._catalog = root / GUIDELINES_FILE, root / STATE_FOLDER / "guidelines.lock", catalog
        self._last: tuple[bytes, tuple[Guideline, ...]] = b"", ()

    def all(self) -> tuple[Guideline, ...]:
        if (source := self._source()) != self._last[0]:
            self._last = source, self._parsed(self._decoded(source))
        return self._last[1]

    def of_task(self, capability: str, task: str) -> tuple[Guideline, ...]:
        return tuple(each for each in self.all() if each.covers_task(capability, task))

    def checked(self, entry: object) -> Guideline:
        """With its task's full name. Raises `UserError` for one that is not valid."""
        try:
            guideline = Guideline.model_validate(entry)
        except ValidationError as error:
            raise UserError(f"The guideline is not valid: {explain(error)}", hint=_FORM) from error
        if guideline.task is None:
            return guideline
        specs = self._catalog.select([guideline.task])
        if specs and guideline.task.strip().rstrip("/").casefold() == specs[0].capability.casefold():
            return guideline.model_copy(update={"task": specs[0].capability})
        if len(specs) != 1:
            raise UserError("A guideline takes one capability or one task.", hint="Repeat it for each of the others.")
        return guideline.model_copy(update={"task": specs[0].name})

    def add(self, guideline: Guideline) -> None:
        """Unless it is there already."""
        from filelock import FileLock

        with FileLock(self._lock), scratch_folder(self.path.parent) as scratch:
            before, text = self.all(), self._decoded(self._source())
            if any(map(guideline.repeats, before)):
                return
            dash = re.search(r"^( *)- ", text, re.MULTILINE)
            entry = indent(dump_yaml([guideline.model_dump(exclude_none=True)]), dash[1] if dash else "")
            text = re.sub(r"(?m)^\[ *\] *$", "", text).rstrip() + "\n" + entry if text.strip() else _HEADER + entry
            try:
                fits = self._parsed(text) == (*before, guideline)
            except UserError:
                fits = False
            if not fits:
                hint = f"It holds at most {MOST:,}, as a list with a dash before each."
                raise UserError(f"The guideline cannot be added to {self.path}.", hint=hint)
            (scratch / GUIDELINES_FILE).write_text(text, encoding="utf-8")
            (scratch / GUIDELINES_FILE).replace(self.path)

    def _source(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def _decoded(self, source: bytes) -> str:
        from yaml.reader import Reader, ReaderError

        try:
            return source.decode(Reader(source).encoding or "utf-8").removeprefix("\ufeff").replace("\r\n", "\n")
        except (ReaderError, UnicodeDecodeError) as error:
            raise UserError(f"{self.path} is not readable YAML.", hint="Save it as plain UTF-8 text.") from error

    def _parsed(self, text: str) -> tuple[Guideline, ...]:
        entries = load_yaml(text, name=str(self.path)) or []
        if not isinstance(entries, list) or len(entries) > MOST:
            raise UserError(f"{self.path} must be a list of at most {MOST:,} guidelines.", hint=_FORM)
        if cut := _CUT_SHORT.search(text):
            line = text.count("\n", 0, cut.end()) + 1
            hint = "Put quotes around the rule or, if it is a comment, a space after the #."
            raise UserError(f"{self.path}, line {line}: YAML would drop all from the # on.", hint=hint)
        guidelines = []
        for number, entry in enumerate(entries, 1):
            try:
                guidelines += [self.checked(entry)] if entry else []
            except UserError as error:
                raise UserError(f"{self.path}, entry {number}: {error.message}", hint=error.hint) from error
        return tuple(guidelines)
