"""What a candidate is and where it stands, in a few lines."""

from rich.text import Text

from rubricsmith.domain import language_name
from rubricsmith.gates import gates_of
from rubricsmith.review import Dossier
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.parts import dotted, one_line, status_label

_GATE_MARKS = {"passed": ("✓", "green"), "flagged": ("▲", "yellow"), "failed": ("✗", "red"), "missing": ("○", "dim")}


def identity_line(dossier: Dossier) -> Text:
    candidate = dossier.candidate
    return dotted(
        plain(candidate.id, "bold"),
        Text.assemble(plain(f"{candidate.capability}/", "dim"), plain(candidate.task, "bold")),
        language_name(candidate.language),
        plain(candidate.instance_id or "", "dim"),
        Text("private" if candidate.private else "", "magenta"),
    )


def standing_line(dossier: Dossier) -> Text:
    candidate = dossier.candidate
    gates = Text("  ").join(
        Text.assemble(_GATE_MARKS[result], (f" {gate}", "dim"))
        for gate in gates_of(candidate.origin)
        if (result := dossier.assessment.gates.get(gate, "missing")) != "off"
    )
    revision = Text(f"revision {candidate.revision}" if candidate.revision > 1 else "", "dim")
    # The assessment is made afresh, so it is ahead of the stored status while changed settings are being applied.
    ruled = candidate.disputed or candidate.status in ("approved", "rejected", "retired", "running")
    return dotted(
        status_label(candidate.status if ruled else dossier.assessment.status), _votes(dossier), gates, revision
    )


def objection_lines(dossier: Dossier) -> list[Text]:
    """The latest first."""
    return [
        Text.assemble(plain(f"✗ {each.reviewer} objects", "bold red"), "  ", plain(one_line(each.reason)))
        for each in reversed(dossier.objections)
    ]


def _votes(dossier: Dossier) -> Text:
    candidate, approvers = dossier.candidate, ", ".join(dossier.approved_by)
    if candidate.disputed:
        return plain(f"disputed: {approvers} for, {', '.join(dossier.rejected_by)} against", "bold magenta")
    if candidate.status == "approved" and not dossier.pending_edit:
        return Text("in doubt: keep or retire it" if candidate.queued else "", "bold yellow")
    pending = Text("the edit awaits approval" if candidate.status == "approved" else "", "bold yellow")
    if not candidate.queued or not (approvers or dossier.approvals_needed > 1):
        return pending
    if len(dossier.approved_by) >= dossier.approvals_needed:
        return dotted(pending, plain(f"needs someone who reads {language_name(candidate.language)}", "cyan"))
    count = f"{len(dossier.approved_by)} of {dossier.approvals_needed} approvals"
    return dotted(pending, plain(f"{count} ({approvers})" if approvers else count, "cyan"))
