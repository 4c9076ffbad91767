"""The ways to turn an answer into a verdict. Only `scorer_for` knows which `judge_style` means which."""

import re
import runpy
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import compress
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from pydantic import BaseModel, ConfigDict

from rubricsmith.config.models import JudgeStyle, ModelConfig
from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import ChecklistItem, Content, Rubric
from rubricsmith.domain.messages import Message, Reply, Request
from rubricsmith.errors import UserError
from rubricsmith.prompts.library import PromptLibrary, ScoredExample
from rubricsmith.scoring.answers import Answer, Sampling, reference_of
from rubricsmith.scoring.asking import ATTEMPTS, attempts
from rubricsmith.scoring.exchanges import Exchange, as_one_text, exchanges, render, standard_of
from rubricsmith.scoring.jury import Verdict
from rubricsmith.scoring.portable.arithmetic import checklist_fraction, score_of, score_of_turns
from rubricsmith.scoring.replies import QUOTED, parse_verdict
from rubricsmith.scoring.together import all_finished
from rubricsmith.scoring.yes_no import YES_THRESHOLD, probability_of_yes, temperature_for

Ask = Callable[[Request], Awaitable[Reply]]
"""Calls the judge. Whoever passes it has settled which model that is, and who pays."""


class Question(NamedTuple):
    """One call that a verdict takes when nothing has to be asked again."""

    messages: tuple[Message, ...]
    weight: float = 1.0
    label: str = ""
    reply_tokens: int = 1
    """The usual length of the judge's reply."""


class Scorer(Protocol):
    @property
    def writes_feedback(self) -> bool:
        """Whether the judge writes freely, so that sampling settings apply."""

    def questions(self, content: Content, answer: Answer | str) -> list[Question]:
        """All that the judge is shown. Keys and estimates are made from it."""

    def comparison(self, content: Content, first: Answer, second: Answer) -> Request | None:
        """The call that asks which of two answers is better, or None if this judge can only score each alone."""

    @property
    def takes_examples(self) -> bool:
        """Whether its prompt has room for answers that people scored."""

    def weakness(self, content: Content) -> str:
        """Why its scores on this instance deserve less trust, or nothing."""

    def suits_judging_tasks(self) -> bool:
        """Whether it can grade an answer that is itself a verdict, without taking that for its own."""

    async def score(
        self, ask: Ask, content: Content, answer: Answer, sample: int, sampling: Sampling | None
    ) -> Verdict:
        """A score from 1 to 5, or an abstention. A call that fails raises instead."""


