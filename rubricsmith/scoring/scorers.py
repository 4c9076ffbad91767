"""The ways to turn an answer into a verdict. Only `scorer_for` knows which `judge_style` means which."""

import math
import re
import runpy
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from pydantic import BaseModel, ConfigDict

from rubricsmith.config.models import JudgeStyle, ModelConfig
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Content
from rubricsmith.domain.messages import Message, Reply, Request
from rubricsmith.errors import UserError
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.scoring.answers import Sampling
from rubricsmith.scoring.jury import Verdict
from rubricsmith.scoring.replies import QUOTED, parse_verdict
from rubricsmith.scoring.together import all_finished
from rubricsmith.scoring.yes_no import ATTEMPTS, YES_THRESHOLD, probability_of_yes, temperature_for

Ask = Callable[[Request], Awaitable[Reply]]
"""Calls the judge. Whoever passes it has settled which model that is, and who pays."""


class Question(NamedTuple):
    """One call that a verdict takes when nothing has to be asked again."""

    messages: tuple[Message, ...]
    weight: float = 1.0
    label: str = ""


class Scorer(Protocol):
    @property
    def reply_tokens(self) -> int:
        """The usual length of the judge's reply to one question."""

    @property
    def writes_feedback(self) -> bool:
        """Whether the judge writes freely, so that sampling settings apply."""

    def questions(self, content: Content, answer: str) -> list[Question]:
        """All that the judge is shown. Keys and estimates are made from it."""

    def weakness(self, content: Content) -> str:
        """Why its scores on this instance deserve less trust, or nothing."""

    def suits_judging_tasks(self) -> bool:
        """Whether it can grade an answer that is itself a verdict, without taking that for its own."""

    async def score(self, ask: Ask, content: Content, answer: str, sample: int, sampling: Sampling | None) -> Verdict:
        """A score from 1 to 5, or an abstention. A call that fails raises instead."""


