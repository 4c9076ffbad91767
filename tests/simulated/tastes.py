"""A drafter with three bad habits, and a reviewer who rejects each of them where it matters."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from tests.simulated.world import World


class Taste(NamedTuple):
    habit: str
    """The words by which a draft shows it."""
    reason: str
    rule: str
    task: str | None
    language: str | None

    def applies_to(self, candidate):
        tasks = (None, candidate.capability, f"{candidate.capability}/{candidate.task}")
        return self.task in tasks and self.language in (None, candidate.language)


TASTES = (
    Taste("It is in some town.", "Which town is this?", "Every input names its town.", "planning", None),
    Taste("Money is no object.", "No budget.", "Every input sets a budget.", "planning/travel_plan", None),
    Taste("Hey you, hurry.", "Far too familiar.", "Address the assistant politely.", None, "ko"),
)
TASKS = ["planning/travel_plan", "planning/personal_assistant", "reasoning/legal_reason"]
LANGUAGES = ["en", "ko"]
# The simulated models write English whatever they are asked for.
SETTINGS = (
    '[gates]\nprobe = false\npanel = false\nignore = ["language"]\n[drafting]\noversample = 1\ninput_drafts = 1\n'
)


@dataclass
class HabitWorld(World):
    """Only a guideline curbs a habit. The reasons for earlier rejections do nothing here."""

    habit_rate: float = 0.5
    heeds: float = 0.8
    """How often a guideline in the prompt is followed."""

    def _draft_input(self, call, dice):
        opening = super()._draft_input(call, dice)
        for taste in TASTES:
            if dice.random() < self.habit_rate * (1 - self.heeds * (taste.rule in call.text)):
                opening["input"] += f" {taste.habit}"
        return opening

    def _verify_guidelines(self, call, dice):
        numbers = {rule: int(number) for number, rule in re.findall(r"^(\d+)\. (.+)$", call.text, re.MULTILINE)}
        breaches = [
            {"guideline": numbers[taste.rule], "field": "input", "quote": taste.habit, "explanation": taste.reason}
            for taste in TASTES
            if taste.rule in numbers and taste.habit in call.last and dice.random() < self.critic_recall
        ]
        return {"analysis": "Read.", "breaches": breaches}

    def _revise_instance(self, call, dice):
        text = call.last.partition("<input>\n")[2].partition("\n</input>")[0]
        for taste in TASTES:
            if f"Evidence: {taste.habit}" in call.last and dice.random() < self.mend_rate:
                text = text.replace(f" {taste.habit}", "")
        rewrite = super()._revise_instance(call, dice)
        return rewrite | {"input": text} if "- guideline in" in call.last else rewrite

    def _guidelines_suggest(self, call, dice):
        decisions = re.findall(r"^(\d+)\. .*\n +\w+: (.*)$", call.last, re.MULTILINE)
        proposed = [
            {
                "text": taste.rule,
                "decisions": [int(number) for number, said in decisions if taste.reason in said],
                "reach": "benchmark" if taste.task is None else "task" if "/" in taste.task else "capability",
                "about_language": taste.language is not None,
            }
            for taste in TASTES
        ]
        return {"analysis": "Grouped.", "guidelines": proposed}


def review(workspace, run):
    """Decides on all that the run left for a person, and returns the share approved."""
    reviewer, waiting = workspace.reviewer("simulated"), workspace.candidates(("ready", "flagged"), run=run)
    for candidate in waiting:
        text = workspace.dossier(candidate.id).content.input
        if reasons := [taste.reason for taste in TASTES if taste.applies_to(candidate) and taste.habit in text]:
            reviewer.reject(candidate, reason=" ".join(reasons))
        else:
            reviewer.approve(candidate)
    return len(workspace.candidates("approved", run=run)) / len(waiting)


def strays(workspace, calls):
    """The calls that were told of a guideline which is not for their candidate."""
    tickets = {
        re.search(r"Ticket \w+", workspace.dossier(each.id).content.input)[0]: each for each in workspace.candidates()
    }

    def is_stray(call, taste):
        if taste.rule not in call.text:
            return False
        if task := re.search(r"^Task: (\w+)$", call.text, re.MULTILINE):
            name = next(name for name in TASKS if name.endswith(task[1]))
            in_korean = "Korean" in call.last
            if not name.startswith(taste.task or ""):
                return True
            if not (about := re.findall(r"<input>\n[^<]*?(Ticket \w+)", call.last)) or in_korean:
                return bool(taste.language) and not in_korean
        else:
            about = re.findall(r"Ticket \w+", call.last)
        return not taste.applies_to(tickets[about[-1]])

    return [call for call in calls if any(is_stray(call, taste) for taste in TASTES)]
