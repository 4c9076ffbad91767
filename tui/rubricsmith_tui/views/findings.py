"""What the gates found, the gravest first."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from rich.console import Group, RenderableType
from rich.text import Text

from rubricsmith.domain import NOT_ABOUT_THE_INSTANCE, Assessment, Finding, field_in_words
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.parts import hanging, in_words, one_line, section
from rubricsmith_tui.views.word_diff import word_diff

SEVERITY_MARKS = {"error": ("✗", "red"), "warning": ("▲", "yellow"), "note": ("•", "cyan")}
_SHOWN_IN_FULL = 8
_IDS_SHOWN = 5


def findings_view(assessment: Assessment) -> Group:
    notes = [finding for finding in assessment.findings if finding.severity == "note"]
    rows = [(Text(*SEVERITY_MARKS[each.severity]), _explained(each)) for each in (*assessment.faults, *notes)]
    return section("Findings", *([] if assessment.faults else [verdict_line(assessment)]), hanging(rows))


def verdict_line(assessment: Assessment) -> Text:
    """The one thing to know before reading."""
    if not assessment.faults:
        if assessment.status == "ready":
            return Text("✓ No gate found a fault.", "green")
        return Text("◌ The gates have not finished.", "yellow")
    first, *others = assessment.faults
    mark, style = SEVERITY_MARKS[first.severity]
    return Text.assemble(
        plain(f"{mark} {in_words(first.check)}", f"bold {style}"),
        (f" (and {len(others)} more)" if others else "", style),
        f"  {one_line(first.message)}",
    )


def _explained(finding: Finding) -> RenderableType:
    name = plain(in_words(finding.check), f"bold {SEVERITY_MARKS[finding.severity][1]}")
    place = plain(f"  in {field_in_words(finding.field)}" if finding.field else "", "dim")
    quote = [plain(f"“{finding.quote}”", "italic dim")] if finding.quote else []
    is_suspect = finding.severity != "note" and finding.check not in NOT_ABOUT_THE_INSTANCE
    standing = f"dismissed by {finding.dismissed_by}" if finding.dismissed_by else finding.basis * is_suspect
    heading = Text.assemble(name, place, plain(f" · {standing}" if standing else "", "dim"))
    if finding.dismissed_by:
        return Group(heading, plain(finding.message, "dim"))
    program = [plain(finding.program, "cyan")] if finding.program else []
    fix = [Text.assemble(("Fix: ", "bold"), word_diff(change.old, change.new)) for change in finding.fix]
    return Group(heading, plain(finding.message), *quote, *program, *fix)


def ranked_summary(findings: Sequence[tuple[str, Finding]], total: str) -> Text:
    """The first few findings in full, each after its instance's id, and then the ids that each check faulted.

    Of one check's findings in one instance, only the first is shown.
    """
    lines, distinct = [], dict[tuple[str, str], tuple[str, Finding]]()
    for id, finding in findings:
        distinct.setdefault((id, finding.check), (id, finding))
    findings = list(distinct.values())
    for id, finding in findings[:_SHOWN_IN_FULL]:
        grade = Text(f"{finding.severity} ({finding.basis})", SEVERITY_MARKS[finding.severity][1])
        lines.append(Text(" ").join([plain(id, "bold"), grade, plain(finding.check, "bold")]))
        lines.append(plain(f"  {one_line(finding.message)}"))
        lines += [plain(f"  “{one_line(finding.quote)}”", "dim")] * bool(finding.quote)
    rest: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for id, finding in findings[_SHOWN_IN_FULL:]:
        rest[finding.severity, finding.check][id] = None
    lines += [Text(), Text(f"And {len(findings) - _SHOWN_IN_FULL:,} more:")] * bool(rest)
    for (severity, check), ids in rest.items():
        others = f" and {len(ids) - _IDS_SHOWN:,} more" * (len(ids) > _IDS_SHOWN)
        named = plain(f" {check}: {', '.join(islice(ids, _IDS_SHOWN))}{others}")
        lines.append(Text.assemble("  ", (severity, SEVERITY_MARKS[severity][1]), named))
    return Text("\n").join([*lines, *[Text()] * bool(lines), Text(total)])
