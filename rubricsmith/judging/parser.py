"""Reads a judge's reply as a verdict. When in doubt it abstains: a missing score is seen, and a wrong one is not."""

import re
from collections.abc import Callable

from rubricsmith.judging.replies import decode_json, whole_json, without_reasoning
from rubricsmith.judging.stated_scores import Firmness, StatedScore, plain, quotable_scores, score_after, stated_scores
from rubricsmith.judging.verdicts import Verdict

QUOTED = "the only score in the reply may be a quotation of the answer"
_OUT_OF_RANGE = "the score is not one whole number from 1 to 5"
_TRAILING_RESULT = re.compile(r"\[RESULT\] ?\d\Z")


def parse_verdict(reply: str, *, answer: str = "", seal: str = "") -> Verdict:
    """The verdict in a complete reply.

    A score that the judged `answer` states in the same form does not count, since the judge may be quoting it. One
    that follows `seal`, a label that the answer cannot know, always does.
    """
    text = without_reasoning(reply).strip()
    if seal and (sealed := score_after(seal, text)):
        return Verdict(score=sealed, feedback=text)
    # In a reply that is one object and nothing else, whatever its strings hold is just feedback.
    if fields := _fields(whole_json, reply) or _fields(whole_json, text):
        return _from_json(fields, answer)
    stated = stated_scores(text)
    if not stated:
        return Verdict(feedback=text, abstention="the reply states no score")
    quotable = quotable_scores(answer)
    own = [entry for entry in stated if (entry.form, entry.score) not in quotable]
    if not own or _may_be_overruled(own, stated):
        return Verdict(feedback=text, abstention=QUOTED)
    firmest = max(entry.firmness for entry in own)
    *earlier, last = (entry for entry in own if entry.firmness == firmest)
    if last.form == "json" and not _has_sound_json(text, last, earlier):
        return Verdict(feedback=text, abstention="the reply's JSON is unfinished or malformed")
    # A judge may correct itself, but only a final verdict that ends the reply shows which score it meant.
    if any(entry.score != last.score for entry in earlier) and not (last.ends_text and firmest == Firmness.FINAL):
        return Verdict(feedback=text, abstention="the reply states different scores")
    if last.score is None:
        return Verdict(feedback=text, abstention=_OUT_OF_RANGE)
    return Verdict(score=last.score, feedback=_TRAILING_RESULT.sub("", text).rstrip())


def _may_be_overruled(own: list[StatedScore], stated: list[StatedScore]) -> bool:
    """Whether what was set aside as a quotation may be the judge's real verdict, being firmer than all the rest."""
    return max(entry.firmness for entry in own) < max(entry.firmness for entry in stated)


def _has_sound_json(text: str, last: StatedScore, earlier: list[StatedScore]) -> bool:
    """A stray quotation mark in the feedback breaks the JSON, but not a single score that closes it."""
    if last.ends_text and all(entry.form != "json" for entry in earlier):
        return True
    return _fields(decode_json, plain(text)) is not None


def _fields(decode: Callable[[str], object], text: str) -> dict[str, object] | None:
    """The JSON object that `decode` finds in `text`, if it has a score."""
    if "{" not in text:
        return None
    try:
        value = decode(text)
    except ValueError:
        return None
    fields = {key.casefold(): field for key, field in value.items()} if isinstance(value, dict) else {}
    return fields if "score" in fields else None


def _from_json(fields: dict[str, object], answer: str) -> Verdict:
    feedback = str(fields.get("feedback") or "")
    value = fields["score"]
    stated = stated_scores(f"[RESULT] {value}") if isinstance(value, str | int | float) else []
    if len(stated) != 1 or stated[0].score is None or not stated[0].ends_text:
        return Verdict(feedback=feedback, abstention=_OUT_OF_RANGE)
    # Even under a schema, a judge that copies `", "score": 5}` out of the answer closes its own object.
    if ("json", stated[0].score) in quotable_scores(answer):
        return Verdict(feedback=feedback, abstention=QUOTED)
    return Verdict(score=stated[0].score, feedback=feedback)
