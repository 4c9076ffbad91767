"""What marks a row as the record of a real conversation, and what its user thought of the answer."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from rubricsmith.domain.instances import Draft
from rubricsmith.files.tables import column_key
from rubricsmith.importing.prompts import CONVERSATIONS

_FEEDBACK = re.compile(r"feedback|rating|thumb|vote|csat|stars|helpful|liked|satisf|reaction|^(user_)?score$")
_INVERTED = re.compile(r"down|dislike|unhelpful|not_|negative|bad|dissatisf")
_WORDS = {
    **dict.fromkeys(("down", "thumbs_down", "thumb_down", "thumbsdown", "downvote", "dislike", "disliked"), -1),
    **dict.fromkeys(("bad", "poor", "negative", "unhelpful", "not_helpful", "wrong", "incorrect", "no", "false"), -1),
    **dict.fromkeys(("up", "thumbs_up", "thumb_up", "thumbsup", "upvote", "like", "liked"), 1),
    **dict.fromkeys(("good", "positive", "helpful", "correct", "yes", "true"), 1),
}
_THUMBS = re.compile(r"feedback|thumb")
_SESSION = re.compile(r"(session|conversation|thread|chat|trace|user|customer)_?id")
_REPLIES = {
    "response",
    "completion",
    "output",
    "reply",
    "assistant",
    "assistant_message",
    "bot_response",
    "model_response",
}
_TIMES = {"timestamp", "time", "ts", "created", "created_at"}
_WRITTEN_FOR_A_TEST = {
    "reference_answer",
    "reference",
    "ideal",
    "expected_output",
    "expected_answer",
    "ground_truth",
    "possible_answer",
    "expected_tool_calls",
    "target",
}


def is_written_for_a_test(columns: Mapping[str, Any], draft: Draft) -> bool:
    has_options = any(verifier.kind == "choice" for verifier in draft.verifiers)
    scored_by = columns.keys() & {*_WRITTEN_FOR_A_TEST, "checklist", "rubrics", "rubric", "verifiers"}
    return bool(draft.score_rubric or has_options or scored_by)


def looks_logged(columns: Mapping[str, Any], draft: Draft) -> bool:
    """A log is sampled and scrubbed, and an expert's sheet must be neither, so a time or a score alone is no sign."""
    if is_written_for_a_test(columns, draft):
        return False
    is_chat = columns.keys() & set(CONVERSATIONS) - {"turns"} or draft.history
    if (is_chat and "answer" not in columns) or any(map(_SESSION.fullmatch, columns)):
        return True
    if rating_of({name: value for name, value in draft.metadata.items() if _THUMBS.search(name)}) is not None:
        return True
    return bool(columns.keys() & _REPLIES) and bool(columns.keys() & _TIMES or rating_of(draft.metadata) is not None)


def rating_of(metadata: Mapping[str, Any]) -> float | None:
    """The lowest feedback in a row, on the log's own scale. Words and thumbs count as -1 or 1."""
    return min(_ratings(metadata, ""), default=None)


def _ratings(value: Any, name: str) -> Iterator[float]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            inherited = _FEEDBACK.search(name) and key in ("value", "type", "label")
            yield from _ratings(item, name if inherited else column_key(key))
    elif isinstance(value, list):
        for item in value:
            yield from _ratings(item, name)
    elif value is not None and _FEEDBACK.search(name):
        text = str(value).strip().replace("👎", "down").replace("👍", "up")
        number = re.fullmatch(r"([-+]?\d{1,3}(?:[.,]\d+)?(?:[eE][-+]?0\d?)?)(?: ?/ ?\d+| stars?)?", text)
        rating = float(number[1].replace(",", ".")) if number else _WORDS.get(column_key(text[:30]))
        if rating is not None:
            yield (-1 if rating > 0 else 1) if _INVERTED.search(name) else rating


def complaint_in(metadata: Mapping[str, Any]) -> str:
    def comments(value: Any, name: str) -> Iterator[str]:
        if isinstance(value, Mapping):
            for key, item in value.items():
                yield from comments(item, f"{name} {column_key(key)}")
        elif isinstance(value, str) and re.search("feedback|comment", name) and " " in value.strip():
            yield value

    said = " ".join(comments(metadata, ""))
    return f"The user was unhappy with the answer that they got, and said: {said}" if said else ""
