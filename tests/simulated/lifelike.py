"""The simulated world at realistic lengths, on a server that bills and caches as the vendors do.

A reply depends on the model, the instance and the answer in question, and not on the prompt's wording. So two versions
of rubricsmith meet the same drafts, faults and luck.
"""

import json
import random
import re
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rubricsmith import bundled
from rubricsmith.domain.hashing import digest
from tests.loopback import Answer, LoopbackServer
from tests.loopback.calls import Tokens, count_tokens
from tests.simulated import shapes
from tests.simulated.recognising import template_of
from tests.simulated.world import MENDED, World, ticket_in

# US dollars per million tokens, as listed in December 2026.
_CHEAP = {"input": 0.1, "output": 0.5, "cached_input": 0.01, "cache_write": 0.125}
_DEAR = {"input": 2.0, "output": 10.0, "cached_input": 0.1, "cache_write": 2.5}
PRICES = {"gpt-6-luna": _CHEAP, "claude-haiku-5-5": _CHEAP, "gpt-6.2-sol": _DEAR, "claude-sonnet-5-5": _DEAR}
ABILITIES = dict(zip(PRICES, (-1.2, -0.4, 0.8, 1.2), strict=True))
_SHORTEST_PREFIX = {"gpt": 1024, "claude": 512}
_CHEAP_JUDGES_NOISE = 0.6
"""On top of the noise that every judge has."""
_ITEM_SLIPS = {True: 0.04, False: 0.02}
"""How often a judge gets a checklist's item wrong, by whether it is cheap."""
_ITEMS = 8
# In characters. Those of an instance are the means of the BiGGen Bench's planning tasks; the others are assumed.
_LENGTHS = {
    "system_prompt": 360,
    "input": 890,
    "reference": 930,
    "rubric_line": 230,
    "scenario": 280,
    "question": 90,
    "attempt": 1200,
    "analysis": 600,
    "empty": 450,
    "answer": 2000,
    "feedback": 450,
    "reasoning": 600,
}


@cache
def _vocabulary():
    pages = sorted((Path(__file__).parents[2] / "benchmark_data" / "planning").glob("*.yaml"))
    return re.findall(r"(?<= )[a-z]{2,}(?= )", " ".join(page.read_text(encoding="utf-8") for page in pages))


def padded(text, kind, seed=""):
    """`text` with words before it, up to the usual length of its kind."""
    dice, filler = random.Random(f"{text} {kind} {seed}"), []
    room = _LENGTHS[kind] - len(text)
    while room > 0:
        filler.append(" ".join(dice.sample(_vocabulary(), 8)).capitalize() + ".")
        room -= len(filler[-1]) + 1
    return " ".join([*filler, text]).strip()


@dataclass
class LifelikeWorld(World):
    prompts: Path = bundled.PROMPTS
    """Of the version that is calling."""

    def __call__(self, call):
        call.template = template_of(call, self.prompts) or "panel/answer"
        response = call.text.rpartition("<response>")[2].partition("</response>")[0] * ("<response>" in call.text)
        revisions = re.findall(rf"{MENDED}|Looked at [^.]*", call.text)
        about = ticket_in(call.text), response, sorted(set(revisions))
        dice = random.Random(digest(self.seed, call.model, call.template, about))
        reply = getattr(self, f"_{call.template.replace('/', '_')}")(call, dice)
        reply = json.dumps(reply).replace("\\f", "\\u000c") if isinstance(reply, dict) else reply
        answer = reply if isinstance(reply, Answer) else Answer(reply)
        answer.reasoning = "x" * _LENGTHS["reasoning"]
        return answer

    def _plan_scenarios(self, call, dice):
        brief = re.search(r"Task: \w+", call.text)[0], re.search(r"Brief \d+", call.last)[0]
        count = int(re.search(r"Propose (\d+)", call.last)[1])
        return {"scenarios": [padded("", "scenario", (brief, number)) for number in range(count)]}

    def _draft_input(self, call, dice):
        opening = super()._draft_input(call, random.Random(call.last.partition("<scenario>")[2][:200]))
        ticket = ticket_in(opening["input"])
        seed = "" if self.fault_of(ticket) == "duplicate" else ticket
        lead = padded("." * len(opening["input"]), "input", seed).rstrip(". ")
        return opening | {"system_prompt": padded("", "system_prompt", seed), "input": f"{lead}. {opening['input']}"}

    def _draft_reference(self, call, dice):
        return padded(super()._draft_reference(call, dice), "reference", ticket_in(call.last))

    def _draft_rubric(self, call, dice):
        ticket = ticket_in(call.last)
        grading = _at_length(super()._draft_rubric(call, dice), ticket)
        if "criteria" in grading:
            grading["checklist"] = [{"question": _question(ticket, n), "essential": n < 2} for n in range(4)]
        elif "checklist" in grading:
            grading["checklist"] = [
                {"question": _question(ticket, n), "points": 2 + n % 4, "tag": "accuracy"} for n in range(1, _ITEMS + 1)
            ]
        return grading if "verifiers" in shapes.asked_for(call) else _without(grading, "verifiers")

    def _revise_instance(self, call, dice):
        rewrite = _at_length(super()._revise_instance(call, dice), ticket_in(call.last))
        rewrite["input"] = rewrite["input"] and padded(rewrite["input"], "input")
        return {name: rewrite[name] for name in call.schema["properties"]} if call.schema else rewrite

    def _verify_solve(self, call, dice):
        return padded("", "attempt", dice.random())

    def _verify_critique(self, call, dice):
        return super()._verify_critique(call, dice) | {"analysis": padded("", "analysis")}

    def _verify_examine(self, call, dice):
        return super()._verify_examine(call, dice) | {"analysis": padded("", "analysis")}

    def _verify_compare(self, call, dice):
        return {"reason": "Both name the same mistake.", "same": True}

    def _probe_reworded(self, call, dice):
        return padded("(reworded 5)", "reference", ticket_in(call.last))

    def _probe_damaged(self, call, dice):
        return padded("(damaged 2)", "reference", ticket_in(call.last))

    def _probe_empty(self, call, dice):
        return padded("(empty 1)", "empty", ticket_in(call.last))

    def _probe_unseen(self, call, dice):
        subtle = padded("(subtle 3)", "reference", ticket_in(call.last))
        return {
            "another_route": shapes.probe_answer(call, self._probe_reworded(call, dice), right=True),
            "fault": padded("", "question"),
            "subtle": shapes.probe_answer(call, subtle, right=False),
            "empty": self._probe_empty(call, dice),
        }

    def _probe_targeted(self, call, dice):
        answers = shapes.targeted_answers(call, self._probe_damaged(call, dice))
        for answer in answers:
            answer["replies"] = [padded(reply, "reference") for reply in answer["replies"]]
        return {"answers": answers, "repeats": [], "asks_two_things": []}

    def _panel_answer(self, call, dice):
        answer = super()._panel_answer(call, dice)
        return answer if isinstance(answer, Answer) else padded(answer, "answer")

    def _judge_rubric(self, call, dice):
        noise = self.judge_noise
        self.judge_noise = (noise**2 + (PRICES[call.model] is _CHEAP and noise > 0) * _CHEAP_JUDGES_NOISE**2) ** 0.5
        verdict, self.judge_noise = super()._judge_rubric(call, dice), noise
        return verdict | {"feedback": padded(verdict["feedback"], "feedback")}

    def _judge_item(self, call, dice):
        return "Yes" if self._meets(call, call.last, dice) else "No"

    def _judge_items(self, call, dice):
        listed = enumerate(shapes.listed_items(call), 1)
        return {"items": [{"item": n, "holds": self._meets(call, question, dice)} for n, question in listed]}

    def _meets(self, call, question, dice):
        number = int(re.search(r"rule (\d+)", question)[1])
        if spoilt := re.search(r"spoilt for items ([\d ]+)", call.text):
            met = str(number) not in spoilt[1].split()
        else:
            stated = re.findall(r"\(\w+ ([\d.]+)\)", call.text)
            met = not stated or float(stated[-1]) > 1 + 4 * (number - 0.5) / _ITEMS
        slips = random.Random(f"{dice.random()} {number}").random() < _ITEM_SLIPS[PRICES[call.model] is _CHEAP]
        return met != (slips and self.judge_noise > 0)


