"""The answers of known quality with which an instance is probed, and whether they came out as intended.

A capable critic writes them in two calls: one without sight of the scoring, and one aimed at its parts.
"""

import math
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from pydantic import BaseModel

from rubricsmith.domain.hashing import digest
from rubricsmith.domain.instances import Content
from rubricsmith.domain.messages import ToolCall
from rubricsmith.gates import format_1
from rubricsmith.gates.case import Case
from rubricsmith.gates.evidence import Key
from rubricsmith.gates.needs import Written
from rubricsmith.prompts.library import request_values
from rubricsmith.scoring.answers import Answer, reference_of

ProbeKind = Literal["reference", "ideal", "reworded", "damaged", "subtle", "empty", "item", "verifier"]
Batch = TypeVar("Batch", bound=BaseModel)

# The other kinds compare with one expected result, which any wrong answer tests.
_OPEN_VERIFIERS = ("regex", "json_schema", "python")
_ITEMS_AN_ANSWER, _MOST_ITEM_ANSWERS = 2, 6


class ProbeCall(BaseModel):
    name: str
    arguments: str


class ProbeAnswer(BaseModel):
    replies: list[str]
    tool_calls: list[ProbeCall]


class Unseen(BaseModel):
    another_route: ProbeAnswer
    fault: str
    subtle: ProbeAnswer
    empty: str


class Repeat(BaseModel):
    item: int
    same_as: int


class Targeted(BaseModel):
    answers: list[ProbeAnswer]
    repeats: list[Repeat]
    asks_two_things: list[int]


class Validity(BaseModel):
    reason: str
    valid: bool


class Unusable(NamedTuple):
    reason: str


def has_reference(content: Content) -> bool:
    expects_calls = any(verifier.kind == "tool_calls" for verifier in content.verifiers)
    *earlier, last = content.references
    return all(text.strip() for text in earlier) and (expects_calls or bool(last.strip()))


