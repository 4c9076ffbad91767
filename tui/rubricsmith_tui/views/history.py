"""Where a candidate came from, how its text changed, and what was decided."""

import re
from datetime import datetime

from rich.console import Group, RenderableType
from rich.text import Text

from rubricsmith.domain import Content, Decision, Origin, Revision
from rubricsmith.files import dump_yaml
from rubricsmith.review import Dossier
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.parts import dotted, hanging, in_words, section, spaced
from rubricsmith_tui.views.word_diff import word_diff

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
            changes += [Text(in_words(field), "bold"), word_diff(old.get(field, ""), new.get(field, ""))]
    return changes or [Text("The text is the same.", "dim")]


def _texts(content: Content) -> dict[str, str]:
    """Every field as text, by the name that a reader sees."""
    texts = {
        re.sub(
            r"^rubric\.(?:score(\d)_description)?", lambda level: f"level {level[1]}" if level[1] else "", name
        ): text
        for name, text in ((name.removeprefix("score_"), text) for name, text in content.texts().items())
        if not name.startswith(("checklist", "history", "follow_ups"))
    }
    texts["checklist"] = "\n".join(
        " ".join(
            [item.question, *([] if item.weight == 1 else [f"×{item.weight:g}"]), *(f"#{tag}" for tag in item.tags)]
        )
        for item in content.checklist
    )
    shown = {"score_rubric", *texts}
    values = content.model_dump(mode="json", exclude=shown) | {"scoring": content.scoring}
    return texts | {
        name: value if isinstance(value, str) else dump_yaml(value).rstrip() for name, value in values.items()
    }


def _decision(decision: Decision) -> Text:
    line = Text.assemble(plain(decision.reviewer), " ", _DECISIONS[decision.action], f" revision {decision.revision}")
    if decision.overrode:
        line.append_text(plain(f", overriding {', '.join(map(in_words, decision.overrode))}", "yellow"))
    return line.append_text(plain(f": {decision.reason}" if decision.reason else ""))


def _origin(origin: Origin) -> Group:
    source = origin.localized_from or origin.succeeds
    facts = {
        "drafter": origin.drafter,
        "source": origin.source or (source and (source.instance_id or source.id)),
        "licence": origin.license,
        **({"difficulty": origin.brief.difficulty, **origin.brief.axes} if origin.brief else {}),
        "examples": ", ".join(example.instance_id or example.id for example in origin.examples),
        "document": origin.passage and origin.passage.source,
    }
    rows = hanging((plain(in_words(name), "dim"), plain(value)) for name, value in facts.items() if value)
    return section("Origin", rows, remark=origin.kind)


def _when(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).strftime("%Y-%m-%d %H:%M")
