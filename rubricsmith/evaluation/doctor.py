"""Tries each model with a greeting and a real prompt of each of its roles, and each judge on known answers."""

import secrets
import statistics
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from rubricsmith.config.settings import Config
from rubricsmith.domain.folders import CONFIG_FILE
from rubricsmith.domain.instances import Content
from rubricsmith.domain.messages import Request
from rubricsmith.domain.tasks import TaskSpec
from rubricsmith.errors import UserError
from rubricsmith.gates.critique import Critique, faults_to_seek
from rubricsmith.gates.screen.embeddings import Embedder
from rubricsmith.models.failures import CallFailed
from rubricsmith.prompts.library import PromptLibrary
from rubricsmith.scoring.answers import prompt_of
from rubricsmith.scoring.judge import judge_answer
from rubricsmith.scoring.replies import decode_json, without_reasoning
from rubricsmith.scoring.together import all_finished
from rubricsmith.scoring.yes_no import PROMPT as YES_NO_PROMPT

if TYPE_CHECKING:
    from rubricsmith.models.gateway import Gateway

LEAST_GAP = 1.5
"""How far, on average, a judge must put the good answers above the bad ones."""
_TASK = TaskSpec(capability="reasoning", task="word_problem", measures="Solving a short problem in arithmetic.")


@dataclass(frozen=True)
class Check:
    name: str
    role: str
    """`model`, `drafter`, `critic`, `panel` or `judge`."""
    ok: bool
    detail: str


@dataclass(frozen=True)
class Checkup:
    checks: list[Check]
    calls: int
    cost_usd: float | None

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)


async def check_models(config: Config, gateway: "Gateway", embedder: Embedder | None) -> Checkup:
    """Nothing comes from the ledger, since a stored reply says nothing about a model today."""
    if not config.models:
        raise UserError("No models are configured.", hint=f"Add a [models.NAME] table to {CONFIG_FILE}.")
    roles = {"drafter": config.roles.drafters, "critic": config.roles.critics, "panel": config.roles.panel}
    async with gateway:

        async def examine(name: str) -> list[Check]:
            checks = [await _try_model(gateway, name, embedder if name == config.roles.embedder else None)]
            for role, names in roles.items():
                if checks[0].ok and name in names:
                    checks.append(await _try_role(config, gateway, name, role))
            if checks[0].ok and name in (*config.roles.judges, *config.roles.quick_judges):
                checks.append(await _try_judge(gateway, name))
            return checks

        if any(model.runs_here for model in config.models.values()):
            found = [await examine(name) for name in config.models]  # In turn, so that each is loaded once.
        else:
            found = await all_finished(map(examine, config.models))
        return Checkup([check for checks in found for check in checks], gateway.calls, gateway.cost_usd)


def known_answers() -> list[tuple[Content, str, str]]:
    """Instances, each with a good answer and a bad one."""
    entries = yaml.safe_load(Path(__file__).with_name("known_answers.yaml").read_text(encoding="utf-8"))
    return [
        (
            Content.model_validate({key: entry[key] for key in Content.model_fields if key in entry}),
            entry["good"],
            entry["bad"],
        )
        for entry in entries
    ]


async def _try_model(gateway: "Gateway", name: str, embedder: Embedder | None) -> Check:
    nonce, started = secrets.token_hex(4), time.monotonic()
    try:
        if embedder:
            await embedder.embed([nonce])
        else:
            await gateway.preflight([name])
            request = Request(gateway.prompts.render("judge/greeting"), 16, "doctor", scope=nonce, fixed_limit=True)
            await gateway.complete(name, request)
    except (CallFailed, UserError) as error:
        return Check(name, "model", False, str(error))
    return Check(name, "model", True, f"Replied in {time.monotonic() - started:.1f} s.")


async def _try_role(config: Config, gateway: "Gateway", name: str, role: str) -> Check:
    """A greeting does not show that a model refuses a role's prompt, its schema or its settings."""
    request = replace(
        _real_request(config, gateway.prompts, role, gateway.models[name].is_small), scope=secrets.token_hex(4)
    )
    try:
        reply = await gateway.complete(name, request)
    except (CallFailed, UserError) as error:
        return Check(name, role, False, str(error))
    if reply.stop == "refusal":
        return Check(name, role, False, f"It refused a harmless prompt: {reply.stop_details or 'it gave no reason'}.")
    if not without_reasoning(reply.text).strip() or (reply.cut_off and request.schema):
        cause = f"hit its limit of {reply.max_tokens} tokens" if reply.cut_off else "was empty"
        return Check(name, role, False, f"Its reply {cause}. Check max_tokens under [models.{name}].")
    if request.schema:
        try:
            request.schema.model_validate(decode_json(reply.text))
        except ValueError:
            advice = f"Use a stronger model, or set small = true under [models.{name}]."
            return Check(name, role, False, f"Its reply was not the JSON that was asked for. {advice}")
    return Check(name, role, True, "Answered one of this role's prompts.")


def _real_request(config: Config, prompts: PromptLibrary, role: str, small: bool) -> Request:
    content, good, _ = known_answers()[0]
    render = partial(prompts.render, task=_TASK, language="English", passage=None)
    if role == "panel":
        return Request(prompt_of(content), 2048, "doctor", temperature=0.0)
    if role == "drafter":
        messages = render(
            "draft/small_reference" if small else "draft/reference",
            system_prompt=content.system_prompt,
            input=content.input,
            background={"rejections": (), "notes": (), "edits": ()},
            examples=(),
            history=(),
            note="",
        )
        return Request(messages, 256 if small else 4096, "doctor", temperature=0.3)
    if small:
        messages = render(YES_NO_PROMPT, text=good, question="Does the text give a number?")
        return Request(messages, 8, "doctor", temperature=0.0, choices=("Yes", "No"))
    faults = faults_to_seek(_TASK, config.gates, language="en", grounded=False)
    messages = render("verify/critique", faults=faults, content=content, solution=good, printed="", task_applies=True)
    return Request(messages, 2048, "doctor", temperature=0.0, schema=Critique)


async def _try_judge(gateway: "Gateway", name: str) -> Check:
    nonce = secrets.token_hex(4)
    try:
        verdicts = await all_finished(
            judge_answer(gateway, gateway.prompts, name, content, answer, scope=nonce)
            for content, *answers in known_answers()
            for answer in answers
        )
    except (CallFailed, UserError) as error:
        return Check(name, "judge", False, str(error))
    scores = [verdict.score for verdict in verdicts if verdict.score is not None]
    if reasons := [verdict.abstention for verdict in verdicts if verdict.score is None]:
        found = f"Abstained on {len(reasons)} of {len(verdicts)} plain answers: {reasons[0]}."
        return Check(name, "judge", False, f"{found} {_advice(gateway, name)}")
    good, bad = scores[::2], scores[1::2]
    ordered = sum(high > low for high, low in zip(good, bad, strict=True))
    high, low = statistics.fmean(good), statistics.fmean(bad)
    found = f"Good answers averaged {high:.1f} and bad ones {low:.1f}; {ordered} of {len(good)} pairs in order."
    # A judge that scores at random gets past both about once in 40.
    if ordered < len(good) or high - low < LEAST_GAP:
        return Check(name, "judge", False, f"{found} That is too near chance. {_advice(gateway, name)}")
    return Check(name, "judge", True, found)


def _advice(gateway: "Gateway", name: str) -> str:
    if gateway.models[name].is_small:
        return "Use a stronger judge."
    return f'Use a stronger judge, or set judge_style = "checklist" under [models.{name}].'
