"""An instance as a reviewer reads it, with the words that findings quote marked in place."""

import json
from collections.abc import Sequence
from typing import Any

from rich.console import Group
from rich.text import Text

from rubricsmith.domain import Draft, Finding, shortened
from rubricsmith_tui.text import plain, visible
from rubricsmith_tui.views.findings import SEVERITY_MARKS
from rubricsmith_tui.views.parts import (
    dotted,
    hanging,
    in_words,
    one_line,
    prose,
    score_label,
    section,
    spaced,
)

_SPEAKERS = {"user": "cyan", "assistant": "magenta", "tool": "dim"}
_FINAL_ANSWERS = {
    "exact": "the final answer is ",
    "choice": "the chosen option is ",
    "math": "the final answer equals ",
}


def instance_view(content: Draft, faults: Sequence[Finding] = ()) -> Group:
    return spaced([exchange_view(content, faults), rubric_view(content, faults)])


def exchange_view(content: Draft, faults: Sequence[Finding] = ()) -> Group:
    return spaced(exchange_sections(content, faults).values())


def exchange_sections(content: Draft, faults: Sequence[Finding] = ()) -> dict[str, Group]:
    """What a model is asked, and the references, by the name of the field."""
    texts = content.texts()

    def field(title: str, name: str) -> dict[str, Group]:
        marked = _marked(texts[name], name, faults)
        return {name: section(title, marked, remark=_remark(name, faults))} if texts[name].strip() else {}

    sections = field("System prompt", "system_prompt")
    if content.history:
        sections["history"] = _history(content, faults)
    sections |= field("Input", "input") | field("Reference answer", "reference_answer")
    for number in range(len(content.follow_ups)):
        for title, name in (("Follow-up", "input"), ("Reference for follow-up", "reference_answer")):
            sections |= field(f"{title} {number + 1}", f"follow_ups.{number}.{name}")
    # Their descriptions can fill several screens, so they follow the request.
    if content.tools:
        sections["tools"] = _tools(content)
    if labels := _labels(content):
        sections["labels"] = labels
    return sections


def rubric_view(content: Draft, faults: Sequence[Finding] = (), *, titled: bool = True) -> Group:
    return spaced(rubric_sections(content, faults, titled=titled).values())


def rubric_sections(content: Draft, faults: Sequence[Finding] = (), *, titled: bool = True) -> dict[str, Group]:
    """All that scores an answer, by the name of the field."""
    sections = {
        "score_rubric": _rubric(content, faults, titled),
        "checklist": _checklist(content, faults) if content.checklist else None,
        "verifiers": _verifiers(content, faults) if content.verifiers else None,
    }
    return {name: part for name, part in sections.items() if part}


def _tools(content: Draft) -> Group:
    parts = []
    for tool in content.tools:
        title = Text.assemble(plain(tool.name, "bold"), "  ", plain(tool.description))
        schema = dict(tool.parameters)
        properties, required = schema.pop("properties", {}), schema.pop("required", [])
        if not (isinstance(properties, dict) and isinstance(required, list)):
            properties, required, schema = {}, [], dict(tool.parameters)
        rows = [(f"{name}{'' if name in required else '?'}", described) for name, described in properties.items()]
        rows += [(name, value) for name, value in schema.items() if name != "type"]
        parts.append(Group(title, hanging((plain(f"  {name}", "cyan"), _parameter(value)) for name, value in rows)))
    return section("Tools", *parts, remark="? marks an optional parameter")


def _parameter(schema: object) -> Text:
    if not isinstance(schema, dict):
        return plain(_json(schema), "dim")
    rest = {name: value for name, value in schema.items() if name not in ("type", "description")}
    kind, description = (str(schema.get(name, "")) for name in ("type", "description"))
    return dotted(plain(kind, "dim"), plain(description), plain(_json(rest) if rest else "", "dim"))


def _history(content: Draft, faults: Sequence[Finding]) -> Group:
    rows = []
    for number, turn in enumerate(content.history):
        calls = [plain(f"→ {call.name}({call.json})", "yellow") for call in turn.tool_calls]
        said = [_marked(turn.content, f"history.{number}", faults)] if turn.content else []
        rows.append((Text(turn.role, _SPEAKERS[turn.role]), Group(*said, *calls)))
    return section("History", hanging(rows), remark=_remark("history", faults))


