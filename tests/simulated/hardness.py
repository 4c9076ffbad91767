"""A world with a target that has hidden weak spots, and a drafter that can harden.

Each input states its load: the log-odds that the target fails it. Only the simulated models read that.
"""

import math
import random
import re
from dataclasses import dataclass, field

from tests.factories import make_content, words
from tests.simulated import shapes
from tests.simulated.world import MENDED, World, ticket_in

TARGET = "strong"
SLIP = "I put the bank last."
_LOAD = re.compile(r"Load (-?\d+\.\d\d)\.")


@dataclass
class HardWorld(World):
    """By default the target answers every first draft well, and fails it after one hardening."""

    load: float = -20.0
    load_noise: float = 0.0
    weak_spots: dict[str, float] = field(default_factory=dict)
    """What each axis value adds to the load."""
    step: float = 40.0
    """What a hardening adds."""
    breakage: float = 0.0
    """The share of references that are wrong at a load of 0. It is about twice that at 2, and half at -2."""
    cause: str = "mistake"
    """What critics blame a low score on, unless they see a wrong reference."""
    program: str = ""
    padding: str = ""
    """What a hardening adds to the input."""

    def fault_of(self, text):
        load = load_in(text)
        draw = random.Random(f"{self.seed} broken {ticket_in(text)}").random()
        if MENDED not in text and draw < min(self.breakage * 2 ** (load / 2), 0.6):
            return "wrong_reference"
        return super().fault_of(text)

    def true_score(self, text):
        """What exact judges would give the target on average."""
        return 5 - 3.5 * (1 if self.fault_of(text) == "wrong_reference" else _chance(load_in(text)))

    def _draft_input(self, call, dice):
        opening = super()._draft_input(call, dice)
        weakness = sum(load for value, load in self.weak_spots.items() if f": {value}\n" in call.last)
        load = self.load + weakness + dice.gauss(0, self.load_noise)
        return opening | {"input": f"{opening['input']} Load {load:.2f}."}

    def _harden_instance(self, call, dice):
        ticket = f"Ticket {dice.getrandbits(40):010x}."
        load = load_in(call.last) + self.step + dice.gauss(0, self.load_noise)
        demand = " End with the number of stops." * ("End with the number of stops." in call.last)
        return shapes.turns_and_tools(call, ticket) | {
            "plan": "It went by distance alone, so opening hours now matter.",
            "system_prompt": "",
            "input": f"{make_content(ticket).input}{self.padding}{demand} {ticket} Load {load:.2f}.",
            "mistake": "It leaves the bank until it has shut.",
            "solution": "",
            "program": self.program,
        }

    def _revise_instance(self, call, dice):
        rewrite = super()._revise_instance(call, dice)
        return rewrite | {"input": rewrite["input"] and f"{rewrite['input']} Load {load_in(call.last):.2f}."}

    def _harden_diagnose(self, call, dice):
        seen = self.fault_of(call.last) == "wrong_reference" and dice.random() < self.critic_recall
        return {
            "analysis": "Checked.",
            "cause": "wrong_reference" if seen else self.cause,
            "explanation": "It reaches the bank after it has shut.",
            "quote": SLIP if SLIP in call.last else "Here is an order",
            "kind": "overlooks opening hours",
            "topic": "errands",
        }

    def _panel_answer(self, call, dice):
        if call.model != TARGET:
            return super()._panel_answer(call, dice)
        # The same request gets another answer each time, as it does at a temperature above 0.
        self._asked[call.text] = self._asked.get(call.text, 0) + 1
        dice = random.Random(f"{dice.random()} {self._asked[call.text]}")
        asked = shapes.first_input(call)
        slips = dice.random() < _chance(load_in(asked))
        quality = dice.choice((1, 2)) if slips or self.fault_of(asked) == "wrong_reference" else 5
        text = f"Here is an order for the {words(dice.random(), 6)}. {SLIP if slips else 'The bank comes first.'}"
        return shapes.panel_answer(call, text, quality)

    def __post_init__(self):
        self._asked = {}


def load_in(text):
    found = _LOAD.search(text)
    return float(found[1]) if found else -20.0


def _chance(load):
    return 1 / (1 + math.exp(-load))
