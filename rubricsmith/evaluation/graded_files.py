"""Writes answers and grades in BiGGen's graded format, one file for each model."""

import json
import re
from dataclasses import asdict
from pathlib import Path

from rubricsmith.domain.verifiers import VERIFIERS
from rubricsmith.errors import UserError
from rubricsmith.evaluation.plan import Plan
from rubricsmith.evaluation.results import Evaluation, Graded
from rubricsmith.files.outputs import Output
from rubricsmith.releases.manifest import BIGGEN_FIELDS, PRIVATE_CREDIT


def graded_paths(plan: Plan) -> dict[str, Path]:
    """The file for each model. The format is keyed by id, so several models get their names added to `out`."""
    out = plan.settings.out
    if out is None:
        return {}
    paths = {entrant.name: out for entrant in plan.entrants}
    if len(paths) > 1:
        paths = {name: out.with_name(f"{out.stem}.{_file_name(name)}{out.suffix}") for name in paths}
    if len({str(path).casefold() for path in paths.values()}) < len(paths):
        raise UserError("Two of the models would share a file name.", hint="Give them names that differ in letters.")
    if plan.settings.responses in paths.values():
        raise UserError("--out would overwrite the responses file.", hint="Name another file.")
    for name, path in paths.items():
        _output(plan, name, path).check()
    if not out.parent.is_dir() or any(path.is_dir() for path in (out, *paths.values())):
        raise UserError(f"{out} cannot be written as a file.", hint="Name a file in a folder that exists.")
    return paths


def _output(plan: Plan, model: str, path: Path) -> Output:
    settings = plan.settings
    kind = f"the grades of {model} by {', '.join(settings.judges) or VERIFIERS}" + f" on {settings.release}" * bool(
        settings.release
    )
    return Output(plan.root, path, kind, private=settings.private, overwrite=settings.overwrite)


def write_graded(evaluation: Evaluation) -> None:
    plan = evaluation.plan
    judges = "+".join(plan.models[judge].model for judge in plan.settings.judges)
    # Whoever imports these records then keeps them private, as with a private export.
    private = plan.release if plan.settings.private else None
    source = {"source": private.manifest.benchmark.name + PRIVATE_CREDIT} if private else {}
    for name, path in graded_paths(plan).items():
        records = {
            # The format is keyed by id. A record holds its id too, so a later sample is still read as one.
            graded.instance.id + f"#{graded.attempt + 1}" * bool(graded.attempt): _record(graded, judges) | source
            for graded in evaluation.in_order()
            if graded.entrant.name == name
        }
        with _output(plan, name, path).writing() as staged:
            staged.write_text(json.dumps(records, indent=4) + "\n", encoding="utf-8")


def _record(graded: Graded, judges: str) -> dict[str, object]:
    score = graded.score
    instance, given = graded.instance, graded.entrant.responses
    turns = (
        given[instance.id][graded.attempt].turns
        if given
        else [(turn.said, turn.tool_calls) for turn in graded.answer.turns]
    )
    texts, calls = [text for text, _ in turns], [list(map(asdict, own)) for _, own in turns]
    # The record can be graded again as it stands, and one of BiGGen's own shape has only BiGGen's keys.
    shape = {
        "history",
        "follow_ups",
        "tools",
        "verifiers",
        "scoring",
        *["checklist"] * (instance.scoring == "checklist"),
    }
    return instance.model_dump(mode="json", include={*BIGGEN_FIELDS, *shape}) | {
        "response": texts if len(turns) > 1 else texts[0],
        **({"tool_calls": calls if len(turns) > 1 else calls[0]} if any(calls) else {}),
        **({"fraction": graded.fraction} if instance.scoring != "rubric" else {}),
        "response_model_name": graded.entrant.model_id,
        "feedback": graded.feedback,
        "score": int(score) if score is not None and score.is_integer() else score,
        "eval_model_name": judges if instance.needs_judge else VERIFIERS,
    }


def _file_name(model: str) -> str:
    return re.sub(r"[^\w.-]+", "_", model)
