"""The evidence that a gate can ask for: each kind knows how it is got."""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

from pydantic import BaseModel

from rubricsmith.checks import Subject
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.domain.instances import Content
from rubricsmith.domain.messages import Request
from rubricsmith.domain.records import Record
from rubricsmith.gates.evidence import Key
from rubricsmith.gates.screen.report import ScreenReport
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.scoring.answers import Answer, Sampling, ask_model
from rubricsmith.scoring.asking import ROUNDS, UnusableReply, as_json, ask, retried
from rubricsmith.scoring.judge import judge_answer
from rubricsmith.scoring.portable.sandbox import run_program
from rubricsmith.scoring.replies import without_reasoning
from rubricsmith.scoring.verifying import run_verifiers, verdict_of_verifiers
from rubricsmith.scoring.yes_no import YES_THRESHOLD, ask_yes_no

if TYPE_CHECKING:
    from rubricsmith.gates.screen.paraphrases import Paraphrases
    from rubricsmith.gates.screen.screener import Screener
    from rubricsmith.models.gateway import Gateway

_LONGEST_RESULT = 200


@dataclass(frozen=True)
class Instruments:
    """What evidence is got with."""

    gateway: "Gateway"
    prompts: PromptLibrary
    screener: "Screener"
    paraphrases: "Paraphrases"
    screening: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))
    """Unbounded, a burst of drafts would take every thread, and calls would wait behind it to read the ledger."""


class Met(NamedTuple):
    evidence: BaseModel
    provisional: bool = False


class Need(Protocol):
    @property
    def key(self) -> Key: ...

    async def meet(self, instruments: Instruments, candidate: str) -> Met:
        """A call that fails raises, so that a fault in the infrastructure never becomes evidence."""


class Written(Record):
    """A model's reply to a prompt."""

    text: str = ""
    cut_off: bool = False
    failure: str = ""
    """Why there is no usable text."""


@dataclass(frozen=True)
class Screening:
    key: Key
    subject: Subject
    gates: Gates

    async def meet(self, instruments: Instruments, candidate: str) -> Met:
        async with instruments.screening:
            return Met(await asyncio.to_thread(instruments.screener.screen, self.subject, self.gates))


class ParaphraseScreening(Screening):
    async def meet(self, instruments: Instruments, candidate: str) -> Met:
        return Met(ScreenReport(findings=tuple(await instruments.paraphrases.check(self.subject, self.gates))))


@dataclass(frozen=True)
class Writing:
    """A critic's text, or with a schema its JSON."""

    key: Key
    model: str
    request: Request

    async def meet(self, instruments: Instruments, candidate: str) -> Met:
        written = await self._write(instruments.gateway)
        return Met(written, provisional=bool(written.failure) or written.cut_off)

    async def _write(self, gateway: "Gateway") -> Written:
        if schema := self.request.schema:
            try:
                return Written(text=(await ask(gateway, self.model, self.request, as_json(schema))).model_dump_json())
            except UnusableReply as error:
                return Written(failure=str(error))
        for attempt in range(ROUNDS.get()):
            reply = await gateway.complete(self.model, retried(self.request, attempt))
            if text := without_reasoning(reply.text, self.request.messages[-1].content).strip():
                return Written(text=text, cut_off=reply.cut_off)
            if reply.cut_off:
                return Written(failure=f"it used all of its {reply.max_tokens} tokens before it answered")
        return Written(failure="it refused" if reply.stop == "refusal" else "it gave no text")


@dataclass(frozen=True)
class Running:
    """The last line that a critic's program prints in the sandbox."""

    key: Key
    program: str

    async def meet(self, instruments: Instruments, candidate: str) -> Met:
        ran = await asyncio.to_thread(run_program, self.program)
        printed = ran.printed.strip().rpartition("\n")[2].strip()
        if ran.failure or not 0 < len(printed) <= _LONGEST_RESULT:
            return Met(Written(failure=ran.failure or "it printed no short result"))
        return Met(Written(text=printed))


@dataclass(frozen=True)
class Question:
    """A yes or a no from a small critic."""

    key: Key
    model: str
    text: str
    question: str

    async def meet(self, instruments: Instruments, candidate: str) -> Met:
        gateway, prompts = instruments.gateway, instruments.prompts
        yes = await ask_yes_no(gateway, prompts, self.model, self.text, self.question, candidate=candidate)
        if yes is None:
            return Met(Written(failure="it said neither yes nor no"), provisional=True)
        return Met(Written(text="Yes" if yes >= YES_THRESHOLD else "No"))


@dataclass(frozen=True)
class Answering:
    """The answer of a model under test."""

    key: Key
    model: str
    content: Content
    sampling: Sampling
    sample: int = 0

    async def meet(self, instruments: Instruments, candidate: str) -> Met:
        answer = await ask_model(
            instruments.gateway, self.model, self.content, self.sampling, sample=self.sample, candidate=candidate
        )
        return Met(answer, provisional=any(turn.outcome not in ("complete", "refusal") for turn in answer.turns))


@dataclass(frozen=True)
class Verifying:
    """The verdict of the verifiers alone."""

    key: Key
    content: Content
    answer: Answer

    async def meet(self, instruments: Instruments, candidate: str) -> Met:
        return Met(verdict_of_verifiers(await run_verifiers(self.content, self.answer)))


@dataclass(frozen=True)
class Judging:
    """A judge's own verdict. The verifiers are evidence of their own, so that editing one costs no call."""

    key: Key
    model: str
    content: Content
    answer: Answer
    sample: int

    async def meet(self, instruments: Instruments, candidate: str) -> Met:
        gateway, prompts = instruments.gateway, instruments.prompts
        verdict = await judge_answer(
            gateway, prompts, self.model, self.content, self.answer, sample=self.sample, candidate=candidate, checks=()
        )
        return Met(verdict, provisional=verdict.score is None)
