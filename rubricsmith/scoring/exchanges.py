"""A conversation as the judges' templates are given it."""

from dataclasses import asdict
from typing import Any

from rubricsmith.domain.instances import Content
from rubricsmith.domain.messages import Message
from rubricsmith.errors import UserError
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.scoring.answers import Answer

Exchange = dict[str, Any]
"""One turn: what was said before it, its request, the model's answer and the reference."""

_MUST_BE_SHOWN = ("history", "tool_calls", "later")


def exchanges(content: Content, answer: Answer) -> list[Exchange]:
    """One for each turn. The model's own answers become part of the next turn's history."""
    inputs = [content.input, *(follow_up.input for follow_up in content.follow_ups)]
    history = [message.model_dump(mode="json") for message in content.history]
    found = []
    for number, (input, reference, turn) in enumerate(zip(inputs, content.references, answer.turns, strict=False), 1):
        calls = [asdict(call) for call in turn.tool_calls]
        asked = {"system_prompt": content.system_prompt, "tools": content.tools, "history": history, "input": input}
        place = {"turn": number, "turns": len(inputs), "to_come": inputs[number:]}
        found.append(asked | place | {"answer": turn.said, "tool_calls": calls, "reference": reference})
        said = {"role": "assistant", "content": turn.said, "tool_calls": calls}
        history = [*history, {"role": "user", "content": input}, said]
    return found


def as_one_text(content: Content, answer: Answer) -> Exchange:
    """For a judge that can be shown only one response: every request, and all the turns and calls as that response."""
    first, *later = exchanges(content, answer)
    inputs = "\n\n".join(f"[Turn {one['turn']}]\n{one['input']}" for one in (first, *later))
    return first | {"input": inputs if later else content.input, "answer": answer.shown, "tool_calls": []}


def standard_of(prompts: PromptLibrary, content: Content) -> str:
    """The rubric and the checklist as one text."""
    if not content.score_rubric and not content.checklist:
        return ""
    return prompts.render("judge/standard", rubric=content.score_rubric, checklist=content.checklist)[0].content


def request_of(content: Content) -> str:
    """All that a model under test is sent, as one text for people."""
    parts = [("System", content.system_prompt), ("Tools", ", ".join(tool.name for tool in content.tools))]
    parts += [
        (turn.role.title(), Answer(text=turn.content, tool_calls=turn.tool_calls).shown) for turn in content.history
    ]
    parts += [("User", content.input), *(("User, next", turn.input) for turn in content.follow_ups)]
    given = [(role, text) for role, text in parts if text.strip()]
    return "\n\n".join(f"[{role}]\n{text}" for role, text in given) if len(given) > 1 else content.input


def render(prompts: PromptLibrary, name: str, values: Exchange) -> tuple[Message, ...]:
    """Refuses a workspace's own prompt that would have a conversation graded with part of it left out."""
    messages = prompts.render(name, **values)
    for part in _MUST_BE_SHOWN:
        if values.get(part) and prompts.is_replaced(name) and prompts.render(name, **values | {part: []}) == messages:
            raise UserError(
                f"The workspace's own {name}.jinja does not show the judge `{part}`, which an instance needs.",
                hint="Add it as the built-in prompt does, or delete the workspace's files under prompts/judge/.",
            )
    return messages
