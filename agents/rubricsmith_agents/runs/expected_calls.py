"""The calls that one attempt at a candidate usually takes, and how long they are."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import langcodes

from rubricsmith.config.settings import Config
from rubricsmith.domain.languages import base_language
from rubricsmith.domain.targets import Aim
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.gates.critics import second_critic
from rubricsmith.gates.probe import probes_for
from rubricsmith_agents.orders import AnyOrder, Completion, Generation, Localization, Rewriting


class Size(NamedTuple):
    """Of one call, in tokens, for an English instance of about the length of the BiGGen Bench's."""

    instructions: int
    instance: int
    """The part of the prompt that grows with the instance and its language."""
    reply: int


SIZES = {
    "plan": Size(700, 0, 230),
    "input": Size(700, 300, 330),
    "reference": Size(450, 320, 250),
    "draft_rubric": Size(1400, 600, 550),
    "draft_checklist": Size(1300, 600, 300),
    "draft_verifiers": Size(900, 600, 100),
    "revise": Size(1600, 1100, 450),
    "harden": Size(1300, 820, 1100),
    "diagnose": Size(650, 1600, 200),
    "localize": Size(1400, 1000, 1400),
    "compare": Size(1400, 2000, 400),
    "solve": Size(370, 320, 320),
    "critique": Size(1700, 1350, 220),
    "guidelines": Size(600, 1000, 150),
    "unseen": Size(650, 550, 650),
    "targeted": Size(600, 600, 260),
    "item_answers": Size(700, 750, 1100),
    "answer": Size(10, 320, 500),
    "rubric": Size(370, 1400, 130),
    "items": Size(350, 900, 70),
    "item": Size(200, 650, 1),
}
INSTANCE_TOKENS = 950
"""What `SIZES` take an instance's texts to come to."""

_REVISED_SHARE = 0.2
_SUSPECTED_SHARE = 0.25
_ALIKE_SHARE = 0.16
"""Of the BiGGen Bench's inputs, this many are like an earlier one."""
_DOUBTED_SHARE = {"rubric": 0.3, "item": 0.05}
"""Verdicts by the jury for each answer that had a first look. A checklist's score moves less with one slip."""
_FURTHER_JUROR = 0.3
_ITEMS = 8
_TARGET_FAILS = 0.35
"""A guess at the share of texts that a target fails, until the workspace has a run against it."""
_REPEATS = 2.3
# Tokens for the same text, against English. They are round guesses, since each vendor's tokenizer differs.
_BY_SCRIPT = {"Latn": 1.4, "Hans": 1.3, "Hant": 1.4, "Jpan": 1.7, "Kore": 1.7, "Cyrl": 1.6, "Arab": 1.7, "Hebr": 1.7}
_OTHER_SCRIPTS = 2.5

Expected = tuple[str, str, float]
"""A model's name, a kind of call in `SIZES`, and how many of those."""


@cache
def language_factor(tag: str) -> float:
    if base_language(tag) == "en":
        return 1
    return _BY_SCRIPT.get(langcodes.get(tag).maximize().script or "", _OTHER_SCRIPTS)


def expected_calls(config: Config, task: TaskSpec, order: AnyOrder, *, guided: bool) -> Iterator[Expected]:
    """`guided` says whether a guideline applies to the task."""
    usual = _usual_calls(config, task, order, guided=guided)
    aim = order.aim_for(task.name) if isinstance(order, Generation) else None
    return _against_targets(config, task, order, aim, usual) if aim else usual


def hard_share(config: Config, task: TaskSpec) -> float:
    """Of the attempts, how many end with a text that the target fails."""
    return 1 - (1 - _TARGET_FAILS) ** (task.gates_over(config.gates).max_hardenings + 1)


