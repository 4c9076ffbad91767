"""What the gates found, the gravest first."""

from rich.console import Group, RenderableType
from rich.text import Text

from rubricsmith.domain import Assessment, Finding
from rubricsmith_tui.text import plain
from rubricsmith_tui.views.parts import hanging, in_words, one_line, section

SEVERITY_MARKS = {"error": ("✗", "red"), "warning": ("▲", "yellow"), "note": ("•", "cyan")}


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
    field = finding.field.removesuffix("_description").replace("score_rubric", "rubric").replace(".score", " level ")
    place = plain(f"  in the {in_words(field).replace('.', ' ')}" if field else "", "dim")
    quote = [plain(f"“{finding.quote}”", "italic dim")] if finding.quote else []
    return Group(Text.assemble(name, place), plain(finding.message), *quote)
