"""The one way to ask a model under test, and what it gave."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from rubricsmith.domain.instances import Content
from rubricsmith.domain.messages import Message, Request, StopReason, ToolCall
from rubricsmith.domain.records import Record
from rubricsmith.domain.verifiers import ToolCallsVerifier
from rubricsmith.models.failures import PromptTooLong
from rubricsmith.scoring.portable.tool_calls import example_call
from rubricsmith.scoring.replies import as_refusal, without_reasoning

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway

Outcome = Literal["complete", "cut_off", "refusal", "failed", "not_asked"]


@dataclass(frozen=True)
class Sampling:
    max_tokens: int
    temperature: float
    top_p: float | None = None
    repetition_penalty: float | None = None
    fixed_limit: bool = False


class Answer(Record):
    """What a model gave in the first turn, and in `later` the rest. Store it without its defaults."""

    text: str = ""
    """Without the model's reasoning."""
    outcome: Outcome = "complete"
    """`failed` is the model's own failure to say anything, and scores 1. `not_asked` means that its server would not
    take the prompt, and has no score."""
    reason: str = ""
    """Why it failed or was not asked."""
    tool_calls: tuple[ToolCall, ...] = ()
    later: tuple["Answer", ...] = ()
    """What it gave to each follow-up."""

    def __hash__(self) -> int:
        return hash(self.shown)  # Pydantic would hash the calls' arguments, which are dicts.

    @classmethod
    def of(cls, turns: Sequence["Answer"]) -> "Answer":
        return turns[0].model_copy(update={"later": tuple(turns[1:])})

    @property
    def turns(self) -> tuple["Answer", ...]:
        return (self.model_copy(update={"later": ()}), *self.later) if self.later else (self,)

    @property
    def cut_off(self) -> bool:
        return any(turn.outcome == "cut_off" for turn in self.turns)

    @property
    def said(self) -> str:
        """This turn's words, as a judge reads them."""
        return as_refusal(self.text) if self.outcome == "refusal" else self.text

    @property
    def shown(self) -> str:
        """All of it as one text."""
        if self.later:
            return "\n\n".join(f"[Turn {number}]\n{turn.shown}" for number, turn in enumerate(self.turns, 1))
        calls = (f"[Tool call] {call.name}({call.json})" for call in self.tool_calls)
        said = self.said.replace("[Tool call]", "(Tool call)")  # Writing about a call is not making one.
        return "\n".join(filter(None, (said, *calls)))


_NOT_REACHED = Answer(outcome="failed", reason="it gave no answer in an earlier turn")


async def ask_model(
    gateway: "Gateway",
    name: str,
    content: Content,
    sampling: Sampling,
    *,
    sample: int = 0,
    candidate: str | None = None,
) -> Answer:
    """Follow-ups are sent after the model's own answers. A call that fails raises, unless it would on every resume."""
    blank = Request((), purpose="answer", sample=sample, candidate=candidate, tools=content.tools, **vars(sampling))
    messages, turns = prompt_of(content), list[Answer]()
    for follow_up in (*content.follow_ups, None):
        try:
            reply = await gateway.complete(name, replace(blank, messages=messages))
        except PromptTooLong:
            return Answer(outcome="not_asked", reason=f"the input and max_tokens together do not fit {name}")
        turns.append(turn := read_answer(reply.text, content, reply.stop, reply.tool_calls))
        if follow_up is None or turn.outcome == "failed":
            break
        results = gateway.prompts.render("answer/not_run") * len(turn.tool_calls) if turn.tool_calls else ()
        own = Message("assistant", turn.text if turn.text.strip() else turn.said.strip(), tool_calls=turn.tool_calls)
        messages = (*messages, own, *results, Message("user", follow_up.input))
    return Answer.of(turns + [_NOT_REACHED] * (len(content.references) - len(turns)))


def read_answer(
    reply: str, content: Content, stop: StopReason = "complete", tool_calls: tuple[ToolCall, ...] = ()
) -> Answer:
    """One turn's answer in a reply to `content`, whether it comes from a call or from a file."""
    asked = [*(message.content for message in content.history), *(turn.input for turn in content.follow_ups)]
    text = without_reasoning(reply, "\n".join([content.system_prompt, content.input, *asked]))
    if text.strip() or tool_calls or stop == "refusal":
        return Answer(text=text, outcome=stop, tool_calls=tool_calls)
    reason = "it used all its tokens before it began to answer" if stop == "cut_off" else "its answer was empty"
    return Answer(outcome="failed", reason=reason)


def prompt_of(content: Content) -> tuple[Message, ...]:
    """The instance's first request as a model under test meets it, with nothing added."""
    system = [Message("system", content.system_prompt)] if content.system_prompt.strip() else []
    history = (Message(turn.role, turn.content, tool_calls=turn.tool_calls) for turn in content.history)
    return (*system, *history, Message("user", content.input))


def reference_of(content: Content) -> Answer:
    """The references as a model's answer. Its last turn makes the calls that a verifier expects."""
    expected = next((one.calls for one in content.verifiers if isinstance(one, ToolCallsVerifier)), ())
    calls = tuple(ToolCall(**example_call(call.model_dump())) for call in expected)
    *earlier, last = content.references
    return Answer.of([*(Answer(text=text) for text in earlier), Answer(text=last, tool_calls=calls)])
