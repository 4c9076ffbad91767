"""`rubricsmith import`."""

import asyncio
from typing import Annotated, Any, Literal

from cyclopts import Parameter
from rich.console import Group
from rich.text import Text

import rubricsmith_agents as agents
from rubricsmith.domain import counted
from rubricsmith.errors import UserError
from rubricsmith.importing import ImportReport
from rubricsmith_tui.cli import context
from rubricsmith_tui.cli.options import Budget, Scrub

_SHOWN = 20


def command(
    source: str,
    /,
    *,
    as_: Annotated[Literal["benchmark", "candidates"], Parameter(name="--as")] = "benchmark",
    answers: str | None = None,
    license: str | None = None,
    credit: str | None = None,
    task: str | None = None,
    language: str | None = None,
    renames: Annotated[tuple[str, ...], Parameter(name="--map", show_default=False)] = (),
    renumber: bool = False,
    skip_invalid: bool = False,
    private_split: bool = False,
    complete: bool = False,
    sample: int | None = None,
    scrub: Scrub = True,
    budget: Budget = None,
    dry_run: bool = False,
) -> int:
    """Bring in instances from a file, a release or the Hugging Face Hub.

    Args:
        source: A JSON, JSONL, CSV, TSV, XLSX, YAML or Parquet file, a release's folder, or hf:OWNER/NAME.
        as_: Straight into the benchmark, or as candidates that wait for review.
        answers: A second file with the answers, joined to the rows by id.
        license: The SPDX licence of rows that state none.
        credit: The source that the card names for rows that state none, in place of the file's name.
        task: CAPABILITY/TASK for rows that state none, in place of imported/ and the file's name.
        language: The language of rows that state none, in place of a guess from their text.
        renames: COLUMN=FIELD reads a column as one of our fields, and COLUMN= ignores it; repeat it for each.
        renumber: Give a new id to a row whose id is taken by other content.
        skip_invalid: Leave out bad rows and import the rest.
        private_split: Put the instances in the private split.
        complete: Draft what each row lacks, and put the rows through the gates. SOURCE may be a folder of logs.
        sample: With --complete, take SOURCE for a log, and this many of its conversations; 100 for a log by default.
        dry_run: With --complete, estimate calls, tokens and cost, and call and store nothing.
    """
    options: dict[str, Any] = {
        "answers": answers,
        "license": license,
        "credit": credit,
        "task": task,
        "language": language,
        "renames": dict(map(_pair, renames)),
        "renumber": renumber,
        "skip_invalid": skip_invalid,
        "private": private_split,
        "scrub": scrub,
    }
    if complete and as_ != "candidates":
        raise UserError("What a model completes must be reviewed.", hint="Add --as candidates.")
    if complete:
        return _complete(source, options | {"sample": sample}, budget, dry_run)
    if dry_run or sample is not None or budget is not None:
        raise UserError("--dry-run, --sample and --budget need --complete.", hint="Add --as candidates --complete.")
    report = context.open_workspace().import_instances(source, as_=as_, **options)
    _explain(report)
    if report.unfinished:
        context.warn(
            f"{counted(len(report.unfinished), 'row')} cannot be scored yet and will wait among the candidates. "
            "To have the missing parts drafted, import again with --as candidates --complete."
        )
    context.emit(_json(report), _summary(report, as_))
    return 0


def _complete(source: str, options: dict[str, Any], budget: float | None, dry_run: bool) -> int:
    from rubricsmith_tui.cli import run_view  # It loads the gates, which a plain import does not need.

    workspace = context.open_workspace()
    if dry_run:
        preview = asyncio.run(agents.preview_completion(workspace, source, **options))
        run_view.tell_of_log(preview.log)
        facts = {"imported": 0, **preview.model_dump(mode="json", exclude={"estimate"})}
        run_view.show_estimate(preview.estimate, f"{counted(preview.estimate.attempts, 'row')} to complete", facts)
        return 0
    done = run_view.watch(lambda show: agents.complete(workspace, source, budget=budget, on_progress=show, **options))
    run_view.tell_of_log(done.log)
    _explain(done.report)
    value = _json(done.report) | done.result.model_dump(mode="json", exclude={"findings"})
    context.emit(
        value | done.model_dump(mode="json", include={"log"}),
        lambda: Group(Text(_summary(done.report, "candidates")), run_view.summary(done.result)),
    )
    code = run_view.advise(done.result)
    if done.result.counts.keys() & {"ready", "flagged"}:
        context.say("Next: `rubricsmith review`.")
    return code


def _explain(report: ImportReport) -> None:
    _say_some([f"Skipped {fault}" for fault in report.skipped])
    _say_some([f"{old} is taken, so it became {new or 'a candidate without an id'}." for old, new in report.renumbered])
    if report.ignored_columns:
        names = ", ".join(report.ignored_columns[:_SHOWN]) + ", …" * (len(report.ignored_columns) > _SHOWN)
        context.say(
            f"Not used for asking or scoring: {names}. To use a column, add --map COLUMN=FIELD. "
            "Releases publish such columns as metadata, unless they are imported with --map COLUMN=."
        )
    _say_some(list(report.notes))
    if report.new_tasks:
        names = ", ".join(report.new_tasks[:_SHOWN]) + ", …" * (len(report.new_tasks) > _SHOWN)
        context.say(f"New tasks: {names}. Edit their specifications under tasks/ before you draft more.")
    if report.not_approved:
        context.say(f"Of the unchanged, {report.not_approved:,} are not approved here, and importing approves none.")
    if report.still_public:
        context.warn(
            f"Already released or used as examples, and so still public: {counted(report.still_public, 'instance')}."
        )
    if report.uncredited:
        context.say(
            f"A card would credit {counted(report.uncredited, 'instance')} only to the file's name. "
            "Import again with --credit to name the authors."
        )
    if report.unlicensed:
        context.warn(
            f"No licence is recorded for {counted(report.unlicensed, 'instance')}. "
            "Import again with --license to set it."
        )


def _summary(report: ImportReport, as_: str) -> str:
    extras = {"relicensed": report.relicensed, "unfinished": len(report.unfinished), "skipped": len(report.skipped)}
    summary = f"Imported {counted(report.imported, 'instance')}{' as candidates' * (as_ == 'candidates')}; "
    summary += ", ".join([f"{report.unchanged:,} unchanged", *(f"{n:,} {what}" for what, n in extras.items() if n)])
    return f"{summary}."


def _json(report: ImportReport) -> dict[str, Any]:
    return report.model_dump(mode="json") | {"ignored": list(report.ignored_columns)}


def _pair(text: str) -> tuple[str, str]:
    column, _, field = text.rpartition("=")
    if not column:
        raise UserError(f"--map {text} is not a pair.", hint="Write it as COLUMN=FIELD, like --map question=input.")
    return column, field


def _say_some(lines: list[str]) -> None:
    for line in lines[:_SHOWN]:
        context.say(line)
    if len(lines) > _SHOWN:
        context.say(f"… and {len(lines) - _SHOWN:,} more; --json lists all.")
