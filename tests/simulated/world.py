"""Drafters, critics, a panel and judges whose replies depend only on the request.

Each drafted input carries a ticket, from which every simulated model can work out the instance's difficulty and its
planted fault. An answer states its own quality, which a judge reads back with noise.
"""

import json
import math
import random
import re
from dataclasses import dataclass, field

from rubricsmith.domain.hashing import digest
from tests.factories import make_content, words
from tests.simulated import shapes, translating
from tests.simulated.recognising import template_of

SCREEN_FAULTS = ("duplicate", "latex_damage", "identical_levels")
CRITIC_FAULTS = (
    "wrong_reference",
    "rubric_contradicts_reference",
    "unsolvable_input",
    "leftover_detail",
    "off_task",
    "rubric_overreach",
    "goes_out_of_date",
)
PROBE_FAULTS = ("probe_reworded", "probe_damaged", "probe_empty")
PANEL_FAULTS = ("too_easy", "too_hard", "inverted", "judges_disagree")
FAULTS = SCREEN_FAULTS + CRITIC_FAULTS + PROBE_FAULTS + PANEL_FAULTS

MENDED = "Checked twice."
_PROBE_QUALITY = {"reworded": 5, "damaged": 2, "subtle": 3, "empty": 1}
_UNSEEN = ("reworded", "subtle")


