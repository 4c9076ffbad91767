"""Turns what a user asks for into the order that a drafting run stores."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rubricsmith.config.settings import Targets
from rubricsmith.domain.arguments import listed, parse_languages
from rubricsmith.errors import UserError
from rubricsmith.files.documents import outline_of, read_passages
from rubricsmith.review.coverage import passage_uses
from rubricsmith.store import candidates
from rubricsmith.workspace import Workspace
from rubricsmith_agents.drafting.backgrounds import background_of
from rubricsmith_agents.orders import Generation, Quota
from rubricsmith_agents.runs.aims import aims_for
from rubricsmith_agents.runs.material import passages_for

MAX_CANDIDATES = 1_000_000


_ATTEMPTS_EACH = 4


Place = tuple[str, str, str]
"""A capability, a task and a language."""


def generation_order(
    workspace: Workspace,
    tasks: str | Sequence[str],
    n: int | None,
    languages: str | Sequence[str],
    sources: Sequence[str | Path],
    fill: bool,
    oversample: float | None,
    max_attempts: int | None,
    exhaustive: bool,
    hard_for: str | Sequence[str] = (),
    max_score: float | None = None,
) -> Generation:
    asked_to_oversample = oversample is not None
    oversample = workspace.config.drafting.oversample if oversample is None else oversample
    if not fill and not tasks:
        raise UserError("No task was named.", hint="Name one from `rubricsmith tasks list`, or use --fill.")
    if n is None and not fill:
        raise UserError("How many candidates is not said.", hint="Add -n N, or --fill.")
    if n is not None and not 1 <= n <= MAX_CANDIDATES:
        raise UserError(f"-n must be from 1 to {MAX_CANDIDATES:,}.", hint="It is how many should reach review.")
    if not 1 <= oversample <= 100:
        raise UserError("--oversample must be from 1 to 100.", hint="1 keeps every sound candidate.")
    if max_attempts is not None and max_attempts < 1:
        raise UserError("--max-attempts must be at least 1.", hint="Leave it out for four times -n.")

    specs, tags = workspace.catalog.select(listed(tasks)), parse_languages(languages)
    if fill and workspace.config.targets == Targets():
        hint = "Set one in rubricsmith.toml, as in `per_task = 10` under [targets], or name tasks and use -n."
        raise UserError("There is no target to fill.", hint=hint)
    if fill:
        lacking = {(c.capability, c.task, c.language): c.missing for c in workspace.coverage(specs, tags)}
    else:
        tags = tags or [workspace.config.benchmark.language]
        # In this order, a small `n` still reaches every task and every language.
        places = [(spec, tags[(turn + row) % len(tags)]) for turn in range(len(tags)) for row, spec in enumerate(specs)]
        lacking = {(spec.capability, spec.task, tag): MAX_CANDIDATES for spec, tag in places}
    wanted = _deal(n or sum(lacking.values()), lacking)
    aims = aims_for(workspace.config, [workspace.catalog.get(*place[:2]) for place in wanted], hard_for, max_score)
    # Without the panel's scores there would be nothing to choose by, and a hard candidate is too dear to throw away.
    ranked = {
        place: count
        for place, count in wanted.items()
        if workspace.catalog.get(*place[:2]).gates_over(workspace.config.gates).panel
        and (asked_to_oversample or place[:2] not in aims)
    }
    spare = _deal(
        math.ceil(round(sum(ranked.values()) * (oversample - 1), 6)),
        {place: math.ceil(count * (oversample - 1)) for place, count in ranked.items()},
    )
    max_attempts = max_attempts or max(_ATTEMPTS_EACH * wanted.total(), (wanted + spare).total())

    used = workspace.database.read(
        lambda connection: candidates.count(connection, candidates.Filter(), "capability", "task")
    )
    quotas = []
    for (capability, task, language), count in wanted.items():
        place = {"capability": capability, "task": task, "language": language}
        target = count + spare[capability, task, language]
        first_brief = used.get((capability, task), 0)
        aim = aims.get((capability, task))
        quotas.append(Quota(**place, wanted=count, target=target, first_brief=first_brief, aim=aim))
        used[capability, task] = first_brief + target
    passages = read_passages(sources)
    drafted = [workspace.catalog.get(*name) for name in dict.fromkeys(place[:2] for place in wanted)]
    uses = Counter(passage.text for passage in passage_uses(workspace.database)) if passages else Counter()
    return with_backgrounds(
        workspace,
        quotas,
        max_attempts=max_attempts,
        exhaustive=exhaustive,
        passages_by_task=passages_for(drafted, passages, uses, max_attempts) if drafted else {},
        outline=outline_of(passages),
    )


def _deal(total: int, room: Mapping[Place, int]) -> Counter[Place]:
    """Deals `total` out like cards, giving no place more than its room."""
    dealt: Counter[Place] = Counter()
    while total and (open_places := [place for place in room if dealt[place] < room[place]]):
        each = max(total // len(open_places), 1)
        for place in open_places[:total]:
            share = min(each, room[place] - dealt[place])
            dealt[place] += share
            total -= share
    return dealt


def with_backgrounds(workspace: Workspace, quotas: Sequence[Quota], **settings: Any) -> Generation:
    workspace.releases.settle_private_split()
    specs = {quota.task_name: workspace.catalog.get(quota.capability, quota.task) for quota in quotas}
    with workspace.database.snapshot() as connection:
        backgrounds = {name: background_of(connection, spec) for name, spec in specs.items()}
    drafting, abilities = workspace.config.drafting, workspace.abilities()
    return Generation(
        quotas=tuple(quotas),
        backgrounds=backgrounds,
        drafting=drafting,
        abilities=abilities,
        **settings,
    )
