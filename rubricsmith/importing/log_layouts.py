"""Logs that do not keep one conversation in each row: one in each file, one message in each row, or whole requests."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rubricsmith.files.json_files import check_depth
from rubricsmith.files.opening import MAX_RECORD_CHARACTERS, open_text, reading
from rubricsmith.importing.cells import decoded, is_blank
from rubricsmith.importing.prompts import CONVERSATIONS, QUESTIONS

_Row = tuple[str, dict[str, Any]]

SPEAKERS = ("role", "sender", "speaker", "from")
_SAID = ("content", "message", "text", "value")
_THREADS = ("conversation_id", "conversationid", "thread_id", "chat_id", "session_id", "sessionid", "trace_id")
_PARTS_OF_A_MESSAGE = ("tool_calls", "tool_call_id")
_ROLES = {"customer": "user", "visitor": "user", "agent": "assistant"}


def lone_conversation(path: Path) -> dict[str, Any] | None:
    """The one object of a JSON file, if it is a row itself and not rows by their ids."""
    with reading(path), open_text(path) as file:
        text = file.read(1000).lstrip()
        text += file.read(MAX_RECORD_CHARACTERS) if text.startswith("{") else ""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict):
        return None
    check_depth(fields, str(path))
    asking = [decoded(fields.get(name)) for name in (*CONVERSATIONS, *QUESTIONS)]
    holds_rows = any(isinstance(own, list) and any(_is_conversation(item) for item in own) for own in asking)
    return (
        fields
        if not holds_rows and ("request" in fields or any(isinstance(own, list | str) for own in asking))
        else None
    )


def _is_conversation(item: Any) -> bool:
    return isinstance(item, dict) and bool(item.keys() & set(CONVERSATIONS))


def whole_conversations(rows: Iterable[_Row]) -> Iterator[_Row]:
    """Messages are joined by their conversation's id, in the order of the file, and come after all other rows."""
    threads: dict[str, _Row] = {}
    for place, named in rows:
        speaker, said, thread = (
            next((key for key in keys if key in named), "") for keys in (SPEAKERS, _SAID, _THREADS)
        )
        if named.keys() & {*QUESTIONS, *CONVERSATIONS}:
            yield place, named
        elif speaker and said:
            _, joined = threads.setdefault(str(named.get(thread)), (place, {"messages": []}))
            role = str(named[speaker]).strip().casefold()
            calls = {key: named[key] for key in _PARTS_OF_A_MESSAGE if not is_blank(named.get(key))}
            joined["messages"].append({"role": _ROLES.get(role, role), "content": named[said], **calls})
            own = (speaker, said, "id", *_PARTS_OF_A_MESSAGE)
            joined |= {key: value for key, value in named.items() if key not in own and not is_blank(value)}
        elif _is_conversation(request := decoded(named.get("request"))):
            asked = {key: request[key] for key in (*CONVERSATIONS, "system", "tools") if key in request}
            yield place, {key: value for key, value in named.items() if key not in ("request", "response")} | asked
        else:
            yield place, named
    yield from threads.values()
