"""The findings that reviewers have dismissed. They are in a file beside the config, so that a clone has them too."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import get_args

from pydantic import ValidationError

from rubricsmith.domain.candidates import Candidate
from rubricsmith.domain.findings import BREACH, Finding
from rubricsmith.domain.folders import DISMISSED_FILE, STATE_FOLDER
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Content
from rubricsmith.domain.records import Record, explain
from rubricsmith.errors import UserError
from rubricsmith.files.outputs import scratch_folder
from rubricsmith.gates.critique import Fault

# A critic quotes other words each time that it is asked, so only these are told apart by their quotation.
_SEVERAL_IN_A_FIELD = {"arithmetic", "personal_data"}


class Dismissal(Record):
    """It holds none of the instance's text, which may be private."""

    id: str
    """The instance's, or the candidate's before it has one."""
    check: str
    field: str
    reviewer: str
    date: str
    mark: str
    """A hash of the check and of the text that it read."""
    input: str = ""
    """A hash of a candidate's input. A clone knows the instance that it became by this, and not by its id."""


def mark_of(finding: Finding, content: Content) -> str:
    parts = {name: text for name, text in content.texts().items() if f"{name}.".startswith(f"{finding.field}.")}
    fields = content.graded_fields()
    text = parts or fields.get(finding.field.partition(".")[0], fields)
    # What a model concluded about any field rests on the question and its answer too.
    by_a_model = finding.check in get_args(Fault) or finding.check.startswith(("probe_", "panel_"))
    return digest(
        finding.check,
        finding.field,
        text,
        [content.input, *content.references] if by_a_model else [],
        finding.quote if finding.check in _SEVERAL_IN_A_FIELD else "",
        # A breach starts by quoting its guideline.
        *[finding.message.partition("” ")[0]] * (finding.check == BREACH),
    )


def with_dismissal(finding: Finding, content: Content, dismissed: Mapping[str, str]) -> Finding:
    """`dismissed` gives the reviewer by mark. A dismissal that was taken back is taken off."""
    reviewer = dismissed.get(mark_of(finding, content), "") if dismissed else ""
    if reviewer and finding.severity != "note":
        return finding.model_copy(update={"severity": "note", "dismissed_by": reviewer})
    if finding.dismissed_by and not reviewer:
        return finding.model_copy(update={"severity": "error", "dismissed_by": ""}).as_evidence_allows
    return finding


class Dismissals:
    def __init__(self, root: Path) -> None:
        self._path, self._lock = root / DISMISSED_FILE, root / STATE_FOLDER / "dismissed.lock"
        self._last: tuple[object, dict[str, list[Dismissal]]] = (None, {})

    def of(self, candidate: Candidate, content: Content) -> dict[str, str]:
        """The reviewer of each dismissal, by its mark."""
        return {entry.mark: entry.reviewer for entry in self._entries_of(candidate, content)}

    def add(self, candidate: Candidate, content: Content, findings: Sequence[Finding], reviewer: str) -> None:
        new = {
            mark_of(finding, content): Dismissal(
                id=candidate.instance_id or candidate.id,
                check=finding.check,
                field=finding.field,
                reviewer=reviewer,
                date=time.strftime("%Y-%m-%d"),
                mark=mark_of(finding, content),
                input="" if candidate.instance_id else digest(content.input),
            )
            for finding in findings
        }
        self._rewrite(lambda entries: [*entries, *new.values()])

    def remove(self, candidate: Candidate, content: Content, findings: Sequence[Finding]) -> None:
        marks = {mark_of(finding, content) for finding in findings}
        gone = [entry for entry in self._entries_of(candidate, content) if entry.mark in marks]
        self._rewrite(lambda entries: [entry for entry in entries if entry not in gone])

    def _entries_of(self, candidate: Candidate, content: Content) -> list[Dismissal]:
        if not self._path.exists():
            return []
        status = self._path.stat()
        if (version := (status.st_ino, status.st_mtime_ns, status.st_size)) != self._last[0]:
            by_name: dict[str, list[Dismissal]] = {}
            for entry in self._read():
                for name in filter(None, (entry.id, entry.input)):
                    by_name.setdefault(name, []).append(entry)
            self._last = version, by_name
        names = [candidate.id, *([candidate.instance_id, digest(content.input)] if candidate.instance_id else [])]
        return [entry for name in names for entry in self._last[1].get(name, ())]

    def _read(self) -> list[Dismissal]:
        lines = self._path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines() if self._path.exists() else []
        entries = []
        for number, line in enumerate(lines, 1):
            try:
                entries += [Dismissal.model_validate_json(line)] if line.strip() else []
            except ValidationError as error:
                hint = "Delete that line. After a merge conflict, keep the lines of both sides."
                raise UserError(f"Line {number} of {self._path} is damaged: {explain(error)}", hint=hint) from error
        return entries

    def _rewrite(self, change: Callable[[list[Dismissal]], list[Dismissal]]) -> None:
        from filelock import FileLock

        with FileLock(self._lock), scratch_folder(self._path.parent) as scratch:
            # In order of id, the lines that two branches add seldom meet.
            entries = sorted(dict.fromkeys(change(self._read())), key=lambda entry: entry.id)
            lines = (f"{entry.model_dump_json(exclude_defaults=True)}\n" for entry in entries)
            (scratch / DISMISSED_FILE).write_text("".join(lines), encoding="utf-8")
            (scratch / DISMISSED_FILE).replace(self._path)