def _against_targets(
    config: Config, task: TaskSpec, order: AnyOrder, aim: Aim, usual: Iterator[Expected]
) -> Iterator[Expected]:
    """Every text is written and answered, and only one that the targets fail meets the other gates."""
    gates, roles, hard = task.gates_over(config.gates), config.roles, hard_share(config, task)
    texts, refreshes = hard / _TARGET_FAILS, isinstance(order, Generation) and order.saturated is not None
    times = {"plan": not refreshes, "input": not refreshes, "reference": texts, f"draft_{task.scoring}": texts}
    yield from ((model, kind, count * times.get(kind, hard)) for model, kind, count in usual)
    yield from _shared(roles.drafters, "harden", texts - 1 + refreshes)
    later, turns = hard * (_REPEATS + gates.fresh_samples), _turns(task)
    kind, each = ("item", _ITEMS) if task.scoring == "checklist" else ("rubric", turns)
    for target in aim.targets:
        yield target, "answer", (texts + later) * turns
        yield from _shared(roles.critics[:1], "diagnose", hard)
        if task.scoring != "verifiers":
            yield from _shared(roles.judges, kind, each * (texts + later * len(roles.judges) * gates.judge_samples))
    for critic in roles.critics[:1]:
        # Only a result that two models can compute spares the reference a second opinion.
        if gates.verify and task.answer_kind != "exact" and (second := second_critic(config, critic)):
            yield second, "critique", hard


def _turns(task: TaskSpec) -> int:
    return 2 if "follow_ups" in task.shape else 1


def _usual_calls(config: Config, task: TaskSpec, order: AnyOrder, *, guided: bool) -> Iterator[Expected]:
    gates, roles, turns = task.gates_over(config.gates), config.roles, _turns(task)
    drafts = isinstance(order, Rewriting) and not isinstance(order, Completion)
    revised = _REVISED_SHARE * (drafts and gates.max_revisions > 0 and (gates.verify or gates.probe or gates.panel))
    if isinstance(order, Localization):
        yield from _shared(roles.drafters, "localize", 1)
        yield from _shared(roles.critics[:1], "compare", gates.verify)
    elif isinstance(order, Rewriting):
        inputs = sum(_ALIKE_SHARE**n for n in range(order.drafting.input_drafts))
        writes_reference = not (task.scoring == "verifiers" and "tools" in task.shape)
        grading = f"draft_{task.scoring}"
        counts = {"plan": drafts, "input": drafts * inputs, "reference": turns * writes_reference, grading: 1}
        for kind, count in counts.items():
            yield from _shared(roles.drafters, kind, count)
    yield from _shared(roles.drafters, "revise", revised)

    for critic in roles.critics[:1]:
        if gates.verify:
            yield critic, "solve", 1
            yield critic, "critique", 1 + revised
            yield critic, "guidelines", guided
            if second := second_critic(config, critic):
                yield second, "critique", _SUSPECTED_SHARE
        if gates.probe:
            yield critic, "unseen", 1
            yield critic, "item_answers" if task.scoring == "checklist" else "targeted", task.scoring != "verifiers"
    panel = roles.panel if gates.panel else ()
    yield from ((model, "answer", turns) for model in panel)
    if task.scoring != "verifiers":
        yield from _judging(config, task, order, len(probes_for(task, task.scoring)) * gates.probe, len(panel), turns)


def _judging(
    config: Config, task: TaskSpec, order: AnyOrder, probes: int, panel: int, turns: int
) -> Iterator[Expected]:
    roles, by_items = config.roles, task.scoring == "checklist"
    jurors = len(roles.judges) * task.gates_over(config.gates).judge_samples
    kind, each = ("item", _ITEMS) if by_items else ("rubric", turns)
    calls = (probes + panel) * each
    item_probes = _ITEMS * (by_items and probes > 0)
    if order.exhaustive:
        yield from _shared(roles.judges, kind, (calls + item_probes) * jurors)
    elif roles.quick_judges:
        for judge in roles.quick_judges:
            yield (judge, "items", probes + panel) if by_items else (judge, kind, calls)
            yield judge, kind, item_probes
        yield from _shared(roles.judges, kind, (calls + item_probes) * _DOUBTED_SHARE[kind])
    elif by_items:
        yield from _shared(roles.judges, "items", probes + panel * min(len(roles.judges), 2))
        yield from _shared(roles.judges, kind, item_probes + calls * _DOUBTED_SHARE[kind])
    else:
        yield from _shared(roles.judges, kind, calls * (1 + min(jurors - 1, 2) * _FURTHER_JUROR))


def _shared(models: Sequence[str], kind: str, count: float) -> Iterator[Expected]:
    return ((model, kind, count / len(models)) for model in models)
