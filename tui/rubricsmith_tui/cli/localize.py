from typing import Any, Literal

import rubricsmith_agents as agents
from rubricsmith.domain import counted, language_name, parse_languages
from rubricsmith_tui.cli import context, run_view
from rubricsmith_tui.cli.options import Budget, Exhaustive, Languages, Ray

_MOST_LISTED = 10


def command(
    *names: str,
    language: Languages,
    all: bool = False,
    mode: Literal["adapt", "translate"] = "adapt",
    retry: bool = False,
    exhaustive: Exhaustive = False,
    budget: Budget = None,
    dry_run: bool = False,
    ray: Ray = None,
) -> int:
    """Adapt or translate approved instances into other languages. It does only what is missing or out of date.

    Args:
        names: Each a CAPABILITY, a CAPABILITY/TASK or an id.
        all: Take every approved instance that was not itself localized.
        mode: `adapt` changes names, places and customs. `translate` keeps them, so that scores can be compared.
        retry: Try again where a version was left out, filtered twice or retired.
        dry_run: Estimate calls, tokens and cost, and call nothing.
    """
    workspace = context.open_workspace()
    options: dict[str, Any] = {"all": all, "mode": mode, "retry": retry, "exhaustive": exhaustive}
    if tags := parse_languages(language):
        # Named in full, since a slip such as kr for Korean is another language's code.
        doing = "Translating into" if mode == "translate" else "Adapting to"
        context.say(f"{doing} {', '.join(f'{language_name(tag)} ({tag})' for tag in tags)}.")
    if dry_run:
        expected = agents.estimate_localize(workspace, names, language, **options)
        run_view.show_estimate(expected, f"About {counted(expected.attempts, 'attempt')} (from {expected.basis})", {})
        return 0
    result = run_view.watch(
        lambda show: agents.localize(workspace, names, language, **options, budget=budget, ray=ray, on_progress=show)
    )
    code = run_view.conclude(result)
    for what, departures in (("Left out", result.left_out or ()), ("Adapted, not translated", result.adapted or ())):
        for each in departures[:_MOST_LISTED]:
            context.say(f"{what}: {each.id} ({each.language}). {each.reason}")
        if len(departures) > _MOST_LISTED:
            context.say(f"{what}: {len(departures) - _MOST_LISTED:,} more. `rubricsmith show` gives each one's reason.")
    if result.updated:
        context.say(f"Finished or brought up to date: {counted(len(result.updated), 'earlier version')}.")
    if result.updated or result.counts.keys() & {"ready", "flagged"}:
        context.say("Next: `rubricsmith review`.")
    return code
