"""Editing an instance as YAML in the user's own editor. The file stays until its text is saved as a revision."""

import os
import shlex
import subprocess
from pathlib import Path

from rubricsmith.domain import Content, digest
from rubricsmith.errors import UserError
from rubricsmith.files import dump_yaml, parse_yaml
from rubricsmith.review import Dossier
from rubricsmith_tui.review import form
from rubricsmith_tui.views.parts import one_line


def draft_file(state_folder: Path, reviewer: str, dossier: Dossier) -> Path:
    """The reviewer's unsaved edit of this revision, or else a new file."""
    candidate = dossier.candidate
    name = f"{candidate.id}-{candidate.revision}-{digest(reviewer.casefold())[:6]}.yaml"
    path = state_folder / "edits" / name
    if not path.exists():
        remarks = ["Save and quit to make this the next revision; empty the file to give up."]
        remarks += [f"{fault.check}: {one_line(fault.message)}" for fault in dossier.assessment.faults]
        # YAML refuses some characters even in a comment.
        comments = "".join(f"# {''.join(filter(str.isprintable, remark))}\n" for remark in remarks)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(comments + _as_yaml(dossier.revisions[-1].content), encoding="utf-8")
    return path


def run_editor(path: Path) -> UserError | None:
    """The failure is returned, since Textual does not take the terminal back after an exception."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        code = subprocess.call([*shlex.split(editor, posix=os.name != "nt"), str(path)])
    except (OSError, ValueError):
        return UserError(f"The editor {editor!r} could not be started.", hint="Set $EDITOR, or press e to edit here.")
    return (
        UserError(f"{editor} ended with status {code}.", hint="Nothing was saved; E opens the file again.")
        if code
        else None
    )


def read_draft(path: Path, original: Content) -> Content | None:
    """None if the file was emptied or deleted."""
    source = path.read_bytes() if path.exists() else b""
    if not source.strip():
        return None
    edited = parse_yaml(source, Content, name="Your edit")
    # The blocks show control characters as pictures, so their texts go through the form, which turns them back.
    in_blocks = [*form.PROSE, *(["score_rubric"] if original.score_rubric and edited.score_rubric else [])]
    unchanged = edited.model_copy(update={name: getattr(original, name) for name in in_blocks})
    before, after = form.texts_of(unchanged), form.texts_of(edited)
    return form.with_changes(unchanged, {name: text for name, text in after.items() if text != before[name]})


def _as_yaml(content: Content) -> str:
    """Prose is in blocks. PyYAML would squeeze a text with a trailing space or a tab into a line full of escapes."""
    texts, values = form.texts_of(content), content.model_dump(mode="json") | {"scoring": content.scoring}
    parts = []
    for name in dict.fromkeys(
        ["system_prompt", "tools", "history", "input", "reference_answer", "follow_ups", *values]
    ):
        if name in form.PROSE:
            parts.append(_block(name, texts[name], ""))
        elif name == "score_rubric":
            parts += ["score_rubric:\n", *(_block(level, texts[level], "  ") for level in form.RUBRIC)]
        elif name in values:
            parts.append(dump_yaml({name: values[name]}))
    return "".join(parts)


def _block(name: str, text: str, indent: str) -> str:
    header = ("|2" if text[:1].isspace() else "|") + ("+" if text.endswith("\n") else "-")
    lines = text.removesuffix("\n").split("\n")
    return f"{indent}{name}: {header}\n" + "".join(f"{indent}  {line}\n" if line else "\n" for line in lines)
