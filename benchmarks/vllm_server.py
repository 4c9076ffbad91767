"""Runs `generate` and `evaluate` on a real vLLM server: `python -m benchmarks.vllm_server MODEL [URL]`.

With the server's root URL it goes through the `vllm` and the `anthropic` provider. Without one, rubricsmith starts
`vllm serve` itself. It checks the protocol, not the model: every call must come back as a reply that can be read.
"""

import json
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from benchmarks.short_instances import short_instances
from rubricsmith.store import spending
from rubricsmith_tui.cli.app import run
from tests.factories import make_workspace

_ON_A_CPU = ["--dtype", "float32", "--max-model-len", "4096", "--enforce-eager"]
_COMPACT_JSON = ["--structured-outputs-config", '{"backend": "xgrammar", "disable_any_whitespace": true}']
_CONFIG = """
[models.small]
{table}
max_tokens = 160
judge_style = "checklist"

[models.grader]
{table}
max_tokens = 160
judge_style = "rubric"

[roles]
drafters = ["small"]
critics = ["small"]
panel = ["small"]
judges = ["small"]

[drafting]
oversample = 1
input_drafts = 1

[gates]
max_revisions = 0
"""
_COMMANDS = (
    "generate starter/short_message -n 1 --max-attempts 1 --exhaustive",
    "evaluate --model small",
    "evaluate --model small --judge grader",
)


def check(folder: Path, **settings: object) -> bool:
    table = "\n".join(f"{key} = {json.dumps(value)}" for key, value in settings.items())
    with make_workspace(folder, _CONFIG.format(table=table)) as workspace:
        source = folder / "instances.jsonl"
        lines = (instance.model_dump_json() + "\n" for instance, _ in islice(short_instances(), 3))
        source.write_text("".join(lines), encoding="utf-8")
        workspace.import_instances(source, license="Apache-2.0")
        workspace.releases.create()
        codes = []
        for command in _COMMANDS:
            started = time.monotonic()
            codes.append(run(["-C", str(folder), *command.split()]))
            print(f"{settings['provider']}: {command}: exit {codes[-1]} in {time.monotonic() - started:.0f} s")
        by_purpose = workspace.database.read(lambda connection: spending.grouped(connection, "purpose"))
        print({purpose: spent.calls for (purpose,), spent in by_purpose.items()})
        drafted = [candidate for candidate in workspace.candidates() if candidate.run]
        failed = any(candidate.reason in ("call_failed", "prompt_too_long") for candidate in drafted)
        # A weak model's draft may well be filtered, for which `generate` exits with 1.
        return codes[0] <= 1 and not any(codes[1:]) and not failed and any(candidate.revision for candidate in drafted)


def main(model: str, url: str = "") -> int:
    tables: list[dict[str, object]] = [{"provider": "vllm", "serve_args": _ON_A_CPU + _COMPACT_JSON}]
    if url:
        tables = [{"provider": "vllm", "base_url": f"{url}/v1"}, {"provider": "anthropic", "base_url": url}]
    with tempfile.TemporaryDirectory() as folder:
        passed = [check(Path(folder, str(table["provider"])), model=model, **table) for table in tables]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