def _question(ticket, number):
    return f"Does the response keep rule {number}, {padded('', 'question', (ticket, number)).lower()[:55].strip('. ')}?"


def _without(fields, name):
    return {key: value for key, value in fields.items() if key != name}


def _at_length(fields, ticket):
    lines = (name for name in fields if name == "criteria" or name.endswith("_description"))
    return fields | {name: padded(fields[name], "rubric_line", ticket) for name in lines if fields[name]}


class VendorServer(LoopbackServer):
    """Only text up to a marked place is cached, if it is long enough, and only for calls that arrive after the call
    that wrote it was answered. The tools and the reply's schema count as the start of the prompt.
    """

    def __init__(self, world, latency=0.0):
        super().__init__(world, latency=latency)
        self.by_template = defaultdict(Counter)
        self._written_at = {}

    def configure(self, toml):
        """A preset's text, with its models moved to this server at their prices."""

        def moved(model):
            price = ", ".join(f"{name} = {rate}" for name, rate in PRICES[model[1]].items())
            url = self.root_url if model[1].startswith("claude") else self.url
            return f'{model[0]}\nbase_url = "{url}"\nprice = {{ {price} }}'

        return re.sub(r"^run_usd.*", "", re.sub(r'^model = "(.*)"', moved, toml, flags=re.M), flags=re.M)

    def _charge(self, call, answer):
        body, price = call.body, PRICES[call.model]
        messages = [{"content": body.get("system", "")}, *body.get("messages", body.get("input", []))]
        seen, prefixes = "".join(json.dumps(part) for part in (body.get("tools"), call.schema) if part), []
        for content in (message.get("content") or "" for message in messages):
            for part in [{"text": content}] if isinstance(content, str) else content:
                seen += part.get("text", "")
                marked = "cache_control" in part or "prompt_cache_breakpoint" in part
                if marked and count_tokens(seen) >= _SHORTEST_PREFIX[call.model.partition("-")[0]]:
                    prefixes.append(seen)
        tokens = Tokens(count_tokens(seen) + 4 * len(call.messages), reasoning=count_tokens(answer.reasoning))
        tokens.output = count_tokens(answer.text) + tokens.reasoning + 20 * len(answer.tool_calls)
        for prefix in prefixes:
            if self._written_at.setdefault((call.model, prefix), time.time()) < call.received:
                tokens.cached = count_tokens(prefix)
        tokens.cache_write = count_tokens(prefixes[-1]) - tokens.cached if prefixes else 0
        fresh = tokens.input - tokens.cached - tokens.cache_write
        reading = fresh * price["input"] + tokens.cached * price["cached_input"]
        reading += tokens.cache_write * price["cache_write"]
        share = (0.5 if call.batched else 1) / 1e6
        cost = (reading + tokens.output * price["output"]) * share
        self.bill_usd += cost
        self.by_template[call.template].update(
            calls=1,
            dear_calls=price is _DEAR,
            input=tokens.input,
            output=tokens.output,
            usd=cost,
            usd_uncached=(tokens.input * price["input"] + tokens.output * price["output"]) * share,
            usd_reasoning=tokens.reasoning * price["output"] * share,
        )
        return tokens
