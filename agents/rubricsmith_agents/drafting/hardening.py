"""Rewrites an instance so that it demands what a target's good answer did not show."""

import asyncio
from collections.abc import Sequence
from typing import Any, NamedTuple

from rubricsmith.domain.findings import Finding
from rubricsmith.domain.instances import Content, Draft
from rubricsmith.domain.targets import TARGET_PASSED
from rubricsmith.scoring.asking import UnusableReply, as_json
from rubricsmith.scoring.portable.sandbox import SANDBOX_LIMITS, run_program
from rubricsmith_agents.drafting.capable import CapableDrafter
from rubricsmith_agents.drafting.drafter import Drafter
from rubricsmith_agents.drafting.replies import fields_in, schema_of

_DATA = "[[DATA]]"
_PROGRAM_TRIES = 3
_LONGEST_OUTPUT = 6000
_TOO_EASY = Finding(check=TARGET_PASSED, severity="error", field="input", message="The target answered it well.")


class Hardened(NamedTuple):
    content: Content
    plan: str


class _Rewrite(NamedTuple):
    reply: str
    opening: Draft
    plan: str
    mistake: str
    solution: str
    program: str


async def hardened(
    drafter: Drafter, content: Content, answer: str, score: float, tried: Sequence[str], longest: int
) -> Hardened:
    """`tried` are the plans that the target has got past. The new scoring is written without sight of its answer."""
    if not isinstance(drafter, CapableDrafter):
        # A small model cannot learn from an answer, so it can only draw again.
        return Hardened(await drafter.revised(content, [_TOO_EASY], ""), "Drafted again.")
    values = {"content": content, "answer": answer, "score": score, "tried": tried, "longest": longest}
    crashed = None
    for _ in range(_PROGRAM_TRIES):
        rewrite = await _rewrite(drafter, content, values | {"crashed": crashed})
        try:
            opening, solution = await asyncio.to_thread(_computed, rewrite)
            break
        except ValueError as error:
            crashed = {"failure": str(error), "reply": rewrite.reply}
    else:
        if _DATA in rewrite.opening.input:
            raise UnusableReply("its program never ran")
        # The gates will find out whether the drafter can answer its own question.
        opening, solution = rewrite.opening, rewrite.solution
    return Hardened(await drafter.complete(opening, mistake=rewrite.mistake, solution=solution), rewrite.plan)


async def _rewrite(drafter: CapableDrafter, content: Content, values: dict[str, Any]) -> _Rewrite:
    parts = [part for part in ("tools", "history", "follow_ups") if getattr(content, part)]
    schema = schema_of("Harder", "plan", "opening", *parts, "solved")
    kept = {name: getattr(content, name) for name in ("scoring", "source_id", "tags", *parts)}
    kept["system_prompt"] = content.system_prompt
    fixed = {} if drafter.task.system_prompt is None else {"system_prompt": content.system_prompt}

    def read(reply: str) -> _Rewrite:
        written = as_json(schema)(reply)
        opening, said = Draft(**kept | fields_in(written) | fixed), dict(written)
        same = all(getattr(opening, name) == getattr(content, name) for name in ("system_prompt", "tools", "history"))
        if same and opening.asked == content.asked:
            raise ValueError("it leaves the request as it was")
        return _Rewrite(reply, opening, *(said[name].strip() for name in ("plan", "mistake", "solution", "program")))

    values = values | {"parts": parts, "marker": _DATA, "sandbox": SANDBOX_LIMITS}
    return await drafter.harder(read, values, schema)


def _computed(rewrite: _Rewrite) -> tuple[Draft, str]:
    """The request with its data filled in, and its solution. A `ValueError` says what is wrong with the program."""
    opening, data, printed = rewrite.opening, None, ""
    if rewrite.program:
        ran = run_program(f"data = None\n{rewrite.program}\ndata")
        if ran.failure:
            raise ValueError(f"its program stopped: {ran.failure}")
        data, printed = ran.value, ran.printed.strip()
        if not 0 < len(printed) <= _LONGEST_OUTPUT:
            raise ValueError(f"its program must print from 1 to {_LONGEST_OUTPUT} characters, not {len(printed)}")
    if _DATA in opening.input:
        if not (isinstance(data, str) and data.strip()):
            raise ValueError(f"the input has {_DATA}, but the program left no text in `data`")
        opening = opening.model_copy(update={"input": opening.input.replace(_DATA, data.strip())})
    return opening, "\n\n".join(filter(None, (rewrite.solution, printed)))
