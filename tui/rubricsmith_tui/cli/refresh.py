import rubricsmith_agents as agents
from rubricsmith.domain import counted
from rubricsmith_tui.cli import context, run_view
from rubricsmith_tui.cli.options import Budget


def command(
    *tasks: str,
    model: str,
    max_score: float | None = None,
    limit: int | None = None,
    budget: Budget = None,
    dry_run: bool = False,
) -> int:
    """Draft harder successors for the released instances that a model has saturated.

    Args:
        tasks: Only these, each a CAPABILITY or a CAPABILITY/TASK.
        model: A model from the config that has been evaluated.
        max_score: The most that it may score on a successor, from 1 to under 5; 3 by default.
        limit: Draft successors for at most this many instances.
        dry_run: List the saturated instances, estimate the cost, and call nothing.
    """
    workspace = context.open_workspace()
    if dry_run:
        expected = agents.estimate_refresh(workspace, model, tasks, limit=limit, max_score=max_score)
        for warning in expected.warnings:
            context.warn(warning)
        ids = "".join(f"{id}\n" for id in expected.saturated)
        work = (
            f"{ids}{model} has saturated {counted(len(expected.saturated), 'instance')}. "
            f"{counted(expected.successors, 'successor')} in about {counted(expected.attempts, 'attempt')}"
        )
        run_view.show_estimate(expected, work, {})
        return 0
    result = run_view.watch(
        lambda show: agents.refresh(
            workspace, model, tasks, limit=limit, max_score=max_score, budget=budget, on_progress=show
        )
    )
    context.say(f"{model} has saturated {counted(len(result.saturated or ()), 'instance')}.")
    code = run_view.conclude(result)
    if result.counts.keys() & {"ready", "flagged"}:
        context.say("Next: `rubricsmith review`. When you approve a successor, it offers to retire the old instance.")
    return code
