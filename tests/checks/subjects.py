"""Subjects to screen."""

from rubricsmith.checks import Subject
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.gates.screen.screener import screen
from tests.factories import make_content


def make_task(**changes):
    return TaskSpec(capability="planning", task="travel_plan", measures="Planning.", **changes)


def make_subject(id="draft", *, language="en", task=None, **changes):
    return Subject(id, task or make_task(), language, make_content(id, **changes))


def findings_of(check, **changes):
    return [finding for finding in screen(make_subject(**changes), Gates()) if finding.check == check]


def rubric_with(*levels):
    rubric = make_content().score_rubric
    return rubric.model_copy(update={f"score{score}_description": text for score, text in enumerate(levels, 1)})
