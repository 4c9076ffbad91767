"""What a row asks: its system prompt, turns and tools, in any of the usual layouts."""

import re
from dataclasses import dataclass, field
from typing import Any

from rubricsmith.importing.cells import Cells, decoded, is_blank, not_text, structure_of, text_of, without_nulls

QUESTIONS = (
    *("input", "prompt", "question", "problem", "query", "user_input", "user_prompt", "user_message", "user_query"),
    *(
        "question_text",
        "question_stem",
        "prompt_text",
        "input_text",
        "inputs",
        "problem_statement",
        "ctx",
        "instruction",
    ),
)
CONVERSATIONS = ("messages", "conversations", "conversation", "conversation_input", "dialogue", "dialog", "turns")
_SYSTEM_PROMPTS = ("system_prompt", "system", "system_message", "system_instruction")
_HISTORIES = ("history", "chat_history", "conversation_history")
_PASSAGES = ("context", "passage", "article")
# With these, `context` is what an application should retrieve by itself.
_RETRIEVAL = ("retrieval_context", "expected_output", "actual_output")
_TOOLS = ("tools", "functions", "function", "available_tools")

_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "prompter"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "ai", "bot", "model"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation", "function_response"), "tool"),
    "function_call": "function_call",
}
_SPEAKER = ("role", "from", "speaker")
_SAID = ("content", "value", "text", "parts")
_CALLING = ("tool_calls", "function_call", "tool_call_id")
_SCHEMA_TYPES = {
    **dict.fromkeys(("object", "dict", "hashmap", "map"), "object"),
    **dict.fromkeys(("array", "list", "tuple", "set", "arraylist"), "array"),
    **dict.fromkeys(("number", "float", "double"), "number"),
    **dict.fromkeys(("integer", "int", "long"), "integer"),
    **dict.fromkeys(("string", "str", "char"), "string"),
    **dict.fromkeys(("boolean", "bool"), "boolean"),
    "null": "null",
}

Message = dict[str, Any]


@dataclass
class Asked:
    input: str
    system_prompt: str = ""
    history: list[Message] = field(default_factory=list)
    follow_ups: list[Any] = field(default_factory=list)
    tools: list[Any] = field(default_factory=list)
    reply: Message = field(default_factory=dict)
    """The assistant's turn after the input, where the conversation has one."""


def read_prompt(cells: Cells) -> Asked:
    earlier = cells.first(*_HISTORIES)
    history = _messages(cells, earlier, structure_of(cells.take(earlier), earlier, list))
    messages = history + _conversation(cells)
    column = cells.first(*_SYSTEM_PROMPTS) or "system_prompt"
    system = [cells.text(column)]
    while messages and messages[0]["role"] == "system":
        system.append(messages.pop(0)["content"])
        history = history[1:]
    if any(message["role"] == "system" for message in messages):
        raise ValueError("history: a system message must come before all the others")
    # Several user turns and no other are a script: each is sent after the model's own answer.
    scripted = all(message["role"] == "user" for message in messages[len(history) :])
    asking = [n for n, message in enumerate(messages) if message["role"] == "user"]
    if not asking:
        name = next((name for name in (*QUESTIONS, *CONVERSATIONS) if name in cells), "")
        raise ValueError(f"{name}: it is empty" if name else "input: it is missing (see --map COLUMN=input)")
    last = len(history) if scripted and len(messages) > len(history) else asking[-1]
    asked = Asked(messages[last]["content"], "\n\n".join(dict.fromkeys(filter(None, system))), messages[:last])
    later = messages[last + 1 :]
    if scripted:
        asked.follow_ups = [{"input": message["content"]} for message in later if message["role"] == "user"]
    if later and later[0]["role"] == "assistant":
        asked.reply = later[0]
        if later[1:]:
            cells.leave("later_messages", later[1:])
    for follow_up in cells.structure("follow_ups", list):
        asked.follow_ups.append({"input": follow_up} if isinstance(follow_up, str) else without_nulls(follow_up))
    asked.tools = _tools(cells)
    return asked


def _conversation(cells: Cells) -> list[Message]:
    column = cells.first(*CONVERSATIONS)
    listed = decoded(cells.peek(column))
    messages = []
    if column and (isinstance(listed, list) or not cells.first(*QUESTIONS)):
        messages = _messages(cells, column, cells.structure(column, list), script=column == "turns")
    if not (column := cells.first(*QUESTIONS)):
        return messages
    # Beside our own column for the reference, an input that looks like JSON is text.
    value = cells.peek(column) if "reference_answer" in cells else decoded(cells.peek(column))
    if isinstance(value, list) and all(isinstance(item, list) or _is_message(item) for item in value):
        nested = all(_is_message(inner) for item in value if isinstance(item, list) for inner in item)
        if nested and value:
            return messages or _messages(cells, column, cells.structure(column, list))
    text = _question(cells, column)
    said = [n for n, message in enumerate(messages) if message["role"] == "user" and message["content"] == text]
    if said and column == "input" and "reference_answer" in cells:
        return messages[: said[-1] + 1]
    return messages if said else [*messages, {"role": "user", "content": text}]


def _question(cells: Cells, column: str) -> str:
    value = cells.take(column)
    if column == "question" and isinstance(nested := decoded(value), dict) and "stem" in nested:
        cells.leave("choices", nested.get("choices"))
        value = nested["stem"]
    parts = [cells.text("instruction")] if cells.first("instruction") else []
    passage = cells.first(*_PASSAGES)
    is_ours = column == "input" and "reference_answer" in cells
    is_asked = passage and not is_ours and not any(name in cells for name in _RETRIEVAL)
    if is_asked and isinstance(decoded(cells.peek(passage)), str) and cells.peek(passage) not in text_of(value, column):
        parts.append(cells.text(passage))
    return "\n\n".join([*parts, text_of(value, column)])


