from typing import Annotated, Any

from cyclopts import Parameter

import rubricsmith_agents as agents
from rubricsmith.domain import language_name, parse_languages
from rubricsmith_tui.cli import context, run_view
from rubricsmith_tui.cli.options import Batch, Budget, Exhaustive, Languages, Models, Ray, Scrub, Sources


def command(
    *tasks: str,
    n: Annotated[int | None, Parameter(name=["-n", "--number"])] = None,
    language: Languages = (),
    source: Sources = (),
    like: Sources = (),
    scrub: Scrub = True,
    hard_for: Models = (),
    max_score: float | None = None,
    fill: bool = False,
    oversample: float | None = None,
    max_attempts: int | None = None,
    exhaustive: Exhaustive = False,
    batch: Batch = False,
    budget: Budget = None,
    dry_run: bool = False,
    ray: Ray = None,
) -> int:
    """Draft candidates and put them through the gates.

    Args:
        tasks: Each a CAPABILITY or a CAPABILITY/TASK.
        n: How many should reach review, spread evenly over tasks and languages.
        source: Documents in which to ground the drafts: PDF, DOCX, HTML, Markdown, text, or folders of them.
        like: Chat logs or questions, or folders of them, on which to model the drafts.
        hard_for: Keep only candidates that this model from the config gets wrong. Repeat it for several.
        max_score: The most that such a model may score, from 1 to under 5; 3 by default.
        fill: Draft what the coverage targets lack, up to -n if it is given.
        oversample: Test this many sound candidates for each one kept; 1 unless configured.
        max_attempts: Stop after this many drafts; four times -n by default.
        dry_run: Estimate calls, tokens and cost, and call nothing.
    """
    workspace = context.open_workspace()
    options: dict[str, Any] = {
        "languages": language,
        "sources": source,
        "like": like,
        "hard_for": hard_for,
        "max_score": max_score,
        "fill": fill,
        "oversample": oversample,
        "max_attempts": max_attempts,
        "exhaustive": exhaustive,
        "batch": batch,
    }
    if tags := parse_languages(language):
        # Named in full, since a slip such as kr for Korean is another language's code.
        context.say(f"Drafting in {', '.join(f'{language_name(tag)} ({tag})' for tag in tags)}.")
        if n and n < len(tags):
            context.warn(f"-n {n} is too few to reach each of {len(tags)} languages.")
    if dry_run:
        expected = agents.estimate(workspace, tasks, n, **options)
        work = f"About {expected.attempts:,} attempts at {expected.expected_yield:.0%} yield (from {expected.basis})"
        run_view.show_estimate(expected, work, {})
        return 0
    result = run_view.watch(
        lambda show: agents.generate(
            workspace, tasks, n, **options, scrub=scrub, budget=budget, ray=ray, on_progress=show
        )
    )
    run_view.tell_of_log(result.log)
    code = run_view.conclude(result)
    if result.counts.keys() & {"ready", "flagged"}:
        context.say("Next: `rubricsmith review`.")
    return code
