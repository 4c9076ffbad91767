"""An instance as a reviewer reads it, with the words that findings quote marked in place."""

from collections.abc import Sequence

from rich.console import Group
from rich.text import Text

from rubricsmith.domain import Content, Finding
from rubricsmith_tui.text import visible
from rubricsmith_tui.views.findings import SEVERITY_MARKS
from rubricsmith_tui.views.parts import hanging, heading, in_words, prose, score_label, section, spaced


def instance_view(content: Content, faults: Sequence[Finding] = ()) -> Group:
    return spaced([exchange_view(content, faults), rubric_view(content, faults)])


def exchange_view(content: Content, faults: Sequence[Finding] = ()) -> Group:
    """What a model is asked, and the reference."""

    def field(title: str, name: str) -> Group:
        return section(title, _marked(getattr(content, name), name, faults), remark=_remark(name, faults))

    system_prompt = field("System prompt", "system_prompt") if content.system_prompt.strip() else None
    return spaced([system_prompt, field("Input", "input"), field("Reference answer", "reference_answer")])


def rubric_view(content: Content, faults: Sequence[Finding] = (), *, titled: bool = True) -> Group:
    rubric, remark = content.score_rubric, _remark("score_rubric", faults)
    if rubric is None:
        return spaced([_checklist(content, faults) if content.checklist else None])
    criteria = _marked(rubric.criteria, "score_rubric.criteria", faults)
    criteria.style = "bold"
    levels = hanging(
        (score_label(score), _marked(text, f"score_rubric.score{score}_description", faults))
        for score, text in enumerate(rubric.levels, 1)
    )
    title = [heading("Rubric", remark)] if titled else [remark] if remark else []
    return spaced([Group(*title, criteria, levels), _checklist(content, faults) if content.checklist else None])


def _checklist(content: Content, faults: Sequence[Finding]) -> Group:
    weighted = len({item.weight for item in content.checklist}) > 1
    questions = hanging(
        (Text(f"×{item.weight:g}" if weighted else "•", "dim"), _marked(item.question, f"checklist.{index}", faults))
        for index, item in enumerate(content.checklist)
    )
    return section("Checklist", questions, remark=_remark("checklist", faults))


def _marked(text: str, field: str, faults: Sequence[Finding]) -> Text:
    shown = prose(text)
    for fault in faults:
        quote = visible(fault.quote).strip("… \n")
        # A quotation of the whole field points at nothing in it.
        if fault.field and field.startswith(fault.field) and quote and quote != shown.plain.strip():
            shown.highlight_words([quote], f"underline {SEVERITY_MARKS[fault.severity][1]}")
    return shown


def _remark(field: str, faults: Sequence[Finding]) -> Text:
    here = dict.fromkeys((fault.check, fault.severity) for fault in faults if fault.field.split(".")[0] == field)
    return Text("  ").join(
        Text(f"{SEVERITY_MARKS[severity][0]} {visible(in_words(check))}", SEVERITY_MARKS[severity][1])
        for check, severity in here
    )