@dataclass
class World:
    """A responder. By default every draft is sound and every model is exact.

    A request from `prompts/probe/unseen.jinja` goes to `_probe_unseen`, and so on. A dict is sent as JSON.
    """

    faults: dict[str, float] = field(default_factory=dict)
    """The share of drafts that have each fault."""
    abilities: dict[str, float] = field(default_factory=lambda: {"weak": -1.2, "middle": 0.0, "strong": 1.2})
    answer_noise: float = 0.0
    judge_noise: float = 0.0
    critic_recall: float = 1.0
    critic_false_alarms: float = 0.0
    mend_rate: float = 1.0
    seed: int = 0

    def __call__(self, call):
        dice = random.Random(digest(self.seed, call.model, call.text))
        reply = getattr(self, f"_{str(template_of(call)).replace('/', '_')}", self._panel_answer)(call, dice)
        # Written as \f, a form feed would be read as the start of \frac, and so be mended.
        return re.sub(r"(?<!\\)\\f", r"\\u000c", json.dumps(reply)) if isinstance(reply, dict) else reply

    def fault_of(self, text):
        """The fault that is planted in the instance that `text` shows, unless a revision has mended it."""
        if MENDED in text:
            return None
        draw = random.Random(f"{self.seed} fault {ticket_in(text)}").random()
        for fault, share in self.faults.items():
            if (draw := draw - share) < 0:
                return fault
        return None

    def _plan_scenarios(self, call, dice):
        return {"scenarios": [words(dice.random(), 8) for _ in range(8)]}

    def _draft_input(self, call, dice):
        ticket = f"Ticket {dice.getrandbits(40):010x}."
        fault = self.fault_of(ticket)
        content = make_content("the same again" if fault == "duplicate" else ticket)
        formula = " Each takes $\x0crac{1}{2}$ an hour." if fault == "latex_damage" else ""
        opening = {
            "system_prompt": content.system_prompt,
            "input": f"{content.input}{formula}{shapes.demand(call)} {ticket}",
        }
        return opening | shapes.turns_and_tools(call, ticket)

    def _draft_localize(self, call, dice):
        return translating.localized(call)

    def _verify_fidelity(self, call, dice):
        return {"analysis": "Compared.", "differences": []}

    def _draft_reference(self, call, dice):
        return make_content(ticket_in(call.last)).reference_answer + shapes.final_result(call)

    def _draft_rubric(self, call, dice):
        ticket = ticket_in(call.last.rpartition("<input>")[2])
        rubric = _rubric(ticket)
        if self.fault_of(ticket) == "identical_levels":
            rubric["score3_description"] = rubric["score4_description"]
        return shapes.grading(call, rubric)

    def _revise_instance(self, call, dice):
        ticket, checks = ticket_in(call.last), call.last.partition("<failed_checks>")[2].partition("</failed")[0]
        mark = MENDED if dice.random() < self.mend_rate else f"Looked at {words(dice.random(), 2)}."
        unchanged = dict.fromkeys(["system_prompt", "input", "reference_answer", *_rubric(ticket)], "")
        rewrite = unchanged | {"plan": "Mend it.", "verifiers": None}
        rewrite |= {part: [] for part in ("checklist", "tools", "history", "follow_ups")}
        if " in input" in checks:
            return rewrite | {"input": f"{make_content(ticket).input} {mark} {ticket}"}
        return rewrite | _rubric(ticket) | {"criteria": f"{_rubric(ticket)['criteria']} {mark}"}

    def _verify_critique(self, call, dice):
        trial = f"A good plan. (trial {2 if self.fault_of(call.last) == 'rubric_overreach' else 5})"
        problems = [seen | {"trial_answer": trial, "fix": []} for seen in self._faults_seen(call, dice)]
        return {"analysis": "Checked.", "reference_result": "", "attempt": "not_comparable", "problems": problems}

    def _verify_guidelines(self, call, dice):
        return {"analysis": "All are kept.", "breaches": []}

    def _verify_examine(self, call, dice):
        return {"analysis": "Checked each step.", "faults": self._faults_seen(call, dice)}

    def _faults_seen(self, call, dice):
        """Every critic quotes the same words, which is the worst case for two false alarms of one kind."""
        fault = self.fault_of(call.last)
        if fault not in CRITIC_FAULTS or dice.random() >= self.critic_recall:
            fault = dice.choice(CRITIC_FAULTS) if dice.random() < self.critic_false_alarms else None
        field = "score_rubric" if str(fault).startswith("rubric") else "input"
        seen = {"kind": fault, "field": field, "quote": ticket_in(call.last), "explanation": f"It has {fault}."}
        return [seen | {"effect": "right_answer_loses", "consequence": "A good plan loses points."}] if fault else []

    def _probe_unseen(self, call, dice):
        right, subtle = (shapes.probe_answer(call, _answer(kind, dice), right=kind == "reworded") for kind in _UNSEEN)
        return {"another_route": right, "fault": "It drops a stop.", "subtle": subtle, "empty": _answer("empty", dice)}

    def _probe_targeted(self, call, dice):
        answers = shapes.targeted_answers(call, _answer("damaged", dice))
        return {"answers": answers, "repeats": [], "asks_two_things": []}

    def _probe_validate(self, call, dice):
        return {"reason": "It came out as intended.", "valid": True}

    def _panel_answer(self, call, dice):
        fault, ability = self.fault_of(asked := shapes.first_input(call)), self.abilities.get(call.model, 1.0)
        item = random.Random(f"{self.seed} item {ticket_in(asked)}")
        difficulty, slope = item.uniform(-0.8, 0.8), item.uniform(0.3, 2.0)
        if fault == "inverted":
            slope = -2
        logit = slope * ability - difficulty + {"too_easy": 9, "too_hard": -9}.get(fault, 0)
        quality = 1 + 4 / (1 + math.exp(-logit - dice.gauss(0, self.answer_noise)))
        return shapes.panel_answer(call, f"Here is an order for the {words(dice.random(), 6)}.", quality)

    def _judge_item(self, call, dice):
        return shapes.item_verdict(call, call.last)

    def _judge_items(self, call, dice):
        verdicts = (shapes.item_verdict(call, question) for question in shapes.listed_items(call))
        return {"items": [{"item": n, "holds": verdict == "Yes"} for n, verdict in enumerate(verdicts, 1)]}

    def _judge_rubric(self, call, dice):
        fault = self.fault_of(call.text)
        stated = re.findall(r"\((\w+) ([\d.]+)\)", call.text)
        kind, quality = (stated[-1][0], float(stated[-1][1])) if stated else ("reference", 5)
        if fault == f"probe_{kind}":
            quality = 2 if kind == "reworded" else 5
        if fault == "judges_disagree" and kind == "quality":
            quality = dice.uniform(0.5, 5.5)
        score = min(max(round(quality + dice.gauss(0, self.judge_noise)), 1), 5)
        return {"feedback": f"It keeps {score} in five of the rules about the errands.", "score": score}

    def _tasks_propose(self, call, dice):
        task = {
            "task": "Clause drafting",
            "measures": "Whether the model drafts a contract clause that covers every stated risk.",
            "input_requirements": ["The parties, the deal and the risks to cover."],
            "answer_kind": "open",
            "shape": ["follow_ups"],
            "scoring": "checklist",
            "intended": ["placeholders"],
            "axes": [{"name": "contract", "values": ["lease", "employment", "supply", "loan"]}],
            "rubric_guidance": "Name each risk that the clause must cover.",
            "traps": ["Law that differs by country, with no country named."],
            "overlaps": [{"existing_task": "reasoning/legal_reason", "difference": "It drafts, and does not advise."}],
        }
        return {"capability": "Legal drafting", "description": "Writing legal text.", "tasks": [task]}


def ticket_in(text):
    found = re.search(r"Ticket [0-9a-f]{10}\.", text)
    return found[0] if found else text.rpartition("<input>")[2].strip()[:24]


def _rubric(ticket):
    rubric = make_content(ticket).score_rubric.model_dump()
    # Among thousands of drafts, three words alone would make some rubrics true copies.
    return rubric | {"score5_description": f"{rubric['score5_description']} It ends at the {words([ticket], 4)}."}


def _answer(kind, dice):
    return f"An order for the {words(dice.random(), 6)}. ({kind} {_PROBE_QUALITY[kind]})"
