"""Faults in the single questions that a judge is asked. None is an error."""

import re
from collections.abc import Iterator, Sequence

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.instances import Content
from rubricsmith.domain.phrasing import shortened
from rubricsmith.gates.jury_scores import ScoredAnswer
from rubricsmith.gates.probe_answers import Targeted

_NUMBER = r"(?:\d[\d,]*|ten|twelve|fifteen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred)"
_LIMIT = r"(?:under|over|within|exactly|exceeds?|exceeding|than|most|least|to|and|of|below|above)"
# A rubric in another language is read more simply: a number of two digits or more, then "words" or "characters".
_UNITS_ELSEWHERE = (
    r"[个個]?(?:单词|單詞|単語|文字|字|词|詞|語)|개? ?(?:단어|글자)|자(?= ?(?:이|미만|내외|[를로]))"
    r"|คำ(?!ถาม|ตอบ)|ตัวอักษร|शब्द|শব্দ"
    r"|слов(?:а|ами|ах)?\b|символ|знак|كلم[ةا]|حرف|Wörter|Worte|Zeichen|mots|caract[eè]res|pala[bv]ras|parole|caratteri"
    r"|kata\b|karakter|kelime|từ\b|ký tự"
)
_COUNTING = re.compile(
    rf"\b(?:{_LIMIT} {_NUMBER} words|{_LIMIT} \d{{2,}} characters|{_NUMBER} (?:words|characters) or (?:fewer|less|more)"
    r"|(?:word|character) (?:count|limit))\b"
    rf"|\d{{2,}} ?(?:{_UNITS_ELSEWHERE})",
    re.IGNORECASE,
)


def is_met(answer: ScoredAnswer, item: int) -> bool | None:
    """What most jurors said of this item, or None if they are split or none was asked."""
    lead = sum(1 if verdict.met[item] else -1 for verdict in answer.verdicts if verdict.met)
    return lead > 0 if lead else None


def missed_by_the_reference(content: Content, reference: ScoredAnswer) -> Iterator[Finding]:
    for number, item in enumerate(content.checklist):
        if is_met(reference, number) == (item.weight < 0):
            message = f"The reference itself loses the points of item {number + 1}, so that item could not be probed."
            yield _about("item_missed", content, number, message)


def editors_findings(content: Content, read: Targeted) -> Iterator[Finding]:
    numbers = range(1, len(content.checklist) + 1)
    for first, second in sorted({tuple(sorted((repeat.same_as, repeat.item))) for repeat in read.repeats}):
        if first != second and first in numbers and second in numbers:
            message = f"Item {second} asks what item {first} asks, so one thing counts twice."
            yield _about("item_repeated", content, second - 1, message)
    for number in sorted(set(read.asks_two_things).intersection(numbers)):
        message = f"Item {number} asks two things, so an answer with one of them has no clear yes or no."
        yield _about("item_compound", content, number - 1, message)


def never_differing(content: Content, answers: Sequence[ScoredAnswer]) -> Iterator[Finding]:
    """One finding for all the items on which the whole panel came out the same.

    A few answers agree on some item of nearly any checklist, so it is a note as long as another item tells them apart.
    """
    if content.scoring != "checklist" or len(answers) < 2:
        return
    said = [{is_met(answer, item) for answer in answers} for item in range(len(content.checklist))]
    if same := [item for item, verdicts in enumerate(said) if verdicts in ({True}, {False})]:
        items = ", ".join(f"{item + 1} (always {'yes' if True in said[item] else 'no'})" for item in same)
        message = f"No two of the panel's answers differ on item{'s' * (len(same) > 1)} {items}."
        finding = _about("item_never_differs", content, same[0], message)
        yield finding if len(same) == len(said) else finding.model_copy(update={"severity": "note"})


def judge_counts(content: Content, *, imported: bool) -> Iterator[Finding]:
    if not content.needs_judge or any(verifier.kind in ("python", "regex") for verifier in content.verifiers):
        return
    for field, text in content.texts().items():
        if field.startswith(("score_rubric", "checklist")) and (counting := _COUNTING.search(text)):
            yield Finding(
                check="judge_counts",
                severity="note" if imported else "warning",
                message="The judge is asked to count words or characters, which it does badly. A verifier can do that.",
                quote=counting[0],
                field=field,
            )
            return


def _about(check: str, content: Content, item: int, message: str) -> Finding:
    quote = shortened(content.checklist[item].question)
    return Finding(check=check, severity="warning", message=message, quote=quote, field=f"checklist.{item}")