class ProbeWriter:
    """Its methods give None while the critic has not replied."""

    def __init__(self, case: Case, critic: str) -> None:
        self.case, self.critic, self.small = case, critic, case.setup.is_small(critic)
        self._content = content = case.content
        self._reference = reference_of(content) if has_reference(content) else None
        self._shown: dict[str, Any] = request_values(content) | {
            "reference": self._reference.shown if self._reference else ""
        }
        self._form = {"turns": len(content.references), "has_tools": content.uses_tools}

    def answer(self, kind: ProbeKind, part: int = 0) -> Answer | Unusable | None:
        """`part` is the number of the item or the verifier to damage it for."""
        if kind == "reference":
            return self._reference
        if self.earlier:
            return self._of_turns([self.earlier.get(kind)])
        if kind == "empty" and self._empty_is_stock:
            stock = Written(text=self.case.setup.prompts.render("probe/small_empty")[0].content)
            return self._of_turns([stock] * len(self._content.references))
        if self.small:
            prompt, references = f"probe/small_{kind}", self._content.references
            return self._of_turns(
                [self.case.written(self.critic, "probe", prompt, 256, reference=r) for r in references]
            )
        if kind in ("reworded", "subtle", "empty"):
            return self._unseen_answer(kind)
        if not isinstance(targeted := self.targeted, Targeted):
            return targeted
        if len(targeted.answers) != len(self._orders):
            return Unusable(f"the critic wrote {len(targeted.answers)} answers in place of {len(self._orders)}")
        place = next(n for n, (aim, parts) in enumerate(self._orders) if aim == kind and part in parts)
        return self._read(targeted.answers[place])

    def parts(self, kind: ProbeKind) -> list[int]:
        """The items, or the verifiers, that an answer is damaged for."""
        orders = [] if self.small or self.earlier else self._orders
        return sorted(part for aim, parts in orders if aim == kind for part in parts)

    def validity(self, kind: ProbeKind, answer: Answer, **about: str) -> Validity | None:
        """Asked only of a probe that failed, since only then can it change anything."""
        if not self.validates(kind):
            return Validity(reason="", valid=True)
        if self.small:
            same = self.case.asked(
                self.critic, "probe/ask_same", reference=self._shown["reference"], answer=answer.shown
            )
            if same is None:
                return None
            if kind == "reworded":
                return Validity(reason="it does not say what the reference says", valid=same.text == "Yes")
            return Validity(reason="it says what the reference says", valid=same.text == "No")
        reply = self._ask("validate", Validity, 1024, kind=kind, answer=answer.shown, **about)
        return Validity(reason=reply.reason, valid=False) if isinstance(reply, Unusable) else reply

    def validates(self, kind: ProbeKind) -> bool:
        return kind != "reference" and not (kind == "empty" and self.small)

    @cached_property
    def unseen(self) -> Unseen | Unusable | None:
        return self._ask("unseen", Unseen, 8192, by_code=not self._content.needs_judge, **self._form)

    @cached_property
    def targeted(self) -> Targeted | Unusable | None:
        content = self._content
        checklist = content.checklist if content.scoring == "checklist" else ()
        items = [{"question": item.question, "fault": item.weight < 0} for item in checklist]
        orders = [{"kind": kind, "about": self._about(kind, parts)} for kind, parts in self._orders]
        return self._ask("targeted", Targeted, 8192, items=items, orders=orders, **self._form)

    @cached_property
    def earlier(self) -> dict[str, Written]:
        """Answers that were once written one to a call. They stand until a run probes the instance again."""
        case, setup, rubric = self.case, self.case.setup, self._content.score_rubric
        replaced = any(map(setup.prompts.is_replaced, ("probe/unseen", "probe/targeted"))) and not case.shows_stale
        if setup.gathering or self.small or rubric is None or replaced or self.unseen is not None:
            return {}
        model, level = setup.config.models[self.critic], setup.gates.probe_level
        given = {
            "reworded": self._shown,
            "damaged": self._shown | {"level": level, "description": rubric.levels[level - 1]},
            "empty": request_values(self._content),
        }
        found = {}
        for kind, values in given.items():
            key = Key("", digest(f"probe/{kind}", setup.answerer(self.critic), values), model.max_tokens)
            if data := case.evidence.earlier(
                key, format_1.reply_keys(setup.prompts, model, f"probe/{kind}", values), str
            ):
                found[kind] = Written.model_validate_json(data)
                case.earlier.add("critics")
                case.used_models.setdefault("critics", {})[setup.config.labels("critics")[self.critic]] = None
        return found

    @property
    def _empty_is_stock(self) -> bool:
        """A checklist without a reference needs nothing else from the first call."""
        return self.small or (self._content.scoring == "checklist" and self._reference is None)

    @cached_property
    def _orders(self) -> list[tuple[ProbeKind, list[int]]]:
        content = self._content
        orders: list[tuple[ProbeKind, list[int]]] = [("damaged", [0])] if content.scoring == "rubric" else []
        if content.scoring == "checklist":
            orders += [] if self._reference else [("ideal", [0])]
            # Each item is judged alone, so one answer can serve several. Neighbours, often related, are kept apart.
            count = min(math.ceil(len(content.checklist) / _ITEMS_AN_ANSWER), _MOST_ITEM_ANSWERS)
            orders += [("item", list(range(first, len(content.checklist), count))) for first in range(count)]
        return orders + [("verifier", [n]) for n, each in enumerate(content.verifiers) if each.kind in _OPEN_VERIFIERS]

    def _about(self, kind: ProbeKind, parts: list[int]) -> object:
        content = self._content
        if kind == "damaged" and content.score_rubric:
            return content.score_rubric.levels[self.case.setup.gates.probe_level - 1]
        return content.verifiers[parts[0]].model_dump(mode="json") if kind == "verifier" else parts

    def _ask(self, prompt: str, schema: type[Batch], max_tokens: int, **values: Any) -> Batch | Unusable | None:
        values = self._shown | values
        reply = self.case.written(self.critic, "probe", f"probe/{prompt}", max_tokens, schema, **values)
        if reply is None:
            return None
        return Unusable(reply.failure) if reply.failure else schema.model_validate_json(reply.text)

    def _unseen_answer(self, kind: ProbeKind) -> Answer | Unusable | None:
        if not isinstance(unseen := self.unseen, Unseen):
            return unseen
        empty = ProbeAnswer(replies=[unseen.empty] * len(self._content.references), tool_calls=[])
        return self._read({"reworded": unseen.another_route, "subtle": unseen.subtle}.get(kind, empty))

    def _read(self, written: ProbeAnswer) -> Answer | Unusable:
        calls = tuple(ToolCall.read(call.name, call.arguments) for call in written.tool_calls)
        *earlier, last = [reply.strip() for reply in written.replies] or [""]
        if len(earlier) != len(self._content.follow_ups) or not (all(earlier) and (last or calls)):
            return Unusable("it does not answer each turn once")
        return Answer.of([*(Answer(text=text) for text in earlier), Answer(text=last, tool_calls=calls)])

    @staticmethod
    def _of_turns(turns: list[Written | None]) -> Answer | Unusable | None:
        written = [turn for turn in turns if turn]
        if len(written) < len(turns):
            return None
        if bad := next((turn for turn in written if turn.failure or turn.cut_off), None):
            return Unusable(bad.failure or "it was cut off")
        return Answer.of([Answer(text=turn.text) for turn in written])
