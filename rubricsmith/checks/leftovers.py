"""What a drafter may have left behind: a blank to fill in, or the answer. Either can be meant, so both only warn."""

import re
from collections.abc import Iterator

from rubricsmith.checks.report import Subject, excerpt
from rubricsmith.findings import Finding

_PLACEHOLDER = re.compile(
    r"""(?i: [\[<{] (?:insert|placeholder|add|paste|fill\ in|your) \ [\w\ ,'/-]{2,60} [\]>}]
           | [\[<] (?:placeholder|[\w\ ]{2,40}\ here) [\]>]
           | lorem\ ipsum )
        | \b(?:TODO|TBD|FIXME)\b
        | \{\{\ ?\w+\ ?}}""",
    re.VERBOSE,
)
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
# A model answering with a letter cannot know who signs it.
_SIGNATURE = re.compile(r".your ", re.IGNORECASE)
_OPTION = re.compile(r"(?:^|\s)\(?[Bb2][.):] |\bor\b|^ *[-*•] |\|", re.MULTILINE)
_ANSWER_LABEL = r"\b(?:answer|solution|result)(?: is:?|:| =) *"
_SHORTEST_EXACT_ANSWER = 12
_SHORTEST_OPEN_ANSWER = 40


def check_placeholders(subject: Subject) -> Iterator[Finding]:
    if "placeholders" in subject.task.intended:
        return
    for field, text in subject.content.texts().items():
        for match in _PLACEHOLDER.finditer(_CODE.sub(lambda code: " " * len(code[0]), text)):
            if not (field == "reference_answer" and _SIGNATURE.match(match[0])):
                message = f"{match[0]} looks like a blank that was never filled in."
                quote = excerpt(text, *match.span())
                yield Finding(check="placeholder", severity="warning", field=field, message=message, quote=quote)
                break


def check_answer_in_input(subject: Subject) -> Iterator[Finding]:
    content = subject.content
    if "answer_in_input" in subject.task.intended or content.input.split() == content.reference_answer.split():
        return
    question = " ".join(content.input.split())
    answer = " ".join(content.reference_answer.split()).rstrip(".。")
    if not answer or answer.lower() not in question.lower():
        return
    # A short answer turns up by chance, and one of several options has to, so these count only when announced.
    shortest = _SHORTEST_EXACT_ANSWER if subject.task.answer_kind == "exact" else _SHORTEST_OPEN_ANSWER
    innocent = len(answer) < shortest or _OPTION.search(content.input)
    pattern = rf"{_ANSWER_LABEL}{re.escape(answer)}(?![.,]?\w)" if innocent else re.escape(answer)
    if match := re.search(pattern, question, re.IGNORECASE):
        message = "The reference appears word for word in the input."
        quote = excerpt(question, *match.span())
        yield Finding(check="answer_in_input", severity="warning", field="input", message=message, quote=quote)
