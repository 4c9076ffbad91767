"""The turns and tools of an instance. They are also read as OpenAI's Chat Completions writes them."""

from collections import Counter
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from rubricsmith.domain.messages import Tool, ToolCall
from rubricsmith.domain.records import NOT_PROSE, Text, Versioned

# Bookkeeping of the API that a log was taken from. None of it is something that was said.
_NOT_SAID = ("tool_call_id", "annotations", "weight")


def _read_call(call: Any) -> Any:
    if not isinstance(call, dict):
        return call
    function = call.get("function", call)
    if not isinstance(function, dict) or not isinstance(function.get("name"), str):
        raise ValueError("a tool call needs a `name`")
    # Anthropic writes `input`, and LangChain `args`.
    arguments = next((function[key] for key in ("arguments", "input", "args", "parameters") if key in function), None)
    return ToolCall.read(function["name"], arguments)


AnyToolCall = Annotated[ToolCall, BeforeValidator(_read_call)]
"""`{name, arguments}`, bare or under `function`. The arguments are an object, or JSON text."""


class ChatMessage(Versioned):
    """An earlier turn. `tool` messages are the results of the calls before them, in the order of those calls."""

    main_text: ClassVar[str] = "content"
    always_written = frozenset({"content"})

    role: Annotated[Literal["user", "assistant", "tool"], NOT_PROSE]
    content: str = ""
    tool_calls: tuple[AnyToolCall, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_chat_completions(cls, message: Any) -> Any:
        if not isinstance(message, dict):
            return message
        if message.get("role") in ("system", "developer"):
            raise ValueError("a system message belongs in `system_prompt`")
        fields = {name: value for name, value in message.items() if value is not None and name not in _NOT_SAID}
        if fields.get("role") == "tool":
            fields.pop("name", None)
        if isinstance(fields.get("content"), list):
            fields["content"] = "\n\n".join(map(_text_of_part, fields["content"]))
        return fields

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.tool_calls and self.role != "assistant":
            raise ValueError("only the assistant can call tools")
        if self.role != "tool" and not (self.content.strip() or self.tool_calls):
            raise ValueError(f"this {self.role} message is empty")
        return self


def _text_of_part(part: Any) -> str:
    if isinstance(part, dict) and isinstance(part.get("text"), str):
        return str(part["text"])
    kind = part.get("type", "unknown") if isinstance(part, dict) else type(part).__name__
    raise ValueError(f"a message can hold only text, and this one has a part of type {kind!r}")


def _results_in_order(history: Any) -> Any:
    """Ids are not kept, so results that name their calls are put in the order of those calls."""
    if not isinstance(history, list | tuple):
        return history
    ids: list[Any] = []
    caller = 0
    places = []
    for number, message in enumerate(history):
        fields = message if isinstance(message, dict) else {}
        if fields.get("role") != "tool":
            calls = fields.get("tool_calls")
            ids = [call.get("id") for call in calls if isinstance(call, dict)] if isinstance(calls, list) else []
            caller = number
        id = fields.get("tool_call_id")
        if id and any(ids) and id not in ids:
            raise ValueError(f"message {number} is the result of {id!r}, which is not among the calls before it")
        places.append((caller, ids.index(id) + 1) if id and id in ids else (number, 0))
    return [history[number] for number in sorted(range(len(history)), key=places.__getitem__)]


def _every_call_has_a_result(history: tuple[ChatMessage, ...]) -> tuple[ChatMessage, ...]:
    waiting = 0
    for number, message in enumerate(history):
        if message.role == "tool" and not waiting:
            raise ValueError(f"message {number} is a tool's result, but no call before it is waiting for one")
        if message.role != "tool" and waiting:
            break
        waiting += len(message.tool_calls) - (message.role == "tool")
    if waiting:
        raise ValueError("each tool call must be followed by a `tool` message with its result")
    return history


History = Annotated[
    tuple[ChatMessage, ...], BeforeValidator(_results_in_order), AfterValidator(_every_call_has_a_result)
]


class FollowUp(Versioned):
    """A later user turn, sent after the model's own answer."""

    input: Text
    reference_answer: str = ""


def _read_tool(tool: Any) -> Any:
    if not isinstance(tool, dict):
        return tool
    function = tool.get("function", tool)
    if not isinstance(function, dict):
        return function
    return {name: value for name, value in function.items() if value is not None and name not in ("type", "strict")}


def _can_be_sent(tools: tuple[Tool, ...]) -> tuple[Tool, ...]:
    names = Counter(tool.name for tool in tools)
    for tool in tools:
        if not tool.name.strip():
            raise ValueError("a tool needs a name")
        if names[tool.name] > 1:
            raise ValueError(f"two tools are called {tool.name!r}")
        if tool.parameters.get("type", "object") != "object":
            raise ValueError(f"the parameters of {tool.name!r} must be a JSON Schema of type 'object'")
    return tools


Tools = Annotated[tuple[Annotated[Tool, BeforeValidator(_read_tool)], ...], AfterValidator(_can_be_sent)]