class Grade(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # Feedback comes first so that the score can follow from it.
    feedback: str
    score: Literal[1, 2, 3, 4, 5]


@dataclass(frozen=True)
class RubricScorer:
    """The judge writes feedback and then a score from 1 to 5."""

    prompts: PromptLibrary
    reply_tokens: int = 200
    writes_feedback: bool = True
    schema: type[BaseModel] | None = Grade

    def questions(self, content: Content, answer: str) -> list[Question]:
        return [Question(self.prompts.render("judge/rubric", **_shown(content, answer), **_standard(content)))]

    def weakness(self, content: Content) -> str:
        return ""

    def suits_judging_tasks(self) -> bool:
        return True

    async def score(self, ask: Ask, content: Content, answer: str, sample: int, sampling: Sampling | None) -> Verdict:
        (question,) = self.questions(content, answer)
        seal = ""
        verdict = Verdict()
        for attempt in range(ATTEMPTS):
            request = Request(
                question.messages + (self.prompts.render("judge/sealed", seal=seal) if seal else ()),
                max_tokens=sampling.max_tokens if sampling else 1024,
                fixed_limit=sampling.fixed_limit if sampling else False,
                purpose="judge",
                temperature=sampling.temperature if sampling else temperature_for(sample, attempt),
                top_p=sampling.top_p if sampling else None,
                repetition_penalty=sampling.repetition_penalty if sampling else None,
                # Some models write white space under a schema until they are cut off, so the last try goes without.
                schema=self.schema if not seal and attempt < ATTEMPTS - 1 else None,
                sample=sample,
                attempt=attempt,
            )
            reply = await ask(request)
            verdict = _read(reply, answer, seal)
            if verdict.score is not None or reply.out_of_room:
                break
            if verdict.abstention == QUOTED:
                seal = f"VERDICT-{digest(answer)[:8]}"
        return verdict


# The format has no closing delimiters, only headings, so an answer must not be able to write one.
_HEADING = re.compile(
    r"#{2,}(?=\W{0,8}(?:task description|the instruction|response to|reference answer|score rubric|feedback))",
    re.IGNORECASE,
)
_TURN_MARK = re.compile(r"\[(/?INST)\]|<(/?s)>")


@dataclass(frozen=True)
class PrometheusScorer(RubricScorer):
    """The prompt that Prometheus 2 was trained on, read from its authors' package."""

    reply_tokens: int = 250
    schema: type[BaseModel] | None = None

    def questions(self, content: Content, answer: str) -> list[Question]:
        templates = load_templates()
        prompt = templates["ABSOLUTE_PROMPT"].format(
            instruction="\n\n".join(filter(None, (content.system_prompt, content.input))),
            response=_TURN_MARK.sub(r"(\1\2)", _HEADING.sub("", answer)),
            reference_answer=content.reference_answer,
            rubric=templates["SCORE_RUBRIC_TEMPLATE"].format(**dict(content.score_rubric or ())),
        )
        # Its Mistral chat template has no system turn.
        return [Question((Message("user", f"{templates['ABS_SYSTEM_PROMPT']}\n\n{prompt}"),))]

    def suits_judging_tasks(self) -> bool:
        return False


@dataclass(frozen=True)
class ChecklistScorer:
    """The weighted share of yes answers, scaled to 1-5."""

    prompts: PromptLibrary
    reply_tokens: int = 1
    writes_feedback: bool = False

    def questions(self, content: Content, answer: str) -> list[Question]:
        """The checklist; without one, a question for each step up the rubric, which is then worth one point."""
        render, shown = self.prompts.render, _shown(content, answer)
        if content.checklist:
            return [
                Question(render("judge/checklist", question=item.question, **shown), item.weight, item.question)
                for item in content.checklist
            ]
        return [
            Question(
                render("judge/level", level=level, **shown, **_standard(content)), label=f"At least level {level}?"
            )
            for level in range(2, 6)
        ]

    def weakness(self, content: Content) -> str:
        if content.checklist:
            return ""
        return "without a checklist it is asked about each rubric level instead, which takes a stronger model"

    def suits_judging_tasks(self) -> bool:
        return True

    async def score(self, ask: Ask, content: Content, answer: str, sample: int, sampling: Sampling | None) -> Verdict:
        asked = self.questions(content, answer)
        blank = Request((), 0, "judge", sample=sample)
        # Asked together, the questions reach a queue side by side and find the answer in the prefix cache.
        probabilities = await all_finished(
            probability_of_yes(ask, replace(blank, messages=question.messages)) for question in asked
        )
        earned: list[float] = []
        lines: list[str] = []
        for (_, weight, label), probability in zip(asked, probabilities, strict=True):
            if probability is None:
                # Leaving the question out would change what the score means.
                return Verdict(feedback="\n".join(lines), abstention=f"the judge said neither yes nor no to: {label}")
            # Each question counts whole, since a small model's "yes" is seldom more than 90% sure.
            is_yes = probability >= YES_THRESHOLD
            earned.append(weight * is_yes)
            doubt = f", under {YES_THRESHOLD}" if not is_yes and probability >= 0.5 else ""
            lines.append(f"{'Yes' if is_yes else 'No'} (p = {probability:.2f}{doubt}): {label}")
        share = math.fsum(earned) / math.fsum(question.weight for question in asked)
        return Verdict(score=round(1 + 4 * share, 3), feedback="\n".join(lines))


_STYLES: dict[JudgeStyle, Callable[[PromptLibrary], Scorer]] = {
    "rubric": RubricScorer,
    "checklist": ChecklistScorer,
    "prometheus": PrometheusScorer,
}


def scorer_for(judge: ModelConfig, prompts: PromptLibrary) -> Scorer:
    return _STYLES[judge.judge_style](prompts)


@cache
def load_templates() -> dict[str, Any]:
    package = find_spec("prometheus_eval")
    if package is None or package.origin is None:
        raise UserError(
            "The prometheus judge style takes its prompt from the prometheus-eval package, which is not installed.",
            hint="Run: pip install 'rubricsmith[prometheus]'",
        )
    # Importing the package would import its inference stack too; this one file holds only strings.
    return runpy.run_path(str(Path(package.origin).with_name("prompts.py")))


def _shown(content: Content, answer: str) -> dict[str, object]:
    return {"system_prompt": content.system_prompt, "input": content.input, "answer": answer}


def _standard(content: Content) -> dict[str, object]:
    return {"reference": content.reference_answer, "rubric": content.score_rubric}


def _read(reply: Reply, answer: str, seal: str) -> Verdict:
    if reply.cut_off:
        return Verdict(abstention=f"the reply hit its limit of {reply.max_tokens} tokens")
    if reply.stop == "refusal":
        return Verdict(feedback=reply.text or reply.stop_details, abstention="the judge refused")
    return Verdict(**parse_verdict(reply.text, answer=answer, seal=seal)._asdict())
