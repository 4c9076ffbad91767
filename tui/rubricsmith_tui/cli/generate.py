from typing import Annotated, Any

from cyclopts import Parameter

import rubricsmith_agents as agents
from rubricsmith.domain import dollars, language_name, parse_languages
from rubricsmith_tui.cli import context, run_view
from rubricsmith_tui.cli.options import Budget, Exhaustive, Languages, Ray, Sources


def command(
    *tasks: str,
    n: Annotated[int | None, Parameter(name=["-n", "--number"])] = None,
    language: Languages = (),
    source: Sources = (),
    fill: bool = False,
    oversample: float | None = None,
    max_attempts: int | None = None,
    exhaustive: Exhaustive = False,
    budget: Budget = None,
    dry_run: bool = False,
    ray: Ray = None,
) -> int:
    """Draft candidates and put them through the gates.

    Args:
        tasks: Each a CAPABILITY or a CAPABILITY/TASK.
        n: How many should reach review, spread evenly over tasks and languages.
        source: Text or Markdown documents in which to ground the drafts.
        fill: Draft what the coverage targets lack, up to -n if it is given.
        oversample: Test this many sound candidates for each one kept; 1.5 unless configured.
        max_attempts: Stop after this many drafts; four times -n by default.
        dry_run: Estimate calls, tokens and cost, and call nothing.
    """
    workspace = context.open_workspace()
    options: dict[str, Any] = {
        "languages": language,
        "sources": source,
        "fill": fill,
        "oversample": oversample,
        "max_attempts": max_attempts,
        "exhaustive": exhaustive,
    }
    if tags := parse_languages(language):
        # Named in full, since a slip such as kr for Korean is another language's code.
        context.say(f"Drafting in {', '.join(f'{language_name(tag)} ({tag})' for tag in tags)}.")
        if n and n < len(tags):
            context.warn(f"-n {n} is too few to reach each of {len(tags)} languages.")
    if dry_run:
        expected = agents.estimate(workspace, tasks, n, **options)
        unpriced = f" for {', '.join(expected.unpriced_models)}" if expected.unpriced_models else ""
        context.emit(
            {"run": None, "counts": {}, **expected.model_dump(mode="json")},
            f"About {expected.attempts:,} attempts at {expected.expected_yield:.0%} yield (from {expected.basis}): "
            f"{expected.calls:,} calls, {expected.input_tokens:,} tokens in and {expected.output_tokens:,} out, "
            f"{dollars(expected.cost_usd)}{unpriced}.",
        )
        return 0
    result = run_view.watch(
        lambda show: agents.generate(workspace, tasks, n, **options, budget=budget, ray=ray, on_progress=show)
    )
    code = run_view.conclude(result)
    if result.counts.keys() & {"ready", "flagged"}:
        context.say("Next: `rubricsmith review`.")
    return code