def _is_message(item: object) -> bool:
    return isinstance(item, dict) and any(key in item for key in _SPEAKER) and any(key in item for key in _SAID)


def _messages(cells: Cells, column: str, items: list[Any], *, script: bool = False) -> list[Message]:
    """Bare texts take turns, the user first, unless they are a script of the user's turns alone."""
    messages: list[Message] = []
    for item in (inner for each in items for inner in (_one_turn(each) if isinstance(each, list) else [each])):
        turn = "assistant" if not script and messages and messages[-1]["role"] == "user" else "user"
        if isinstance(item, str):
            messages.append({"role": turn, "content": item})
        elif not isinstance(item, dict):
            raise ValueError(f"{column}: each message must be text or an object")
        elif "role" not in item and {"user", "assistant"} & item.keys():
            messages += [{"role": role, "content": item[role]} for role in ("user", "assistant") if item.get(role)]
        else:
            messages.append(_message(cells, column, without_nulls(item), turn))
    return messages


def _one_turn(items: list[Any]) -> list[Any]:
    """A list within the list is sent at once, so the user's messages in a row are one."""
    joined: list[Any] = []
    for item in items:
        if joined and _is_users_text(joined[-1]) and _is_users_text(item):
            joined[-1] = item | {"content": f"{joined[-1]['content']}\n\n{item['content']}"}
        else:
            joined.append(item)
    return joined


def _is_users_text(item: object) -> bool:
    return isinstance(item, dict) and item.get("role") == "user" and isinstance(item.get("content"), str)


def _message(cells: Cells, column: str, item: dict[str, Any], turn: str) -> Message:
    speaker = str(next((item[key] for key in _SPEAKER if key in item), turn))
    if not (role := _ROLES.get(speaker.strip().casefold())):
        raise ValueError(f"{column}: {speaker[:40]!r} is not a role. Use system, user, assistant or tool")
    if any(not is_blank(item.get(key)) for key in ("image", "images", "audio", "attachments")):
        raise not_text(column)
    cells.passed_over += [f"{column}.{key}" for key in item if key not in (*_SPEAKER, *_SAID, *_CALLING, "name")]
    if feedback := {key: item[key] for key in ("feedback", "rating") if key in item}:
        cells.leave("turn_feedback", feedback)
    content = next((item[key] for key in _SAID if key in item), "")
    calls = [*structure_of(item.get("tool_calls"), column, list), *filter(None, [item.get("function_call")])]
    if role == "function_call":
        made = decoded(content)
        role, content, calls = "assistant", "", made if isinstance(made, list) else [made]
    if isinstance(content, list):
        content = "\n\n".join(_text_of_part(part, column) for part in content)
    calling = without_nulls({"tool_calls": calls or None, "tool_call_id": item.get("tool_call_id")})
    return {"role": role, "content": text_of(content, column), **calling}


def _text_of_part(part: object, column: str) -> str:
    if isinstance(part, str):
        return part
    fields = without_nulls(part) if isinstance(part, dict) else {}
    if isinstance(fields.get("text"), str):
        return str(fields["text"])
    kind = str(fields.get("type") or next(iter(fields), "unknown"))[:40]
    raise ValueError(f"{column}: a message has a part of type {kind!r}. Only text can be imported, not images or audio")


def _tools(cells: Cells) -> list[Any]:
    column = cells.first(*_TOOLS)
    tools = decoded(cells.peek(column))
    tools = [tools] if isinstance(tools, dict) else tools
    if not isinstance(tools, list) or not any(isinstance(tool, dict) for tool in tools):
        if column == "tools" and isinstance(tools, str) and tools.lstrip().startswith(("[", "{")):
            raise ValueError("tools: it must be a JSON list")
        return []  # Names alone cannot be offered to a model.
    cells.take(column)
    return [_tool(cells, column, tool) for tool in structure_of(tools, column, list)]


def _tool(cells: Cells, column: str, tool: Any) -> Any:
    tool = without_nulls(tool.get("function") or tool) if isinstance(tool, dict) else tool
    if not isinstance(tool, dict):
        raise ValueError(f"{column}: each tool must be an object with a name")
    known = ("name", "description", "parameters", "input_schema", "type", "strict")
    cells.passed_over += [f"{column}.{key}" for key in tool if key not in known]
    parameters = structure_of(tool.get("parameters") or tool.get("input_schema"), column, dict)
    is_schema = isinstance(parameters.get("type"), str) or parameters.keys() & {"properties", "$defs"}
    if parameters and not is_schema and all(isinstance(each, dict) for each in parameters.values()):
        parameters = {"type": "object", "properties": parameters}
    return {name: tool[name] for name in ("name", "description") if name in tool} | {"parameters": _schema(parameters)}


def _schema(schema: Any, depth: int = 0) -> Any:
    """Function-calling benchmarks write Python's or Java's types, which providers refuse."""
    if not isinstance(schema, dict) or depth > 20:
        return schema
    schema = dict(schema)
    if isinstance(kind := schema.get("type"), str):
        schema["type"] = _SCHEMA_TYPES.get(re.split(r"\W", kind.strip().casefold())[0])
        if not schema["type"]:
            del schema["type"]
    if isinstance(schema.get("properties"), dict):
        schema["properties"] = {
            key: _schema(each, depth + 1) for key, each in without_nulls(schema["properties"]).items()
        }
    return schema | {key: _schema(schema[key], depth + 1) for key in ("items", "additionalProperties") if key in schema}
