"""Evaluates a real model on a conversation and on tool calls: `python -m benchmarks.real_shapes`."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.verifiers import write
from rubricsmith_tui.cli.app import run
from tests.factories import make_workspace

CONFIG = """
[models.smol]
provider = "embedded"
model = "HuggingFaceTB/SmolLM3-3B"
quantization = "Q4K"
max_tokens = 60
judge_style = "checklist"

[roles]
judges = ["smol"]
"""
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [{"name": "weather.now", "description": "The weather in a city.", "parameters": CITY}]
IN_ROME = {"kind": "tool_calls", "calls": [{"name": "weather.now", "arguments": {"city": ["Rome"]}}]}
INSTANCES = {
    "call": {"input": "What is the weather in Rome?", "tools": TOOLS, "verifiers": [IN_ROME]},
    "call_again": {
        "input": "What is the weather in Oslo?",
        "follow_ups": [{"input": "And what is the weather in Rome?"}],
        "tools": TOOLS,
        "verifiers": [IN_ROME],
    },
    "conversation": {
        "system_prompt": "Answer in one short sentence.",
        "history": [
            {"role": "user", "content": "I have 6 hens, and each lays 3 eggs a week."},
            {"role": "assistant", "content": "That is a nice flock."},
        ],
        "input": "How many eggs do I get a week?",
        "follow_ups": [{"input": "I give 5 of those away. How many are left?"}],
        "checklist": [
            {"question": "Does the response give 18 as a number of eggs?", "weight": 3},
            {"question": "Does the response apologise?", "weight": -2},
        ],
        "verifiers": [{"kind": "math", "value": "13"}],
    },
}


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder, out = Path(name), Path(name) / "graded.json"
        with make_workspace(folder, CONFIG) as workspace:
            rows = [{"id": id, "capability": "c", "task": "t"} | row for id, row in INSTANCES.items()]
            workspace.import_instances(str(write(folder / "instances.jsonl", rows)), license="MIT")
            workspace.releases.create()
        if failed := run(["-C", name, "evaluate", "--model", "smol", "--out", str(out)]):
            return failed
        records = json.loads(out.read_text(encoding="utf-8"))
    for id, record in records.items():
        print(id, {key: record.get(key) for key in ("response", "tool_calls", "score", "feedback")})
    return int(any(record["score"] is None for record in records.values()))


if __name__ == "__main__":
    sys.exit(main())