def _labels(content: Draft) -> Group | None:
    labels = [("tags", ", ".join(content.tags)), ("made from", content.source_id or "")]
    for name, value in content.metadata.items():
        # The passages of a candidate have a page of their own.
        text = value if isinstance(value, str) else _json(value)
        labels.append((name, shortened(text, 120) if name == "passages" else text))
    rows = [(plain(shortened(one_line(name), 24), "dim"), plain(value)) for name, value in labels if value]
    return section("Labels", hanging(rows), remark="no model sees these") if rows else None


def _rubric(content: Draft, faults: Sequence[Finding], titled: bool) -> Group | None:
    rubric, remark = content.score_rubric, _remark("score_rubric", faults)
    if rubric is None:
        return None
    remark = remark if content.scoring == "rubric" else dotted("does no scoring", remark, style="dim")
    criteria = _marked(rubric.criteria, "score_rubric.criteria", faults)
    criteria.style = "bold"
    levels = hanging(
        (score_label(score), _marked(text, f"score_rubric.score{score}_description", faults))
        for score, text in enumerate(rubric.levels, 1)
    )
    return (
        section("Rubric", criteria, levels, remark=remark)
        if titled
        else Group(*filter(None, [remark]), criteria, levels)
    )


def _checklist(content: Draft, faults: Sequence[Finding]) -> Group:
    scores, weights = content.scoring == "checklist", [item.weight for item in content.checklist]
    rows = []
    for index, item in enumerate(content.checklist):
        weight = f"×{item.weight:g}" if len(set(weights)) > 1 or item.weight < 0 else "•"
        mark = Text(
            f"{item.weight:+g}" if scores else weight, "red" if item.weight < 0 else "green" if scores else "dim"
        )
        question = _marked(item.question, f"checklist.{index}", faults)
        question.append_text(plain(f"  {', '.join(item.tags)}" if item.tags else "", "dim"))
        rows.append((Text.assemble((f"{index + 1}. ", "dim"), mark) if scores else mark, question))
    role = f"scores out of {sum(weight for weight in weights if weight > 0):g}" if scores else ""
    return section("Checklist", hanging(rows), remark=dotted(role, _remark("checklist", faults), style="dim"))


def _verifiers(content: Draft, faults: Sequence[Finding]) -> Group:
    rows = hanging(
        (Text(f"{number}.", "dim"), _verifier(verifier.model_dump(mode="json")))
        for number, verifier in enumerate(content.verifiers, 1)
    )
    role = "the score is the share passed" if content.scoring == "verifiers" else "a failure caps the score at 2"
    return section("Verifiers", rows, remark=dotted(role, _remark("verifiers", faults), style="dim"))


def _verifier(verifier: dict[str, Any]) -> Text:
    kind = verifier["kind"]
    if kind == "python":
        return prose(f"```python\n{verifier['code'].rstrip()}\n```")[len("```python\n") : -len("\n```")]
    if kind == "tool_calls":
        calls = [plain(_expected_call(call), "bold") for call in verifier["calls"]]
        return Text("\n").join([Text("it makes just these calls:" if calls else "it calls no tool"), *calls])
    if kind == "json_schema":
        return Text.assemble("it is JSON that fits ", plain(_json(verifier["schema"]), "bold"))
    lead, value = ("it matches ", verifier["pattern"]) if kind == "regex" else (_FINAL_ANSWERS[kind], verifier["value"])
    return Text.assemble(lead, plain(value, "bold"))


def _expected_call(call: dict[str, Any]) -> str:
    arguments = (
        f"{name}={' | '.join('left out' if value == '' else _json(value) for value in allowed)}"
        for name, allowed in call["arguments"].items()
    )
    return f"{call['name']}({', '.join(arguments)})"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _marked(text: str, field: str, faults: Sequence[Finding]) -> Text:
    shown = prose(text)
    for fault in faults:
        quote = visible(fault.quote).strip("… \n")
        # A quotation of the whole field points at nothing in it.
        if f"{field}.".startswith(f"{fault.field}.") and quote and quote != shown.plain.strip():
            shown.highlight_words([quote], f"underline {SEVERITY_MARKS[fault.severity][1]}")
    return shown


def _remark(field: str, faults: Sequence[Finding]) -> Text:
    here = dict.fromkeys((fault.check, fault.severity) for fault in faults if f"{fault.field}.".startswith(f"{field}."))
    return Text("  ").join(
        Text(f"{SEVERITY_MARKS[severity][0]} {visible(in_words(check))}", SEVERITY_MARKS[severity][1])
        for check, severity in here
    )
