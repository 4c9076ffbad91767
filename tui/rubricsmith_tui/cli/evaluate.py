import asyncio
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

from rubricsmith import Workspace
from rubricsmith.domain import checked_budget, counted
from rubricsmith.errors import UserError
from rubricsmith.evaluation import (
    MAX_ANSWER_SAMPLES,
    MAX_REFINEMENTS,
    MAX_SAMPLES,
    Evaluation,
    ProtocolName,
    Run,
    caveats,
    check_thresholds,
    checked_settings,
    estimate,
    graded_paths,
    remove_evaluations,
)
from rubricsmith_tui.cli import context, evaluate_views
from rubricsmith_tui.cli.options import Batch, Budget, Names


def command(
    *,
    model: Names = (),
    responses: Path | None = None,
    release: str | None = None,
    private_split: bool = False,
    judge: Names = (),
    capability: Names = (),
    task: Names = (),
    language: Names = (),
    protocol: ProtocolName = "default",
    judge_samples: Annotated[int, Parameter(validator=Number(gte=1, lte=MAX_SAMPLES))] = 1,
    samples: Annotated[int, Parameter(validator=Number(gte=1, lte=MAX_ANSWER_SAMPLES))] = 1,
    refine: Annotated[int, Parameter(validator=Number(gte=0, lte=MAX_REFINEMENTS))] = 0,
    guided: bool = False,
    fail_under: Annotated[float | None, Parameter(validator=Number(gte=1, lte=5))] = None,
    baseline: str | None = None,
    out: Path | None = None,
    overwrite: bool = False,
    budget: Budget = None,
    batch: Batch = False,
    remove: Names = (),
    dry_run: bool = False,
) -> int:
    """Answer and grade a release.

    Args:
        model: Models that answer, by their names in the config. Stored answers of any other model are graded again.
        responses: Grade the answers in this file instead: JSON, JSON Lines, CSV or XLSX.
        release: The version; the latest by default.
        private_split: Use the release's private split.
        judge: Judges to use in place of the configured ones.
        capability: Only these capabilities.
        task: Only these tasks.
        language: Only these languages.
        protocol: With biggen, sample and aggregate as the BiGGen Bench does.
        judge_samples: Verdicts from each judge on each answer; the median counts.
        samples: Answers from each model to each instance; the mean counts.
        refine: Give each model this many more tries after its first answer, and score each.
        guided: Before each try, tell the model which checklist items it missed.
        fail_under: Exit with 1 if a model's score is below this. An instance without a score counts as 1.
        baseline: Exit with 1 if a paired test shows a model to be worse than this one.
        out: Write answers and grades in BiGGen's format, one file for each model.
        overwrite: Let --out replace a file that is not an unedited one of the same model's grades.
        remove: Remove these models' evaluations instead, in every release unless one is named. People's scores stay.
        dry_run: Estimate calls, tokens and cost, and call nothing.
    """
    checked_budget(budget)
    workspace = context.open_workspace()
    if remove:
        if any((model, responses, private_split, judge, capability, task, language, protocol != "default")):
            hint = "Leave out all options but --release and --dry-run."
            raise UserError("--remove takes a model's whole evaluation, and evaluates nothing.", hint=hint)
        return _remove(workspace, remove, release, dry_run=dry_run)
    settings = checked_settings(
        models=model,
        responses=responses,
        release=release,
        private=private_split,
        judges=judge,
        capabilities=capability,
        tasks=task,
        languages=language,
        protocol=protocol,
        samples=judge_samples,
        answer_samples=samples,
        refine=refine,
        guided=guided,
        fail_under=fail_under,
        baseline=baseline,
        batch=batch,
        out=out,
        overwrite=overwrite,
    )
    plan = workspace.plan_evaluation(settings)
    for caveat in caveats(plan):
        context.warn(caveat)
    if dry_run:
        evaluate_views.show_estimates(estimate(workspace.database, plan))
        return 0
    with evaluate_views.live_progress() as on_progress:
        evaluation = asyncio.run(workspace.run_evaluation(plan, budget=budget, on_progress=on_progress))
    return _conclude(evaluation)


def _remove(workspace: Workspace, models: Names, release: str | None, *, dry_run: bool) -> int:
    removed = remove_evaluations(workspace.database, models, release, dry_run=dry_run)
    lines = [
        f"{'Would remove' if dry_run else 'Removed'} {counted(each.answers, 'answer')} of {each.model}, with their "
        f"scores (release {', '.join(label or 'none' for label in each.releases)})."
        for each in removed
    ]
    context.emit({"removed": [each.model_dump(mode="json") for each in removed]}, "\n".join(lines))
    return 0


def resume(workspace: Workspace, run: Run) -> int:
    """The `resume` command, for a run of this one."""
    with evaluate_views.live_progress() as on_progress:
        evaluation = asyncio.run(workspace.resume_evaluation(run, on_progress=on_progress))
    for caveat in caveats(evaluation.plan):
        context.warn(caveat)
    return _conclude(evaluation)


def _conclude(evaluation: Evaluation) -> int:
    for warning in evaluation.warnings:
        context.warn(warning)
    thresholds = check_thresholds(evaluation)
    evaluate_views.show_evaluation(evaluation, thresholds)
    if evaluation.stopped_by:
        context.say(f"Stopped: {evaluation.stopped_by}", "bold red")
    elif evaluation.failures:
        context.say(f"Calls failed; the first: {evaluation.failures[0]}", "bold red")
    if evaluation.unfinished:
        left = f"{evaluation.unfinished} of {evaluation.plan.size}"
        context.say(f"Not graded yet: {left}. `rubricsmith resume` finishes the run without paying twice.")
        return evaluation.stopped_by.exit_code if evaluation.stopped_by else 1
    for path in graded_paths(evaluation.plan).values():
        context.say(f"Wrote {path}.")
    if unscored := [standing.model for standing in evaluation.standings() if not standing.scored]:
        context.say(f"Nothing was scored for {', '.join(unscored)}. `rubricsmith doctor` tries each judge.", "bold red")
        return 1
    context.say("`rubricsmith report` adds intervals and paired tests.")
    return 0 if all(threshold.passed for threshold in thresholds) else 1
