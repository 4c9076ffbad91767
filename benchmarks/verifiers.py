"""Measures the verifiers through `evaluate --responses`: `python -m benchmarks.verifiers`."""

import asyncio
import json
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.data import SHARED
from rubricsmith import Workspace
from rubricsmith.evaluation import EvaluationSettings
from rubricsmith.scoring.portable.verifying import verify
from tests.factories import make_workspace, words

SHAPES = SHARED / "shapes"
Row = dict[str, Any]


def read(name: str) -> list[Row]:
    return [json.loads(line) for line in (SHAPES / name).read_text(encoding="utf-8").splitlines()]


def write(path: Path, rows: list[Row]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def released(folder: Path, instances: list[Row]) -> Workspace:
    workspace = make_workspace(folder)
    placed = [{"id": str(n), "capability": "c", "task": "t"} | row for n, row in enumerate(instances)]
    workspace.import_instances(str(write(folder / "instances.jsonl", placed)), license="MIT")
    workspace.releases.create()
    return workspace


def scores(workspace: Workspace, answers: list[Row]) -> list[float | None]:
    settings = EvaluationSettings(responses=write(workspace.root / "answers.jsonl", answers))
    evaluation = asyncio.run(workspace.run_evaluation(workspace.plan_evaluation(settings)))
    found = {(one.entrant.name, one.instance.id): one.score for one in evaluation.graded}
    return [found[row["model"], row["id"]] for row in answers]


def gsm8k(folder: Path) -> bool:
    rows = read("gsm8k_solutions.jsonl")
    instances = [
        {"input": row["question"], "verifiers": [{"kind": "math", "value": row["ground_truth"].rpartition("A: ")[2]}]}
        for row in rows
    ]
    given = [(n, model, own) for n, row in enumerate(rows) for model, own in row.items() if isinstance(own, dict)]
    shares = []
    with released(folder, instances) as workspace:
        for script, zero in {"as published": "0", "Arabic-Indic": "٠", "Devanagari": "०", "full-width": "０"}.items():
            digits = {ord("0") + n: ord(zero) + n for n in range(10)}
            answers = [{"id": str(n), "model": m, "response": own["solution"].translate(digits)} for n, m, own in given]
            got = scores(workspace, answers)
            agreed = sum(score == (5 if own["is_correct"] else 1) for score, (*_, own) in zip(got, given, strict=True))
            print(f"GSM8K, digits {script}: {agreed} of {len(given)} agree with is_correct")
            shares.append(agreed / len(given))
    return min(shares) >= 0.99


_LEFT_OUT = object()


def published(allowed: Any) -> list[Any]:
    """Every value that an entry of BFCL's answers stands for."""
    if isinstance(allowed, list):
        return [list(parts) for parts in product(*map(published, allowed))]
    if not isinstance(allowed, dict):
        return [allowed]
    options = [
        [value for one in values for value in ([_LEFT_OUT] if one == "" else published(one))]
        for values in allowed.values()
    ]
    pairs = (zip(allowed, values, strict=True) for values in product(*options))
    return [{name: value for name, value in own if value is not _LEFT_OUT} for own in pairs]


def wrong(value: Any) -> Any:
    if isinstance(value, bool | None):
        return "neither"
    if isinstance(value, int | float):
        return value + 7
    if isinstance(value, dict):
        return {name: wrong(part) for name, part in value.items()} or {"x": 1}
    return value + "x" if isinstance(value, str) else [*map(wrong, value[:1] or [1]), *value[1:]]


def calls_to_try(name: str, allowed: Row) -> Iterator[tuple[str, str, Row]]:
    for arguments in published(allowed):
        yield "published", name, arguments
    arguments = published(allowed)[0]
    yield "wrong name", f"{name}_2", arguments
    for argument, value in arguments.items():
        yield "wrong value", name, arguments | {argument: wrong(value)}
        if "" not in allowed[argument]:
            yield "missing argument", name, {other: own for other, own in arguments.items() if other != argument}


def bfcl(folder: Path) -> bool:
    key = "bfcl_simple.possible_answer.json"
    kinds, answers = [], []
    for row in read(key):
        ((function, allowed),) = row["ground_truth"][0].items()
        for n, (kind, name, arguments) in enumerate(calls_to_try(function, allowed)):
            kinds.append(kind)
            answers.append({"id": row["id"], "model": f"m{n}", "tool_calls": [{"name": name, "arguments": arguments}]})
    with make_workspace(folder) as workspace:
        workspace.import_instances(str(SHAPES / "bfcl_simple.json"), answers=SHAPES / key, license="Apache-2.0")
        workspace.releases.create()
        got = scores(workspace, answers)
    right = [score == (5 if kind == "published" else 1) for kind, score in zip(kinds, got, strict=True)]
    for kind in dict.fromkeys(kinds):
        own = [is_right for is_right, other in zip(right, kinds, strict=True) if other == kind]
        print(f"BFCL, {kind}: {sum(own)} of {len(own)} {'accepted' if kind == 'published' else 'rejected'}")
    return all(right)


def limits(folder: Path) -> bool:
    folder.mkdir()
    (file := folder / "planted.txt").write_text("planted")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        bodies = {
            "loops": "while True: pass",
            "allocates": "kept = []\n    while True: kept.append('x' * 10**6 + str(len(kept)))",
            "reads a file": f"return open({str(file)!r}).read()",
            "opens a socket": f"import socket\n    return socket.create_connection({listener.getsockname()!r})",
        }
        verifiers = {name: {"kind": "python", "code": f"def check(a):\n    {body}"} for name, body in bodies.items()}
        verifiers["backtracks"] = {"kind": "regex", "pattern": "^(a+)+$"}
        answer = "a" * 60 + "!"
        for name, verifier in verifiers.items():
            started = time.monotonic()
            reason = verify(verifier, answer).reason
            print(f"A verifier that {name}: {time.monotonic() - started:.2f} s, {reason[:70]}")
        tried = [*verifiers.values(), {"kind": "python", "code": "def check(a):\n    return True"}]
        with released(folder, [{"input": words(n, 12), "verifiers": [v]} for n, v in enumerate(tried)]) as workspace:
            got = scores(workspace, [{"id": str(n), "model": "m", "response": answer} for n in range(len(tried))])
    print(f"Their scores in one run, and then a sound verifier's: {got}")
    return got == [None] * len(verifiers) + [5]


def speed(folder: Path) -> bool:
    verifiers: dict[str, Row] = {
        "python": {"kind": "python", "code": "def check(answer):\n    return len(answer.split()) < 60"},
        "math": {"kind": "math", "value": "18"},
        "regex": {"kind": "regex", "pattern": r"\bA: \d+$"},
    }
    solutions = [
        own["solution"]
        for row in read("gsm8k_solutions.jsonl")
        for own in row.values()
        if "solution" in own and isinstance(own, dict)
    ]
    answers = [
        {"id": str(n % 500), "model": f"m{n // 500}", "response": solutions[n % len(solutions)]} for n in range(10_000)
    ]
    quick = True
    for kind, verifier in verifiers.items():
        with released(folder / kind, [{"input": words(n, 12), "verifiers": [verifier]} for n in range(500)]) as bench:
            started = time.monotonic()
            scored = sum(score is not None for score in scores(bench, answers))
            seconds = time.monotonic() - started
        print(f"{kind}: {scored:,} of {len(answers):,} answers read, verified and stored in {seconds:.1f} s")
        quick &= scored == len(answers) and seconds < 60
    return quick


def main() -> int:
    measures = [one for one in (gsm8k, bfcl, limits, speed) if one.__name__ in sys.argv or not sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        met = [measure(Path(folder) / measure.__name__) for measure in measures]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
