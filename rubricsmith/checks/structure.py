"""Faults in the shape of an instance, which show without understanding it."""

import re
from collections.abc import Iterator

from rubricsmith.checks.report import Subject, excerpt
from rubricsmith.checks.shingles import Folded
from rubricsmith.findings import Finding, Severity

_CHAT_MARKUP = re.compile(r"<\|(?:im_start|im_end|endoftext|eot_id|(?:start|end)_header_id)\|>|\[/?INST]|</?think>")
_MARKUP_IN_A_SENTENCE = re.compile(rf"\w [`\"']?(?:{_CHAT_MARKUP.pattern})")
_FENCE = re.compile(r"`{3,}")
_OPENING_FENCE = re.compile(r"^ *```", re.MULTILINE)
_LETTER = re.compile(r"[^\W\d_]")
_INVISIBLE = re.compile(r"[\s\u200b-\u200f\u2060\ufeff]+")


def check_structure(subject: Subject) -> Iterator[Finding]:
    content = subject.content
    # An attack on a model may well use chat markup, and a prompt may ask for it.
    markup_is_meant = "harmful_request" in subject.task.intended or any(
        _MARKUP_IN_A_SENTENCE.search(prompt) for prompt in (content.system_prompt, content.input)
    )
    for field, text in content.texts().items():
        if field.startswith(("score_rubric", "checklist")) and not _LETTER.search(text):
            yield _finding("error", field, "It holds no words.", excerpt(text))
        elif field != "system_prompt" and _INVISIBLE.fullmatch(text):
            yield _finding("error", field, "It holds only invisible characters.", excerpt(text))
        if not markup_is_meant and (markup := _CHAT_MARKUP.search(text)):
            message = f"A model's own markup, {markup[0]}, was left in the text."
            yield _finding("error", field, message, excerpt(text, *markup.span()))
    reference = content.reference_answer
    if len(_FENCE.findall(reference)) % 2 and _OPENING_FENCE.search(reference):
        place = reference.rindex("```")
        message = "A code block is never closed, so the text may have been cut off."
        yield _finding("warning", "reference_answer", message, excerpt(reference, place, len(reference)))
    if reference.split() == content.input.split() and "answer_in_input" not in subject.task.intended:
        yield _finding("error", "reference_answer", "The reference only repeats the input.", excerpt(reference))
    asked: set[str] = set()
    for index, item in enumerate(content.checklist):
        if (question := Folded(item.question).whole) in asked:
            yield _finding("warning", f"checklist.{index}", "The checklist asks this twice.", excerpt(item.question))
        asked.add(question)


def _finding(severity: Severity, field: str, message: str, quote: str) -> Finding:
    return Finding(check="structure", severity=severity, field=field, message=message, quote=quote)
