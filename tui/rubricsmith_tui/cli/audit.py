"""`rubricsmith audit`."""

import rubricsmith_agents as agents
from rubricsmith.domain import counted, dollars
from rubricsmith_tui.cli import context, run_view
from rubricsmith_tui.cli.options import Batch, Budget, Exhaustive, Ray
from rubricsmith_tui.views.findings import ranked_summary


def command(
    *tasks: str,
    offline: bool = False,
    limit: int | None = None,
    dry_run: bool = False,
    exhaustive: Exhaustive = False,
    batch: Batch = False,
    budget: Budget = None,
    ray: Ray = None,
) -> int:
    """Run the gates over the approved instances. Suspects join the review queue, and stay approved meanwhile.

    Args:
        tasks: Only these capabilities or tasks.
        offline: Run the free checks alone, and call no model.
        limit: Audit only this many, spread over the tasks. Run it again for the next that many.
        dry_run: Estimate calls, tokens and cost, and call nothing.
    """
    workspace = context.open_workspace()
    if dry_run:
        expected = agents.estimate_audit(
            workspace, tasks, offline=offline, limit=limit, exhaustive=exhaustive, batch=batch
        )
        run_view.show_estimate(expected, f"An audit of {counted(expected.attempts, 'instance')}", {"findings": []})
        return 0
    if offline:
        return conclude(agents.audit_offline(workspace, tasks, limit=limit))
    return conclude(
        run_view.watch(
            lambda show: agents.audit(
                workspace,
                tasks,
                limit=limit,
                exhaustive=exhaustive,
                batch=batch,
                budget=budget,
                ray=ray,
                on_progress=show,
            ),
            each_candidate=False,
        )
    )


def conclude(result: agents.RunResult) -> int:
    errors = {finding.id for finding in result.findings if finding.severity == "error"}
    warned = {finding.id for finding in result.findings} - errors
    total = f"Audited {sum(result.counts.values()):,}: {len(errors):,} with errors, {len(warned):,} with warnings only."
    if result.calls:
        total += f" {counted(result.calls, 'call')}, {dollars(result.cost_usd)}."
    context.emit_whole(
        result.model_dump(mode="json"), lambda: ranked_summary([(f.id, f) for f in result.findings], total)
    )
    if result.findings:
        context.say(
            "Next: `rubricsmith review` to fix or dismiss them, or `rubricsmith report --findings --out FILE.html`."
        )
    return run_view.advise(result) or int(bool(errors))
