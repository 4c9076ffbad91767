"""The one way to ask a model under test, and what it gave."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from rubricsmith.domain.instances import Content
from rubricsmith.domain.messages import Message, Request, StopReason
from rubricsmith.domain.records import Record
from rubricsmith.models.failures import PromptTooLong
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
    """What a model gave in one turn. Store it without its defaults, so that a later field changes no stored one."""

    text: str = ""
    """Without the model's reasoning."""
    outcome: Outcome = "complete"
    """`failed` is the model's own failure to say anything, and scores 1. `not_asked` means that its server would not
    take the prompt, and has no score."""
    reason: str = ""
    """Why it failed or was not asked."""

    @property
    def shown(self) -> str:
        """What a judge reads."""
        return as_refusal(self.text) if self.outcome == "refusal" else self.text


async def ask_model(
    gateway: "Gateway",
    name: str,
    content: Content,
    sampling: Sampling,
    *,
    sample: int = 0,
    candidate: str | None = None,
) -> Answer:
    """A call that fails raises, unless it would fail again on every resume."""
    request = Request(prompt_of(content), purpose="answer", sample=sample, candidate=candidate, **vars(sampling))
    try:
        reply = await gateway.complete(name, request)
    except PromptTooLong:
        return Answer(outcome="not_asked", reason=f"the input and max_tokens together do not fit {name}")
    return read_answer(reply.text, content, reply.stop)


def read_answer(reply: str, content: Content, stop: StopReason = "complete") -> Answer:
    """The answer in a reply to `content`, whether it comes from a call or from a file."""
    text = without_reasoning(reply, f"{content.system_prompt}\n{content.input}")
    if text.strip() or stop == "refusal":
        return Answer(text=text, outcome=stop)
    reason = "it used all its tokens before it began to answer" if stop == "cut_off" else "its answer was empty"
    return Answer(outcome="failed", reason=reason)


def prompt_of(content: Content) -> tuple[Message, ...]:
    """The instance as a model under test meets it, with nothing added."""
    system = [Message("system", content.system_prompt)] if content.system_prompt.strip() else []
    return (*system, Message("user", content.input))
