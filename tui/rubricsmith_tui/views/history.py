"""Where a candidate came from, how its text changed, and what was decided."""

import re
from datetime import datetime
from difflib import SequenceMatcher

from rich.console import Group, RenderableType
from rich.text import Text

from rubricsmith.candidates import Decision, Origin, Revision
from rubricsmith.dossier import Dossier
from rubricsmith.instances import Content
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.parts import dotted, hanging, in_words, prose, section, spaced

_CONTEXT = 40
_MOST_WORDS_COMPARED = 4000
_DECISIONS = {
    "approve": ("approved", "green"),
    "reject": ("rejected", "red"),
    "retire": ("retired", "red"),
    "undo": ("undid a decision on", "dim"),
}


def history_view(dossier: Dossier) -> Group:
    """The latest first."""
    decisions = [(Text(_when(each.created_at), "dim"), _decision(each)) for each in reversed(dossier.decisions)]
    pairs = list(zip(dossier.revisions, dossier.revisions[1:], strict=False))
    return spaced(
        [
            section("Decisions", hanging(decisions)) if decisions else None,
            *(revision_view(before, after) for before, after in reversed(pairs)),
            _origin(dossier.candidate.origin),
        ]
    )


def revision_view(before: Revision, after: Revision) -> Group:
    note = [plain(after.note, "italic")] if after.note else []
    remark = dotted(after.author, _when(after.created_at), style="dim")
    return section(
        f"Revision {before.number} → {after.number}", *note, *_changes(before.content, after.content), remark=remark
    )


def _changes(before: Content, after: Content) -> list[RenderableType]:
    old, new = _texts(before), _texts(after)
    changes: list[RenderableType] = []
    for field in {**new, **old}:
        if old.get(field, "") != new.get(field, ""):
            name = in_words(field.removeprefix("score_rubric.").removesuffix("_description").replace("score", "level "))
            changes += [Text(name, "bold"), _word_diff(old.get(field, ""), new.get(field, ""))]
    return changes or [Text("The text is the same.", "dim")]


def _texts(content: Content) -> dict[str, str]:
    checklist = "\n".join(
        item.question + ("" if item.weight == 1 else f" ×{item.weight:g}") for item in content.checklist
    )
    return {name: text for name, text in content.texts().items() if "checklist" not in name} | {"checklist": checklist}


def _word_diff(before: str, after: str) -> Text:
    """The brackets, which are git's, carry the meaning where there is no colour."""
    old, new = (re.findall(r"\w+\s*|\W\s*", text) for text in (before, after))
    if max(len(old), len(new)) > _MOST_WORDS_COMPARED:
        # Matching takes quadratic time, so long texts are compared by the line.
        old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    diff = Text()
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        removed, added = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        if kind == "equal":
            long = len(added) > 3 * _CONTEXT
            diff.append_text(plain(f"{added[:_CONTEXT]} … {added[-_CONTEXT:]}" if long else added, "dim"))
        else:
            gap = " " if all(part.endswith(" ") and part.strip() for part in (removed, added) if part) else ""
            diff.append_text(plain(f"[-{removed.removesuffix(gap)}-]" if removed else "", "red strike"))
            diff.append_text(plain(f"{{+{added.removesuffix(gap)}+}}" if added else "", "green"))
            diff.append(gap)
    return diff


def _decision(decision: Decision) -> Text:
    line = Text.assemble(plain(decision.reviewer), " ", _DECISIONS[decision.action], f" revision {decision.revision}")
    if decision.overrode:
        line.append_text(plain(f", overriding {', '.join(map(in_words, decision.overrode))}", "yellow"))
    return line.append_text(plain(f": {decision.reason}" if decision.reason else ""))


def _origin(origin: Origin) -> Group:
    source = origin.localized_from
    facts = {
        "drafter": origin.drafter,
        "source": origin.source or (source and (source.instance_id or source.id)),
        "licence": origin.license,
        **({"difficulty": origin.brief.difficulty, **origin.brief.axes} if origin.brief else {}),
        "examples": ", ".join(example.instance_id or example.id for example in origin.examples),
        "document": origin.passage and origin.passage.source,
    }
    rows = hanging((plain(in_words(name), "dim"), plain(value)) for name, value in facts.items() if value)
    return section("Origin", rows, *([prose(origin.passage.text)] if origin.passage else []), remark=origin.kind)


def _when(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).strftime("%Y-%m-%d %H:%M")