class Grade(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # Feedback comes first so that the score can follow from it.
    feedback: str
    score: Literal[1, 2, 3, 4, 5]


class Choice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    feedback: str
    better: Literal["A", "B", "tie"]


@dataclass(frozen=True)
class _Scorer(ABC):
    """A checklist is asked item by item, once for the whole conversation. A rubric is applied to each turn."""

    prompts: PromptLibrary
    small: bool = False
    examples: tuple[ScoredExample, ...] = ()
    takes_examples = False

    def questions(self, content: Content, answer: Answer | str) -> list[Question]:
        answer = Answer(text=answer) if isinstance(answer, str) else answer
        if not content.needs_judge:
            return []
        if self._asks_items(content):
            return self._item_questions(content, answer)
        answered = (turn.outcome != "failed" for turn in answer.turns)
        return [question for asked in compress(_by_turn(self, content, answer), answered) for question in asked]

    def comparison(self, content: Content, first: Answer, second: Answer) -> Request | None:
        return None

    def weakness(self, content: Content) -> str:
        return ""

    def suits_judging_tasks(self) -> bool:
        return True

    async def score(
        self, ask: Ask, content: Content, answer: Answer, sample: int, sampling: Sampling | None
    ) -> Verdict:
        if self._asks_items(content):
            return await self._score_items(ask, self._item_questions(content, answer), answer, sample)

        async def score_turn(turn: Answer, asked: list[Question]) -> Verdict:
            return verdict_without_a_judge(turn) or await self._score_turn(ask, asked, turn, sample, sampling)

        return _of_turns(await all_finished(map(score_turn, answer.turns, _by_turn(self, content, answer))))

    def _asks_items(self, content: Content) -> bool:
        return content.scoring == "checklist"

    def _item_questions(self, content: Content, answer: Answer) -> list[Question]:
        first, *later = exchanges(content, answer)

        def messages(question: str) -> tuple[Message, ...]:
            if content.scoring == "checklist" and not self.small:
                return render(self.prompts, "judge/item", first | {"later": later, "question": question})
            is_statement = content.scoring == "checklist" and not question.rstrip().endswith(("?", "？", "؟"))
            asked = {"question": question, "is_statement": is_statement}
            return render(self.prompts, "judge/checklist", as_one_text(content, answer) | asked)

        return [Question(messages(item.question), item.weight, item.question) for item in content.checklist]

    async def _score_items(self, ask: Ask, asked: list[Question], answer: Answer, sample: int) -> Verdict:
        return _of_items(asked, await _yes_or_no(ask, asked, sample))

    @abstractmethod
    def _turn_questions(self, content: Content, exchange: Exchange) -> list[Question]: ...

    @abstractmethod
    async def _score_turn(
        self, ask: Ask, asked: list[Question], turn: Answer, sample: int, sampling: Sampling | None
    ) -> Verdict: ...


@lru_cache(maxsize=1024)
def _by_turn(scorer: _Scorer, content: Content, answer: Answer) -> list[list[Question]]:
    """Each judge of a jury needs the same prompts for its key, and again for its call."""
    return [scorer._turn_questions(content, exchange) for exchange in exchanges(content, answer)]


class RubricScorer(_Scorer):
    """The judge writes feedback and then a score from 1 to 5."""

    writes_feedback = True
    takes_examples = True
    schema: type[BaseModel] | None = Grade

    def comparison(self, content: Content, first: Answer, second: Answer) -> Request | None:
        pair = {"first": first.shown, "second": second.shown, "standard": standard_of(self.prompts, content)}
        messages = render(self.prompts, "judge/pair", _for_comparing(content, first) | pair)
        return Request(messages, 1024, "judge", schema=Choice)

    def _turn_questions(self, content: Content, exchange: Exchange) -> list[Question]:
        standard = {"rubric": content.score_rubric, "checklist": content.checklist}
        messages = render(self.prompts, "judge/rubric", exchange | standard)
        # A judge that had seen people's score for this instance would seem to agree with them better than it does.
        if examples := [example for example in self.examples if example.content_hash != content.content_hash]:
            start = sum(message.role == "system" for message in messages)
            messages = (*messages[:start], *self.prompts.render("judge/examples", examples=examples), *messages[start:])
        return [Question(messages, reply_tokens=200)]

    async def _score_turn(
        self, ask: Ask, asked: list[Question], turn: Answer, sample: int, sampling: Sampling | None
    ) -> Verdict:
        (question,), answer = asked, turn.shown
        seal = ""
        verdict = Verdict()
        for attempt in attempts():
            request = Request(
                question.messages + (self.prompts.render("judge/sealed", seal=seal) if seal else ()),
                max_tokens=sampling.max_tokens if sampling else 1024,
                fixed_limit=sampling.fixed_limit if sampling else False,
                purpose="judge",
                temperature=sampling.temperature if sampling else temperature_for(sample, attempt),
                top_p=sampling.top_p if sampling else None,
                repetition_penalty=sampling.repetition_penalty if sampling else None,
                # Some models write white space under a schema until they are cut off, so the last try goes without.
                schema=self.schema if not seal and attempt % ATTEMPTS < ATTEMPTS - 1 else None,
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


def _for_comparing(content: Content, answer: Answer) -> Exchange:
    return as_one_text(content, answer) | {"reference": reference_of(content).shown * any(content.references)}


# The format has no closing delimiters, only headings, so an answer must not be able to write one.
_HEADING = re.compile(
    r"#{2,}(?=\W{0,8}(?:task description|the instruction|response (?:to|[ab]\b)"
    r"|reference answer|score rubric|feedback))",
    re.IGNORECASE,
)
_TURN_MARK = re.compile(r"\[(/?INST)\]|<(/?s)>")


class PrometheusScorer(RubricScorer):
    """The prompt that Prometheus 2 was trained on, read from its authors' package."""

    takes_examples = False
    schema = None

    def comparison(self, content: Content, first: Answer, second: Answer) -> Request | None:
        templates, exchange = load_templates(), _for_comparing(content, first)
        prompt = templates["RELATIVE_PROMPT" if exchange["reference"] else "RELATIVE_PROMPT_WO_REF"].format(
            instruction=self._instruction(exchange),
            response_A=_defused(first.shown),
            response_B=_defused(second.shown),
            reference_answer=exchange["reference"],
            rubric=standard_of(self.prompts, content),
        )
        return Request((Message("user", f"{templates['REL_SYSTEM_PROMPT']}\n\n{prompt}"),), 1024, "judge")

    def suits_judging_tasks(self) -> bool:
        return False

    def _turn_questions(self, content: Content, exchange: Exchange) -> list[Question]:
        turn = Answer(text=exchange["answer"], tool_calls=exchange["tool_calls"])
        return [self._question(exchange | {"answer": turn.shown}, dict(content.score_rubric or ()))]

    def _item_questions(self, content: Content, answer: Answer) -> list[Question]:
        """It knows only rubrics, so each item becomes one."""
        exchange = as_one_text(content, answer) | {"reference": ""}
        asked = []
        for item in content.checklist:
            _, *texts = self.prompts.render("judge/prometheus", **exchange, question=item.question)
            rubric = dict(zip(Rubric.model_fields, (text.content for text in texts), strict=True))
            asked.append(self._question(exchange, rubric)._replace(weight=item.weight, label=item.question))
        return asked

    async def _score_items(self, ask: Ask, asked: list[Question], answer: Answer, sample: int) -> Verdict:
        verdicts = await all_finished(self._score_turn(ask, [one], answer, sample, None) for one in asked)
        return _of_items(asked, [(v.score >= 4, f"{v.score:g} of 5") if v.score else None for v in verdicts])

    def _instruction(self, exchange: Exchange) -> str:
        if exchange["history"] or exchange["tools"]:
            conversation = self.prompts.render("judge/prometheus", **exchange, question="")[0].content
            return _defused(conversation)  # It holds the model's earlier answers.
        return "\n\n".join(filter(None, (exchange["system_prompt"], exchange["input"])))

    def _question(self, exchange: Exchange, rubric: dict[str, str]) -> Question:
        templates = load_templates()
        prompt = templates["ABSOLUTE_PROMPT" if exchange["reference"] else "ABSOLUTE_PROMPT_WO_REF"].format(
            instruction=self._instruction(exchange),
            response=_defused(exchange["answer"]),
            reference_answer=exchange["reference"],
            rubric=templates["SCORE_RUBRIC_TEMPLATE"].format(**rubric),
        )
        # Its Mistral chat template has no system turn.
        return Question((Message("user", f"{templates['ABS_SYSTEM_PROMPT']}\n\n{prompt}"),), reply_tokens=250)


def _defused(text: str) -> str:
    return _TURN_MARK.sub(r"(\1\2)", _HEADING.sub("", text))


class ChecklistScorer(_Scorer):
    """Only yes or no: to the checklist, or without one to each step up the rubric, which is then worth one point."""

    writes_feedback = False

    def weakness(self, content: Content) -> str:
        if self._asks_items(content) or not content.needs_judge:
            return ""
        return "without a checklist it is asked about each rubric level instead, which takes a stronger model"

    def _asks_items(self, content: Content) -> bool:
        return any(item.weight > 0 for item in content.checklist)

    def _turn_questions(self, content: Content, exchange: Exchange) -> list[Question]:
        values = exchange | {"rubric": content.score_rubric}
        return [
            Question(render(self.prompts, "judge/level", values | {"level": level}), label=f"At least level {level}?")
            for level in range(2, 6)
        ]

    async def _score_turn(
        self, ask: Ask, asked: list[Question], turn: Answer, sample: int, sampling: Sampling | None
    ) -> Verdict:
        verdict = _of_items(asked, await _yes_or_no(ask, asked, sample))
        return verdict.model_copy(update={"fraction": None, "met": ()})


_STYLES: dict[JudgeStyle, Callable[[PromptLibrary, bool, tuple[ScoredExample, ...]], Scorer]] = {
    "rubric": RubricScorer,
    "checklist": ChecklistScorer,
    "prometheus": PrometheusScorer,
}


def scorer_for(judge: ModelConfig, prompts: PromptLibrary) -> Scorer:
    return _STYLES[judge.judge_style](prompts, judge.is_small, prompts.examples(judge.label))


def verdict_without_a_judge(answer: Answer) -> Verdict | None:
    """A model that gives no answer scores 1. As an abstention, failing on the hard instances would raise its mean."""
    if all(turn.outcome == "failed" for turn in answer.turns):
        return Verdict(score=1, feedback=f"The model gave no answer: {answer.reason}.")
    return Verdict(abstention=answer.reason) if answer.outcome == "not_asked" else None


_Reading = tuple[bool, str] | None
"""Whether an item is met and how surely, or None if the judge would not say."""


async def _yes_or_no(ask: Ask, asked: list[Question], sample: int) -> list[_Reading]:
    def read(probability: float) -> _Reading:
        # Each question counts whole, since a small model's "yes" is seldom more than 90% sure.
        doubt = f", under {YES_THRESHOLD}" if 0.5 <= probability < YES_THRESHOLD else ""
        return probability >= YES_THRESHOLD, f"p = {probability:.2f}{doubt}"

    # Asked together, the questions reach a queue side by side and find the answer in the prefix cache.
    probabilities = await all_finished(
        probability_of_yes(ask, Request(question.messages, 0, "judge", sample=sample)) for question in asked
    )
    return [None if probability is None else read(probability) for probability in probabilities]


def verdict_of_items(checklist: Sequence[ChecklistItem], met: Sequence[bool]) -> Verdict:
    """For a checklist that was answered in one call."""
    asked = [Question((), item.weight, item.question) for item in checklist]
    return _of_items(asked, [(each, "first look") for each in met])


def _of_items(asked: list[Question], readings: list[_Reading]) -> Verdict:
    met: list[bool] = []
    lines: list[str] = []
    for question, reading in zip(asked, readings, strict=True):
        if reading is None:
            # Leaving the question out would change what the score means.
            abstention = f"the judge said neither yes nor no to: {question.label}"
            return Verdict(feedback="\n".join(lines), abstention=abstention)
        met.append(reading[0])
        lines.append(f"{'Yes' if reading[0] else 'No'} ({reading[1]}): {question.label}")
        lines[-1] += " (a fault)" * (question.weight < 0)
    fraction = checklist_fraction([question.weight for question in asked], met)
    return Verdict(score=score_of(fraction), fraction=fraction, met=tuple(met), feedback="\n".join(lines))


def _of_turns(verdicts: list[Verdict]) -> Verdict:
    if len(verdicts) == 1:
        return verdicts[0]
    scores, lines = [], []
    for number, verdict in enumerate(verdicts, 1):
        if verdict.score is None:
            return Verdict(feedback=verdict.feedback, abstention=f"on turn {number}, {verdict.abstention}")
        scores.append(verdict.score)
        lines.append(f"Turn {number} scores {verdict.score:g}. {verdict.feedback}")
    return Verdict(score=score_of_turns(scores), feedback="\n".join(lines))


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


def _read(reply: Reply, answer: str, seal: str) -> Verdict:
    if reply.cut_off:
        return Verdict(abstention=f"the reply hit its limit of {reply.max_tokens} tokens")
    if reply.stop == "refusal":
        return Verdict(feedback=reply.text or reply.stop_details, abstention="the judge refused")
    return Verdict(**parse_verdict(reply.text, answer=answer, seal=seal)._asdict())
